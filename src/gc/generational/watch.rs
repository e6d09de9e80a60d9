//! The write watch: which pages of the old heap were written during a background mark. It serves
//! marking by [incremental update](super::Marking::IncrementalUpdate).
//!
//! Cards do not serve, because they leave out stores from old to old, and young collections clean
//! them. Compiled code may merge two identical stores that have no safe point between them, so what
//! the barrier wrote is changed only in a pause. The marker clears only what a pause has *queued*.

use std::io;
use std::ops::Range;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::table::{Fixed, Table};
use crate::object::Address;
use crate::platform::PAGE_SIZE;

const CLEAN: u8 = 0;
/// What the barrier writes.
const WRITTEN: u8 = 1;
const QUEUED: u8 = 2;

pub struct WriteWatch {
    pub written: Table<AtomicU8, Fixed<PAGE_SIZE>>,
}

impl WriteWatch {
    pub fn new(heap: &Range<Address>) -> io::Result<WriteWatch> {
        Ok(WriteWatch { written: Table::new(heap, Fixed)? })
    }

    /// Hands what has been written so far to the marker. The world must be stopped.
    pub fn queue(&self, extent: Range<Address>) {
        self.written.for_each_with(WRITTEN, extent, |unit| self.written.at(unit).store(QUEUED, Relaxed));
    }

    /// Cleans and visits the queued units of `range`. One that is written again stays as it is.
    pub fn take_queued(&self, range: Range<Address>, mut visit: impl FnMut(Range<Address>)) {
        self.written.for_each_with(QUEUED, range, |unit| {
            if self.written.at(unit).compare_exchange(QUEUED, CLEAN, SeqCst, Relaxed).is_ok() {
                visit(unit..unit + self.written.unit());
            }
        });
    }
}
