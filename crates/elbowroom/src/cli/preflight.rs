use clap::builder::{PossibleValuesParser, TypedValueParser};
use elbowroom_engine::Result;
use elbowroom_engine::preflight::{FailOn, Preflight, Source};

use super::{Context, Exit};
use crate::environment;
use crate::render::Page;

/// Check once, before a commit or a push, who else is on the changed paths
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true))]
pub(super) struct Args {
    /// Paths or quoted patterns
    #[arg(group = "source", value_name = "PATH")]
    paths: Vec<String>,
    /// What is staged
    #[arg(long, group = "source")]
    staged: bool,
    /// The commits that the upstream branch lacks
    #[arg(long, group = "source")]
    upstream: bool,
    /// The commits since this branch left REF
    #[arg(long, group = "source", value_name = "REF")]
    base: Option<String>,
    /// The least overlap that makes it exit 1; merge is soft, or a conflict with another worktree's work
    #[arg(long, value_name = "LEVEL", default_value = "soft")]
    #[arg(value_parser = PossibleValuesParser::new(["soft", "hard", "merge", "never"]).try_map(|level| level.parse::<FailOn>()))]
    fail_on: FailOn,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let source = match self.base {
            Some(base) => Source::Base(base),
            None if self.staged => Source::Staged { index: environment::path_variable("GIT_INDEX_FILE") },
            None if self.upstream => Source::Upstream,
            None => Source::Paths(self.paths),
        };
        let result = context.run(Preflight { source, fail_on: self.fail_on })?;
        context.report(&result, Page::preflighted)?;
        Ok(Exit::contended_if(!result.passed))
    }
}
