use elbowroom_engine::Result;
use elbowroom_engine::status::{GetStatus, Status};
use serde::Serialize;

use super::{Context, Exit};
use crate::doctor::{Check, Exam};
use crate::hook::Failure;

/// Show who is here and what they hold
#[derive(clap::Args)]
pub(super) struct Args {}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    status: Status,
    hook_failure: Option<Failure>,
    unprotected: Vec<Check>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let hook_failure = Failure::recent(&context.engine()?.workspace.store_dir, (context.clock)());
        let status = context.run(GetStatus { limit: context.limit() })?;
        let unprotected = Exam::new(context.engine()?, &context.caller).gaps();
        context.report(&Report { status, hook_failure, unprotected }, |page, report| {
            page.status(&report.status, report.hook_failure.as_ref());
            page.gaps(&report.unprotected);
        })
    }
}
