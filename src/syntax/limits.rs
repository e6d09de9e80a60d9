//! How large and how deep a source file may be.

/// The size of the largest source file: several hundred thousand lines.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// How many brackets may be open at once.
pub const MAX_BRACKET_NESTING: usize = 1_000;

/// The height of the tallest syntax tree. `a + b + c` and `else if` add a level for each link of the
/// chain. Later passes recurse over the tree, and this leaves each level 40 KB of a 1 GB stack.
pub const MAX_TREE_HEIGHT: u32 = 25_000;
