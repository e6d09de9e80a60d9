//! One collection, from its trigger to its record: what kind it is, and what follows its pause.

use std::sync::atomic::Ordering::Relaxed;

use super::collecting::Collecting;
use super::map::OLDEST;
use super::pause::Pause;
use super::picture;
use super::policy::{Method, Policy, Young};
use crate::events::Reason;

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
    Background(Method),
}

impl Kind {
    fn oldest(self) -> u8 {
        if let Kind::Young { oldest, .. } = self { oldest } else { OLDEST }
    }

    fn name(self) -> &'static str {
        match self {
            Kind::Background(_) => "background",
            _ => ["gen0", "gen1", "gen2"][self.oldest() as usize],
        }
    }
}

impl Collecting<'_> {
    /// Collects. If that starts a background collection, it returns after the first pause.
    pub fn collect(&mut self, request: Request, reason: Reason) {
        let heap = self.heap;
        let mut recorder = heap.context.begin_collection(self.thread.id(), "", reason, 0);
        let kind = self.pause(&mut recorder, reason, |pause, policy| {
            pause.space.no_gc.note_collection(reason);
            let kind = choose(pause, policy, request, heap.settings.background);
            pause.recorder.revise(kind.name(), pause.space.object_bytes());
            picture_start(pause, kind);
            for count in &heap.collections[..=kind.oldest() as usize] {
                count.fetch_add(1, Relaxed);
            }
            run(kind, pause, policy);
            pause.regroup_finalizable(kind.oldest());
            kind
        });
        self.state.latest.note(reason, kind.oldest());
        match kind {
            Kind::Background(_) => return self.go_on_in_background(recorder, reason),
            Kind::Full(_) => {
                if let Some(abandoned) = self.state.cycle.take() {
                    self.report(abandoned.recorder);
                }
            }
            Kind::Young { .. } => {}
        }
        self.return_memory(&mut recorder, kind.oldest() == OLDEST && reason == Reason::Induced);
        self.report(recorder);
    }
}

fn choose(pause: &Pause, policy: &mut dyn Policy, request: Request, allows_background: bool) -> Kind {
    let is_short_of_memory = matches!(pause.reason, Reason::OutOfMemory | Reason::NoGcRegion);
    match request {
        Request::Exactly(kind) => kind,
        _ if is_short_of_memory => Kind::Full(Method::Squeeze),
        Request::AtLeast(generation) => choose_by_budget(pause, policy, generation, false),
        Request::ByBudget => {
            let least = if pause.reason == Reason::Allocation { 0 } else { OLDEST };
            choose_by_budget(pause, policy, least, allows_background)
        }
    }
}

fn choose_by_budget(pause: &Pause, policy: &mut dyn Policy, least: u8, allows_background: bool) -> Kind {
    let is_in_background = policy.next_step().is_some();
    let mut oldest = policy.generation_to_condemn(pause, least);
    if is_in_background && least < OLDEST {
        // Gen2 is being collected already.
        oldest = oldest.min(1);
    }
    if oldest < OLDEST {
        return Kind::Young { oldest, how: Young::AsPolicySays };
    }
    let may_begin = allows_background && !is_in_background && !pause.space.is_nearly_full();
    if may_begin && policy.prefers_background(pause) {
        Kind::Background(Method::AsPolicySays)
    } else {
        Kind::Full(Method::AsPolicySays)
    }
}

fn picture_start(pause: &mut Pause, kind: Kind) {
    if let Kind::Background(_) = kind {
        return pause.picture(&picture::STOPPED_FOR_BACKGROUND);
    }
    pause.showing.oldest = kind.oldest();
    pause.showing.awaits_marks = true;
    pause.picture(&picture::STOPPED[kind.oldest() as usize]);
}

fn run(kind: Kind, pause: &mut Pause, policy: &mut dyn Policy) {
    match kind {
        Kind::Young { oldest, how } => policy.collect_young(pause, oldest, how),
        Kind::Background(how) => policy.begin_background(pause, how),
        Kind::Full(how) => {
            if policy.next_step().is_some() {
                policy.abandon_background(pause);
            }
            policy.collect_everything(pause, how);
        }
    }
}
