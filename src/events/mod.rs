//! The `events` layer.
