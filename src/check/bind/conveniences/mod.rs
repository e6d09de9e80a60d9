//! The features that are shorthand for others. Each file rewrites one into the core of the typed tree, and no later
//! stage knows of it. `mini dump types` shows the result, and `library/compiler` has the code that it calls.

mod anonymous_types;
mod appended_text;
mod checked;
mod collection_expressions;
mod conversion_operators;
mod deconstruction;
mod events;
mod multicast;
mod named_arguments;
mod nullables;
mod patterns;
mod primary_parameters;
mod ranges;
mod records;
mod rectangular;
mod shared_reads;
mod switch_expressions;
mod tuples;
mod using;
mod yields;
