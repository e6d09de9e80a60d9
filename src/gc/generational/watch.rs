//! The write watch: which parts of the old heap were written during a background mark.
//!
//! Cards do not serve, because they leave out stores from old to old, and young collections clean
//! them. Compiled code may merge two identical stores that have no safe point between them, so what
//! the barrier wrote is changed only in a pause. The marker clears only what a pause has *queued*.

use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8};

use super::table::{Chosen, Table};
use crate::object::Address;

const CLEAN: u8 = 0;
/// What the barrier writes.
const WRITTEN: u8 = 1;
const QUEUED: u8 = 2;

pub struct WriteWatch {
    /// The barrier reads this. It changes only in a pause. The box keeps the heap's map free of anything that
    /// can change, so that loops may hold its fields in registers.
    is_on: Box<AtomicBool>,
    pub written: Table<AtomicU8, Chosen>,
}

impl WriteWatch {
    pub fn new(heap: &Range<Address>, unit: usize) -> io::Result<WriteWatch> {
        Ok(WriteWatch { is_on: Box::default(), written: Table::new(heap, Chosen(unit))? })
    }

    /// It is on for just as long as a background collection marks.
    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    pub fn switch(&self, on: bool) {
        self.is_on.store(on, Relaxed);
    }

    /// Where the barrier finds whether it is on.
    pub fn flag(&self) -> Address {
        Address::of(&*self.is_on)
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
