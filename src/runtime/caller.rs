//! The calling thread as a native sees it: a [`Leaf`] or a [`Blocking`].
//!
//! Every [`Object`] that a native has borrows its caller. Only `Blocking` has operations that may be
//! a safe point, and each takes `&mut self`. So the compiler refuses a reference that a collection
//! could have made stale:
//!
//! ```text
//! thread.in_native_mode(wait);      // error: `thread` is also borrowed as immutable,
//! object.length()                   //        and that borrow is used here
//! ```
//!
//! What is needed afterwards is copied out first, or kept in a [`Root`].

use std::io;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::time::Duration;

use super::ManagedThread;
use super::console::Stream;
use super::ending::{Ending, Trace};
use super::fault::Fault;
use super::frames::{Call, Frames};
use super::native::NativeKind;
use super::unwinding::{self, Candidate};
use super::{snapshots, stack_trace};
use crate::events::{Reason, ThreadId, ThreadRole};
use crate::gc::{Heap, NoGcRegionError};
use crate::object::{Address, Object, ObjectRef};
use crate::threads::{Mutator, Root, WeakHandle, Weakness};

/// A thread in managed mode that cannot reach a safe point, fail or exit.
pub struct Leaf<'t> {
    thread: &'t ManagedThread,
    /// It stands for the thread that it was made on, so it must not go to another.
    not_sent: PhantomData<*const ()>,
}

/// A thread whose stack can be walked, so that it may stop for a collection. It is a [`Leaf`] too.
pub struct Blocking<'t>(Leaf<'t>);

impl<'t> Deref for Blocking<'t> {
    type Target = Leaf<'t>;

    #[inline]
    fn deref(&self) -> &Leaf<'t> {
        &self.0
    }
}

impl<'t> Leaf<'t> {
    pub const KIND: NativeKind = NativeKind::Leaf;

    /// # Safety
    /// `thread` is the calling thread, in managed mode. While the result lasts, nothing else takes the
    /// thread to a safe point.
    #[inline]
    pub unsafe fn new(thread: &'t ManagedThread) -> Leaf<'t> {
        Leaf { thread, not_sent: PhantomData }
    }

    #[inline]
    pub fn id(&self) -> ThreadId {
        self.thread.id()
    }

    pub fn set_name(&self, name: String) {
        self.thread.set_name(name);
    }

    /// The program's `args`.
    pub fn arguments(&self) -> &'static [String] {
        &self.thread.runtime.arguments
    }

    pub(super) fn frames(&self) -> &'static Frames {
        &self.thread.runtime.frames
    }

    pub fn note_failure(&self) {
        self.thread.runtime.endings.note_failure();
    }

    /// A running thread has moved to the foreground, or out of it.
    pub fn count_as_foreground(&self, counts: bool) {
        let endings = &self.thread.runtime.endings;
        if counts { endings.foreground_thread_starts() } else { endings.foreground_thread_ends() }
    }

    #[inline]
    fn heap(&self) -> &'static Heap {
        self.thread.heap()
    }
}

/// References.
impl Leaf<'_> {
    pub fn root(&self, object: Object) -> Root {
        // SAFETY: the reference goes straight into a root.
        self.thread.root(Some(unsafe { object.raw() }))
    }

    /// Where the root's object is now.
    pub fn follow(&self, root: &Root) -> Option<Object<'_>> {
        assert!(root.belongs_to(self.thread.world()), "a root is followed in the world that made it");
        // SAFETY: the thread is in managed mode in that world, and the reference is at once tied to it.
        unsafe { root.load().map(|object| self.tie(object)) }
    }

    /// Copies array elements that hold references, with the write barrier.
    ///
    /// # Safety
    /// As for [`Heap::copy`].
    #[inline]
    pub unsafe fn copy_references(&self, source: Address, array: Object, target: Address, bytes: usize) {
        if let Some(counts) = self.thread.allocation_counts.as_ref().filter(|_| bytes > 0) {
            // SAFETY: the target is inside an array, by this function's contract.
            unsafe { counts.count_store(self.heap(), self.thread, target..target + bytes, None) };
        }
        // SAFETY: by this function's contract.
        unsafe { self.heap().copy(self.thread, source, array.raw(), target, bytes) }
    }

    /// The barrier for clearing part of an array.
    #[inline]
    pub fn before_clearing(&self, array: Object, range: Range<Address>) {
        // SAFETY: the reference is used only during the call, which is no safe point.
        self.heap().before_overwriting(self.thread, unsafe { array.raw() }, range);
    }

    /// # Safety
    /// The thread has passed no safe point since it got `object`.
    #[inline]
    unsafe fn tie(&self, object: ObjectRef) -> Object<'_> {
        // SAFETY: it is not stale yet, and there is no safe point while `self` is borrowed.
        unsafe { Object::new(object) }
    }
}

/// Weak references and finalizers.
impl Leaf<'_> {
    /// A handle with no target, which lasts as long as `owner`.
    pub fn new_weak_handle(&self, owner: Object, weakness: Weakness) -> WeakHandle {
        // SAFETY: the reference goes straight into the table of weak handles.
        self.thread.new_weak_handle(unsafe { owner.raw() }, weakness)
    }

    pub fn owns_weak_handle(&self, owner: Object, handle: WeakHandle) -> bool {
        // SAFETY: the reference is only compared.
        self.thread.owns_weak_handle(unsafe { owner.raw() }, handle)
    }

    pub fn weak_target(&self, handle: WeakHandle) -> Option<Object<'_>> {
        // SAFETY: the reference is at once tied to the thread.
        unsafe { self.heap().read_weak(self.thread, handle).map(|target| self.tie(target)) }
    }

    pub fn has_weak_target(&self, handle: WeakHandle) -> bool {
        self.heap().has_weak_target(self.thread, handle)
    }

    pub fn set_weak_target(&self, handle: WeakHandle, target: Option<Object>) {
        // SAFETY: the reference goes straight into the table of weak handles.
        self.heap().write_weak(self.thread, handle, target.map(|target| unsafe { target.raw() }));
    }

    pub fn register_finalizer(&self, object: Object) {
        // SAFETY: the reference goes straight into the lists of finalization.
        self.heap().register_finalizer(self.thread, unsafe { object.raw() });
    }

    pub fn suppress_finalizer(&self, object: Object) {
        // SAFETY: the reference is not kept.
        self.heap().suppress_finalizer(self.thread, unsafe { object.raw() });
    }

    pub fn take_finalizable(&self) -> Option<Object<'_>> {
        // SAFETY: the reference is at once tied to the thread.
        unsafe { self.heap().take_finalizable(self.thread).map(|object| self.tie(object)) }
    }

    pub fn count_finalized(&self) {
        self.thread.count_finalized();
    }

    pub fn finalized_count(&self) -> u64 {
        self.thread.finalized_count()
    }
}

/// The collector's figures.
impl Leaf<'_> {
    pub fn collection_count(&self, generation: u32) -> u64 {
        self.heap().collection_count(generation)
    }

    pub fn max_generation(&self) -> u32 {
        self.heap().max_generation()
    }

    pub fn generation_of(&self, object: Object) -> u32 {
        self.heap().generation_of(object)
    }

    pub fn bytes_allocated(&self) -> usize {
        self.thread.bytes_allocated()
    }

    pub fn bytes_allocated_by_all(&self) -> usize {
        // Asking for the thread's own count adds its current buffer to the total.
        self.thread.bytes_allocated();
        self.thread.world().bytes_allocated()
    }

    pub fn time_slice(&self) -> Option<Duration> {
        self.heap().time_slice()
    }

    pub fn total_pause(&self) -> Duration {
        self.thread.world().total_pause()
    }
}

impl<'t> Blocking<'t> {
    pub const KIND: NativeKind = NativeKind::Blocking;

    /// # Safety
    /// As for [`Leaf::new`], and the thread's `exit_frame` leads to all its managed frames.
    #[inline]
    pub unsafe fn new(thread: &'t ManagedThread) -> Blocking<'t> {
        // SAFETY: by this function's contract.
        Blocking(unsafe { Leaf::new(thread) })
    }

    /// Stops here if a collection is waiting for this thread.
    pub fn poll(&mut self) {
        self.with_collector(|heap, thread| heap.poll(thread));
    }

    /// Runs `work`, which may block or take long, without holding up collections.
    pub fn in_native_mode<R>(&mut self, work: impl FnOnce() -> R) -> R {
        self.with_collector(|_, thread| thread.idly(work))
    }

    /// Writes to the console. The text is freed in native mode too, since a huge one takes a while.
    pub fn write(&mut self, stream: Stream, text: String) {
        let console = &self.thread.runtime.console;
        self.use_console(move || console.write(stream, text.as_bytes()));
    }

    /// Sends buffered output on its way, as before reading input.
    pub fn flush(&mut self) {
        let console = &self.thread.runtime.console;
        self.use_console(|| console.flush());
    }

    /// Starts a thread that runs the body of `object`, a `Thread`, or says why there is no room for one.
    ///
    /// # Safety
    /// The image's thread entry takes an object of that type.
    pub unsafe fn start_thread(&self, object: Object, is_background: bool) -> Result<(), String> {
        let (runtime, object) = (self.thread.runtime, self.root(object));
        let function = runtime.code().thread_entry.expect("a program that starts threads has a thread entry");
        let started = runtime.spawn(ThreadRole::Worker, is_background, move |thread| {
            // SAFETY: the new thread is in managed mode, and hands the reference to compiled code
            // before any safe point. The function is the image's, and takes such an object.
            unsafe {
                let argument = object.load();
                drop(object);
                thread.call(function, argument);
            }
        });
        started.map_err(Fault::into_message)
    }

    /// `Environment.Exit`.
    pub fn exit(&self, status: i32) -> ! {
        self.thread.end(Ending::Exit(status))
    }

    fn use_console(&mut self, work: impl FnOnce() -> io::Result<()>) {
        if let Err(error) = self.in_native_mode(work) {
            self.thread.end(Ending::OutputFailed(error));
        }
    }

    /// The one way to a safe point: `&mut self` shows that no reference is left.
    #[inline]
    pub(super) fn with_collector<R>(&mut self, work: impl FnOnce(&Heap, &Mutator) -> R) -> R {
        self.thread.check_stack();
        work(self.heap(), self.thread)
    }
}

/// Exceptions. No reference is used after one ends the program, so a shared borrow is enough for that.
impl Blocking<'_> {
    /// The clauses that may catch `exception` if it is thrown now. They hold until the caller's frame is left.
    pub fn catch_candidates(&self, exception: Object) -> impl Iterator<Item = Candidate> + use<> {
        unwinding::candidates(self.thread, exception.descriptor().id)
    }

    /// The innermost calls that the thread is in, for an exception to keep.
    pub fn trace(&self) -> impl Iterator<Item = usize> {
        self.thread.calls().take(stack_trace::MOST_RECORDED).map(|call| call.instruction)
    }

    pub fn describe_trace(&self, calls: &[usize]) -> String {
        stack_trace::describe_recorded(self.thread.code_table(), calls).join(crate::platform::LINE_END)
    }

    /// Ends the program with an unhandled exception. Without a recorded trace, it shows the thread's stack.
    pub(super) fn fail(&self, fault: Fault, trace: Option<Vec<usize>>) -> ! {
        match trace {
            Some(calls) => self.thread.end(Ending::Fault { fault, trace: Trace::Recorded(calls) }),
            None => self.thread.raise(fault),
        }
    }

    /// As [`Self::fail`], unless the thread has `finally` blocks to run. Then it only reports the exception, as
    /// .NET does before it runs them, and gives the route through them.
    pub(super) fn report_unhandled(&mut self, fault: Fault, trace: Option<Vec<usize>>) -> usize {
        if !unwinding::is_under_finally(self.thread) {
            self.fail(fault, trace);
        }
        let code = self.thread.code_table();
        let lines = match trace {
            Some(calls) => stack_trace::describe_recorded(code, &calls),
            None => {
                let positions = self.thread.calls().flat_map(|call| code.positions_at(call.instruction));
                stack_trace::describe(&Vec::from_iter(positions))
            }
        };
        self.write(Stream::Error, fault.report(&lines) + "\n");
        unwinding::PAST_EVERY_HANDLER
    }

    pub(super) fn out_of_memory(&self) -> Fault {
        self.thread.out_of_memory()
    }
}

/// Frames.
impl Blocking<'_> {
    /// Says whether a frame begins, which [`Blocking::end_frame`] must then end.
    pub fn begin_frame(&self) -> bool {
        match self.frames().begin(self.thread, self.thread.runtime.profiler.as_ref()) {
            Call::NewFrame => true,
            Call::PartOfFrame => false,
            Call::OneTooMany => self.exit(0),
        }
    }

    pub fn end_frame(&mut self) {
        let runtime = self.thread.runtime;
        // Under `mini heap`, every collection must start where the observer can see it.
        let has_spare_time = runtime.observer.is_none();
        self.with_collector(|heap, thread| {
            runtime.frames.end(thread, runtime.profiler.as_ref(), has_spare_time.then_some(heap));
        });
    }
}

/// The `GC.*` calls that may collect, or wait for a collection.
impl Blocking<'_> {
    pub fn collect(&mut self, generation: u32) {
        match &self.thread.runtime.observer {
            // SAFETY: a `Blocking` has its `exit_frame`, and `&mut self` shows that no reference is left.
            Some(observer) => unsafe { snapshots::collect(self.thread, observer, generation) },
            None => self.with_collector(|heap, thread| heap.collect(thread, generation, Reason::Induced)),
        }
    }

    pub fn bytes_in_use(&mut self) -> usize {
        self.with_collector(Heap::bytes_in_use)
    }

    pub fn start_no_gc_region(&mut self, bytes: usize) -> Result<bool, NoGcRegionError> {
        self.with_collector(|heap, thread| heap.start_no_gc_region(thread, bytes))
    }

    pub fn end_no_gc_region(&mut self) -> Result<(), NoGcRegionError> {
        self.with_collector(Heap::end_no_gc_region)
    }
}
