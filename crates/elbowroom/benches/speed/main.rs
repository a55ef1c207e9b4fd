//! Times every feature through every interface, judges each against its limit, and prints Markdown.

mod clients;
mod commands;
mod crowd;
mod extremes;
mod filling;
mod hooks;
mod joined;
mod limit;
mod load;
mod mcp;
mod report;
mod scans;
mod scene;
mod server;
mod timing;
mod web;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::Parser;
use filling::Size;
use report::{Report, Table};
use scene::Scene;

/// Times Elbowroom. Exits 1 if a row misses its limit.
#[derive(Parser)]
#[command(bin_name = "scripts/bench")]
struct Options {
    /// [default: all]
    #[arg(value_parser = SUITES.iter().map(|suite| suite.0).collect::<Vec<_>>())]
    suites: Vec<String>,
    /// The binary to time [default: a release build of this checkout]
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_elbow"), hide_default_value = true)]
    elbow: PathBuf,
    /// The stores to time it on
    #[arg(long, value_delimiter = ',', default_value = "small,large,tenfold")]
    sizes: Vec<Size>,
    /// Put the figures into this page, in place of its last ones
    #[arg(long, value_name = "PAGE")]
    into: Option<PathBuf>,
    /// Time processes by the CPU that they use, which a busy machine disturbs less
    #[arg(long)]
    cpu: bool,
    /// Leave the scratch repositories behind, to profile in
    #[arg(long)]
    keep: bool,
    /// The program of agent-file-claim, to compare with
    #[arg(long, hide = true)]
    peer: Option<String>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

static OPTIONS: LazyLock<Options> = LazyLock::new(Options::parse);

enum Suite {
    /// Runs on each size of store, and fills the table of this title.
    Sized(&'static str, fn(&Scene) -> Vec<timing::Timed>),
    /// The same, on a small and a large store of its own.
    Afresh(&'static str, fn(&Scene) -> Vec<timing::Timed>),
    /// Runs once, on the large store.
    Large(fn(&Scene, &mut Report)),
    /// Sets up what it needs by itself.
    Apart(fn(&mut Report)),
}

/// Suites share a store, so those that add the most to it come last.
const SUITES: &[(&str, Suite)] = &[
    ("commands", Suite::Sized("Commands", commands::everyday)),
    ("mcp", Suite::Sized("MCP", mcp::tools)),
    ("web", Suite::Sized("The web board", web::requests)),
    ("scans", Suite::Sized("What asks git", scans::scans)),
    ("searches", Suite::Sized("Searches and reports", commands::searches)),
    ("clients", Suite::Sized("Each client's hook before an edit", hooks::of_each_client)),
    ("hooks", Suite::Sized("Hooks", hooks::around_calls)),
    ("crowd", Suite::Large(crowd::editing)),
    ("upkeep", Suite::Sized("Upkeep", commands::upkeep)),
    ("joined", Suite::Afresh("A joined clone", joined::everyday)),
    ("extremes", Suite::Apart(extremes::all)),
    ("hung", Suite::Apart(joined::hung)),
    ("load", Suite::Apart(load::all)),
];

fn main() -> ExitCode {
    let is_wanted = |name: &str| OPTIONS.suites.is_empty() || OPTIONS.suites.iter().any(|wanted| wanted == name);
    let suites = || SUITES.iter().filter(|suite| is_wanted(suite.0));
    let (mut report, mut tables, mut once) = (Report::begin(), Vec::<Table>::new(), Report::default());
    // First, while this process is too small to spoil their figures of memory.
    for (name, suite) in suites() {
        if let Suite::Apart(run) = suite {
            report::step(name, || run(&mut once));
        }
    }
    for &size in &OPTIONS.sizes {
        let scene = std::cell::LazyCell::new(|| report::step(&format!("{size:?}: filling"), || filling::filled(size)));
        for (name, suite) in suites() {
            let step = format!("{size:?}: {name}");
            match *suite {
                Suite::Afresh(title, run) if size != Size::Tenfold => {
                    let scene = filling::filled(size);
                    Table::titled(&mut tables, title).add(size, report::step(&step, || run(&scene)));
                }
                Suite::Sized(title, run) => {
                    let scene = &*scene;
                    Table::titled(&mut tables, title).add(size, report::step(&step, || run(scene)));
                }
                Suite::Large(run) if size == Size::Large => report::step(&step, || run(&scene, &mut once)),
                _ => {}
            }
        }
    }
    tables.iter().for_each(|table| table.write(&mut report));
    report.append(once);
    report.finish(OPTIONS.into.as_deref())
}
