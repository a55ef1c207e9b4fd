//! The model of a claim: it is held from its grant until it runs out, is released or is stolen.
//!
//! A reply gives a claim's end, and so the instant of its grant, which must lie within some request for it. That
//! orders the grants, and leaves open only when a release took effect and what became of requests that were cut off.
//! Each doubt is resolved in the product's favour, so a fault that is reported is certain.

use std::collections::{BTreeMap, BTreeSet};

use elbowroom_engine::Time;
use serde_json::Value;

use super::{Fault, Instant, LIFETIME, Operation, Request, holder, session};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Grant {
    at: Instant,
    holder: String,
}

#[derive(Debug)]
struct Tenure {
    grant: Grant,
    is_by_steal: bool,
    /// It is held until the first of these for sure, and no longer than the second.
    earliest_end: Instant,
    latest_end: Instant,
}

/// How often an item changed hands in each way.
#[derive(Debug, Default)]
pub(super) struct Handovers {
    pub(super) after_release: usize,
    pub(super) after_expiry: usize,
    stolen: usize,
}

impl Grant {
    fn of(claim: &Value) -> Option<Self> {
        let end: Time = claim["expires_at"].as_str()?.parse().unwrap();
        Some(Self { at: end.millis() - LIFETIME, holder: holder(claim)?.to_owned() })
    }
}

impl Operation {
    fn item(&self) -> Option<usize> {
        match self.request {
            Request::Claim { item, .. } | Request::Release { item } | Request::Show { item } => Some(item),
            _ => None,
        }
    }

    fn grant_in(&self, list: &str) -> Option<Grant> {
        Grant::of(&self.reply.as_ref()?[list][0])
    }

    /// Whom its reply shows to hold the item, where it shows that.
    fn sighting(&self) -> Option<Option<Grant>> {
        match self.request {
            Request::Show { .. } => self.reply.as_ref().map(|reply| Grant::of(&reply["holder"])),
            _ => self.grant_in("held_by_others").map(Some),
        }
    }

    fn may_have_made(&self, grant: &Grant) -> bool {
        matches!(self.request, Request::Claim { .. })
            && session(self.worker) == grant.holder
            && (self.began..=self.ended).contains(&grant.at)
            && (self.reply.is_none() || self.grant_in("claims").as_ref() == Some(grant))
    }

    fn may_have_ended(&self, grant: &Grant) -> bool {
        self.ended >= grant.at
            && match self.request {
                Request::Release { .. } => session(self.worker) == grant.holder && self.sighting().is_none(),
                Request::Claim { steal, .. } => steal && self.reply.is_none(),
                _ => false,
            }
    }
}

pub(super) fn check(operations: &[Operation]) -> (Vec<Fault>, Handovers) {
    let mut by_item = BTreeMap::<usize, Vec<&Operation>>::new();
    for (item, operation) in operations.iter().filter_map(|operation| Some((operation.item()?, operation))) {
        by_item.entry(item).or_default().push(operation);
    }
    let (mut faults, mut handovers) = Default::default();
    for operations in by_item.values() {
        let tenures = tenures(operations, &mut faults);
        check_handovers(&tenures, &mut faults, &mut handovers);
        check_sightings(&tenures, operations, &mut faults);
    }
    (faults, handovers)
}

/// Every grant that any reply mentions, in order.
fn tenures(operations: &[&Operation], faults: &mut Vec<Fault>) -> Vec<Tenure> {
    let mentioned = |operation: &&Operation| {
        [operation.grant_in("claims"), operation.grant_in("taken_over"), operation.sighting().flatten()]
    };
    let grants: Vec<Grant> =
        operations.iter().flat_map(mentioned).flatten().collect::<BTreeSet<_>>().into_iter().collect();
    let tenure = |(index, grant): (usize, &Grant)| {
        let end = grant.at + LIFETIME;
        let near: Vec<_> = operations.iter().filter(|near| near.ended >= grant.at && near.began <= end).collect();
        let makers: Vec<_> = near.iter().filter(|near| near.may_have_made(grant)).collect();
        if makers.is_empty() {
            faults.push(Fault::WrongHolder(format!("nobody asked for {grant:?}")));
        }
        let enders = || near.iter().filter(|near| near.may_have_ended(grant));
        let sure_ends =
            enders().filter(|ender| ender.reply.is_some() && ender.began > grant.at).map(|ender| ender.ended);
        // Two grants in one millisecond have no known order.
        let next = grants[index..].iter().map(|next| next.at).find(|at| *at > grant.at);
        Tenure {
            grant: grant.clone(),
            is_by_steal: makers.iter().any(|maker| matches!(maker.request, Request::Claim { steal: true, .. })),
            earliest_end: enders().map(|ender| ender.began).fold(end, Instant::min),
            latest_end: sure_ends.chain(next).fold(end, Instant::min),
        }
    };
    grants.iter().enumerate().map(tenure).collect()
}

fn check_handovers(tenures: &[Tenure], faults: &mut Vec<Fault>, handovers: &mut Handovers) {
    for [old, new] in tenures.array_windows().filter(|[old, new]| old.grant.holder != new.grant.holder) {
        if new.is_by_steal || (old.is_by_steal && old.grant.at == new.grant.at) {
            handovers.stolen += 1;
        } else if new.grant.at >= old.grant.at + LIFETIME && old.earliest_end == old.grant.at + LIFETIME {
            handovers.after_expiry += 1;
        } else if new.grant.at >= old.earliest_end {
            handovers.after_release += 1;
        } else {
            faults.push(Fault::TwoHolders(format!("{new:?} began within {old:?}")));
        }
    }
}

fn check_sightings(tenures: &[Tenure], operations: &[&Operation], faults: &mut Vec<Fault>) {
    for (operation, seen) in operations.iter().filter_map(|operation| Some((operation, operation.sighting()?))) {
        // A grant is timed before it is committed, so a reader may still see the one before. Only a writer waits.
        let began = match operation.request {
            Request::Show { .. } => last_settled(operations, operation.began),
            _ => operation.began,
        };
        let is_possible = match &seen {
            Some(grant) => {
                let tenure = &tenures[tenures.binary_search_by(|tenure| tenure.grant.cmp(grant)).unwrap()];
                grant.at <= operation.ended && began <= tenure.latest_end && operation.began < grant.at + LIFETIME
            }
            None => {
                let (before, after) = tenures.split_at(tenures.partition_point(|tenure| tenure.grant.at < began));
                let is_replaced = after.first().is_some_and(|next| next.grant.at <= operation.ended);
                is_replaced || before.last().is_none_or(|last| last.earliest_end <= operation.ended)
            }
        };
        if !is_possible {
            faults.push(Fault::WrongHolder(format!("{operation:?}")));
        }
    }
}

/// The last instant up to `at` such that every claim that began before it had ended by `at`.
fn last_settled(operations: &[&Operation], at: Instant) -> Instant {
    let in_flight =
        operations.iter().filter(|claim| matches!(claim.request, Request::Claim { .. }) && claim.ended >= at);
    in_flight.map(|claim| claim.began).fold(at, Instant::min)
}
