//! Where captured variables live.
//!
//! As in C#, the captured variables of one scope share an *environment*, made each time that the scope is
//! entered. It is a closure object if a delegate or an iterator needs it. If only direct calls of local functions do, it
//! stays on the stack, and nothing is allocated.
//!
//! A lambda or local function takes the environments that it needs as extra parameters. A delegate holds
//! only the innermost of them, which therefore links to the others.

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::check::model::{Body, ExpressionKind, FunctionId, LocalId, Statement, StatementKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(u32);
entity_impl!(ScopeId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// The scope of `this` needs no environment: the object itself is passed around.
    Receiver,
    Stack,
    Heap,
}

pub struct Scope {
    pub storage: Storage,
    pub variables: Vec<LocalId>,
    /// The scopes further out that the delegates which hold this environment also need.
    pub links: Vec<ScopeId>,
    /// The functions that need it and are made into delegates, which is what puts it on the heap.
    pub delegates: Vec<FunctionId>,
    depth: Depth,
}

/// An outer scope compares less than one inside it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Depth {
    /// How many functions lie around the scope.
    functions: usize,
    /// How many blocks lie around it within its own function.
    blocks: usize,
}

#[derive(Default)]
pub struct Scopes {
    /// Only those that have a captured variable.
    pub all: PrimaryMap<ScopeId, Scope>,
    /// For each captured variable, its scope and its position there.
    pub homes: FxHashMap<LocalId, (ScopeId, usize)>,
    /// For each function, the scopes of other functions that it uses, outermost first.
    pub needs: SecondaryMap<FunctionId, Vec<ScopeId>>,
}

/// A method's typed tree, and where its captured variables live. All instances of the method share it.
pub struct MethodCode {
    pub body: Rc<Body>,
    pub scopes: Scopes,
}

impl Scopes {
    pub fn of(body: &Body) -> Scopes {
        let mut scopes = Scopes::default();
        if body.functions.len() == 1 {
            return scopes;
        }
        scopes.add(body, body.this.iter(), Depth::default(), Storage::Receiver);
        for (id, function) in &body.functions {
            let enclosing = std::iter::successors(Some(id), |&id| body.functions[id].parent);
            let depth = Depth { functions: enclosing.count(), blocks: 0 };
            scopes.add(body, function.parameters.iter().chain(&function.block.locals), depth, Storage::Stack);
            function.block.statements.iter().for_each(|statement| scopes.visit(body, statement, depth));
        }
        for (id, function) in &body.functions {
            let mut needs: Vec<ScopeId> =
                function.captures.iter().map(|local| scopes.homes[local].0).collect();
            needs.sort_by_key(|&scope| scopes.all[scope].depth);
            needs.dedup();
            if function.is_delegate {
                scopes.move_to_heap(id, &needs);
            }
            scopes.needs[id] = needs;
            function.walk(&mut |expression| {
                if let ExpressionKind::Environment(local) = &expression.kind {
                    scopes.put_on_heap(scopes.homes[local].0);
                }
            });
        }
        scopes
    }

    fn visit(&mut self, body: &Body, statement: &Statement, depth: Depth) {
        let inside = Depth { blocks: depth.blocks + 1, ..depth };
        let (locals, depth) = match &statement.kind {
            StatementKind::Block(block) => (&block.locals[..], inside),
            StatementKind::Loop(repeated) => (&repeated.locals[..], inside),
            _ => (&[][..], depth),
        };
        self.add(body, locals.iter(), depth, Storage::Stack);
        statement.children().into_iter().for_each(|inner| self.visit(body, inner, depth));
    }

    fn put_on_heap(&mut self, id: ScopeId) {
        if self.all[id].storage == Storage::Stack {
            self.all[id].storage = Storage::Heap;
        }
    }

    fn add<'b>(
        &mut self,
        body: &Body,
        locals: impl Iterator<Item = &'b LocalId>,
        depth: Depth,
        storage: Storage,
    ) {
        let variables: Vec<LocalId> = locals.copied().filter(|&id| body.locals[id].is_captured).collect();
        if !variables.is_empty() {
            let id = self.all.next_key();
            self.homes.extend(variables.iter().enumerate().map(|(position, &local)| (local, (id, position))));
            self.all.push(Scope { storage, variables, links: Vec::new(), delegates: Vec::new(), depth });
        }
    }

    /// Makes the environments that a delegate needs outlive their calls, and reachable from the innermost.
    fn move_to_heap(&mut self, delegate: FunctionId, needs: &[ScopeId]) {
        for &id in needs {
            self.all[id].delegates.push(delegate);
            self.put_on_heap(id);
        }
        let Some((&innermost, outer)) = needs.split_last() else { return };
        let links = &mut self.all[innermost].links;
        for id in outer {
            if !links.contains(id) {
                links.push(*id);
            }
        }
    }

    pub fn link_name(&self, link: ScopeId) -> &'static str {
        if self.all[link].storage == Storage::Receiver { "this" } else { "outer" }
    }
}
