//! Each mechanism, shown by counts and events, with no compiler attached.
