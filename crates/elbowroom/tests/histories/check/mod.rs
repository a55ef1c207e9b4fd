//! Records what concurrent processes asked and were answered while some were killed, and checks that against a model.
//!
//! It knows only the command line, so it serves one store as well as clones that have joined a server.

mod holders;
mod news;
mod record;

use std::collections::BTreeSet;

pub(crate) use record::Workload;
use serde_json::Value;

/// Milliseconds since 1970, by the clock that the product reads too.
type Instant = i64;

const WORKERS: usize = 8;
/// The lifetime of every claim: short, so that many run out during a run.
const LIFETIME: Instant = 1000;

#[derive(Debug, Clone, PartialEq)]
enum Request {
    Claim {
        item: usize,
        steal: bool,
    },
    Release {
        item: usize,
    },
    Show {
        item: usize,
    },
    /// Each of these three writes its word, which nothing else in the history uses.
    Add {
        word: String,
    },
    Append {
        word: String,
    },
    Send {
        word: String,
        to: usize,
    },
    News,
    /// News that comes by a hook.
    Hook,
}

#[derive(Debug, Clone)]
struct Operation {
    worker: usize,
    request: Request,
    /// It took effect between these two, if it did.
    began: Instant,
    ended: Instant,
    /// What it printed, if that is a whole reply and no error.
    reply: Option<Value>,
    /// Whether it was killed, or lost its server.
    is_cut_off: bool,
}

pub(crate) struct History {
    operations: Vec<Operation>,
    /// Every item, and the pad, as listed afterwards.
    contents: String,
    /// Failures that no kill explains.
    errors: Vec<String>,
}

#[derive(Debug)]
#[expect(dead_code, reason = "the text is for whoever reads a failure")]
pub(crate) enum Fault {
    TwoHolders(String),
    /// A reply named a holder who cannot have held the item then, or nobody while it was surely held.
    WrongHolder(String),
    WriteMissing(String),
    WrittenTwice(String),
    NewsLost(String),
    ToldTwice(String),
    Failed(String),
}

fn session(worker: usize) -> String {
    format!("w{worker}")
}

/// The session that holds a claim, as its own clone knows it.
fn holder(claim: &Value) -> Option<&str> {
    claim["session"].as_str()?.rsplit(':').next()
}

/// The words in a text that a write may have put there.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_ours = |word: &&str| word.strip_prefix("note").is_some_and(|number| number.parse::<u64>().is_ok());
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_ours)
}

impl History {
    pub(crate) fn faults(&self) -> Vec<Fault> {
        let errors = self.errors.iter().cloned().map(Fault::Failed);
        errors
            .chain(holders::check(&self.operations).0)
            .chain(self.writes())
            .chain(news::check(&self.operations))
            .collect()
    }

    fn writes(&self) -> Vec<Fault> {
        let mut kept = BTreeSet::new();
        let mut faults: Vec<Fault> = words(&self.contents)
            .filter(|word| !kept.insert(*word))
            .map(|word| Fault::WrittenTwice(word.into()))
            .collect();
        for operation in self.operations.iter().filter(|operation| operation.reply.is_some()) {
            if let Request::Add { word } | Request::Append { word } = &operation.request
                && !kept.contains(&**word)
            {
                faults.push(Fault::WriteMissing(format!("{operation:?}")));
            }
        }
        faults
    }

    /// Also fails on a history that is too tame to show anything.
    #[track_caller]
    pub(crate) fn assert_sound(&self) {
        let faults = self.faults();
        let cut_off = self.operations.iter().filter(|operation| operation.is_cut_off).count();
        let handovers = holders::check(&self.operations).1;
        let total = self.operations.len();
        println!("{total} operations, {cut_off} cut off, {handovers:?}, {} faults", faults.len());
        assert!(faults.is_empty(), "the first of them: {:#?}", &faults[..faults.len().min(5)]);
        assert!(cut_off > 0 && handovers.after_release > 0 && handovers.after_expiry > 0);
    }
}
