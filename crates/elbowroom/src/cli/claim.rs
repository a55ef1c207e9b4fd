use elbowroom_engine::Result;
use elbowroom_engine::claim::Take;
use elbowroom_engine::time::Ttl;

use super::patience::Patience;
use super::{Context, Exit, subjects};

/// Claim an item, an area, files, a resource or the repo marker. Claiming again renews
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    wanted: subjects::Wanted,
    /// A fixed lifetime: 90s, 30m, 2h, 1d or minutes; at most 7d
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true)]
    ttl: Option<Ttl>,
    /// End the claim early if this process dies
    #[arg(long)]
    pid: Option<u32>,
    /// Refuse if the item has changed since this revision
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
    /// Skip the revision guard. This never takes a live claim
    #[arg(long)]
    force: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let Self { wanted, ttl, pid, revision, force } = self;
        let patience = Patience::new(context, wanted.wait);
        let request = Take { ttl, pid, revision: revision.filter(|_| !force), ..wanted.into() };
        let sleep = |pause| {
            std::thread::sleep(pause);
            true
        };
        let taken = patience.take(&request, |request| context.run(request), sleep)?;
        if request.numbering.is_some_and(|it| it.once) && !request.subjects.team && context.is_joined() {
            context
                .remark(|page| page.line("Note: Other clones can be given this number too. With --team they cannot."));
        }
        context.report_with_news(&taken, |page, taken| page.taken(taken, force))?;
        Ok(Exit::contended_if(taken.is_contended()))
    }
}
