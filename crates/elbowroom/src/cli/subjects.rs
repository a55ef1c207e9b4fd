//! The arguments that name what to claim or release.

use elbowroom_engine::claim::Subjects;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// Areas: paths, or quoted patterns such as 'src/auth/**'
    #[arg(value_name = "PATTERN")]
    paths: Vec<String>,
    /// Take the paths as single files, each with one holder
    #[arg(long, value_name = "PATH", num_args = 0.., action = clap::ArgAction::Append)]
    file: Option<Vec<String>>,
    /// A named resource, such as a port or a database, with one holder
    #[arg(long, value_name = "NAME")]
    resource: Vec<String>,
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
    fn from(Args { paths, file, resource, repo }: Args) -> Self {
        // Flags may come on either side of a path, so with --file every path is a file.
        let (areas, files) = match file {
            Some(files) => (Vec::new(), [paths, files].concat()),
            None => (paths, Vec::new()),
        };
        Self { areas, files, resources: resource, repo }
    }
}
