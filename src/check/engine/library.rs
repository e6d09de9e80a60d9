//! The engine's types that the compiler knows.

use crate::check::model::{LibraryName, Symbols, Type};

pub const NAMESPACE: &str = "UnityEngine";

pub const OBJECT: LibraryName = name(NAMESPACE, "Object");
pub const COMPONENT: LibraryName = name(NAMESPACE, "Component");
pub const MONO_BEHAVIOUR: LibraryName = name(NAMESPACE, "MonoBehaviour");
pub const SCRIPTABLE_OBJECT: LibraryName = name(NAMESPACE, "ScriptableObject");
pub const LOAD_TYPE: LibraryName = name(NAMESPACE, "RuntimeInitializeLoadType");

pub const PLAYER_LOOP: LibraryName = name("Mini", "PlayerLoop");
pub const MESSAGES: LibraryName = name("Mini", "Messages");
pub const ESCAPES: LibraryName = name("Mini", "Escapes");
pub const COPIER: LibraryName = name("Mini", "Copier");

const fn name(namespace: &'static str, name: &'static str) -> LibraryName {
    LibraryName { namespace, name, arity: 0 }
}

/// Whether `ty` is the class, or derives from it.
pub fn is_a(symbols: &Symbols, ty: Type, class: LibraryName) -> bool {
    symbols.library.get(&class).is_some_and(|&class| symbols.ancestor(ty, class).is_some())
}

/// The program's classes that derive from this one, and can have objects.
pub fn descendants(symbols: &Symbols, class: LibraryName) -> Vec<Type> {
    if !symbols.library.contains_key(&class) {
        return Vec::new();
    }
    let concrete = symbols.definitions.iter().filter(|(_, it)| !it.is_library && !it.is_abstract);
    concrete.map(|(id, _)| symbols.own_type(id)).filter(|&ty| is_a(symbols, ty, class)).collect()
}
