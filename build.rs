//! Watches the plugin folders that the binary embeds, and links a Linux release build statically.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    for folder in ["agents", "hooks", "skills"] {
        println!("cargo::rerun-if-changed=plugin/{folder}");
    }
    let variable = |name| env::var(name).unwrap_or_default();
    let is_native_linux = ["HOST", "TARGET"].into_iter().all(|name| variable(name) == "x86_64-unknown-linux-gnu");
    // Some distributions ship no static C library by default.
    let has_static_libc =
        || Command::new("cc").arg("-print-file-name=libc.a").output().is_ok_and(|it| it.stdout.starts_with(b"/"));
    let is_dynamic = !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("PROFILE") == "release" && is_native_linux && is_dynamic && has_static_libc() {
        link_statically(Path::new(&variable("OUT_DIR")))?;
    }
    Ok(())
}

/// Loading shared libraries and relocating the binary are half of an idle hook's time. A package cannot ask for
/// `crt-static`, so each library that rustc names gets a linker script that stands in for it and points at its archive.
fn link_statically(scripts: &Path) -> io::Result<()> {
    for name in ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"] {
        let archive = if name == "gcc_s" { "gcc_eh" } else { name };
        let script = format!("GROUP(-l:lib{archive}.a -l:libc.a -l:libgcc_eh.a -l:libgcc.a)\n");
        fs::write(scripts.join(format!("lib{name}.so")), script)?;
    }
    for argument in [&format!("-L{}", scripts.display()), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}
