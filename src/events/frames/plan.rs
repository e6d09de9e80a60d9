//! What the user asks of a program's frames.

use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub struct FramePlan {
    /// The method of which each call is a frame. Once the program is compiled, `None` means that it has no frames.
    pub method: Option<String>,
    /// How many of the first frames are not measured.
    pub warm_up: usize,
    /// The most frames to run, the warm-up included.
    pub limit: Option<usize>,
    pub per_second: f64,
    /// The most bytes that a frame should allocate.
    pub budget: Option<usize>,
}

impl Default for FramePlan {
    fn default() -> FramePlan {
        FramePlan { method: None, warm_up: 0, limit: None, per_second: 60.0, budget: None }
    }
}

impl FramePlan {
    /// A frame that takes longer than this is late.
    pub fn deadline(&self) -> Duration {
        Duration::from_secs_f64(1.0 / self.per_second)
    }

    /// Frames count from 1.
    pub fn measures(&self, number: usize) -> bool {
        number > self.warm_up
    }
}
