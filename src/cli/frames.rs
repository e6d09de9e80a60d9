//! The flags about frames that `run`, `compare` and `profile` share.

use clap::Args;
use clap::builder::RangedU64ValueParser;

use super::Failure;
use crate::events::frames::FramePlan;

#[derive(Args)]
pub struct FrameFlags {
    /// Make each call of this method a frame, as in Game.Tick
    #[arg(long, value_name = "METHOD", help_heading = "Frames")]
    frame: Option<String>,
    /// Leave the first N frames out of the figures
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Frames")]
    warm_up: usize,
    /// End the run after N frames, the warm-up included
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    #[arg(help_heading = "Frames")]
    pub frames: Option<usize>,
    /// Frames a second, which sets each frame's deadline
    #[arg(long, value_name = "RATE", default_value_t = FramePlan::default().per_second, value_parser = parse_rate)]
    #[arg(help_heading = "Frames")]
    fps: f64,
}

impl FrameFlags {
    pub fn plan(&self, budget: Option<usize>) -> Result<FramePlan, Failure> {
        if let Some(frames) = self.frames.filter(|&frames| frames <= self.warm_up) {
            return Err(Failure::Usage(format!(
                "--frames {frames} includes the warm-up, so --warm-up {} leaves no frame to measure",
                self.warm_up
            )));
        }
        let method = self.frame.clone();
        Ok(FramePlan { method, warm_up: self.warm_up, limit: self.frames, per_second: self.fps, budget })
    }
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate| (0.01..=1e6).contains(rate));
    rate.ok_or("a rate is a number from 0.01 to 1000000, such as 60 or 29.97")
}
