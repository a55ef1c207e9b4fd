//! Who holds what.

use serde::{Deserialize, Serialize};

use super::{Claim, Record};
use crate::engine::Tx;
use crate::{Caller, Engine, Request, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ListOwners {
    /// Lists lapsed claims too.
    pub stale: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Owners {
    /// Whether no claim is live.
    pub quiescent: bool,
    pub claims: Vec<Claim>,
}

impl Request for ListOwners {
    type Reply = Owners;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Owners> {
        let mut claims = engine.read(Claim::all)?;
        claims.retain(|claim| claim.live || self.stale);
        Ok(Owners { quiescent: !claims.iter().any(|claim| claim.live), claims })
    }
}

impl Claim {
    /// Every claim on record: live ones first, and the widest kinds first among those.
    pub(crate) fn all(tx: &Tx) -> Result<Vec<Self>> {
        let mut claims = Record::all(tx)?.iter().map(|record| record.judge(tx)).collect::<Result<Vec<_>>>()?;
        claims.sort_by_key(|claim| (!claim.live, claim.kind));
        Ok(claims)
    }

    /// Whether it lapsed without being released. An edit's lease is meant to run out, and does not count.
    pub fn is_stale(&self) -> bool {
        !self.live && !self.automatic
    }
}
