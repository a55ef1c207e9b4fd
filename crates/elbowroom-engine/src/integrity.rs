//! Checking that the store is sound and that its claims make sense.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::claim::{Claim, Lapse, Record};
use crate::session::Session;
use crate::{Caller, Engine, Request, Result};

/// A damaged store is an error; anything less is a finding.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CheckIntegrity;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Integrity {
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    pub problem: Problem,
    #[serde(flatten)]
    pub claim: Claim,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    Stale,
    UnreadableLifetime,
    /// Another session also holds this exclusive subject, which no request can bring about.
    SecondHolder,
}

impl Request for CheckIntegrity {
    type Reply = Integrity;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Integrity> {
        engine.read(|tx| {
            tx.db.verify()?;
            let (mut findings, mut holders) = (Vec::new(), HashMap::<_, Vec<String>>::new());
            for record in Record::all(tx)? {
                let claim = record.judge(tx)?;
                let mut problem = match claim.lapse {
                    Some(Lapse::Unreadable) => Some(Problem::UnreadableLifetime),
                    _ => claim.is_stale().then_some(Problem::Stale),
                };
                if let Some(session) =
                    Session::load(tx, &record.session)?.filter(|_| claim.live && claim.kind.is_exclusive())
                {
                    let worktree = claim.kind.is_paths().then_some(record.subject.worktree);
                    let earlier = holders.entry((claim.kind, record.subject.key, worktree)).or_default();
                    for other in &*earlier {
                        problem = problem.or(session.viewer(tx)?.is_peer(tx, other)?.then_some(Problem::SecondHolder));
                    }
                    earlier.push(record.session);
                }
                findings.extend(problem.map(|problem| Finding { problem, claim }));
            }
            Ok(Integrity { findings })
        })
    }
}
