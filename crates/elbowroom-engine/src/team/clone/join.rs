//! Joining a team: moving the clone's board to the server.
//!
//! From the moment that the membership is on disk, nothing more is written to the clone's own board. It is emptied
//! only once the server has answered, and moving it again doubles nothing, so a join that is cut short can be repeated.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::Membership;
use super::line::{Line, Link, Network};
use super::membership::save_durably;
use super::publish;
use crate::claim;
use crate::engine::Tx;
use crate::export::{self, Export, Record};
use crate::inventory::{Inventory, TakeInventory};
use crate::item::ItemRecord;
use crate::memo::Memo;
use crate::team::Origin;
use crate::team::card::Holding;
use crate::team::protocol::{Answer, Envelope, Hello, Welcome};
use crate::team::routes::Shared;
use crate::team::server::{Move, Moved, random, to_json};
use crate::{Caller, Code, Engine, Error, Request, Result};

/// In the store's folder: the clone's board as it was.
pub(super) const BACKUP: &str = "before-join.jsonl";

/// In the store's folder: the board as it was when the clone last left a team.
pub(super) const AT_LEAVE: &str = "at-leave.jsonl";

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
        let has_own = || {
            let records = board(engine)?;
            Ok::<_, Error>(records.iter().filter_map(id_of).count() > since_leaving(engine, &records)?.0.len())
        };
        if !may_write && !is_settled && has_own()? {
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
            super::touch_all(tx)?;
            Link { received, edition, ..Link::default() }.put(tx, "", "")
        })?;

        let mut moved = None;
        if !membership.is_settled {
            let areas = engine.read(|tx| claim::Record::select(tx, "kind = 'area'", []))?;
            let sent = membership.may_write.then(|| send_board(&line)).transpose();
            if sent.is_err() && was_member.is_none() {
                engine.write(super::mirror::forget).and_then(|()| Membership::end(store_dir))?;
            }
            moved = sent?;
            engine.write(|tx| {
                export::clear_board(tx)?;
                moved
                    .iter()
                    .flat_map(|moved| &moved.renamed)
                    .try_for_each(|(old, new)| crate::item::rekey_areas(tx, &areas, old, new))?;
                tx.make_durable();
                Link { position: 0, ..Link::load(tx)? }.put(tx, "", "")
            })?;
        }
        Membership { is_settled: true, ..membership.clone() }.save(store_dir)?;
        line.refresh();
        let Membership { origin: Origin { person, .. }, project, may_write, .. } = membership;
        Ok(Joining { server: network.server().to_owned(), project, person, read_only: !may_write, moved })
    }
}

/// Everything that moves.
pub(super) fn board(engine: &Engine) -> Result<Vec<Record>> {
    let mut records = Export.apply(engine, &Caller::default())?.records;
    records.retain(|record| !matches!(record, Record::Log(_)));
    Ok(records)
}

pub(super) fn save_board(engine: &Engine, name: &str, records: &[Record]) -> Result<()> {
    let lines = records.iter().map(|record| Ok(format!("{}\n", to_json(record)?)));
    save_durably(&engine.workspace.store_dir.join(name), lines.collect::<Result<String>>()?.as_bytes())
}

/// Each record with its line; none if there is no such file.
pub(super) fn saved_board(engine: &Engine, name: &str) -> Result<Vec<(usize, Record)>> {
    std::fs::read_to_string(engine.workspace.store_dir.join(name)).map_or(Ok(Vec::new()), |text| export::parse(&text))
}

fn id_of(record: &Record) -> Option<&str> {
    match record {
        Record::Item(item) => Some(&item.item.key),
        Record::Fact(fact) => Some(&fact.now.fact.id),
        Record::Pad(pad) => Some(pad.id()),
        _ => None,
    }
}

/// The ids of what has not changed since the clone left a team, and the other items as they were then.
fn since_leaving(engine: &Engine, now: &[Record]) -> Result<(HashSet<String>, HashMap<String, ItemRecord>)> {
    let (then, mut untouched, mut bases) = (saved_board(engine, AT_LEAVE)?, HashSet::new(), HashMap::new());
    let now = if then.is_empty() { &[] } else { now };
    let now = now.iter().map(|record| Ok(to_json(record)?.to_string())).collect::<Result<HashSet<_>>>()?;
    for (_, record) in then {
        match (now.contains(to_json(&record)?.get()), record) {
            (true, record) => untouched.extend(id_of(&record).map(str::to_owned)),
            (false, Record::Item(item)) => drop(bases.insert(item.item.key.clone(), *item)),
            _ => {}
        }
    }
    Ok((untouched, bases))
}

fn send_board(line: &Line) -> Result<Moved> {
    let (engine, records) = (line.engine, board(line.engine)?);
    if records.iter().any(|record| id_of(record).is_some()) || !engine.workspace.store_dir.join(BACKUP).exists() {
        save_board(engine, BACKUP, &records)?;
    }
    let (records, (untouched, bases)) = (line.origin().sent_abroad(&records)?, since_leaving(engine, &records)?);
    line.demand(
        &Caller::default(),
        Move { records, untouched, bases, claims: engine.write(live_claims)?, now: engine.now() },
    )
}

/// The claims that go along. Their sessions are reported even if they are quiet.
fn live_claims(tx: &Tx) -> Result<Vec<(String, Holding)>> {
    let mut claims = Vec::new();
    for record in claim::Record::select(tx, "kind IN ('item', 'repo')", [])? {
        if record.lapse(tx)?.is_none() {
            publish::insist(tx, &record.session, None)?;
            claims.push((record.session.clone(), Holding::of(&record)));
        }
    }
    Ok(claims)
}
