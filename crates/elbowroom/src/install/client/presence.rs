//! Which clients a user has, and where each keeps their settings.

use std::path::PathBuf;

use clap::ValueEnum;

use super::{Client, Slot};
use crate::install::entry::Entry;
use crate::install::site::is_on_path;
use crate::install::{Result, Site, file};

impl Client {
    /// Those that are on the PATH, have settings of the user's, or have our hooks already.
    pub(crate) fn found(site: &Site) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for &client in Self::value_variants() {
            let is_installed = is_on_path(client.name()) || (client == Self::Cursor && is_on_path("cursor-agent"));
            if is_installed || client.user_folder(site).is_dir() || !client.hooked_in(site)?.is_empty() {
                found.push(client);
            }
        }
        Ok(found)
    }

    /// The files that hold this installation's hooks for the client.
    fn hooked_in(self, site: &Site) -> Result<Vec<PathBuf>> {
        let holds_hooks = |Slot { path, entry }: &Slot| {
            let text = file::read(path).ok().flatten().unwrap_or_default();
            let rest = || file::edit_plainly(&text, |plain| entry.remove(plain));
            matches!(entry, Entry::Hooks(_) | Entry::Plugin(_)) && rest().is_ok_and(|rest| rest != text)
        };
        let mut files: Vec<_> =
            self.possible_slots(site)?.into_iter().filter(holds_hooks).map(|slot| slot.path).collect();
        files.dedup();
        Ok(files)
    }

    pub(in crate::install) fn user_folder(self, site: &Site) -> PathBuf {
        match self {
            Self::Claude => site.user_folder("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => site.user_folder("CODEX_HOME", ".codex"),
            Self::Gemini => site.user_folder("GEMINI_CLI_HOME", "").join(".gemini"),
            Self::Opencode => site.user_folder("XDG_CONFIG_HOME", ".config").join("opencode"),
            Self::Cursor => site.home.join(".cursor"),
            Self::Copilot => site.user_folder("COPILOT_HOME", ".copilot"),
        }
    }
}
