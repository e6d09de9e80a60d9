//! The class of one iterator: its fields, and the methods whose code is in the body that has the `yield`.

use crate::check::build;
use crate::check::declare::{Declarations, blank_field, blank_method};
use crate::check::model::{
    Block, Body, DefinitionId, Expression, ExpressionKind, FieldId, FieldRef, Function, FunctionId,
    KnownMethod, KnownType, Local, LocalKind, Method, MethodId, MethodKind, MethodRef, Mode, Substitution,
    Type, TypeList,
};
use crate::syntax::{Span, tree};

pub struct IteratorClass {
    /// As the iterator's own code sees it, with the function's type parameters as arguments.
    pub ty: Type,
    /// The library's `Iterator<T>` or `IteratorSequence<T>`.
    pub base: Type,
    /// The function gives an `IEnumerable`, and not an `IEnumerator`.
    pub is_sequence: bool,
    pub span: Span,
    definition: DefinitionId,
    method: MethodId,
    function: FunctionId,
    of_function: TypeList,
    /// From the function's type parameters to those of the class that stand for them.
    inwards: Substitution,
}

impl IteratorClass {
    pub fn declare(
        program: &mut Declarations,
        body: &Body,
        method: MethodId,
        function: FunctionId,
        element: Type,
    ) -> Self {
        let Function { symbol, result, span, .. } = body.functions[function];
        let symbols = &program.symbols;
        let symbol = &symbols[symbol.expect("a lambda cannot yield")];
        let outer = symbols[method].owner;
        let of_type = symbols[outer].type_parameters.clone();
        let of_function = symbol.type_parameters.clone();
        let name = format!("<{}>", symbol.name);
        let parameters: Vec<String> =
            of_function.iter().map(|&parameter| symbols.display(parameter)).collect();
        let is_sequence = symbols.is_known(result, KnownType::Sequence)
            || symbols.is_known(result, KnownType::UntypedSequence);

        let definition = program.make_up_class(
            &name,
            Some(outer),
            &parameters.iter().map(String::as_str).collect::<Vec<_>>(),
            span,
        );
        let base = program.known_instance(
            if is_sequence { KnownType::IteratorSequence } else { KnownType::Iterator },
            &[element],
        );
        let symbols = &mut program.symbols;
        let of_method = symbols[definition].type_parameters[of_type.len()..].into();
        let inwards = Substitution { of_method, ..Substitution::default() };
        symbols[definition].base = Some(symbols.substitute(base, &inwards));
        let ty = symbols.named(definition, &[&*of_type, &*of_function].concat());
        Self { ty, base, is_sequence, span, definition, method, function, of_function, inwards }
    }

    pub fn add_field(&self, program: &mut Declarations, name: &str, ty: Type) -> FieldId {
        let symbols = &mut program.symbols;
        let name = tree::Name { text: name, span: self.span };
        let id =
            symbols.fields.push(blank_field(name, self.definition, symbols.substitute(ty, &self.inwards)));
        symbols[self.definition].fields.push(id);
        id
    }

    /// One of the added fields, of an object of the class.
    pub fn field(&self, object: &Expression, id: FieldId, ty: Type) -> Expression {
        let receiver = Some(Box::new(object.clone()));
        build::node(
            ExpressionKind::Field { receiver, field: FieldRef { id, owner: self.ty } },
            ty,
            object.span,
        )
    }

    /// Overrides a method of the base class with a new function, still empty. Gives that, and its `this`.
    pub fn add_method(
        &self,
        program: &mut Declarations,
        body: &mut Body,
        known: KnownMethod,
    ) -> (FunctionId, Expression) {
        let slot = program.known_method(known).id;
        let symbols = &mut program.symbols;
        let declaring =
            symbols.ancestor(self.base, symbols[slot].owner).expect("the base class has the method");
        let result = symbols.result_type(&MethodRef::new(slot, declaring));
        let span = self.span;

        let blank = blank_method(known.name(), symbols[self.method].owner, MethodKind::Local, span);
        let symbol =
            symbols.methods.push(Method { type_parameters: self.of_function.clone(), result, ..blank });
        let function = body.functions.next_key();
        let kind = LocalKind::Parameter;
        let this = Local {
            name: "iterator".into(),
            ty: self.ty,
            kind,
            mode: Mode::Value,
            function,
            is_captured: false,
            span,
        };
        let this = body.locals.push(this);
        body.functions.push(Function {
            parent: Some(self.function),
            symbol: Some(symbol),
            parameters: vec![this],
            result,
            block: Block::default(),
            span,
            captures: Vec::new(),
            is_delegate: false,
            yields: None,
        });

        let blank = blank_method(
            known.name(),
            self.definition,
            MethodKind::Nested { method: self.method, function },
            span,
        );
        let result = symbols.substitute(result, &self.inwards);
        let id = symbols.methods.push(Method { slot: Some(slot), result, ..blank });
        symbols[self.definition].overrides.insert(slot, id);
        (function, build::local(body, this, span))
    }
}
