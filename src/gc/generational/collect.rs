//! One collection, from its trigger to its record: what kind it is, and what follows its pause.

use std::sync::atomic::Ordering::Relaxed;

use super::collecting::Collecting;
use super::cycle::{self, Cycle};
use super::map::OLDEST;
use super::pause::Pause;
use super::policy::{Method, Policy, Young};
use crate::events::Reason;
use crate::gc::Recorder;

/// Unless gen2 or the large heap is bigger than this, blocking is quick enough.
const LEAST_FOR_BACKGROUND: usize = 4 << 20;

#[derive(Clone, Copy)]
pub enum Request {
    /// Whatever the budgets call for.
    ByBudget,
    /// This generation or an older one, finished before the call returns.
    AtLeast(u8),
    /// Just this, if there is room for it.
    Exactly(Kind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Young { oldest: u8, how: Young },
    Full(Method),
    Background,
}

impl Kind {
    fn oldest(self) -> u8 {
        if let Kind::Young { oldest, .. } = self { oldest } else { OLDEST }
    }

    fn name(self) -> &'static str {
        if self == Kind::Background { "background" } else { ["gen0", "gen1", "gen2"][self.oldest() as usize] }
    }
}

impl Collecting<'_> {
    /// Collects. If that starts a background collection, it returns after the first pause.
    pub fn collect(&mut self, request: Request, reason: Reason) {
        if self.state.cycle.as_ref().is_some_and(|cycle| cycle.is_outrun(&self.state.generations)) {
            self.finish_background();
        }
        let heap = self.heap;
        let mut recorder = heap.context.begin_collection(self.thread.id(), "", reason, 0);
        let (kind, abandoned) = self.pause(&mut recorder, reason, |pause, policy, cycle| {
            pause.space.no_gc.note_collection(reason);
            let kind = choose(pause, policy, request, heap.settings.background);
            pause.recorder.revise(kind.name(), pause.space.object_bytes());
            for count in &heap.collections[..=kind.oldest() as usize] {
                count.fetch_add(1, Relaxed);
            }
            let abandoned = run(kind, pause, policy, cycle);
            pause.regroup_finalizable(kind.oldest());
            (kind, abandoned)
        });
        if let Some(abandoned) = abandoned {
            self.report(abandoned);
        }
        if kind == Kind::Background {
            return self.go_on_in_background(recorder, reason);
        }
        self.return_memory(&mut recorder, kind.oldest() == OLDEST && reason == Reason::Induced);
        self.report(recorder);
    }
}

fn choose(pause: &mut Pause, policy: &mut dyn Policy, request: Request, allows_background: bool) -> Kind {
    let is_short_of_memory = matches!(pause.reason, Reason::OutOfMemory | Reason::NoGcRegion);
    let kind = match request {
        Request::Exactly(kind) => kind,
        _ if is_short_of_memory => Kind::Full(Method::Squeeze),
        Request::AtLeast(generation) => choose_by_budget(pause, policy, generation, false),
        Request::ByBudget => {
            let needs_gen2 = matches!(pause.reason, Reason::LargeAllocation | Reason::MemoryPressure);
            let least = if needs_gen2 { OLDEST } else { 0 };
            choose_by_budget(pause, policy, least, allows_background)
        }
    };
    let has_room = match kind {
        Kind::Young { oldest, .. } => policy.make_room_to_collect(pause, oldest),
        Kind::Background => policy.make_room_to_collect(pause, 1),
        Kind::Full(_) => true,
    };
    if has_room { kind } else { Kind::Full(Method::Squeeze) }
}

fn choose_by_budget(pause: &Pause, policy: &mut dyn Policy, least: u8, allows_background: bool) -> Kind {
    let mut oldest = policy.generation_to_condemn(pause, least);
    if pause.interrupts_background && least < OLDEST {
        // Gen2 is being collected already.
        oldest = oldest.min(1);
    }
    if oldest < OLDEST {
        return Kind::Young { oldest, how: Young::AsPolicySays };
    }
    let gen2 = &pause.generations[OLDEST as usize];
    let is_large = gen2.bytes.max(pause.space.large.bytes) > LEAST_FOR_BACKGROUND;
    let must_compact = policy.is_too_fragmented(gen2) || pause.space.is_nearly_full();
    if allows_background && !pause.interrupts_background && is_large && !must_compact {
        Kind::Background
    } else {
        Kind::Full(Method::AsPolicySays)
    }
}

/// Returns the record of a background collection that this one has taken the place of.
fn run(
    kind: Kind,
    pause: &mut Pause,
    policy: &mut dyn Policy,
    cycle: &mut Option<Cycle>,
) -> Option<Recorder> {
    match kind {
        Kind::Young { oldest, how } => {
            policy.collect_young(pause, oldest, how);
            cycle::queue_writes(pause);
            None
        }
        Kind::Background => {
            *cycle = Some(Cycle::begin(pause, policy));
            None
        }
        Kind::Full(how) => {
            let abandoned = cycle.take().and_then(|cycle| cycle.abandon(pause));
            policy.collect_everything(pause, how);
            abandoned
        }
    }
}
