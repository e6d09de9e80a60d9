//! Generates the parser from `grammar/mini.lalrpop`, once it is clear that Mini can run on the target, and says how
//! to link.

use std::env;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A `compile_error!` would be buried under all the other errors that `src/platform` gives elsewhere.
    let (cpu, os) = (env::var("CARGO_CFG_TARGET_ARCH")?, env::var("CARGO_CFG_TARGET_OS")?);
    if cpu != "x86_64" || os != "linux" {
        println!(
            "cargo::error=Mini runs only on x86_64 linux, and this build is for {cpu} {os}. \
             Use WSL, or an x86_64 Linux container or virtual machine."
        );
        return Ok(());
    }
    // Each of these spares the loader some work at every start: relocating a few hundred kilobytes of tables,
    // and finding a shared library that only a panic would call.
    if env::var("CARGO_CFG_TARGET_ENV")? == "gnu" {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    lalrpop::Configuration::new().emit_rerun_directives(true).process_dir("grammar")
}
