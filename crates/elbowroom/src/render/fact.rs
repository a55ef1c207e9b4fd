//! Facts.

use elbowroom_engine::fact::{Fact, FactOutcome, Facts, Noted};

use super::Page;
use super::moves::Surface;
use super::words::{count, name, quoted, quoted_whole};

impl Page {
    pub(crate) fn noted(&mut self, Noted { fact, outcome }: &Noted) {
        let undo = match self.surface {
            Surface::Shell => format!("`elbow fact undo {}`", fact.id),
            Surface::Mcp => format!("`fact {{id: \"{}\", undo: true}}`", fact.id),
        };
        let reach = match (fact.pinned, &fact.path) {
            (true, _) => "Each session hears it as it starts.",
            (false, Some(_)) => "Each session hears it when it first touches that path.",
            (false, None) => "With no path and no pin, it is seen only by those who look it up.",
        };
        let (verb, next) = match outcome {
            FactOutcome::Added => ("Added", reach.to_owned()),
            FactOutcome::Updated => ("Updated", format!("{undo} takes that back.")),
            FactOutcome::Forgotten => ("Forgot", format!("{undo} brings it back.")),
            FactOutcome::Reverted => ("Back to", String::new()),
            FactOutcome::Unchanged => ("Already known:", String::new()),
        };
        self.line(format!("{verb} {}. {next}", described(fact)));
    }

    pub(crate) fn facts(&mut self, Facts { facts, more }: &Facts) {
        if facts.is_empty() {
            let add = self.either("`elbow fact add \"…\" --path PATTERN`", "`fact {text, path}`");
            self.line(format!("No fact fits. {add} records one."));
        }
        self.list(facts, |page, fact| {
            format!("{} ({}, {})", described(fact), name(&fact.by), page.ago(Some(fact.updated_at)))
        });
        self.rest(*more);
    }

    /// A fact that the reader did not ask for.
    pub(super) fn fact_notice(&mut self, fact: &Fact, more_pinned: usize) {
        let about = fact.path.as_deref().map(|path| format!(" about {}", name(path))).unwrap_or_default();
        self.line(format!("Fact {}{about}, noted by {}: {}", name(&fact.id), name(&fact.by), quoted_whole(&fact.text)));
        if more_pinned > 0 {
            let way = self.either("`elbow fact list`", "`fact {}`");
            self.line(format!("{way} shows {}.", count(more_pinned, "more pinned fact")));
        }
    }

    /// What is known about the paths of a check or a claim.
    pub(super) fn facts_nearby(&mut self, facts: &[Fact]) {
        let shown = self.shown(facts);
        shown.iter().for_each(|fact| self.fact_notice(fact, 0));
        self.rest(facts.len() - shown.len());
    }
}

fn described(fact: &Fact) -> String {
    let marks = [
        fact.pinned.then(|| "pinned".to_owned()),
        fact.path.as_deref().map(|path| format!("about {}", name(path))),
        (!fact.tags.is_empty())
            .then(|| format!("tagged {}", fact.tags.iter().map(|tag| name(tag)).collect::<Vec<_>>().join(" "))),
        fact.forgotten.as_deref().map(|reason| format!("forgotten because {}", quoted(reason))),
    ];
    let marks: String = marks.into_iter().flatten().map(|mark| format!(", {mark}")).collect();
    format!("{} {}{marks}", name(&fact.id), quoted_whole(&fact.text))
}
