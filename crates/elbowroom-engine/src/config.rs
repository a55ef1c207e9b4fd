//! Settings, shared by every worktree of the repository.

use std::fmt::{Display, Formatter};
use std::str::FromStr;

use elbowroom_pattern::Pattern;
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};

use crate::store::Db;
use crate::text::quote;
use crate::time::Ttl;
use crate::{Caller, Engine, Error, Request, Result, Span, activity};

/// How firmly hooks act.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = unknown_mode)]
pub enum Mode {
    Off,
    Warn,
    Guard,
    Enforce,
}

fn unknown_mode(text: &str) -> Error {
    Error::bad_input(format!("{} is not a mode: use off, warn, guard or enforce.", quote(text)))
}

impl Display for Mode {
    fn fmt(&self, f: &mut Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.as_ref())
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Mebibytes(u32);

impl Mebibytes {
    pub(crate) fn bytes(self) -> i64 {
        i64::from(self.0) << 20
    }
}

impl FromStr for Mebibytes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let size = text.parse().ok().filter(|size| *size > 0).map(Self);
        size.ok_or_else(|| Error::bad_input(format!("{} is not a whole number of MiB above zero.", quote(text))))
    }
}

impl Display for Mebibytes {
    fn fmt(&self, f: &mut Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// As in `.gitignore`, a pattern with no slash matches at any depth, and one that matches a folder covers it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Patterns(Vec<(String, Pattern)>);

impl Patterns {
    pub(crate) fn matches(&self, path: &str) -> bool {
        let mut names = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]);
        names.any(|name| self.0.iter().any(|(_, pattern)| pattern.matches(name)))
    }
}

impl FromStr for Patterns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = |typed: &str| {
            let anywhere = if typed.trim_end_matches('/').contains('/') { "" } else { "**/" };
            let pattern = Pattern::parse(&format!("{anywhere}{typed}"));
            let bad = |error| Error::bad_input(format!("{} is not a valid pattern: {error}.", quote(typed)));
            Ok((typed.to_owned(), pattern.map_err(bad)?))
        };
        text.split_whitespace().map(|typed| parse(typed.trim_end_matches(','))).collect::<Result<_>>().map(Self)
    }
}

impl Display for Patterns {
    fn fmt(&self, f: &mut Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.iter().map(|(typed, _)| &**typed).collect::<Vec<_>>().join(" "))
    }
}

/// Declares each setting once: its field, key, default and description.
macro_rules! settings {
    ($($field:ident: $kind:ty = $default:expr, $key:literal, $about:literal;)*) => {
        pub(crate) struct Config {
            $(pub(crate) $field: $kind,)*
        }

        impl Default for Config {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Config {
            fn set(&mut self, key: &str, value: &str) -> Result<()> {
                match key {
                    $($key => self.$field = value.parse()?,)*
                    _ => return Err(unknown_key(key)),
                }
                Ok(())
            }

            fn list(&self) -> Vec<Setting> {
                let defaults = Self::default();
                vec![$(Setting {
                    key: $key.to_owned(),
                    value: self.$field.to_string(),
                    default: defaults.$field.to_string(),
                    about: $about.to_owned(),
                },)*]
            }
        }
    };
}

settings! {
    mode: Mode = Mode::Guard, "mode", "how firmly hooks act: off, warn, guard or enforce";
    quiet_after: Ttl = Ttl::minutes(30), "quiet_after", "silence after which a session is quiet";
    soft_window: Ttl = Ttl::minutes(20), "soft_window", "how long an edit makes a soft overlap";
    item_ttl: Ttl = Ttl::minutes(120), "ttl.item", "fixed lifetime of a claim on an item";
    repo_ttl: Ttl = Ttl::minutes(30), "ttl.repo", "lifetime of the repo marker";
    resource_ttl: Ttl = Ttl::minutes(30), "ttl.resource", "fixed lifetime of a resource claim";
    area_ttl: Ttl = Ttl::minutes(30), "ttl.area", "fixed lifetime of an area claim";
    file_ttl: Ttl = Ttl::minutes(5), "ttl.file", "lifetime of a file lease taken by hand";
    edit_ttl: Ttl = Ttl::minutes(2), "ttl.edit", "lifetime of a file lease taken by an edit";
    keep_history: Span = Span::days(30), "keep.history", "how long activity and past sessions are kept";
    keep_versions: Span = Span::days(14), "keep.versions", "how long lost and superseded work can be restored";
    keep_size: Mebibytes = Mebibytes(512), "keep.size", "how many MiB saved versions may take";
    generated: Patterns = Patterns::default(), "generated", "more generated files: patterns, separated by spaces";
}

impl Config {
    pub(crate) fn load(db: &Db) -> Result<Self> {
        let mut config = Self::default();
        let rows = db.all("SELECT key, value FROM settings", [], |row| <(String, String)>::try_from(row))?;
        for (key, value) in rows {
            // A value that cannot be read leaves the default in force, which `config` then shows.
            let _ = config.set(&key, &value);
        }
        Ok(config)
    }

    /// The settings that a clone's requests take along to its team's server.
    pub(crate) fn lifetimes(&self) -> Vec<(String, String)> {
        let changed =
            self.list().into_iter().filter(|setting| is_lifetime(&setting.key) && setting.value != setting.default);
        changed.map(|setting| (setting.key, setting.value)).collect()
    }

    pub(crate) fn with_lifetimes(settings: &[(String, String)]) -> Self {
        let mut config = Self::default();
        settings.iter().filter(|(key, _)| is_lifetime(key)).for_each(|(key, value)| drop(config.set(key, value)));
        config
    }

    fn setting(&self, key: &str) -> Result<Setting> {
        self.list().into_iter().find(|setting| setting.key == key).ok_or_else(|| unknown_key(key))
    }
}

fn is_lifetime(key: &str) -> bool {
    key.starts_with("ttl.") || key == "quiet_after"
}

fn unknown_key(key: &str) -> Error {
    let keys: Vec<String> = Config::default().list().into_iter().map(|setting| setting.key).collect();
    Error::bad_input(format!("There is no setting {}.", quote(key)))
        .hint(format!("The settings are {}.", keys.join(", ")))
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Setting {
    pub key: String,
    pub value: String,
    pub default: String,
    pub about: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ListSettings;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Settings {
    pub settings: Vec<Setting>,
}

impl Request for ListSettings {
    type Reply = Settings;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Settings> {
        engine.read(|tx| Ok(Settings { settings: tx.config.list() }))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GetSetting {
    pub key: String,
}

impl Request for GetSetting {
    type Reply = Setting;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Setting> {
        engine.read(|tx| tx.config.setting(&self.key))
    }
}

/// Needs no session, so that a set-up script can call it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SetSetting {
    pub key: String,
    /// `None` goes back to the default.
    pub value: Option<String>,
}

impl Request for SetSetting {
    type Reply = Setting;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Setting> {
        let mut config = Config::default();
        if let Some(value) = &self.value {
            config.set(&self.key, value.trim())?;
        }
        let setting = config.setting(&self.key)?;
        engine.write(|tx| {
            tx.db.execute("DELETE FROM settings WHERE key = ?1", [&setting.key])?;
            if self.value.is_some() {
                tx.db.execute("INSERT INTO settings VALUES (?1, ?2)", [&setting.key, &setting.value])?;
            }
            let by = caller.viewer(tx)?.id;
            activity::record(tx, by.as_deref(), "config", None, &format!("{} = {}", setting.key, setting.value))
        })?;
        Ok(setting)
    }
}
