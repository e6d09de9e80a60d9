//! What an observed run writes down: one line of JSON for each [`Entry`].

use serde::{Deserialize, Serialize};

use crate::events::{Location, file_and_line};

#[derive(Serialize, Deserialize)]
pub enum Entry {
    Progress(Progress),
    Snapshot(Snapshot),
}

/// How far a run has come.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    pub allocated_bytes: usize,
    /// Its calls of `GC.Collect` that asked for a full collection.
    pub collect_calls: usize,
    /// What it had allocated by the last of those.
    pub allocated_at_last_call: usize,
    pub ran_out_of_memory: bool,
    /// How many snapshots there was no time for.
    pub snapshots_left_out: usize,
}

/// Why a snapshot was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    /// The program called `GC.Collect()`.
    Collect,
    /// It had allocated a set number of bytes.
    Allocation,
    OutOfMemory,
}

/// The heap after one full collection. Live, falsely retained, gap and free bytes add up to `heap_bytes`.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub trigger: Trigger,
    /// The line that the thread which took it had reached.
    #[serde(flatten, with = "file_and_line")]
    pub location: Option<Location>,
    pub allocated_bytes: usize,
    pub heap_bytes: usize,
    pub live_bytes: usize,
    pub falsely_retained_bytes: usize,
    /// In blocks or regions that are in use, but in no object.
    pub gap_bytes: usize,
    /// The part of `gap_bytes` that comes from rounding objects up to the size of a cell.
    pub rounding_bytes: usize,
    pub free_bytes: usize,
    pub live_objects: usize,
    pub falsely_retained_objects: usize,
    /// The top of the dominator tree, each holder followed by what it dominates.
    pub holders: Vec<Holder>,
    /// The largest first.
    pub sites: Vec<Site>,
    /// The worst first.
    pub false_roots: Vec<FalseRoot>,
}

impl Snapshot {
    /// The bytes of all objects that survived the collection.
    pub fn kept_bytes(&self) -> usize {
        self.live_bytes + self.falsely_retained_bytes
    }
}

/// The objects of one type and line that have their dominators in the holder above, or have none.
#[derive(Serialize, Deserialize)]
pub struct Holder {
    pub depth: usize,
    /// At depth 0, the root that refers to them. `None` if they are shared: no one root or object holds them.
    pub root: Option<String>,
    #[serde(rename = "type")]
    pub type_name: String,
    #[serde(flatten, with = "file_and_line")]
    pub location: Option<Location>,
    pub objects: usize,
    pub bytes: usize,
    /// What would be garbage without them, themselves included.
    pub retained_bytes: usize,
    pub is_falsely_retained: bool,
    /// How a root leads to one of them.
    pub path: String,
}

/// The surviving objects of one type that one line allocated.
#[derive(Default, Serialize, Deserialize)]
pub struct Site {
    #[serde(rename = "type")]
    pub type_name: String,
    /// `None` for what the library allocates for itself.
    #[serde(flatten, with = "file_and_line")]
    pub location: Option<Location>,
    pub live_objects: usize,
    pub live_bytes: usize,
    pub falsely_retained_bytes: usize,
    /// Their share of the empty cells in the blocks that they are in.
    pub pinned_gap_bytes: usize,
    /// How a root leads to one of them. Only the larger sites have it.
    pub path: Option<String>,
}

/// Words that are no references, but that a conservative collector took for some.
#[derive(Serialize, Deserialize)]
pub struct FalseRoot {
    pub place: Place,
    /// The variable that it is a copy of, such as "`list`" or "the new Node".
    pub variable: Option<String>,
    /// The guilty method, and the line that it has reached.
    pub frame: Option<String>,
    #[serde(flatten, with = "file_and_line")]
    pub location: Option<Location>,
    pub thread: Option<u32>,
    /// What the word that keeps most points at, and the file and the line that allocated it.
    #[serde(rename = "type")]
    pub type_name: String,
    pub allocated_in: Option<String>,
    pub allocated_at: Option<u32>,
    /// What no false root before it keeps. So it is none for a second word into the same structure.
    pub objects: usize,
    pub bytes: usize,
}

impl FalseRoot {
    pub fn allocation(&self) -> Option<Location> {
        Some(Location::new(self.allocated_in.as_ref()?, self.allocated_at?))
    }
}

/// Where a false root comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// The method held this reference and has finished with it, but a register or a slot still has it.
    Variable,
    /// It is in the method's frame, but nothing shows that the method held it: an earlier call left it there.
    Leftover,
    /// It is in a register or in the runtime's own frames, below the method.
    Runtime,
    /// A number in a static or in an object happens to be an address in the heap.
    Number,
}
