//! Compiles a program while it runs.
//!
//! A thread that calls a function which has no code yet compiles it there and then. Meanwhile *helper* threads,
//! on the other cores, work through the [`Agenda`] of what may be called next. The code is the same whoever
//! compiles it and whenever, and no function is compiled twice.
//!
//! A collector takes none of the locks here, so a signal may stop a thread that holds one.

use cranelift_codegen::Context;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::agenda::{Agenda, Progress, Urgency};
use super::link::Linker;
use super::symbols::Symbol;
use super::thunks;
use super::{JitError, Job, unit};
use crate::ir::FunctionId;
use crate::platform::cpu::ThunkHandler;
use crate::platform::{self, thread::Core};
use crate::runtime::{Image, ManagedThread, entries};

/// How many queued IR instructions make it worth starting one more helper.
const WORK_PER_HELPER: usize = 40;
const HELPER_STACK: usize = 2 << 20;
/// A function of up to so many IR instructions takes a few milliseconds at most.
const SMALL_FUNCTION: usize = 200;

struct LazyCompiler {
    job: Job<'static>,
    most_helpers: usize,
    work: Mutex<Work>,
    /// Notified when a function is no longer being compiled.
    finished: Condvar,
    linker: Mutex<Linker>,
}

struct Work {
    agenda: Agenda<'static>,
    helpers: usize,
    /// Cranelift's tables, kept so that each function need not allocate them anew.
    spare_contexts: Vec<Context>,
}

/// Gives a program in which nothing is compiled yet but the way in.
pub fn start(job: Job<'static>, most_helpers: usize) -> Result<Image, JitError> {
    let mut context = Context::new();
    let mut linker = Linker::new(&job)?;
    linker.place(vec![unit::compile(&job, Symbol::Enter, &mut context)?])?;
    let work = Work { agenda: Agenda::new(job.program), helpers: 0, spare_contexts: vec![context] };
    let compiler: &LazyCompiler = Box::leak(Box::new(LazyCompiler {
        job,
        most_helpers,
        work: Mutex::new(work),
        finished: Condvar::new(),
        linker: Mutex::new(linker),
    }));
    let mut linker = compiler.linker.lock();
    linker.add_thunks(compiler.job.program.functions.len(), compiler)?;
    Ok(compiler.job.image(&linker))
}

impl ThunkHandler for LazyCompiler {
    unsafe fn resolve(&'static self, pinned: usize, function: u32, frame: usize) -> usize {
        // SAFETY: compiled code keeps its own thread in the pinned register.
        let thread = unsafe { &*(pinned as *const ManagedThread) };
        let function = FunctionId::from_u32(function);
        let signature = self.job.program.functions[function].signature();
        let compile = || platform::with_pool(|| self.code_of(function).map_err(|error| error.to_string()));
        // SAFETY: by this method's contract, `frame` is that of the trampoline, for a call with this signature.
        unsafe {
            entries::first_call(thread, frame, &thunks::reference_arguments(frame, &signature), compile)
        }
    }
}

impl LazyCompiler {
    fn code_of(&'static self, wanted: FunctionId) -> Result<usize, JitError> {
        let mut work = self.work.lock();
        loop {
            match work.agenda.progress[wanted] {
                Progress::Untouched | Progress::Queued => self.take(wanted, Urgency::Called, &mut work)?,
                Progress::Done => return Ok(self.linker.lock().address_of(Symbol::Function(wanted))),
                // Another thread is at it. Rather than leave this core idle, compile what may be wanted next.
                Progress::Compiling => match work.agenda.next().filter(|&next| self.is_small(next)) {
                    Some(next) => _ = self.take(next, Urgency::Likely, &mut work),
                    None => self.finished.wait(&mut work),
                },
            }
        }
    }

    fn help(&'static self) {
        let mut work = self.work.lock();
        while let Some(next) = work.agenda.next() {
            _ = self.take(next, Urgency::Likely, &mut work);
        }
        work.helpers -= 1;
    }

    /// Compiles a function, with the lock released meanwhile. An error matters only if the function is called,
    /// and that call will meet it again.
    fn take(
        &'static self,
        id: FunctionId,
        urgency: Urgency,
        work: &mut MutexGuard<Work>,
    ) -> Result<(), JitError> {
        work.agenda.take(id, urgency);
        self.start_helpers(work);
        let mut context = work.spare_contexts.pop().unwrap_or_else(Context::new);
        let outcome = MutexGuard::unlocked(work, || self.compile_and_place(id, &mut context));
        // Tables that have grown large are slow to clear.
        if !self.job.program.functions[id].is_huge() {
            work.spare_contexts.push(context);
        }
        work.agenda.progress[id] = if outcome.is_ok() { Progress::Done } else { Progress::Untouched };
        self.finished.notify_all();
        outcome
    }

    fn start_helpers(&'static self, work: &mut Work) {
        let wanted = (work.agenda.queued_instructions() / WORK_PER_HELPER).min(self.most_helpers);
        if work.helpers >= wanted {
            return;
        }
        let core = Core::current();
        let help = move || {
            core.leave();
            platform::with_pool(|| self.help());
        };
        // A thread that cannot be started only leaves more for the others.
        while work.helpers < wanted && platform::thread::spawn(HELPER_STACK, help).is_ok() {
            work.helpers += 1;
        }
        Core::give_way();
    }

    /// Stubs have no thunks, so any that the function is the first to call are compiled with it.
    fn compile_and_place(&self, id: FunctionId, context: &mut Context) -> Result<(), JitError> {
        let mut units = vec![unit::compile(&self.job, Symbol::Function(id), context)?];
        unit::add_stubs(&self.job, &mut units, context, |stub| self.linker.lock().is_placed(stub))?;
        self.linker.lock().place(units)
    }

    fn is_small(&self, id: FunctionId) -> bool {
        self.job.program.functions[id].size() <= SMALL_FUNCTION
    }
}
