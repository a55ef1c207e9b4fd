//! Finding our hooks in a client's JSON settings.

use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use super::{Obstacle, Start, Wiring, is_executable, on_path};
use crate::install::entry::Hooks;
use crate::install::file::{self, BYTE_ORDER_MARK};

#[derive(Clone)]
pub(crate) struct Handler {
    pub(crate) file: PathBuf,
    pub(crate) command: String,
    /// `None` for the `elbow` on the PATH.
    pub(crate) binary: Option<PathBuf>,
    pub(crate) origin: Origin,
    pub(super) event: String,
    /// Its group's place under the event, and its own in the group.
    pub(super) position: (usize, usize),
    pub(super) matcher: Value,
    pub(super) timeout: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// From `init`.
    Project,
    /// From `init --global`.
    Global,
    Plugin,
    /// The bare `elbow hook CLIENT`.
    Typed,
    /// Any other command that seems to call ours.
    Unknown,
}

impl Handler {
    /// Stands for the hooks of a plugin.
    pub(super) fn of_plugin(file: PathBuf, command: String, binary: Option<PathBuf>, origin: Origin) -> Self {
        let event = "PreToolUse".to_owned();
        Self { file, command, binary, origin, event, position: (0, 0), matcher: Value::Null, timeout: Value::Null }
    }

    pub(super) fn is_before_tool(&self) -> bool {
        ["pretooluse", "beforetool"].contains(&&*self.event.to_lowercase())
    }

    pub(super) fn has_lost_its_binary(&self) -> bool {
        self.origin != Origin::Unknown && !self.program().is_some_and(|program| is_executable(&program))
    }

    pub(crate) fn program(&self) -> Option<PathBuf> {
        self.binary.clone().or_else(|| on_path("elbow"))
    }
}

/// Null if there is no such file, or it cannot be parsed.
pub(super) fn parsed(text: &str) -> Value {
    let root = CstRootNode::parse(text.trim_start_matches(BYTE_ORDER_MARK), &ParseOptions::default());
    root.ok().and_then(|root| root.to_serde_value()).unwrap_or_default()
}

impl Wiring {
    /// Empty if the file cannot be read.
    pub(super) fn read(&mut self, path: &Path) -> String {
        self.changed_at = self.changed_at.max(path.metadata().and_then(|file| file.modified()).ok());
        file::read(path).ok().flatten().unwrap_or_default()
    }

    /// Takes in our handlers from a file, and returns its settings, which are null if the client cannot read them.
    pub(super) fn load(&mut self, start: &Start, path: &Path) -> Value {
        let (text, client) = (self.read(path), start.client);
        let settings = parsed(&text);
        let fix = match client.flaws(&text) {
            _ if settings.is_null() => "Mend its JSON.".to_owned(),
            Some(flaws) => format!("Remove {flaws} from it."),
            None => {
                self.handlers.extend(handlers(start, path, &settings));
                return settings;
            }
        };
        if text.contains(&format!(" hook {}", client.name())) {
            self.obstacle = Some(Obstacle::new(format!("{} cannot parse {}.", client.title(), path.display()), fix));
        }
        Value::Null
    }

    /// Once all files are loaded: one that is ignored is no obstacle if another serves.
    pub(super) fn forgive_ignored_files(&mut self) {
        self.obstacle.take_if(|_| !self.handlers.is_empty());
    }
}

fn handlers(start: &Start, file: &Path, settings: &Value) -> Vec<Handler> {
    let mut found = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for (place, group) in groups.as_array().into_iter().flatten().enumerate() {
            let members = group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice);
            for (index, member) in members.iter().enumerate() {
                // A hook in the background can neither stop a call nor speak in time.
                if member["async"] == true {
                    continue;
                }
                let command = member["command"].as_str().unwrap_or_default();
                found.extend(recognise(start, command).map(|(origin, binary)| Handler {
                    file: file.to_owned(),
                    command: command.to_owned(),
                    binary,
                    origin,
                    event: event.clone(),
                    position: (place, index),
                    matcher: group["matcher"].clone(),
                    timeout: member["timeout"].clone(),
                }));
            }
        }
    }
    found
}

/// `None` for a command that is not ours, or is for another repository.
fn recognise(start: &Start, command: &str) -> Option<(Origin, Option<PathBuf>)> {
    let client = start.client.name();
    match Hooks::behind(command, client) {
        Some(Hooks { binary, only_in, is_global, .. }) => {
            let is_here = |git_dir: String| Path::new(&git_dir).canonicalize().ok() == start.site.common_dir;
            only_in
                .is_none_or(is_here)
                .then(|| (if is_global { Origin::Global } else { Origin::Project }, Some(binary.into())))
        }
        None if command == format!("elbow hook {client}") => Some((Origin::Typed, None)),
        None => (command.contains("elbow") && command.contains(&format!(" hook {client}")))
            .then_some((Origin::Unknown, None)),
    }
}
