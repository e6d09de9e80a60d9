//! The machine that a report was measured on. A timing means little without it.

use std::fmt;

use serde::Serialize;

use crate::events::units::counted;
use crate::platform;

#[derive(Serialize)]
pub struct Machine {
    processor: String,
    /// The cores that this process may use, which in a container can be fewer than the processor has.
    pub cores: usize,
    system: String,
    mini_version: &'static str,
}

impl Machine {
    pub fn this() -> Machine {
        Machine {
            processor: platform::processor_name().unwrap_or_else(|| "an unnamed processor".to_owned()),
            cores: platform::processor_count(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            mini_version: env!("CARGO_PKG_VERSION"),
        }
    }

    /// A warning, if this many threads cannot all run at once.
    pub fn crowding(&self, threads: usize) -> Option<String> {
        (threads > self.cores).then(|| {
            format!(
                "{threads} threads outnumber this machine's {}. They take turns, so throughput cannot keep \
                 rising, and waiting for a core counts as whatever a thread was doing.",
                counted(self.cores, "core")
            )
        })
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Machine { processor, cores, system, mini_version } = self;
        let cores = counted(*cores, "core");
        write!(formatter, "{processor}, {cores}, {system}, Mini {mini_version}")
    }
}
