//! The `code` layer.
