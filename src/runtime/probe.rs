//! `--probe`: a thread that allocates nothing and only watches the clock. Whenever the clock jumps,
//! something kept it from running: a pause, or on a busy machine the scheduler.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use super::Probe;
use crate::events::{Activity, Event, ThreadRole};
use crate::platform;
use crate::threads::{Mutator, World};

const SHORTEST_GAP: Duration = Duration::from_micros(20);
const STACK_SIZE: usize = 512 << 10;

type Gap = Range<Duration>;

/// The gaps so far. Listeners hear of them only at the end, because telling
/// them would itself make gaps. `None` tells the probe to stop.
#[derive(Clone)]
pub(super) struct Gaps(Arc<Mutex<Option<Vec<Gap>>>>);

impl Gaps {
    /// Starts the probe, and returns once it is watching, so that it misses no pause.
    pub fn watch(world: &Arc<World>, mode: Probe, has_safe_points: bool) -> io::Result<Gaps> {
        let gaps = Gaps(Arc::new(Mutex::new(Some(Vec::new()))));
        let (shared, thread) = (gaps.clone(), Mutator::new(world, ThreadRole::Probe));
        let (watching, is_watching) = mpsc::channel::<()>();
        platform::thread::spawn(STACK_SIZE, move || {
            thread.attached(|| {
                match mode {
                    Probe::Managed => shared.record(watching, || thread.safe_point()),
                    Probe::Native => {
                        // Time in native code is never counted as stopped, but signals do stop this loop.
                        let activity = if has_safe_points { Activity::Native } else { Activity::Running };
                        thread.in_native_mode(|| thread.during(activity, || shared.record(watching, || ())))
                    }
                }
            })
        })?;
        is_watching.iter().for_each(drop);
        Ok(gaps)
    }

    pub fn finish(self) -> impl Iterator<Item = Event> {
        let gaps = self.lock().take().unwrap_or_default();
        gaps.into_iter().map(|gap| Event::ProbeGap { start: gap.start, duration: gap.end - gap.start })
    }

    fn record(&self, watching: mpsc::Sender<()>, poll: impl Fn()) {
        let mut last = platform::now();
        // The program may collect as soon as it hears this, so the first reading comes before it.
        drop(watching);
        loop {
            poll();
            let now = platform::now();
            if now - last > SHORTEST_GAP {
                let Some(gaps) = &mut *self.lock() else { return };
                gaps.push(last..now);
            }
            last = now;
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Vec<Gap>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
