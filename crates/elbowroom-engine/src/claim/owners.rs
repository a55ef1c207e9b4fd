//! Who holds what.

use serde::{Deserialize, Serialize};

use super::{Census, Claim, Glance, Kind};
use crate::engine::Tx;
use crate::session::short_in_crowd;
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
    /// In a [crowd](crate::session::CROWD), `more` says only whether there are any.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uncounted: bool,
}

impl Request for ListOwners {
    type Reply = Owners;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Owners> {
        engine.read(|tx| {
            if let Some(limit) = short_in_crowd(tx, self.limit)? {
                let (claims, more) = first_few(tx, self.stale, limit)?;
                let quiescent = claims.iter().chain(&more).all(|claim| !claim.live);
                return Ok(Owners { quiescent, claims, more: more.iter().count(), uncounted: true });
            }
            let census = Census::take(tx, tx.now, |_| {})?;
            let (live, lapsed) = (census.live_count(tx)?, if self.stale { census.lapsed_count() } else { 0 });
            let claims = shortlist(tx, live, lapsed, self.limit)?;
            Ok(Owners { quiescent: live == 0, more: live + lapsed - claims.len(), claims, uncounted: false })
        })
    }
}

/// The start of the list where there has been no count, and the claim that would come next.
pub(crate) fn first_few(tx: &Tx, with_lapsed: bool, limit: usize) -> Result<(Vec<Claim>, Option<Claim>)> {
    let mut claims = shortlist(tx, limit + 1, if with_lapsed { limit + 1 } else { 0 }, Some(limit + 1))?;
    let next = (claims.len() > limit).then(|| claims.remove(limit));
    Ok((claims, next))
}

/// The first few of so many live and lapsed claims: live ones first, and the widest kinds first among those.
pub(crate) fn shortlist(tx: &Tx, live: usize, lapsed: usize, limit: Option<usize>) -> Result<Vec<Claim>> {
    let mut claims = Vec::new();
    for (is_live, count) in [(true, live), (false, lapsed)] {
        let enough = limit.unwrap_or(usize::MAX).min(claims.len() + count);
        for kind in [Kind::Repo, Kind::Item, Kind::Resource, Kind::Area, Kind::File] {
            if claims.len() < enough {
                Glance::at(tx, kind, |claim| {
                    claims.extend((claim.live == is_live).then(|| claim.claim(tx)).transpose()?);
                    Ok(claims.len() < enough)
                })?;
            }
        }
    }
    Ok(claims)
}
