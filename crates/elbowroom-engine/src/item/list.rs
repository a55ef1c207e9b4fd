//! Listing and searching the board.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString, VariantNames};

use super::query::Query;
use super::{Entry, Stored, held};
use crate::engine::Tx;
use crate::session::{Identity, short_in_crowd};
use crate::text::quote;
use crate::{Caller, Engine, Error, Request, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, AsRefStr, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = unknown_filter)]
pub enum Filter {
    /// All that is neither done nor archived.
    Open,
    /// What the caller could claim now.
    Ready,
    Claimed,
    Blocked,
    /// What awaits the human: questions, assumed ones too, requests and parked items.
    Human,
    Parked,
    Assumed,
    Done,
    Archived,
    All,
}

fn unknown_filter(text: &str) -> Error {
    Error::bad_input(format!("{} is not a status: use {}.", quote(text), Filter::VARIANTS.join(", ")))
}

/// Lists by priority, then the oldest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ListItems {
    /// `None` means open, or all when searching.
    pub status: Option<Filter>,
    pub list: Option<String>,
    /// Words that must all be in the key, title, list, paths, answer, body or notes. Titles that match come first.
    pub find: Option<String>,
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Items {
    pub items: Vec<Entry>,
    /// How many the limit left out.
    pub more: usize,
    /// In a [crowd](crate::session::CROWD), `more` says only whether there are any.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uncounted: bool,
}

impl Request for ListItems {
    type Reply = Items;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Items> {
        engine.read(|tx| self.answer(tx, caller.identity(tx)?.as_ref()))
    }
}

impl ListItems {
    pub(super) fn answer(&self, tx: &Tx, me: Option<&Identity>) -> Result<Items> {
        let filter = self.status.unwrap_or(if self.find.is_some() { Filter::All } else { Filter::Open });
        let (query, limit) = (Query::new(filter, self.list.as_deref(), me), self.limit.unwrap_or(usize::MAX));
        let minds_claims = matches!(filter, Filter::Ready | Filter::Claimed);
        if minds_claims && self.find.is_none() && short_in_crowd(tx, self.limit)?.is_some() {
            let keys = if filter == Filter::Ready {
                query.first_unheld(tx, limit + 1)
            } else {
                query.first_held(tx, limit + 1)
            }?;
            let items = Stored::entries(tx, &keys[..limit.min(keys.len())], me)?;
            return Ok(Items { more: usize::from(keys.len() > limit), items, uncounted: true });
        }
        let held = if minds_claims { held::keys(tx)? } else { HashSet::new() };
        let (mut keys, total) = match &self.find {
            Some(text) => (query.search(tx, text)?, None),
            None if filter == Filter::Claimed => (query.among(tx, &held)?, None),
            None => {
                let total = query.count(tx)?.saturating_sub(query.among(tx, &held)?.len());
                (query.keys(tx, limit.saturating_add(held.len()))?, Some(total))
            }
        };
        keys.retain(|key| held.contains(key) == (filter == Filter::Claimed));
        let items = Stored::entries(tx, &keys[..limit.min(keys.len())], me)?;
        Ok(Items { more: total.unwrap_or(keys.len()).saturating_sub(items.len()), items, uncounted: false })
    }
}
