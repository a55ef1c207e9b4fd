use elbowroom_engine::checkup::GetSightings;
use elbowroom_engine::config::Mode;
use elbowroom_engine::{Code, Result, Workspace};

use super::{Context, Exit};
use crate::environment;
use crate::install::{Client, Plan, Site, inspect};
use crate::render::Page;

/// Set up this repository's clients: hooks, the MCP server, sandbox access and instructions for agents
#[derive(clap::Args)]
pub(super) struct Args {
    /// Set up only this client; may be repeated [default: those that are installed]
    #[arg(long = "client", value_name = "NAME")]
    clients: Vec<Client>,
    /// Set up every repository of yours at once, in the clients' user-wide settings
    #[arg(long, conflicts_with = "git_hook")]
    global: bool,
    /// Also run `preflight` before each commit and push
    #[arg(long)]
    git_hook: bool,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        if self.global {
            let site = Site::global()?;
            let mut plan = Plan::init(&site, &self.clients)?;
            plan.report.dry_run = self.dry_run;
            (!self.dry_run).then(|| plan.apply()).transpose()?;
            plan.report.todo.extend(inspect::hindrances(&site, &plan.report));
            return context.report(&plan.report, Page::installed);
        }
        let dir = environment::current_dir()?;
        let workspace = match environment::workspace(&dir) {
            Err(error) if error.code == Code::NoRepository => Workspace::discover(&dir, Some(&dir.join(".elbow"))),
            found => found,
        }?;
        let site = Site::of(&workspace)?;
        let mut plan = Plan::init(&site, &self.clients)?.with_git_hooks(&site, self.git_hook)?;
        plan.report.dry_run = self.dry_run;
        if !self.dry_run {
            if workspace.worktree.is_none() {
                Workspace::create_plain(&dir, environment::store_override().as_deref())?;
            }
            context.engine()?.create_store()?;
            plan.apply()?;
        }
        plan.report.todo.extend(inspect::hindrances(&site, &plan.report));
        if context.run(GetSightings).is_ok_and(|seen| seen.mode == Mode::Off) {
            plan.report.todo.push("Run `elbow config mode guard`: the mode is off, so hooks do nothing.".to_owned());
        }
        context.report(&plan.report, Page::installed)
    }
}
