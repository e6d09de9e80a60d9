//! The standard library, as Mini source.
//!
//! It is compiled with every program, by the same stages, but a method is checked and compiled only if the
//! program can reach it. These files alone may use `extern`, `partial` and the namespace `Mini`, where
//! `compiler/` has what the compiler knows by name and `internal/native.mini` is the door to the runtime.
//!
//! `NoInlining` marks what runs rarely or long, such as growing a list: a copy in each caller would cost
//! more time to compile than it saves.

/// Embeds each file under the name that stack traces show for it.
macro_rules! embed {
    ($($path:literal,)*) => {
        &[$((concat!("library/", $path), include_str!($path)),)*]
    };
}

/// The name and text of every file of the library.
pub const FILES: &[(&str, &str)] = embed![
    "system/array.mini",
    "system/array_copy.mini",
    "system/boolean.mini",
    "system/char.mini",
    "system/console.mini",
    "system/convert.mini",
    "system/delegates.mini",
    "system/environment.mini",
    "system/exceptions.mini",
    "system/gc.mini",
    "system/integers.mini",
    "system/interfaces.mini",
    "system/math.mini",
    "system/object.mini",
    "system/random.mini",
    "system/reals.mini",
    "system/time.mini",
    "text/composite_format.mini",
    "text/formatting.mini",
    "text/parsing.mini",
    "text/string.mini",
    "text/string_builder.mini",
    "text/string_edit.mini",
    "text/string_join.mini",
    "text/string_search.mini",
    "collections/dictionary.mini",
    "collections/growth.mini",
    "collections/hash_set.mini",
    "collections/hash_table.mini",
    "collections/introsort.mini",
    "collections/list.mini",
    "collections/queue.mini",
    "collections/stack.mini",
    "linq/cursor.mini",
    "linq/enumerable.mini",
    "linq/ordering.mini",
    "linq/queries.mini",
    "linq/results.mini",
    "linq/totals.mini",
    "threading/atomics.mini",
    "threading/monitor.mini",
    "threading/parallel.mini",
    "threading/task.mini",
    "threading/thread.mini",
    "threading/thread_pool.mini",
    "threading/watchdog.mini",
    "compiler/intrinsic.mini",
    "compiler/members.mini",
    "compiler/support.mini",
    "internal/boxed.mini",
    "internal/native.mini",
    "internal/piece.mini",
    "internal/text.mini",
    "internal/throw.mini",
];
