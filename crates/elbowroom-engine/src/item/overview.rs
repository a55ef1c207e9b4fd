//! The board in a few numbers, and the human's inbox.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::record::Lane;
use super::{Filter, Items, ListItems, counts, held};
use crate::Result;
use crate::engine::Tx;
use crate::message::{self, Message};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Overview {
    pub inbox: Items,
    /// The messages to the human that no person has read yet.
    pub unread: Vec<Message>,
    /// Unclaimed and waiting on nothing, whichever agent they are for.
    pub ready: usize,
    pub claimed: usize,
    pub blocked: usize,
    pub done: usize,
    /// In a [crowd](crate::session::CROWD), claimed items are counted among the ready and the blocked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uncounted: bool,
}

pub(crate) fn overview(tx: &Tx, limit: Option<usize>, uncounted: bool) -> Result<Overview> {
    let unclaimed = if uncounted { Unclaimed::default() } else { Unclaimed::new(tx)? };
    Ok(Overview {
        inbox: ListItems { status: Some(Filter::Human), limit, ..ListItems::default() }.answer(tx, None)?,
        unread: message::for_human(tx)?,
        ready: unclaimed.count(tx, Lane::Free)?,
        claimed: unclaimed.held.len(),
        blocked: unclaimed.count(tx, Lane::Blocked)?,
        done: unclaimed.count(tx, Lane::Done)?,
        uncounted,
    })
}

/// Counts lanes without their claimed items.
#[derive(Default)]
pub(super) struct Unclaimed {
    pub(super) held: HashMap<String, Option<Lane>>,
}

impl Unclaimed {
    pub(super) fn new(tx: &Tx) -> Result<Self> {
        Ok(Self { held: held::lanes(tx)? })
    }

    pub(super) fn count(&self, tx: &Tx, lane: Lane) -> Result<usize> {
        let held = self.held.values().filter(|own| **own == Some(lane)).count();
        Ok(counts::count(tx, "lane = ?1", [lane.as_ref()])?.saturating_sub(held))
    }
}
