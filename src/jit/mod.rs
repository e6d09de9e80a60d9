//! The `jit` layer.
