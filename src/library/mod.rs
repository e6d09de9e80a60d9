//! The standard library, as Mini source.
//!
//! It is compiled with every program, by the same stages, but a member is not even parsed until some code
//! names it: the [`index`] says where each one lies. These files alone may use `extern`, the
//! attributes that `check::model::MethodAttributes` lists, and the namespace `Mini`. There `compiler/` has
//! what the compiler calls, and `internal/native.mini` is the door to the runtime.
//!
//! `NoInlining` marks what runs rarely or long, such as growing a list: a copy in each caller would cost
//! more time to compile than it saves.

pub mod index;
mod indexer;

use std::sync::LazyLock;

use crate::syntax::{Origin, Sources};
use index::Index;

/// The library's files, in the order of [`FILES`]. A program's own file is added after them.
pub fn sources() -> Sources {
    let mut sources = Sources::default();
    for &(name, text) in FILES {
        sources.add(name, text, Origin::Library);
    }
    sources
}

/// Making the index means parsing the whole library, so a copy is kept, which a test brings up to date. Between
/// an edit of the library and that test, Mini only starts more slowly.
pub static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let kept = Index::read(include_str!("index.tsv"), FINGERPRINT);
    kept.or_else(|| Index::read(indexer::write(&sources(), FINGERPRINT).leak(), FINGERPRINT))
        .expect("a new index has the library's fingerprint")
});

/// A hash of the library's text, worked out when Mini is built.
const FINGERPRINT: u64 = {
    const fn mix(hash: u64, word: u64) -> u64 {
        (hash.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
    let mut hash = 0;
    let mut files = FILES;
    while let [(_, text), later_files @ ..] = files {
        let (mut words, mut bytes) = text.as_bytes().as_chunks();
        while let [word, later @ ..] = words {
            hash = mix(hash, u64::from_le_bytes(*word));
            words = later;
        }
        while let [byte, later @ ..] = bytes {
            hash = mix(hash, *byte as u64);
            bytes = later;
        }
        files = later_files;
    }
    hash
};

/// Embeds each file under the name that stack traces show for it.
macro_rules! embed {
    ($($path:literal,)*) => {
        &[$((concat!("library/", $path), include_str!($path)),)*]
    };
}

/// The name and text of every file of the library.
pub const FILES: &[(&str, &str)] = embed![
    "system/array.mini",
    "system/array_conversion.mini",
    "system/array_copy.mini",
    "system/array_search.mini",
    "system/array_sort.mini",
    "system/hash_code.mini",
    "system/reference_tuples.mini",
    "system/boolean.mini",
    "system/char.mini",
    "system/console.mini",
    "system/convert.mini",
    "system/delegates.mini",
    "system/environment.mini",
    "system/exceptions.mini",
    "system/gc.mini",
    "system/gc_settings.mini",
    "system/integers.mini",
    "system/interfaces.mini",
    "system/math.mini",
    "system/attributes.mini",
    "system/nullable.mini",
    "system/object.mini",
    "system/ranges.mini",
    "system/rectangular.mini",
    "system/switch_exception.mini",
    "system/tuples.mini",
    "system/type.mini",
    "system/random.mini",
    "system/reals.mini",
    "system/weak_reference.mini",
    "system/bytes.mini",
    "system/debug.mini",
    "system/enum.mini",
    "system/streams.mini",
    "system/terminal.mini",
    "exceptions/diagnostics.mini",
    "exceptions/dispatch_info.mini",
    "exceptions/exception.mini",
    "exceptions/io.mini",
    "exceptions/reflection.mini",
    "exceptions/tasks.mini",
    "exceptions/threading.mini",
    "time/date_time.mini",
    "time/stopwatch.mini",
    "time/time_formats.mini",
    "time/time_span.mini",
    "numerics/big_integer.mini",
    "numerics/bit_operations.mini",
    "numerics/complex.mini",
    "numerics/natural.mini",
    "text/builder_edit.mini",
    "text/builder_format.mini",
    "text/composite_format.mini",
    "text/culture.mini",
    "text/encoding.mini",
    "text/formatting.mini",
    "text/parsing.mini",
    "text/string.mini",
    "text/string_builder.mini",
    "text/string_compare.mini",
    "text/string_edit.mini",
    "text/string_join.mini",
    "text/string_search.mini",
    "text/string_split.mini",
    "collections/array_list.mini",
    "collections/array_pool.mini",
    "collections/bit_array.mini",
    "collections/check.mini",
    "collections/comparers.mini",
    "collections/dictionary.mini",
    "collections/dictionary_views.mini",
    "collections/equality.mini",
    "collections/extensions.mini",
    "collections/growth.mini",
    "collections/hash_set.mini",
    "collections/hash_set_algebra.mini",
    "collections/hash_table.mini",
    "collections/integer_sort.mini",
    "collections/interfaces.mini",
    "collections/introsort.mini",
    "collections/linked_list.mini",
    "collections/list.mini",
    "collections/list_search.mini",
    "collections/pair.mini",
    "collections/priority_queue.mini",
    "collections/queue.mini",
    "collections/read_only.mini",
    "collections/search_tree.mini",
    "collections/sorted_dictionary.mini",
    "collections/sorted_list.mini",
    "collections/sorted_set.mini",
    "collections/sorting.mini",
    "collections/stack.mini",
    "collections/string_comparer.mini",
    "linq/buffer.mini",
    "linq/combining.mini",
    "linq/conversions.mini",
    "linq/cursor.mini",
    "linq/elements.mini",
    "linq/filtering.mini",
    "linq/grouping.mini",
    "linq/indexed.mini",
    "linq/lookup.mini",
    "linq/ordered.mini",
    "linq/ordering.mini",
    "linq/projecting.mini",
    "linq/query.mini",
    "linq/results.mini",
    "linq/sets.mini",
    "linq/slicing.mini",
    "linq/totals.mini",
    "threading/atomics.mini",
    "threading/cancellation.mini",
    "threading/lazy.mini",
    "threading/locks.mini",
    "threading/monitor.mini",
    "threading/parallel.mini",
    "threading/parallel_loop.mini",
    "threading/signals.mini",
    "threading/task.mini",
    "threading/task_combining.mini",
    "threading/thread.mini",
    "threading/thread_pool.mini",
    "threading/timer.mini",
    "threading/wait_handles.mini",
    "threading/waiting.mini",
    "threading/watchdog.mini",
    "threading/workers.mini",
    "concurrent/containers.mini",
    "concurrent/dictionary.mini",
    "compiler/exceptions.mini",
    "compiler/covariance.mini",
    "compiler/helper.mini",
    "compiler/initialization.mini",
    "compiler/intrinsic.mini",
    "compiler/iterator.mini",
    "compiler/multicast.mini",
    "compiler/members.mini",
    "compiler/support.mini",
    "internal/boxed.mini",
    "internal/finalizer_thread.mini",
    "internal/native.mini",
    "internal/piece.mini",
    "internal/scan.mini",
    "internal/text.mini",
    "internal/throw.mini",
    "internal/weak_slot.mini",
    "unity/application.mini",
    "unity/attributes.mini",
    "unity/component.mini",
    "unity/debug.mini",
    "unity/engine/chain.mini",
    "unity/engine/clock.mini",
    "unity/engine/cloning.mini",
    "unity/engine/delayed.mini",
    "unity/engine/entity.mini",
    "unity/engine/escapes.mini",
    "unity/engine/messages.mini",
    "unity/engine/node.mini",
    "unity/engine/part.mini",
    "unity/engine/placement.mini",
    "unity/engine/player_loop.mini",
    "unity/engine/routine.mini",
    "unity/engine/scene.mini",
    "unity/engine/search.mini",
    "unity/engine/spares.mini",
    "unity/events.mini",
    "unity/game_object.mini",
    "unity/garbage_collector.mini",
    "unity/jobs/job.mini",
    "unity/jobs/job_queue.mini",
    "unity/jobs/jobs.mini",
    "unity/jobs/native_array.mini",
    "unity/jobs/native_block.mini",
    "unity/layer_mask.mini",
    "unity/maths/animation_curve.mini",
    "unity/maths/bounds.mini",
    "unity/maths/color.mini",
    "unity/maths/components.mini",
    "unity/maths/mathf.mini",
    "unity/maths/quaternion.mini",
    "unity/maths/random.mini",
    "unity/maths/ray.mini",
    "unity/maths/rect.mini",
    "unity/maths/vector2.mini",
    "unity/maths/vector2_int.mini",
    "unity/maths/vector3.mini",
    "unity/maths/vector3_int.mini",
    "unity/maths/vector4.mini",
    "unity/mono_behaviour.mini",
    "unity/object.mini",
    "unity/pools.mini",
    "unity/time.mini",
    "unity/transform.mini",
    "unity/yield_instructions.mini",
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kept_index_is_up_to_date() {
        let fresh = indexer::write(&sources(), FINGERPRINT);
        if fresh != include_str!("index.tsv") {
            std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/library/index.tsv"), fresh).unwrap();
            panic!("src/library/index.tsv was out of date, and has been written anew: commit it");
        }
    }

    #[test]
    fn an_index_of_another_library_is_not_used() {
        assert!(Index::read(include_str!("index.tsv"), !FINGERPRINT).is_none());
    }
}
