//! The registers that the kernel saves for a signal's handler. Each system lays them out in its own way.

#[cfg(all(target_os = "linux", target_arch = "aarch64"))]
mod linux_aarch64;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod linux_x86_64;
#[cfg(target_os = "macos")]
mod macos_aarch64;

#[cfg(all(target_os = "linux", target_arch = "aarch64"))]
pub use linux_aarch64::*;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub use linux_x86_64::*;
#[cfg(target_os = "macos")]
pub use macos_aarch64::*;
