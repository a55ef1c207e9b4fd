use std::io::IsTerminal;

use elbowroom_engine::inventory::TakeInventory;
use elbowroom_engine::{Error, Result};
use serde::Serialize;

use super::{Context, Exit};
use crate::environment;
use crate::install::purge::Purge;
use crate::install::{Plan, Site};
use crate::render::Page;
use crate::render::removal::doomed;
use crate::team::Credentials;

/// Remove what `init` added to the clients' files and to git's hooks. The store stays
#[derive(clap::Args)]
pub(super) struct Args {
    /// Delete the store too: the board, facts, pads and all saved work. Asks first
    #[arg(long)]
    purge: bool,
    /// Remove what `init --global` added instead
    #[arg(long, conflicts_with = "purge")]
    global: bool,
    /// Do not ask
    #[arg(long, requires = "purge")]
    yes: bool,
}

#[derive(Serialize)]
struct Removal<'a, R> {
    #[serde(flatten)]
    report: &'a R,
    purged: Option<Purge>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        if self.global {
            let plan = Plan::deinit(&Site::global()?)?;
            plan.apply()?;
            return context.report(&plan.report, Page::uninstalled);
        }
        let workspace = &context.engine()?.workspace;
        let site = Site::of(workspace)?;

        let is_chosen = environment::store_override().is_some();
        let purge = self.purge.then(|| Purge::of(&workspace.store_dir, is_chosen, context.run(TakeInventory).ok()));
        let purged = purge.flatten();
        if let Some(purge) = purged.as_ref().filter(|_| !self.yes) {
            confirm(context, purge)?;
        }
        // Planned only now, so that a file edited while the question stood is not put back as it was.
        let plan = Plan::deinit(&site)?.without_git_hooks(&site)?;
        plan.apply()?;
        let membership = purged.as_ref().and_then(|_| Credentials::own_membership(&workspace.store_dir));
        purged.as_ref().map(Purge::apply).transpose()?;
        membership.iter().for_each(Credentials::forget);
        context.report(&Removal { report: &plan.report, purged }, |page, removal| match &removal.purged {
            Some(purge) => page.purged(removal.report, purge),
            None => Page::uninstalled(page, removal.report),
        })
    }
}

fn confirm(context: &Context, purge: &Purge) -> Result<()> {
    let warning = format!("This deletes {}", doomed(purge));
    let way_out = "`elbow export` saves the board, facts and pads, and `elbow restore --lost` brings lost work back.";
    if context.json || !std::io::stdin().is_terminal() {
        let hint = format!("If the user wants that, repeat with --yes. Before it, {way_out}");
        return Err(Error::bad_input(format!("{warning} Nothing was changed.")).hint(hint));
    }
    context.remark(|page| page.line(format!("{warning}\n{way_out}\nDelete it for good? [y/N]")));
    let answer = std::io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    match &*answer.trim().to_lowercase() {
        "y" | "yes" => Ok(()),
        _ => Err(Error::bad_input("The answer was not yes. Nothing was changed.")),
    }
}
