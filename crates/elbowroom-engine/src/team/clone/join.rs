//! Joining a team: moving the clone's board to the server.
//!
//! From the moment that the membership is on disk, nothing more is written to the clone's own board. It is emptied
//! only once the server has answered, and moving it again doubles nothing, so a join that is cut short can be repeated.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::Membership;
use super::line::{Line, Link, Network};
use super::membership::save_durably;
use super::publish::Published;
use crate::claim;
use crate::engine::Tx;
use crate::export::{self, Export, Record};
use crate::inventory::{Inventory, TakeInventory};
use crate::memo::Memo;
use crate::team::Origin;
use crate::team::card::Holding;
use crate::team::protocol::{Answer, Envelope, Hello, Welcome};
use crate::team::routes::Shared;
use crate::team::server::{Move, Moved, Pull, random, to_json};
use crate::{Caller, Code, Engine, Error, Request, Result};

/// In the store's folder: the clone's board as it was.
pub(super) const BACKUP: &str = "before-join.jsonl";

/// A join that has been agreed with the server, and has changed nothing yet.
pub struct Join {
    pub membership: Membership,
    /// What the clone would bring. `None` if it has joined already, and only gets a new address or token.
    pub brings: Option<Inventory>,
    network: Arc<dyn Network>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Joining {
    pub server: String,
    pub project: String,
    pub person: String,
    pub read_only: bool,
    pub moved: Option<Moved>,
}

impl Join {
    /// `is_copy` says that the store's membership is another folder's, from which this one was copied.
    pub fn agree(engine: &Engine, network: Arc<dyn Network>, is_copy: bool) -> Result<Self> {
        let clone = random::<4>()?;
        let hello = Envelope::bare(clone.clone(), engine.now(), Hello);
        let answer = network.post(Hello::NAME, to_json(&hello)?.get().as_bytes(), Duration::from_secs(10))?;
        let answer = serde_json::from_slice::<Answer<Welcome, ()>>(&answer);
        let Welcome { person, project, may_write } =
            answer.map_err(|error| network.misunderstanding(&error.to_string()))?.reply;

        let earlier = Membership::of(&engine.workspace.store_dir);
        if let Some(Membership { origin, project: old, .. }) = earlier.as_ref().filter(|_| !is_copy)
            && (&origin.person, old) != (&person, &project)
        {
            let message = format!("This clone is in project {old} as {}, and the token is not.", origin.person);
            return Err(Error::bad_input(message).hint("Run `elbow leave` first."));
        }
        let is_settled = earlier.as_ref().is_some_and(|earlier| earlier.is_settled);
        let clone = earlier.filter(|_| !is_copy).map_or(clone, |earlier| earlier.origin.clone);
        let brings = (!is_settled).then(|| TakeInventory.apply(engine, &Caller::default())).transpose()?;
        if !may_write && brings.as_ref().is_some_and(|own| own.items + own.facts + own.pads > 0) {
            return Err(Error::new(Code::Denied, "This token only reads, so this clone's board cannot be moved.")
                .hint("Join with a token that writes, or from a clone with no items, facts or pads."));
        }
        let origin = Origin { person, clone };
        let membership = Membership { origin, project, may_write, joined_at: engine.now(), is_settled };
        Ok(Self { membership, brings, network })
    }

    /// The address and the token must have been saved by now.
    pub fn carry_out(self, engine: &Engine) -> Result<Joining> {
        let Self { membership, network, .. } = self;
        let store_dir = &engine.workspace.store_dir;
        engine.create_store()?;
        let was_member = Membership::of(store_dir);
        membership.save(store_dir)?;
        engine.network.replace(Some((membership.clone(), network.clone())));
        let line = Line { engine, membership: membership.clone(), is_moving: Cell::new(true) };
        // Taking the lock waits out any write that began before the membership was there.
        engine.write(|tx| {
            let link = Link::load(tx)?;
            super::mirror::forget(tx)?;
            // They are copies too, and may be of a database that has since been replaced.
            membership.is_settled.then(|| crate::fact::clear(tx)).transpose()?;
            let is_same = was_member.as_ref().is_some_and(|old| old.origin == membership.origin);
            let (received, edition) = if is_same { (link.received, link.edition) } else { (0, 0) };
            Link { received, edition, ..Link::default() }.put(tx, "", "")
        })?;

        let mut moved = None;
        if !membership.is_settled && membership.may_write {
            let sent = send_board(&line);
            if sent.is_err() && was_member.is_none() {
                engine.write(super::mirror::forget).and_then(|()| Membership::end(store_dir))?;
            }
            moved = Some(sent?);
            engine.write(|tx| {
                export::clear_board(tx)?;
                tx.make_durable();
                Link { position: 0, ..Link::load(tx)? }.put(tx, "", "")
            })?;
        }
        Membership { is_settled: true, ..membership.clone() }.save(store_dir)?;
        line.attempt(&Caller::default(), Pull { routine: None });
        let Membership { origin: Origin { person, .. }, project, may_write, .. } = membership;
        Ok(Joining { server: network.server().to_owned(), project, person, read_only: !may_write, moved })
    }
}

fn send_board(line: &Line) -> Result<Moved> {
    let (engine, nobody) = (line.engine, Caller::default());
    let mut records = Export.apply(engine, &nobody)?.records;
    records.retain(|record| !matches!(record, Record::Log(_)));
    let backup = engine.workspace.store_dir.join(BACKUP);
    if records.len() > 1 || !backup.exists() {
        let lines = records.iter().map(|record| Ok(format!("{}\n", to_json(record)?)));
        save_durably(&backup, lines.collect::<Result<String>>()?.as_bytes())?;
    }
    let unreadable = |error: serde_json::Error| Error::new(Code::Io, format!("No JSON form: {error}."));
    let mut json = serde_json::to_value(&records).map_err(unreadable)?;
    line.origin().send_abroad(&mut json);
    let (records, claims) = (serde_json::from_value(json).map_err(unreadable)?, engine.write(live_claims)?);
    line.demand(&nobody, Move { records, claims, now: engine.now() })
}

/// The claims that go along. Their sessions are reported even if they are quiet.
fn live_claims(tx: &Tx) -> Result<Vec<(String, Holding)>> {
    let mut claims = Vec::new();
    for record in claim::Record::select(tx, "kind IN ('item', 'repo')", [])? {
        if record.lapse(tx)?.is_none() {
            Published::default().put(tx, "", &record.session)?;
            claims.push((record.session.clone(), Holding::of(&record)));
        }
    }
    Ok(claims)
}
