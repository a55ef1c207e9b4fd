//! What Elbowroom has done, and what it has cost.

use elbowroom_engine::stats::{Speech, Stats, Work};

use super::Page;
use super::words::{count, length, size};

impl Page {
    pub(crate) fn stats(&mut self, stats: &Stats) {
        self.line(match stats.since {
            Some(_) => format!("Since {}:", self.ago(stats.since)),
            None => "Nothing has happened in that time.".to_owned(),
        });
        let work = |Work { times, lines }: &Work| {
            format!("{} ({})", count(*times as usize, "time"), count(*lines as usize, "line"))
        };
        let speech = |Speech { replies, characters }: Speech| {
            format!(
                "{} in {replies} {}",
                count(characters as usize, "character"),
                if replies == 1 { "reply" } else { "replies" }
            )
        };
        let pickup = match stats.pickup.median_seconds.zip(stats.pickup.longest_seconds) {
            Some((median, longest)) => {
                format!("{}, after a median of {} (longest {})", stats.pickup.count, length(median), length(longest))
            }
            None => "0".to_owned(),
        };
        let [store, versions] = [stats.store_bytes, stats.version_bytes].map(|bytes| size(bytes.unsigned_abs()));
        let rows = [
            ("Sessions started", stats.sessions.to_string()),
            ("Overlaps told", stats.overlaps_told.to_string()),
            ("Calls stopped", format!("{}, of which {} repeated", stats.stops, stats.stops_repeated)),
            ("Work lost", work(&stats.lost)),
            ("Work restored", work(&stats.restored)),
            ("Items picked up", pickup),
            ("Context from hooks", speech(stats.context.hooks)),
            ("Context from MCP", speech(stats.context.mcp)),
            ("Store", format!("{store}, of which {versions} saved versions")),
        ];
        self.rows(&rows.map(|(label, value)| [label.to_owned(), value]));
    }
}
