//! The model of news: whatever was acknowledged reaches its reader, and comes again only if that reader was cut off.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Fault, Operation, Request, WORKERS, holder, record::has_hooks, session, words};

pub(super) fn check(operations: &[Operation]) -> Vec<Fault> {
    messages(operations).into_iter().chain(lost_claims(operations)).collect()
}

fn messages(operations: &[Operation]) -> Vec<Fault> {
    let mut hearings = BTreeMap::<(usize, String), Vec<&Operation>>::new();
    for (operation, reply) in operations.iter().filter_map(|operation| Some((operation, operation.reply.as_ref()?))) {
        let notices = reply["news"].as_array().into_iter().flatten().filter(|notice| notice["notice"] == "message");
        for text in notices.map(|notice| &notice["text"]).chain([&reply["hookSpecificOutput"]["additionalContext"]]) {
            for word in words(text.as_str().unwrap_or_default()) {
                hearings.entry((operation.worker, word.to_owned())).or_default().push(operation);
            }
        }
    }
    let mut faults = Vec::new();
    for operation in operations {
        let Request::Send { word, to } = &operation.request else { continue };
        let heard = hearings.get(&(*to, word.clone())).map_or(&[][..], Vec::as_slice);
        if heard.is_empty() && operation.reply.is_some() {
            faults.push(Fault::NewsLost(format!("{operation:?}")));
        } else if heard.iter().rev().skip(1).any(|earlier| !earlier.is_cut_off) {
            faults.push(Fault::ToldTwice(format!("{word} in {heard:?}")));
        }
    }
    faults
}

/// A hook words this news for a model, so it is counted only for the sessions that get it as JSON.
fn lost_claims(operations: &[Operation]) -> Vec<Fault> {
    let entries = |operation: &Operation, list: &str| -> Vec<Value> {
        operation.reply.as_ref().and_then(|reply| reply[list].as_array().cloned()).unwrap_or_default()
    };
    let mut faults = Vec::new();
    for worker in (0..WORKERS).filter(|worker| !has_hooks(*worker)) {
        let taken = operations.iter().flat_map(|operation| entries(operation, "taken_over"));
        let taken = taken.filter(|claim| holder(claim) == Some(&session(worker))).count();
        let own = operations.iter().filter(|operation| operation.worker == worker);
        let told = own.flat_map(|own| entries(own, "news")).filter(|notice| notice["notice"] == "claim_lost").count();
        if told < taken {
            faults.push(Fault::NewsLost(format!("{} lost {taken} claims and was told of {told}", session(worker))));
        }
    }
    faults
}
