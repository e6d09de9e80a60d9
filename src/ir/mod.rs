//! The `ir` layer.
