//! Which cards the server has yet to get. They are compared with what was last sent, so no rule needs to say so.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::line::Link;
use crate::claim::{Lapse, Record};
use crate::engine::Tx;
use crate::memo::Memo;
use crate::process::Process;
use crate::session::{OPEN_SHELL, Session, State, Vouched};
use crate::team::card::{Card, MAX_PATHS, Report};
use crate::team::is_afar;
use crate::team::server::to_json;
use crate::time::Ttl;
use crate::{Engine, Result, Span, text};

/// A session that only goes on being active is reported this often.
const BEAT: Span = Span::minutes(1);

/// What the server was last told of a session. It is kept until the server knows that the session is over.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Published {
    /// Of the last report, and `None` until that is known to have arrived.
    digest: Option<u64>,
    edition: i64,
    heir: Option<String>,
}

impl Memo for Published {
    const TOPIC: &'static str = "published";
}

/// The reports to send, the caller's first.
pub(super) fn due(engine: &Engine, me: Option<&Vouched>, limit: usize) -> Result<Vec<Report>> {
    if engine.read(changed)?.is_empty() {
        return Ok(Vec::new());
    }
    engine.write(|tx| {
        let mut reports = changed(tx)?;
        let is_mine =
            |id: &String| me.is_some_and(|me| me.identity.id == *id || me.identity.parent.as_ref() == Some(id));
        // An heir must be known before it inherits.
        reports.sort_by_key(|report| (!is_mine(&report.card.session), report.card.is_over()));
        reports.truncate(limit);
        let link = Link::load(tx)?;
        let edition = tx.now.millis().max(link.edition + 1);
        for report in &mut reports {
            report.edition = edition;
            Published { digest: None, edition, heir: report.heir.clone() }.put(tx, "", &report.card.session)?;
        }
        Link { edition, ..link }.put(tx, "", "").map(|()| reports)
    })
}

fn changed(tx: &Tx) -> Result<Vec<Report>> {
    let published: HashMap<_, _> = Published::all(tx)?.into_iter().map(|kept| (kept.session, kept.memo)).collect();
    let condition = "(ended_at IS NULL AND quiet_at > ?1) OR id IN (SELECT session FROM memos WHERE topic = ?2)";
    let mut reports = Vec::new();
    for session in Session::select(tx, &format!("id NOT LIKE '@%:%:%' AND ({condition})"), (tx.now, Published::TOPIC))?
    {
        let last = published.get(&session.id);
        if last.is_some() || session.state == State::Active {
            let heir = last.and_then(|last| last.heir.clone()).filter(|_| session.ended_at.is_some());
            let report = report(tx, &session, heir)?;
            reports.extend((last.and_then(|last| last.digest) != Some(digest(&report)?)).then_some(report));
        }
    }
    // One that could not be taken would hold up all the rest.
    reports.retain(|report| report.card.check().is_ok());
    Ok(reports)
}

fn report(tx: &Tx, session: &Session, heir: Option<String>) -> Result<Report> {
    let (mut claims, mut dead) = (Vec::new(), Vec::new());
    for record in Record::select(tx, "session = ?1", [&session.id])? {
        match (record.lapse(tx)?, is_afar(&record.subject.worktree)) {
            (Some(Lapse::ProcessGone), true) => dead.extend(record.process.as_ref().map(Process::afar)),
            (None, false) if record.subject.kind.is_paths() => claims.push(record),
            _ => {}
        }
    }
    claims.sort_by_key(|record| (record.automatic, std::cmp::Reverse(record.claimed_at)));
    claims.truncate(MAX_PATHS);
    dead.retain(|process| *process != Process::gone());
    let mut card = Card::of(tx, session, &claims)?;
    // A long command is announced by a pre-tool hook, which cannot tell the server. So any turn may hold one.
    if session.in_turn {
        card.quiet_at = card.quiet_at.max(card.seen_at.map(|seen| seen + OPEN_SHELL));
    }
    Ok(Report { card, edition: 0, heir, dead })
}

fn digest(report: &Report) -> Result<u64> {
    let mut report = Report { edition: 0, ..report.clone() };
    let times = [report.card.seen_at.take(), report.card.quiet_at.take()].map(|at| at.map(|at| at.millis()));
    // A short `quiet_after` needs a quicker beat.
    let awake_for = times[1].zip(times[0]).map_or(0, |(quiet, seen)| quiet - seen);
    let beat = times[0].map(|seen| seen / (awake_for / 4).clamp(1, BEAT.millis()));
    Ok(text::digest(to_json(&(report, beat, awake_for))?.get()))
}

/// Notes that the server has these reports.
pub(super) fn arrived(tx: &Tx, reports: &[Report]) -> Result<()> {
    for report in reports {
        let id = &report.card.session;
        let Some(last) = Published::get(tx, "", id)?.filter(|last| last.edition == report.edition) else { continue };
        match report.card.is_over() {
            true => Published::remove(tx, "", id)?,
            false => Published { digest: Some(digest(report)?), ..last }.put(tx, "", id)?,
        }
    }
    if !reports.is_empty() {
        // No claim of a session that has been silent for so long can be live.
        tx.db.execute("DELETE FROM memos WHERE topic = ?1 AND at < ?2", (Published::TOPIC, tx.now - Ttl::MAX))?;
    }
    Ok(())
}

/// Has the server told who takes a session's place, so that its messages follow.
pub(crate) fn note_heir(tx: &Tx, session: &str, heir: &str) -> Result<()> {
    match Link::get(tx, "", "")? {
        Some(_) => Published { heir: Some(heir.to_owned()), ..Published::default() }.put(tx, "", session),
        None => Ok(()),
    }
}
