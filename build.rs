//! Generates the parser from `grammar/mini.lalrpop`, once it is clear that Mini can run on the target, and says how
//! to link the executable.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What `src/platform` has code for.
const TARGETS: [(&str, &str); 4] =
    [("x86_64", "linux"), ("aarch64", "linux"), ("x86_64", "windows"), ("aarch64", "macos")];

/// Each shared library that Rust's own asks for, and the archives that have the same code.
const SYSTEM_LIBRARIES: [(&str, &str); 7] = [
    ("libc.so", "libc.a libgcc.a libgcc_eh.a"),
    ("libgcc_s.so", "libgcc_eh.a"),
    ("libm.so", "libm.a"),
    ("libdl.so", "libdl.a"),
    ("libpthread.so", "libpthread.a"),
    ("librt.so", "librt.a"),
    ("libutil.so", "libutil.a"),
];

fn main() -> Result<(), Box<dyn Error>> {
    // A `compile_error!` would be buried under all the other errors that `src/platform` gives elsewhere.
    let (cpu, os) = (env::var("CARGO_CFG_TARGET_ARCH")?, env::var("CARGO_CFG_TARGET_OS")?);
    if !TARGETS.contains(&(&*cpu, &*os)) {
        println!(
            "cargo::error=Mini runs on Linux for x86_64 and aarch64, Windows for x86_64 and macOS for aarch64. \
             This build is for {os} on {cpu}."
        );
        return Ok(());
    }
    let mut archives = SYSTEM_LIBRARIES.iter().flat_map(|(_, archives)| archives.split(' '));
    if os == "linux" && env::var("CARGO_CFG_TARGET_ENV")? == "gnu" && archives.all(is_installed) {
        link_statically()?;
    }
    lalrpop::Configuration::new().emit_rerun_directives(true).process_dir("grammar")
}

fn is_installed(archive: &str) -> bool {
    let linker = env::var_os("RUSTC_LINKER").unwrap_or("cc".into());
    // It prints a whole path only if it finds the file.
    let answer = Command::new(linker).arg(format!("-print-file-name={archive}")).output();
    answer.is_ok_and(|answer| Path::new(&*String::from_utf8_lossy(&answer.stdout)).is_absolute())
}

/// Loading shared libraries and relocating the executable would take a quarter of a short script's time.
///
/// Rust's own switch, `crt-static`, cannot be set for one package. So the linker is shown a folder in which each
/// shared library is a one-line script that names its archives.
fn link_statically() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::var("OUT_DIR")?).join("static");
    fs::create_dir_all(&folder)?;
    for (shared, archives) in SYSTEM_LIBRARIES {
        fs::write(folder.join(shared), format!("GROUP({archives})\n"))?;
    }
    for argument in [&format!("-L{}", folder.display()), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}
