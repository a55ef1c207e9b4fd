//! A server's address and a token. They are kept in the user's own folder, since a sandboxed agent can write the store,
//! and could otherwise have a hook call any host.

use std::net::IpAddr;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use elbowroom_engine::team::{Membership, save_durably};
use elbowroom_engine::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use crate::environment;

/// It has no `Debug`, so that the token cannot slip into a message.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Credentials {
    pub(super) url: String,
    pub(super) token: String,
    /// Certificates in PEM, trusted in place of the system's.
    pub(super) authority: Option<String>,
    /// The store that has joined.
    store: PathBuf,
}

impl Credentials {
    pub(crate) fn new(url: String, token: &str, authority: Option<String>, store: &Path) -> Result<Self> {
        let token = token.trim().trim_start_matches('\u{feff}').to_owned();
        if token.is_empty() || token.len() > 200 || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::bad_input("That is not a token.").hint("`elbow server token add` prints one."));
        }
        Ok(Self { url, token, authority, store: store.to_owned() })
    }

    /// Refuses an address to which a token cannot safely be sent. It never repeats what was typed, which may hold one.
    pub(crate) fn checked_url(typed: &str) -> Result<String> {
        let typed = typed.trim().trim_end_matches('/').trim_end_matches("/board").trim_end_matches("/mcp");
        let uri = typed.parse::<Uri>().ok().filter(|uri| uri.host().is_some_and(|host| !host.is_empty()));
        match uri.as_ref().map(|uri| (uri.scheme_str(), is_loopback(uri))) {
            _ if typed.contains(['@', '?', '#']) => {
                Err(Error::bad_input("The address holds a name, a password or a query.")
                    .hint("Give the server's address alone. The token comes from ELBOW_TOKEN, or is asked for."))
            }
            Some((Some("https"), _) | (Some("http"), true)) => Ok(typed.to_owned()),
            Some((Some("http"), false)) => Err(Error::bad_input(
                "Plain HTTP would show your token to the network, so it is for this machine only.",
            )
            .hint("Use the server's https:// address.")),
            _ => {
                Err(Error::bad_input("That is not a server's address.")
                    .hint("Give one such as https://elbow.example.com."))
            }
        }
    }

    pub(super) fn is_on_this_machine(&self) -> bool {
        self.url.parse().is_ok_and(|uri| is_loopback(&uri))
    }

    pub(super) fn load(membership: &Membership, store: &Path) -> Result<Self> {
        let again = "Run `elbow join URL` here, or `elbow leave --force`.";
        let missing = || {
            let message =
                format!("This clone is in project {}, but this user has no token for it.", membership.project);
            Error::new(Code::Denied, message).hint(again)
        };
        let mut credentials = Self::read(membership).ok_or_else(missing)?;
        if credentials.is_copied_to(membership, store) {
            let message = "This repository is a copy of one that has joined a team, and has not joined itself.";
            return Err(Error::new(Code::Denied, message).hint(again));
        }
        if credentials.store != store {
            // It has been moved. Should this fail, that is found out again next time.
            store.clone_into(&mut credentials.store);
            let _ = credentials.save(membership);
        }
        Ok(credentials)
    }

    /// The token and the certificates with which this store has joined at that address.
    pub(crate) fn known_for(store: &Path, url: &str) -> Option<(String, Option<String>)> {
        let known = Self::read(&Self::own_membership(store)?).filter(|known| known.url == url)?;
        Some((known.token, known.authority))
    }

    fn read(membership: &Membership) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(path(membership).ok()?).ok()?).ok()
    }

    fn is_copied_to(&self, membership: &Membership, store: &Path) -> bool {
        self.store != store && Membership::of(&self.store).is_some_and(|there| there.origin == membership.origin)
    }

    /// The membership in this store, unless it is that of the store's original, or another user's.
    pub(crate) fn own_membership(store: &Path) -> Option<Membership> {
        Membership::of(store).filter(|it| Self::read(it).is_some_and(|known| !known.is_copied_to(it, store)))
    }

    pub(crate) fn save(&self, membership: &Membership) -> Result<()> {
        let path = path(membership)?;
        let prepare = |folder: &Path| {
            std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            // People keep their home's settings in git.
            std::fs::write(folder.join(".gitignore"), "*\n")?;
            Ok(serde_json::to_vec(self)?)
        };
        let json = prepare(path.parent().unwrap_or(&path)).map_err(|error: std::io::Error| Error::io(&path, &error))?;
        save_durably(&path, &json)
    }

    pub(crate) fn forget(membership: &Membership) {
        // It may be gone already, and is of no use without the membership.
        let _ = path(membership).map(std::fs::remove_file);
    }
}

/// Always under `HOME`, since clients start MCP servers with few other variables.
fn path(membership: &Membership) -> Result<PathBuf> {
    let home = environment::path_variable("HOME").ok_or_else(|| Error::bad_input("HOME is not set."))?;
    let name: String = membership.origin.clone.chars().filter(char::is_ascii_alphanumeric).collect();
    Ok(home.join(format!(".config/elbow/teams/{name}.json")))
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
