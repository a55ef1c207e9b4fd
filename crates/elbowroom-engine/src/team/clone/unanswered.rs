//! Writes that got no answer. One that is repeated goes out under the same id, and so is applied once.

use serde::{Deserialize, Serialize};

use crate::memo::Memo;
use crate::store::params;
use crate::team::routes::{Effect, Shared};
use crate::team::server::to_json;
use crate::{Engine, Result, Span, text};

const REPEAT_WITHIN: Span = Span::minutes(5);

/// Kept under the request's digest and its session.
#[derive(Serialize, Deserialize)]
struct Unanswered {
    id: String,
    adds: bool,
}

impl Memo for Unanswered {
    const TOPIC: &'static str = "unanswered";
}

/// One session's write.
pub(super) struct Write<'a> {
    engine: &'a Engine,
    session: String,
    digest: String,
    adds: bool,
    /// Whether any write of this session is without an answer.
    has_company: bool,
    /// That of an earlier try.
    pub(super) id: Option<String>,
}

impl<'a> Write<'a> {
    pub(super) fn begin<R: Shared>(engine: &'a Engine, session: &str, request: &R) -> Result<Self> {
        let digest = text::digest(to_json(&(R::NAME, request))?.get()).to_string();
        let has_company = engine.read(Unanswered::all)?.iter().any(|kept| kept.session == session);
        let take = |tx: &crate::engine::Tx| {
            tx.db.execute(
                "DELETE FROM memos WHERE topic = ?1 AND at < ?2",
                params![Unanswered::TOPIC, tx.now - REPEAT_WITHIN],
            )?;
            let earlier = Unanswered::get(tx, &digest, session)?;
            Unanswered::remove(tx, &digest, session).map(|()| earlier.map(|earlier| earlier.id))
        };
        let id = has_company.then(|| engine.write(take)).transpose()?.flatten();
        Ok(Self { engine, session: session.to_owned(), digest, adds: R::EFFECT == Effect::Adds, has_company, id })
    }

    /// A new write may undo an earlier one, such as a tick, which would then have to be made anew and not recalled.
    pub(super) fn answered(&self) -> Result<()> {
        if !self.has_company || self.id.is_some() {
            return Ok(());
        }
        self.engine.write(|tx| {
            let mut undone =
                Unanswered::all(tx)?.into_iter().filter(|kept| kept.session == self.session && !kept.memo.adds);
            undone.try_for_each(|kept| Unanswered::remove(tx, &kept.key, &kept.session))
        })
    }

    pub(super) fn unanswered(&self, id: String) -> Result<()> {
        self.engine.write(|tx| Unanswered { id, adds: self.adds }.put(tx, &self.digest, &self.session))
    }
}
