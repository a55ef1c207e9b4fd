//! Links `elbow` so that it starts quickly on Linux. Flags for that usually live in cargo's configuration, which
//! `cargo install` does not carry along.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

/// Written by `scripts/gather`. A name that is out of date matches nothing, and costs only a little time.
const HOT_FUNCTIONS: &str = include_str!("hot-functions.txt");

fn main() {
    let scripts = env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    link_statically(&scripts);
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux")
        && env::var("PROFILE").is_ok_and(|it| it == "release")
    {
        gather_hot_code(&scripts);
    }
}

/// Puts the functions that hooks run side by side, so that a hook pages in none of the code that it does not need.
fn gather_hot_code(scripts: &str) {
    let rule = |stage: &str, spell: fn(&str) -> String| {
        let (objects, names): (Vec<_>, Vec<_>) = stage.lines().skip(1).partition(|line| line.ends_with(".o"));
        let objects: String = objects.iter().map(|object| format!("*lib*.a:{object}(.text .text.*)\n")).collect();
        let names: BTreeSet<String> = names.into_iter().map(spell).collect();
        format!(
            "*({})\n{objects}",
            String::from_iter(names.iter().map(|name| format!(".text.{name} .text.unlikely.{name}\n")))
        )
    };
    // The hash that ends a name changes with the dependencies. Without it, a name takes in a generic's every instance.
    let any_hash = |name: &str| name.rsplit_once("17h").map_or(name.to_owned(), |(stem, _)| format!("{stem}17h*"));
    let stages = |spell| HOT_FUNCTIONS.split('#').skip(1).map(move |stage| rule(stage, spell));
    let stages: String = stages(str::to_owned).chain(stages(any_hash)).collect();
    let script = format!("{scripts}/hot.ld");
    fs::write(
        &script,
        format!(
            "SECTIONS {{ .text.hot : {{\n*crt1.o(.text)\n*/crtbegin*.o(.text)\n{stages}}} }} INSERT BEFORE .text;\n"
        ),
    )
    .expect("OUT_DIR can be written");
    let argument = format!("-T{script}");
    if linker_takes(&argument, scripts) {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

/// Links an empty program as `elbow` will be linked. Some linkers, such as mold and gold, read no such script.
fn linker_takes(argument: &str, scratch: &str) -> bool {
    let variable = |name| env::var(name).unwrap_or_default();
    let source = format!("{scratch}/probe.rs");
    fs::write(&source, "fn main() {}").expect("OUT_DIR can be written");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args([&source, "--out-dir", scratch, "--target", &variable("TARGET"), &format!("-Clink-arg={argument}")]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.stderr(Stdio::null()).status().is_ok_and(|status| status.success())
}

/// Loading shared libraries and relocating take a fifth of a hook's time. So the shared libraries that rustc asks for
/// are shadowed by linker scripts that name their archives.
fn link_statically(scripts: &str) {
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
