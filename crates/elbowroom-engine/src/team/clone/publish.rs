//! Which cards the server has yet to get. Those under review are compared with what was last sent.

use serde::{Deserialize, Serialize};

use super::line::Link;
use super::review::Review;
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
    let ids = engine.read(Review::due)?;
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    engine.write(|tx| {
        let mut sessions = ids.iter().map(|id| Ok((id, Session::load(tx, id)?))).collect::<Result<Vec<_>>>()?;
        let is_mine =
            |id: &String| me.is_some_and(|me| me.identity.id == *id || me.identity.parent.as_ref() == Some(id));
        // An heir must be known before it inherits.
        sessions.sort_by_key(|(id, session)| (!is_mine(id), session.as_ref().map(|it| it.state == State::Ended)));
        let (link, mut reports) = (Link::load(tx)?, Vec::new());
        let edition = tx.now.millis().max(link.edition + 1);
        for (id, session) in sessions {
            match session {
                _ if reports.len() == limit => break,
                Some(session) => reports.extend(if_changed(tx, &session, edition)?),
                None => Review::NEVER.set(tx, id)?,
            }
        }
        (!reports.is_empty()).then(|| Link { edition, ..link }.put(tx, "", "")).transpose().map(|_| reports)
    })
}

/// A card stays under review until it is found to be as the server has it.
fn if_changed(tx: &Tx, session: &Session, edition: i64) -> Result<Option<Report>> {
    let Some(last) = Published::get(tx, "", &session.id)?.or((session.state == State::Active).then(Default::default))
    else {
        return Review::NEVER.set(tx, &session.id).map(|()| None);
    };
    let (report, review) = report(tx, session, last.heir.filter(|_| session.ended_at.is_some()))?;
    // One that could not be taken would hold up all the rest.
    if last.digest == Some(digest(&report)?) || report.card.check().is_err() {
        return review.set(tx, &session.id).map(|()| None);
    }
    Published { digest: None, edition, heir: report.heir.clone() }.put(tx, "", &session.id)?;
    Ok(Some(Report { edition, ..report }))
}

/// The report, and when it will no longer hold.
fn report(tx: &Tx, session: &Session, heir: Option<String>) -> Result<(Report, Review)> {
    let (mut claims, mut dead) = (Vec::new(), Vec::new());
    let mut living = Vec::from_iter(session.process.clone().filter(|_| session.state != State::Ended));
    for record in Record::select(tx, "session = ?1", [&session.id])? {
        let lapse = record.lapse(tx)?;
        living.extend(record.process.clone().filter(|process| lapse.is_none() && !living.contains(process)));
        match (lapse, is_afar(&record.subject.worktree)) {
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
    let first_end = claims.iter().filter_map(|record| record.lifetime.ends_at(Some(session.vitals()))).min();
    Ok((Report { card, edition: 0, heir, dead }, Review::Upon(first_end, living)))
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
        Some(_) => insist(tx, session, Some(heir)),
        None => Ok(()),
    }
}

/// Has a session reported even if it is not active.
pub(super) fn insist(tx: &Tx, session: &str, heir: Option<&str>) -> Result<()> {
    Published { heir: heir.map(str::to_owned), ..Published::default() }.put(tx, "", session)?;
    Review::Now.set(tx, session)
}
