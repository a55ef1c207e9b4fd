//! The whole picture, for a person's terminal.

mod frame;

use crossterm::style::Color;
use elbowroom_engine::item::{Entry, ItemStatus};
use elbowroom_engine::session::State;
use elbowroom_engine::status::Presence;
use elbowroom_engine::text::cut;
use elbowroom_engine::view::{Meeting, Picture, Work};
use elbowroom_engine::{Engine, Error};
use frame::Cell;
pub(crate) use frame::Frame;
use serde::Serialize;

use super::Page;
use super::change::author;
use super::words::{self, count, some_of};
use crate::hook::Failure;

const COLORS: [Color; 6] =
    [Color::DarkCyan, Color::DarkMagenta, Color::DarkGreen, Color::Blue, Color::Magenta, Color::Cyan];
/// How many entries of a lesser list are shown.
const GLIMPSE: usize = 4;

/// The engine's picture, and what it cannot know: that a hook never reached it.
#[derive(Serialize)]
pub(crate) struct Sight {
    #[serde(flatten)]
    picture: Picture,
    hook_failure: Option<Failure>,
}

impl Sight {
    pub(crate) fn new(engine: &Engine, picture: Picture) -> Self {
        Self { hook_failure: Failure::recent(&engine.workspace.store_dir, picture.now), picture }
    }
}

impl Page {
    pub(crate) fn watched(&mut self, sight: &Sight) {
        self.frame(Ok(sight), 0).unstyled().for_each(|line| self.line(line));
    }

    /// The timeline takes whatever the rest leaves of `height`.
    pub(crate) fn frame(&self, sight: Result<&Sight, &Error>, height: usize) -> Frame {
        let mut frame = Frame::default();
        let Sight { picture, hook_failure } = match sight {
            Ok(sight) => sight,
            Err(error) => {
                let lines = [Some(&error.message), error.hint.as_ref()].into_iter().flatten();
                frame.lines.extend(lines.map(|line| vec![Cell::new(line).colored(Color::Red)]));
                return frame;
            }
        };
        let Picture { status, root, .. } = picture;
        let (project, sessions) = (root.rsplit('/').next().unwrap_or(root), count(status.sessions.len(), "session"));
        let claims = count(status.claims.len() + status.more, "claim");
        let summary = Cell::new(format!("  {sessions} · {claims} · {} mode", status.mode)).dim();
        frame.lines.push(vec![Cell::new(format!("Elbowroom · {project}")).bold(), summary]);
        if let Some(Failure { at, message, .. }) = hook_failure {
            let failure = format!("A hook failed {}, and its call ran unchecked: {message}", self.ago(Some(*at)));
            frame.lines.push(vec![Cell::new(failure).colored(Color::Red)]);
        }
        if let Some(Error { message, .. }) = status.team.as_ref().and_then(|team| team.trouble.as_ref()) {
            frame.lines.push(vec![Cell::new(format!("{message} Its board cannot be shown.")).colored(Color::Red)]);
        }
        if status.sessions.is_empty() {
            let hint = "Nobody is here. After `elbow init`, agents appear as they start work in this repository.";
            frame.lines.extend([Vec::new(), vec![Cell::new(hint)]]);
        }
        self.needs(&mut frame, picture);
        let overlaps: Vec<_> = picture.overlaps.iter().map(overlap).collect();
        let more = picture.more_overlaps + overlaps.len() - self.glimpse(&overlaps).len();
        frame.section(&[heading("Overlaps").colored(Color::Red)], self.glimpse(&overlaps), more);
        let sessions = self.shown(&status.sessions);
        let rows: Vec<_> = sessions.iter().flat_map(|session| self.session_rows(picture, session)).collect();
        frame.section(&[heading("Sessions")], &rows, status.sessions.len() - sessions.len());
        self.tasks(&mut frame, picture);

        let room = height.saturating_sub(frame.lines.len() + 3).max(GLIMPSE);
        let events = picture.events.iter().take(room).map(|event| {
            let what = format!("{} {}", event.path.as_deref().unwrap_or_default(), event.summary);
            let name = named(picture, event.name.as_deref().unwrap_or_default());
            [Cell::new(self.ago(event.at)).dim(), name, Cell::new(&event.kind), Cell::new(what.trim())]
        });
        frame.section(&[heading("Timeline")], &events.collect::<Vec<_>>(), 0);
        frame
    }

    fn glimpse<'a, T>(&self, entries: &'a [T]) -> &'a [T] {
        if self.full { entries } else { &entries[..entries.len().min(GLIMPSE)] }
    }

    fn needs(&self, frame: &mut Frame, Picture { status, more_lost, .. }: &Picture) {
        let lost = status.lost.iter().map(|change| {
            let by = change.removed_by.as_ref().map(|name| format!(", removed by {name}")).unwrap_or_default();
            let what = format!("{}, by {}{by}", change.path, author(change));
            let way = format!("elbow restore --id {}", change.id);
            [Cell::new("lost").colored(Color::Red), Cell::new(way).dim(), Cell::new(what)]
        });
        let asked = status.board.inbox.items.iter().map(|Entry { item, .. }| {
            let label = if item.status == ItemStatus::Open { item.kind.as_ref() } else { item.status.as_ref() };
            [Cell::new(label).colored(Color::DarkYellow), Cell::new(&item.key).dim(), Cell::new(&item.title)]
        });
        let unread = self.shown(&status.board.unread);
        let said = unread.iter().map(|message| {
            [Cell::new("message").colored(Color::DarkYellow), Cell::new(&message.from).dim(), Cell::new(&message.text)]
        });
        let more = more_lost + status.board.inbox.more + status.board.unread.len() - unread.len();
        let rows: Vec<_> = lost.chain(asked).chain(said).collect();
        frame.section(&[heading("Needs you").colored(Color::DarkYellow)], &rows, more);
    }

    fn session_rows(&self, picture: &Picture, Presence { who, worktree, claims, .. }: &Presence) -> Vec<[Cell; 3]> {
        let dot = if who.session_state == State::Active { '●' } else { '○' };
        let name = Cell::new(format!("{dot} {}", who.name)).colored(color(picture, &who.name)).bold();
        let mut facts = vec![self.presence(who)];
        facts.extend((*worktree != picture.status.worktree).then(|| format!("in {}", words::worktree(worktree))));
        let intent = Cell::new(cut(who.intent.as_deref().unwrap_or_default(), 80));
        let mut rows = vec![[name, intent, Cell::new(facts.join(" · ")).dim()]];
        let mut detail = |label: &str, mut entries: Vec<String>, total: usize, note: String| {
            entries.extend((total > entries.len()).then(|| format!("{} more", total - entries.len())));
            let cells = [format!("    {label}"), entries.join(", "), note];
            rows.extend((total > 0).then(|| cells.map(|text| Cell::new(text).dim())));
        };
        let held = picture.status.claims.iter().filter(|claim| claim.holder.session == who.session);
        let subjects = held.map(|claim| words::subject(claim.kind, &claim.subject));
        detail("holds", subjects.take(if self.full { usize::MAX } else { GLIMPSE }).collect(), *claims, String::new());
        let is_own = |work: &&Work| work.author.as_ref().is_some_and(|author| author.session == who.session);
        if let Some(Work { paths, files, added, deleted, .. }) = picture.work.iter().find(is_own) {
            detail("changed", paths.clone(), *files as usize, format!("+{added} −{deleted}"));
        }
        rows
    }

    fn tasks(&self, frame: &mut Frame, picture: &Picture) {
        let (columns, board) = (&picture.columns, &picture.status.board);
        let row = |label, tint, Entry { item, holder, waits_on, .. }: &Entry| {
            let standing = match holder {
                Some(claim) => named(picture, &claim.holder.name),
                None if waits_on.is_empty() => Cell::default(),
                None => Cell::new(format!("waits on {}", some_of(waits_on, 3, String::clone))).dim(),
            };
            [Cell::new(label).colored(tint), Cell::new(&item.key).dim(), Cell::new(&item.title), standing]
        };
        let claimed = columns.claimed.items.iter().map(|entry| row("in hand", Color::Blue, entry));
        let ready = self.glimpse(&columns.ready.items).iter().map(|entry| row("ready", Color::DarkGreen, entry));
        let blocked = self.glimpse(&columns.blocked.items).iter().map(|entry| row("blocked", Color::Reset, entry));
        let rows: Vec<_> = claimed.chain(ready).chain(blocked).collect();
        let totals = format!(
            "  {} in hand · {} ready · {} blocked · {} done",
            board.claimed, board.ready, board.blocked, board.done
        );
        let more = (board.claimed + board.ready + board.blocked).saturating_sub(rows.len());
        frame.section(&[heading("Items"), Cell::new(totals).dim()], &rows, more);
    }
}

fn heading(text: &str) -> Cell {
    Cell::new(text).bold()
}

fn overlap(meeting: &Meeting) -> [Cell; 3] {
    let names = some_of(&meeting.sessions, 4, |who| who.name.clone());
    let place = if meeting.same_worktree { "" } else { "in different worktrees" };
    [Cell::new(&meeting.path), Cell::new(names), Cell::new(place).dim()]
}

fn named(picture: &Picture, name: &str) -> Cell {
    Cell::new(name).colored(color(picture, name))
}

/// By order of arrival, so that a session keeps its colour while the list is reordered.
fn color(Picture { status, .. }: &Picture, name: &str) -> Color {
    let Some(own) = status.sessions.iter().find(|session| session.who.name == name) else { return Color::Reset };
    let is_earlier = |other: &&Presence| (other.started_at, &other.who.session) < (own.started_at, &own.who.session);
    COLORS[status.sessions.iter().filter(is_earlier).count() % COLORS.len()]
}
