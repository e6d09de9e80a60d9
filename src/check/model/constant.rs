//! Values known at compile time.

use std::rc::Rc;

/// A compile-time value. The expression that holds it gives its type.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Null,
    Bool(bool),
    /// Any integer, `char` or enum value. It is the mathematical value, within the range of its type.
    Integer(i128),
    /// A `double`, or a `float` widened without loss.
    Real(f64),
    /// UTF-16 code units.
    String(Rc<[u16]>),
}

impl Constant {
    pub fn text(text: &str) -> Self {
        Self::String(text.encode_utf16().collect())
    }
}
