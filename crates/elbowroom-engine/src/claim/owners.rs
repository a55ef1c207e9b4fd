//! Who holds what.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Claim, Glance, Kind};
use crate::engine::Tx;
use crate::{Caller, Engine, Request, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ListOwners {
    /// Lists lapsed claims too.
    pub stale: bool,
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Owners {
    /// Whether no claim is live.
    pub quiescent: bool,
    pub claims: Vec<Claim>,
    /// How many claims the limit left out.
    pub more: usize,
}

impl Request for ListOwners {
    type Reply = Owners;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Owners> {
        let (mut list, mut quiescent) = (Shortlist::new(self.limit), true);
        engine.read(|tx| {
            Glance::at_all(tx, |claim| {
                quiescent &= !claim.live;
                if claim.live || self.stale { list.offer(tx, claim) } else { Ok(()) }
            })
        })?;
        let (claims, more) = list.finish();
        Ok(Owners { quiescent, claims, more })
    }
}

/// The first few of many claims: live ones first, and the widest kinds first among those.
pub(crate) struct Shortlist {
    limit: usize,
    offered: usize,
    ranks: BTreeMap<(bool, Kind), Vec<Claim>>,
}

impl Shortlist {
    pub(crate) fn new(limit: Option<usize>) -> Self {
        Self { limit: limit.unwrap_or(usize::MAX), offered: 0, ranks: BTreeMap::new() }
    }

    pub(crate) fn offer(&mut self, tx: &Tx, claim: &Glance) -> Result<()> {
        self.offered += 1;
        let rank = self.ranks.entry((!claim.live, claim.kind)).or_default();
        if rank.len() < self.limit {
            rank.push(claim.claim(tx)?);
        }
        Ok(())
    }

    /// The claims that made the list, and how many did not.
    pub(crate) fn finish(self) -> (Vec<Claim>, usize) {
        let claims: Vec<Claim> = self.ranks.into_values().flatten().take(self.limit).collect();
        let more = self.offered - claims.len();
        (claims, more)
    }
}

impl Claim {
    /// Whether it lapsed without being released. An edit's lease is meant to run out, and does not count.
    pub fn is_stale(&self) -> bool {
        !self.live && !self.automatic
    }
}
