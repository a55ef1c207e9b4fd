//! The wording of every reply, written once for all surfaces. Replies are read by models: short, specific,
//! and ending in the next move. Text that came from outside goes through [`words`], so that it stays text.

mod change;
mod change_notice;
mod claim;
mod doctor;
mod export;
mod fact;
mod item;
pub(crate) mod moves;
mod news;
pub(crate) mod notice;
mod overlap;
mod pad;
pub(crate) mod removal;
pub(crate) mod reply;
mod report;
mod stats;
mod status;
mod taking;
mod team;
mod wake;
pub(crate) mod watch;
pub(crate) mod words;

use elbowroom_engine::Time;
use moves::Surface;

/// How many entries of a list are shown unless all are asked for.
pub(crate) const CAP: usize = 20;

/// A reply being put into words.
pub(crate) struct Page {
    text: String,
    now: Time,
    full: bool,
    surface: Surface,
}

impl Page {
    pub(crate) fn new(now: Time, full: bool) -> Self {
        Self { text: String::new(), now, full, surface: Surface::Shell }
    }

    pub(crate) fn on(self, surface: Surface) -> Self {
        Self { surface, ..self }
    }

    pub(crate) fn finish(self) -> String {
        self.text
    }

    pub(crate) fn line(&mut self, line: impl AsRef<str>) {
        self.text.push_str(line.as_ref().trim_end());
        self.text.push('\n');
    }

    /// A line for each of the first entries, then a count of the rest.
    fn list<T>(&mut self, entries: &[T], line: impl Fn(&Self, &T) -> String) {
        let shown = self.shown(entries);
        for entry in shown {
            self.line(line(self, entry));
        }
        self.rest(entries.len() - shown.len());
    }

    /// Like [`Page::list`], indented and with its columns lined up.
    fn table<T, const N: usize>(&mut self, entries: &[T], row: impl Fn(&Self, &T) -> [String; N]) {
        let rows: Vec<[String; N]> = self.shown(entries).iter().map(|entry| row(self, entry)).collect();
        self.rows(&rows);
        self.rest(entries.len() - rows.len());
    }

    fn rows<const N: usize>(&mut self, rows: &[[String; N]]) {
        const WIDEST: usize = 40;
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST);
        let widths: [usize; N] = std::array::from_fn(width);
        for row in rows {
            let cells = row.iter().zip(widths).filter(|(_, width)| *width > 0);
            self.line(cells.map(|(cell, width)| format!("  {cell:width$}")).collect::<String>());
        }
    }

    fn shown<'a, T>(&self, entries: &'a [T]) -> &'a [T] {
        if self.full { entries } else { &entries[..entries.len().min(CAP)] }
    }

    fn rest(&mut self, count: usize) {
        self.rest_unless(false, count);
    }

    fn rest_unless(&mut self, uncounted: bool, count: usize) {
        if count > 0 {
            let (way, count) =
                (self.either(" (--full shows all)", ""), if uncounted { "" } else { &format!("{count} ") });
            self.line(format!("… and {count}more{way}."));
        }
    }

    fn ago(&self, time: Option<Time>) -> String {
        time.map_or("at an unreadable time".to_owned(), |time| {
            format!("{} ago", words::length(self.now.seconds_since(time)))
        })
    }

    fn left(&self, end: Option<Time>) -> String {
        words::length(end.map_or(0, |end| end.seconds_since(self.now)))
    }
}
