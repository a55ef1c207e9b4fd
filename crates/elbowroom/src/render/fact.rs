//! Facts.

use elbowroom_engine::fact::Fact;

use super::Page;
use super::words::{count, name, quoted_whole};

impl Page {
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
