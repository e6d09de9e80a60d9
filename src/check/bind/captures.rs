//! Works out which outer variables each lambda and local function needs, once a whole method is bound.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use crate::check::model::{Body, Callee, ExpressionKind, FunctionId, LocalId};

pub fn find(body: &mut Body) {
    let mut users: SecondaryMap<FunctionId, BTreeSet<FunctionId>> = SecondaryMap::new();
    let (mut pending, mut delegates) = (Vec::new(), Vec::new());
    for (id, function) in &body.functions {
        function.callees().into_iter().for_each(|callee| _ = users[callee].insert(id));
        function.walk(&mut |expression| match &expression.kind {
            ExpressionKind::Local(local) | ExpressionKind::Is { binding: Some(local), .. } => {
                pending.push((id, *local))
            }
            ExpressionKind::NewDelegate { callee, .. }
                if let Callee::Function { function, .. } = **callee =>
            {
                delegates.push(function);
            }
            _ => {}
        });
    }

    // Whoever calls a function has to hand it what it captures, and so needs that too.
    let mut captures: SecondaryMap<FunctionId, BTreeSet<LocalId>> = SecondaryMap::new();
    while let Some((function, local)) = pending.pop() {
        if body.locals[local].function != function && captures[function].insert(local) {
            body.locals[local].is_captured = true;
            pending.extend(users[function].iter().map(|&user| (user, local)));
        }
    }
    for (id, function) in &mut body.functions {
        function.captures = captures[id].iter().copied().collect();
    }
    for id in delegates {
        body.functions[id].is_delegate = true;
    }
}
