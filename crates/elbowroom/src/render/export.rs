//! What an import did.

use elbowroom_engine::export::Merged;

use super::Page;
use super::words::{count, name, some_of};

impl Page {
    pub(crate) fn merged(&mut self, merged: &Merged) {
        let Merged { items, messages, facts, pads, logs, numbers, known, differing } = merged;
        let kinds = [
            (items, "item"),
            (messages, "message"),
            (facts, "fact"),
            (pads, "pad"),
            (logs, "logged note"),
            (numbers, "issued number"),
        ];
        let added: Vec<String> = kinds.iter().filter(|(n, _)| **n > 0).map(|(n, noun)| count(**n, noun)).collect();
        let added = if added.is_empty() { "nothing".to_owned() } else { added.join(", ") };
        let known = if *known > 0 { format!(" Already here: {}.", count(*known, "record")) } else { String::new() };
        self.line(format!("Imported {added}.{known}"));
        if !differing.is_empty() {
            let ids = some_of(differing, self.shown(differing).len(), |id| name(id));
            self.line(format!("Left as they are here, though the file has them otherwise: {ids}."));
        }
    }
}
