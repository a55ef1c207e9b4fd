//! Times whole processes, in turn with `/bin/true`, and prints each as a ratio to it.
//!
//! `cargo bench -p elbowroom -- [SUITE…]`. `PEER` names `agent-file-claim`'s program, and `ELBOW` another build.

mod board;
mod changes;
mod claims;
mod memory;
mod scene;
mod timing;

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let suites: [(&str, fn()); 9] = [
        ("saving", changes::hooks),
        ("scan", changes::scans),
        ("growth", changes::growth),
        ("extremes", changes::extremes),
        ("edit", claims::pre_edit_hook),
        ("commands", claims::commands),
        ("board", board::board),
        ("pads", memory::pads),
        ("facts", memory::facts),
    ];
    for (name, suite) in suites {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            suite();
        }
    }
}
