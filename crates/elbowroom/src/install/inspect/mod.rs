//! Which of our hooks a client would run if it were started in some folder, and what would keep it from that.
//! This reads files as the client does, whoever wrote them, and starts no process.

mod claude;
mod codex;
mod folder;
mod opencode;
mod settings;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::ValueEnum;
use regex_lite::Regex;
pub(crate) use settings::{Handler, Origin};

use super::{Client, Plan, Report, Result, Site};

#[derive(Default)]
pub(crate) struct Wiring {
    /// Under every event.
    pub(crate) handlers: Vec<Handler>,
    pub(crate) obstacle: Option<Obstacle>,
    /// When a file that bears on this last changed.
    pub(crate) changed_at: Option<SystemTime>,
}

pub(crate) struct Obstacle {
    pub(crate) why: String,
    pub(crate) fix: String,
    /// Whether a flag or a policy that cannot be seen from here may lift it.
    pub(crate) is_surmountable: bool,
    /// Whether it is a setting that turns hooks off.
    is_switch: bool,
}

impl Obstacle {
    fn new(why: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { why: why.into(), fix: fix.into(), is_surmountable: false, is_switch: false }
    }

    fn switch(file: &Path, setting: &str) -> Self {
        let why = format!("{} {setting}, which switches the hooks off.", file.display());
        Self { is_switch: true, ..Self::new(why, "Take that out.") }
    }

    fn surmountable(self) -> Self {
        Self { is_surmountable: true, ..self }
    }
}

/// Where a client is started.
struct Start<'a> {
    site: &'a Site,
    client: Client,
    root: &'a Path,
    dir: &'a Path,
}

impl Wiring {
    /// `dir` is in the worktree `root`.
    pub(crate) fn of(site: &Site, client: Client, root: &Path, dir: &Path) -> Self {
        let start = Start { site, client, root, dir };
        let mut wiring = start.wiring();
        let main = site.worktrees.first().filter(|main| *main != root);
        if wiring.is_absent() && main.is_some_and(|main| !Start { root: main, dir: main, ..start }.wiring().is_absent())
        {
            let why = match client {
                Client::Codex => "This worktree has no .codex folder, so Codex runs no hooks in it.",
                _ => "Its hooks are in other worktrees, and not in this one.",
            };
            wiring.obstacle = Some(Obstacle::new(why, format!("Run {}.", start.init())));
        }
        if wiring.handlers.is_empty() {
            return wiring;
        }
        let again = format!("Run {}.", init_for(client, wiring.handlers[0].origin));
        let guards = || wiring.handlers.iter().filter(|handler| handler.is_before_tool());
        let own_obstacle = match guards().next() {
            None => Some(Obstacle::new("The hook that runs before a tool call is missing.", again)),
            Some(first) if guards().all(Handler::has_lost_its_binary) => Some(match &first.binary {
                Some(binary) => Obstacle::new(format!("The hooks run {}, which is gone.", binary.display()), again),
                None => Obstacle::new("The hooks run `elbow`, which is not on the PATH.", "Put it on the PATH."),
            }),
            Some(_) => unguarded_tool(client, &wiring).map(|tool| {
                Obstacle::new(format!("The hook that runs before a tool call has a matcher that misses {tool}."), again)
            }),
        };
        wiring.obstacle = own_obstacle.or(wiring.obstacle);
        wiring
    }

    /// The handler that judges tool calls.
    pub(crate) fn guard(&self) -> Option<&Handler> {
        self.handlers.iter().filter(|handler| handler.is_before_tool()).min_by_key(|one| one.has_lost_its_binary())
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.handlers.is_empty() && self.obstacle.is_none()
    }
}

impl Start<'_> {
    fn wiring(&self) -> Wiring {
        match self.client {
            Client::Claude => claude::wiring(self),
            Client::Codex => codex::wiring(self),
            Client::Gemini => folder::gemini(self),
            Client::Opencode => opencode::wiring(self),
            Client::Cursor => folder::cursor(self),
            Client::Copilot => folder::copilot(self),
        }
    }

    fn init(&self) -> String {
        init_for(self.client, Origin::Project)
    }

    fn user_file(&self, name: &str) -> PathBuf {
        self.client.user_folder(self.site).join(name)
    }
}

/// A tool that writes files, and that no working hook sees coming.
fn unguarded_tool(client: Client, wiring: &Wiring) -> Option<&'static str> {
    // Each with the names that it goes by.
    let tools: &[&[&str]] = match client {
        Client::Claude | Client::Copilot => &[&["Edit"], &["Write"], &["Bash"]],
        Client::Codex => &[&["apply_patch", "Edit", "Write"], &["Bash"]],
        Client::Gemini => &[&["replace"], &["write_file"], &["run_shell_command"]],
        Client::Cursor => &[&["Write"], &["Shell"]],
        Client::Opencode => &[],
    };
    let guards = wiring.handlers.iter().filter(|handler| handler.is_before_tool() && !handler.has_lost_its_binary());
    // No matcher stands for every tool, and so does `*`, which is no regular expression.
    let matchers: Vec<_> = guards.map(|guard| Regex::new(guard.matcher.as_str()?).ok()).collect();
    let is_seen = |name: &&str| matchers.iter().any(|matcher| matcher.as_ref().is_none_or(|it| it.is_match(name)));
    tools.iter().find(|names| !names.iter().any(is_seen)).map(|names| names[0])
}

/// What `init` does not mend, and keeps the hooks of the clients in `report` from running.
pub(crate) fn hindrances(site: &Site, report: &Report) -> Vec<String> {
    let mut steps = Vec::new();
    for &client in Client::value_variants().iter().filter(|client| report.clients.contains(&client.name())) {
        let Wiring { handlers, obstacle, .. } = Wiring::of(site, client, &site.root, &site.root);
        steps.extend(obstacle.filter(|found| found.is_switch).map(|found| format!("{} {}", found.why, found.fix)));
        if !site.is_global && handlers.iter().any(|one| one.origin == Origin::Global && one.has_lost_its_binary()) {
            let init = init_for(client, Origin::Global);
            steps.push(format!("Run {init}: the hooks for your other repositories run an elbow that is gone."));
        }
    }
    steps
}

/// The command that writes such hooks.
pub(crate) fn init_for(client: Client, origin: Origin) -> String {
    format!("`elbow init{} --client {}`", if origin == Origin::Global { " --global" } else { "" }, client.name())
}

/// The settings files that `init` would change for this client.
pub(crate) fn outdated(site: &Site, client: Client, origin: Origin) -> Result<Vec<(PathBuf, Vec<&'static str>)>> {
    let changes = match origin {
        Origin::Project => Plan::init(site, &[client])?.report.changes.into_iter(),
        Origin::Global => Plan::init(&Site::global()?, &[client])?.report.changes.into_iter(),
        _ => return Ok(Vec::new()),
    };
    let needed = |kind: &&str| ["hooks", "plugin", "sandbox grant", "MCP server"].contains(kind);
    let files = changes.map(|change| (change.path, Vec::from_iter(change.entries.into_iter().filter(needed))));
    Ok(files.filter(|(_, kinds)| !kinds.is_empty()).collect())
}

/// A repository can bring settings and programs with it, which `doctor` must not run before a client has asked.
pub(crate) fn is_safe_to_run(site: &Site, binary: &Path) -> bool {
    let Ok(real) = binary.canonicalize() else { return false };
    let is_named_so = real.file_name().is_some_and(|name| name.to_string_lossy().starts_with("elbow"));
    let is_inside = site.worktrees.iter().chain(&site.common_dir).any(|root| real.starts_with(root));
    real == site.binary || (is_named_so && !is_inside)
}

pub(crate) fn on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| is_executable(path))
}

pub(super) fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}
