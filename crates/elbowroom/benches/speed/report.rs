//! The figures as Markdown.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use crate::filling::Size;
use crate::timing::Timed;

const BEGIN: &str = "<!-- figures -->\n";
const END: &str = "<!-- end of figures -->\n";

/// Says on standard error how long `work` took.
pub(crate) fn step<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    eprintln!("{name}: {:.1} s", start.elapsed().as_secs_f64());
    result
}

#[derive(Default)]
pub(crate) struct Report {
    text: String,
    judged: usize,
    missed: usize,
}

impl Report {
    pub(crate) fn begin() -> Self {
        let about = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = about.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(": ")?.1));
        let (cores, system) = (std::thread::available_parallelism().unwrap(), std::env::consts::OS);
        let megabytes = crate::OPTIONS.elbow.metadata().expect("the binary to time").len() as f64 / 1e6;
        let model = model.unwrap_or(std::env::consts::ARCH);
        let text = format!("Taken on {cores} cores ({model}, {system}), with a binary of {megabytes:.1} MB.\n");
        Self { text, ..Self::default() }
    }

    /// Starts a table. Its first column is text, and the others are figures.
    pub(crate) fn table(&mut self, title: &str, about: &str, columns: &[&str]) {
        self.text += &format!("\n### {title}\n\n{about}\n\n");
        self.row(columns);
        self.text += &format!("|---|{}\n", "--:|".repeat(columns.len() - 1));
    }

    pub(crate) fn row(&mut self, cells: &[impl AsRef<str>]) {
        self.text += &format!("| {} |\n", cells.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(" | "));
    }

    /// Counts a row that has a limit, and returns the cell that says how it fared.
    pub(crate) fn verdict(&mut self, misses: &[&str]) -> String {
        self.judged += 1;
        self.missed += usize::from(!misses.is_empty());
        if misses.is_empty() { "yes".to_owned() } else { format!("**no: {}**", misses.join(", ")) }
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.text += &other.text;
        (self.judged, self.missed) = (self.judged + other.judged, self.missed + other.missed);
    }

    pub(crate) fn finish(self, page: Option<&Path>) -> ExitCode {
        let Self { text, judged, missed } = self;
        let block = format!("{BEGIN}\n{} of {judged} rows meet their limits.\n{text}\n{END}", judged - missed);
        print!("{block}");
        if let Some(page) = page {
            let old = std::fs::read_to_string(page).unwrap();
            let ((above, _), (_, below)) = old.split_once(BEGIN).zip(old.split_once(END)).expect("a block of figures");
            std::fs::write(page, [above, &block, below].concat()).unwrap();
        }
        ExitCode::from(u8::from(missed > 0))
    }
}

/// The same cases on each size of store.
pub(crate) struct Table {
    title: &'static str,
    runs: Vec<(Size, Vec<Timed>)>,
}

impl Table {
    pub(crate) fn titled<'a>(tables: &'a mut Vec<Self>, title: &'static str) -> &'a mut Self {
        if tables.iter().all(|table| table.title != title) {
            tables.push(Self { title, runs: Vec::new() });
        }
        tables.iter_mut().find(|table| table.title == title).unwrap()
    }

    pub(crate) fn add(&mut self, size: Size, rows: Vec<Timed>) {
        self.runs.push((size, rows));
    }

    pub(crate) fn write(&self, report: &mut Report) {
        let on = |size| self.runs.iter().find(|run| run.0 == size).map_or(&[][..], |run| &run.1);
        let detailed = Some(on(Size::Large)).filter(|rows| !rows.is_empty()).unwrap_or(&self.runs[0].1);
        let columns = ["", "Small", "Large", "Tenfold", "ms", "p99 ms", "Limit", "Met"];
        report.table(self.title, &format!("`/bin/true` took {:.2} ms.", detailed[0].unit), &columns);
        for row in detailed {
            let at = |size| on(size).iter().find(|other| other.name == row.name);
            let mut misses = Vec::new();
            for size in [Size::Small, Size::Large] {
                misses.extend(at(size).iter().flat_map(|timed| row.limit.misses(timed, on(size))));
            }
            let grown = at(Size::Large).zip(at(Size::Tenfold));
            misses.extend(grown.filter(|(large, tenfold)| !row.limit.allows_growth(large, tenfold)).map(|_| "growth"));
            let is_wrong = self.runs.iter().any(|run| at(run.0).is_some_and(|timed| timed.is_wrong));
            misses.extend(is_wrong.then_some("wrong reply"));
            misses.sort_unstable();
            misses.dedup();

            let mut cells = vec![row.name.clone()];
            cells.extend([Size::Small, Size::Large, Size::Tenfold].map(|size| figure(at(size).map(Timed::ratio))));
            cells.extend([row.median(), row.p99()].map(Some).map(figure));
            let limit = row.limit.label();
            let verdict = if limit.is_empty() { String::new() } else { report.verdict(&misses) };
            report.row(&[cells, vec![limit, verdict]].concat());
        }
    }
}

pub(crate) fn figure(value: Option<f64>) -> String {
    value.map(|value| format!("{value:.*}", usize::from(value < 100.0))).unwrap_or_default()
}
