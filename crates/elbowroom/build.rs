//! Links `elbow` statically on Linux, since loading shared libraries and relocating take a fifth of a hook's time.
//!
//! The usual `crt-static` flag lives in cargo's configuration, which `cargo install` does not carry along.
//! Instead, the shared libraries that rustc asks for are shadowed by linker scripts that name their archives.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-env-changed=ELBOW_LINK_SHARED");
    let is_native_glibc =
        env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu") && env::var("HOST") == Ok(target));
    let is_already_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if !is_native_glibc || is_already_static || env::var_os("ELBOW_LINK_SHARED").is_some() {
        return;
    }
    if !["libc.a", "libm.a", "libgcc_eh.a"].into_iter().all(is_installed) {
        println!(
            "cargo::warning=The static C library (glibc-static) is not installed, so hooks will start more slowly."
        );
        return;
    }
    let scripts = env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    for (shared, archives) in [("c", "-l:libc.a"), ("m", "-l:libm.a"), ("gcc_s", "")] {
        let script = format!("GROUP({archives} -lgcc_eh -lgcc)\n");
        fs::write(format!("{scripts}/lib{shared}.so"), script).expect("OUT_DIR can be written");
    }
    for argument in [&format!("-L{scripts}"), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

/// The compiler prints a whole path only for a file that it has.
fn is_installed(archive: &str) -> bool {
    let asked = Command::new("cc").arg(format!("-print-file-name={archive}")).output();
    asked.is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_absolute())
}
