//! Recording one claim against those that are there already.

use super::ending::take_away;
use super::{Kind, Lifetime, Record, Subject, Taken};
use crate::engine::Tx;
use crate::session::{Session, Viewer, is_run};
use crate::workspace::Scope;
use crate::{Result, activity};

/// Takes or renews the lease that comes with an edit. Another's lease stays with its holder.
pub(crate) fn lease_for_edit(tx: &Tx, me: &Session, viewer: &Viewer, file: &Scope) -> Result<()> {
    let record = Record {
        subject: Subject::paths(Kind::File, file),
        session: me.id.clone(),
        reason: None,
        automatic: true,
        claimed_at: Some(tx.now),
        lifetime: Lifetime::Fixed { from: tx.now, ttl: tx.config.edit_ttl },
        process: None,
    };
    contest(tx, me, viewer, record, false, &mut Taken::default())
}

/// Records a claim that comes from another store. If somebody else has its subject here, its holder is told.
pub(crate) fn carry_over(tx: &Tx, holder: &Session, record: Record) -> Result<()> {
    let (claim, mut taken) = (record.judge(tx)?, Taken::default());
    if claim.live {
        contest(tx, holder, &holder.viewer(tx)?, record, false, &mut taken)?;
    }
    taken.held_by_others.pop().map_or(Ok(()), |rival| super::tell_loss(tx, &claim, Some(rival.holder)))
}

/// Records `new` unless a live exclusive claim stands in its way.
pub(super) fn contest(
    tx: &Tx,
    me: &Session,
    viewer: &Viewer,
    mut new: Record,
    steal: bool,
    taken: &mut Taken,
) -> Result<()> {
    let (mut own, mut displaced) = (None, Vec::new());
    for record in Record::on(tx, &new.subject)? {
        let claim = record.judge(tx)?;
        // A run works beside the session that started it.
        let is_other_run = claim.kind.is_exclusive() && is_run(&record.session) && !viewer.is_within(&record.session);
        let is_rival = || Ok::<_, crate::Error>(is_other_run || viewer.is_peer(tx, &record.session)?);
        if viewer.is(&record.session) {
            own = Some((record, claim.live));
        } else if !claim.live || (steal && is_rival()?) {
            displaced.push((record, claim));
        } else if claim.kind.is_exclusive() && is_rival()? {
            taken.held_by_others.push(claim);
            return Ok(());
        }
    }
    for (record, claim) in displaced {
        take_away(tx, me, &record, &claim)?;
        taken.taken_over.push(claim);
    }

    let mut verb = if new.automatic { Some("lease") } else { Some("claim") };
    if let Some((old, live)) = own {
        if live && new.automatic && !old.automatic {
            // A lease taken by hand keeps the lifetime that was asked for.
            return Ok(());
        }
        if (&old.subject.key, &old.subject.worktree) != (&new.subject.key, &new.subject.worktree) {
            old.delete(tx)?;
        }
        if live && new.automatic == old.automatic {
            verb = (!new.automatic).then_some("renew");
            (new.claimed_at, new.reason) = (old.claimed_at, new.reason.or(old.reason));
            new.process = new.process.or(old.process);
        }
    }
    new.save(tx)?;
    if let Some(verb) = verb {
        activity::record_claim(tx, &me.id, verb, &new.subject, new.reason.as_deref().unwrap_or_default())?;
    }
    taken.claims.push(new.judge(tx)?);
    Ok(())
}
