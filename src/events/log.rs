//! `--gc-log`: a line for each collection, as it ends.

use std::io::Write;
use std::time::Duration;

use super::units::{milliseconds, size, time};
use super::{Collection, Event, Listener};

pub struct Log<W> {
    output: W,
    run_start: Duration,
}

impl<W> Log<W> {
    pub fn new(output: W) -> Log<W> {
        Log { output, run_start: Duration::ZERO }
    }

    fn line(&self, collection: &Collection) -> String {
        let time = |duration| time(milliseconds(duration));
        let phases = collection.phases.iter().map(|phase| format!("{} {}", phase.name, time(phase.duration)));
        format!(
            "[gc {} at {:.3} s] {} ({}): {} -> {}, heap {}; world stopped {} (time to stop {}), \
             allocators stalled {}; {}\n",
            collection.number,
            collection.start.saturating_sub(self.run_start).as_secs_f64(),
            collection.kind,
            collection.reason.name(),
            size(collection.bytes_before),
            size(collection.bytes_after),
            size(collection.heap_size),
            time(collection.world_stopped()),
            time(collection.time_to_stop()),
            time(collection.allocators_stalled()),
            phases.collect::<Vec<_>>().join(", "),
        )
    }
}

impl<W: Write + Send> Listener for Log<W> {
    fn on_event(&mut self, event: &Event) {
        match event {
            Event::RunStarted(start) => self.run_start = start.at,
            // One write, so that the program's own output cannot split the line. A log that
            // nobody reads any more is no reason to stop the program.
            Event::Collection(collection) => drop(self.output.write_all(self.line(collection).as_bytes())),
            _ => {}
        }
    }
}
