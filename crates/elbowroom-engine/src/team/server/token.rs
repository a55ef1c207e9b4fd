//! Tokens. Each names a person and a project, and only its hash is kept.

use ring::digest::{SHA256, digest};
use ring::rand::SystemRandom;
use serde::Serialize;

use crate::store::schema::MIGRATIONS;
use crate::store::shared::{Access, too_new};
use crate::store::{Db, params, readable_time};
use crate::team::Database;
use crate::text::quote;
use crate::{Code, Error, Result, Time};

/// Lets a scanner for secrets know one.
const PREFIX: &str = "elbow_";

/// What a token lets its bearer do.
#[derive(Debug, Clone)]
pub struct Pass {
    pub person: String,
    pub project: String,
    pub may_write: bool,
    /// Tells one token from another, and gives none away.
    pub fingerprint: [u8; 32],
    pub(super) project_id: i64,
    /// By the database's clock.
    pub(super) admitted_at: Time,
}

#[derive(Debug, Clone, Serialize)]
pub struct Holder {
    /// The start of its hash.
    pub id: String,
    pub person: String,
    pub project: String,
    pub read_only: bool,
    pub created_at: Option<Time>,
}

impl Pass {
    pub(crate) fn read_only() -> Error {
        Error::new(Code::Denied, "This token only reads. Nothing was written.")
            .hint("Ask whoever runs the server for one that writes, and join again with it.")
    }
}

fn hash(token: &str) -> [u8; 32] {
    digest(&SHA256, token.as_bytes()).as_ref().try_into().unwrap_or_default()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// So many random bytes, as text.
pub(crate) fn random<const BYTES: usize>() -> Result<String>
where
    [u8; BYTES]: ring::rand::RandomlyConstructable,
{
    let bytes = ring::rand::generate::<[u8; BYTES]>(&SystemRandom::new());
    bytes.map(|bytes| hex(&bytes.expose())).map_err(|_| Error::new(Code::Io, "The system has no random numbers."))
}

/// Names are put into ids, addresses and logs as they are.
fn checked(what: &str, name: &str) -> Result<String> {
    let name = name.trim().trim_start_matches('@').to_lowercase();
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if is_plain && name.starts_with(char::is_alphanumeric) && name.len() <= 40 {
        return Ok(name);
    }
    Err(Error::bad_input(format!("{} cannot be the name of a {what}.", quote(&name)))
        .hint("Use up to 40 letters, digits, `-`, `_` and `.`, starting with a letter or digit."))
}

impl Database {
    /// Returns the token, which is never shown again. The project is made if it is new.
    pub fn add_token(&self, person: &str, project: &str, read_only: bool) -> Result<(String, Holder)> {
        let (person, project) = (checked("person", person)?, checked("project", project)?);
        let (token, project_id) = (format!("{PREFIX}{}", random::<32>()?), self.project(&project)?);
        self.transact(Access::Write, |db, now| {
            let row = params![hash(&token).to_vec(), project_id, person, !read_only, now];
            db.execute("INSERT INTO elbow_tokens VALUES (?1, ?2, ?3, ?4, ?5)", row)?;
            let id = hex(&hash(&token)[..4]);
            Ok((token, Holder { id, person, project, read_only, created_at: Some(now) }))
        })
    }

    pub fn list_tokens(&self, person: Option<&str>, project: Option<&str>) -> Result<Vec<Holder>> {
        Ok(find(self.db(), person, project)?.into_iter().map(|(_, holder)| holder).collect())
    }

    /// Revokes all of a person's tokens, or the one with this id. The next request with one is refused.
    pub fn revoke_tokens(&self, name: &str, project: &str) -> Result<Vec<Holder>> {
        self.transact(Access::Write, |db, _| {
            let found = find(db, Some(name), Some(project))?;
            if found.is_empty() {
                let message = format!("{} has no token in project {}.", quote(name), quote(project));
                return Err(Error::bad_input(message).hint("`elbow server token list` shows them all."));
            }
            let revoke =
                |(hash, holder)| db.execute("DELETE FROM elbow_tokens WHERE hash = ?1", [hash]).map(|_| holder);
            found.into_iter().map(revoke).collect()
        })
    }

    /// `None` for a token that is wrong or revoked.
    pub fn admit(&self, token: &str) -> Result<Option<Pass>> {
        let sql = "SELECT person, name, writes, project, format, CAST(unixepoch('subsec') * 1000 AS BIGINT) \
                   FROM elbow_tokens JOIN elbow_projects ON id = project WHERE hash = ?1";
        let fingerprint = hash(token);
        let found = self.db().one(sql, [&fingerprint[..]], |row| {
            let (person, project, may_write, project_id, format): (_, _, _, _, u32) = row.try_into()?;
            let admitted_at = readable_time(row, 5)?.unwrap_or_else(Time::now);
            Ok((Pass { person, project, may_write, fingerprint, project_id, admitted_at }, format))
        })?;
        match found {
            // A newer server has upgraded the database under this one.
            Some((_, format)) if format as usize > MIGRATIONS.len() => Err(too_new()),
            found => Ok(found.map(|(pass, _)| pass)),
        }
    }
}

fn find(db: Db, name: Option<&str>, project: Option<&str>) -> Result<Vec<(Vec<u8>, Holder)>> {
    let name = name.map(|name| checked("person", name)).transpose()?;
    let project = project.map(|project| checked("project", project)).transpose()?;
    let sql = "SELECT hash, person, name, writes, created_at FROM elbow_tokens JOIN elbow_projects ON id = project \
               WHERE ?1 IS NULL OR name = ?1 ORDER BY name, person, created_at";
    let mut all = db.all(sql, [project], |row| {
        let (hash, person, project, writes): (Vec<u8>, _, _, bool) = row.try_into()?;
        let id = hex(hash.get(..4).unwrap_or_default());
        Ok((hash, Holder { id, person, project, read_only: !writes, created_at: readable_time(row, 4)? }))
    })?;
    all.retain(|(_, holder)| name.as_ref().is_none_or(|name| [&holder.person, &holder.id].contains(&name)));
    Ok(all)
}

impl super::Seat {
    /// Those who have a token for this project.
    pub(crate) fn people(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT person FROM elbow_tokens WHERE project = ?1 ORDER BY person";
        self.db().all(sql, [self.project], |row| row.get(0))
    }
}
