//! The arguments that name what to claim or release.

use elbowroom_engine::claim::{Numbering, Subjects, Take};
use elbowroom_engine::item::Next;
use elbowroom_engine::time::Ttl;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// Items' keys; or areas: paths, or quoted patterns such as 'src/auth/**'
    #[arg(value_name = "KEY|PATTERN")]
    paths: Vec<String>,
    /// Take the paths as single files, each with one holder
    #[arg(long, value_name = "PATH", num_args = 0.., action = clap::ArgAction::Append)]
    file: Option<Vec<String>>,
    /// A named resource, such as a port or a database, with one holder
    #[arg(long, value_name = "NAME")]
    resource: Vec<String>,
    /// With --resource: one holder in the whole team, such as for a deploy, and not one on each machine
    #[arg(long, requires = "resource")]
    team: bool,
    /// The repo marker, with one holder: for work on the whole repository, such as a rebase
    #[arg(long)]
    repo: bool,
}

impl Args {
    pub(super) fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.file.is_none() && self.resource.is_empty() && !self.repo
    }
}

impl From<Args> for Subjects {
    fn from(Args { paths, file, resource, team, repo }: Args) -> Self {
        // Flags may come on either side of a path, so with --file every path is a file.
        let (words, files) = match file {
            Some(files) => (Vec::new(), [paths, files].concat()),
            None => (paths, Vec::new()),
        };
        Self { words, files, resources: resource, team, repo, ..Self::default() }
    }
}

// What `claim` and `run` share. A doc comment here would become their help.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Wanted {
    #[command(flatten)]
    subjects: Args,
    /// The next item that is ready. With none, says drained, waiting or stuck
    #[arg(long)]
    next: bool,
    /// With --next: only from this list
    #[arg(long, value_name = "NAME", requires = "next")]
    list: Option<String>,
    /// With --resource: the lowest number from N that is not held, such as a port
    #[arg(long, value_name = "N", requires = "resource")]
    from: Option<u64>,
    /// With --from: the lowest that was never issued, such as a migration's number
    #[arg(long, requires = "from")]
    once: bool,
    /// What it is for; others see this
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Take it from its live holder, who is told
    #[arg(long)]
    steal: bool,
    /// Keep trying for this long
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true)]
    pub(super) wait: Option<Ttl>,
}

impl From<Wanted> for Take {
    fn from(Wanted { subjects, next, list, from, once, reason, steal, .. }: Wanted) -> Self {
        let (next, numbering) = (next.then_some(Next { list }), from.map(|from| Numbering { from, once }));
        Self { subjects: subjects.into(), next, numbering, reason, steal, ..Self::default() }
    }
}
