use elbowroom_engine::Result;
use elbowroom_engine::repair::{Repair, Repaired};
use serde::Serialize;

use super::{Context, Exit};
use crate::doctor::Exam;
use crate::install::Client;
use crate::render::Page;

/// Check that hooks are set up, work and fire, and that the store is sound. Exits 1 on a failure
#[derive(clap::Args)]
pub(super) struct Args {
    /// Fail unless this client would be protected if it were started here; may be repeated
    #[arg(long, value_name = "CLIENT")]
    require: Vec<Client>,
    /// Also fail unless its hooks have been seen to fire in this worktree
    #[arg(long, requires = "require")]
    seen: bool,
    /// Replace a damaged store with what can be saved of it, and keep the original
    #[arg(long, conflicts_with = "require")]
    repair: bool,
}

#[derive(Serialize)]
struct Outcome {
    repaired: Option<Repaired>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        if self.repair {
            let outcome = Outcome { repaired: context.run(Repair)? };
            return context.report(&outcome, |page, outcome| page.repaired(outcome.repaired.as_ref()));
        }
        let diagnosis = Exam::new(context.engine()?, &context.caller).requiring(&self.require, self.seen).diagnose();
        context.report(&diagnosis, Page::diagnosis)?;
        Ok(Exit::contended_if(!diagnosis.passed))
    }
}
