//! Adding, changing and listing facts.

use serde::{Deserialize, Serialize};
use strum::AsRefStr;

use super::{Fact, FactRecord, Wording};
use crate::engine::Tx;
use crate::memo::Named;
use crate::session::Session;
use crate::{Caller, Engine, Error, Request, Result, activity, text};

/// So that a fact fits in one reply of a hook.
const MAX_TEXT: usize = 1000;
const MAX_TAGS: usize = 20;

/// What is `None` stays as it is. An empty path, or no tags, clears that field.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FactFields {
    pub text: Option<String>,
    /// As typed.
    pub path: Option<String>,
    pub tags: Option<Vec<String>>,
    pub pinned: Option<bool>,
}

/// The text is required. A fact that is known already is not added twice.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct AddFact {
    pub fields: FactFields,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct UpdateFact {
    pub id: String,
    pub step: FactStep,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FactStep {
    Update(FactFields),
    Forget {
        reason: String,
    },
    /// Takes back the last update, or the forgetting.
    Undo,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, AsRefStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FactOutcome {
    Added,
    Updated,
    Forgotten,
    Reverted,
    Unchanged,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Noted {
    #[serde(flatten)]
    pub fact: Fact,
    pub outcome: FactOutcome,
}

impl FactFields {
    pub(super) fn apply_to(&self, tx: &Tx, Wording { fact, pattern }: &mut Wording) -> Result<()> {
        if let Some(sentence) = &self.text {
            text::within("fact", sentence, MAX_TEXT)?.clone_into(&mut fact.text);
        }
        if let Some(typed) = &self.path {
            let scope = (!typed.is_empty()).then(|| tx.workspace.scope(typed)).transpose()?;
            (fact.path, *pattern) = scope.map(|scope| (scope.subject, scope.pattern.encode())).unzip();
        }
        if let Some(tags) = &self.tags {
            let tags = tags.iter().filter(|tag| !tag.trim().is_empty());
            fact.tags = tags.map(|tag| text::name("tag", tag).map(str::to_lowercase)).collect::<Result<_>>()?;
            fact.tags.sort();
            fact.tags.dedup();
            if fact.tags.len() > MAX_TAGS {
                return Err(Error::bad_input(format!("A fact can have at most {MAX_TAGS} tags.")));
            }
        }
        fact.pinned = self.pinned.unwrap_or(fact.pinned);
        Ok(())
    }
}

impl Request for AddFact {
    type Reply = Noted;

    fn apply(mut self, engine: &Engine, caller: &Caller) -> Result<Noted> {
        let seed = self.fields.text.get_or_insert_default().clone();
        engine.write_durably_as(caller, |tx, me| {
            let fact = Fact {
                id: FactRecord::free_id(tx, &seed)?,
                text: String::new(),
                path: None,
                tags: Vec::new(),
                pinned: false,
                forgotten: None,
                session: me.id.clone(),
                by: me.name.clone(),
                updated_at: tx.now,
            };
            let mut now = Wording { fact, pattern: None };
            self.fields.apply_to(tx, &mut now)?;
            let is_same = |FactRecord { now: Wording { fact, .. }, .. }: &FactRecord| {
                fact.forgotten.is_none() && (&fact.text, &fact.path) == (&now.fact.text, &now.fact.path)
            };
            match FactRecord::ranked(tx, &serde_json::json!(now.fact.text).to_string())?.into_iter().find(is_same) {
                Some(known) => {
                    // Whoever adds it again has not seen its tags, and so does not mean to drop them.
                    let tags = Some([&known.now.fact.tags[..], &now.fact.tags].concat());
                    known.take(tx, me, &FactStep::Update(FactFields { tags, ..self.fields.clone() }))
                }
                None => FactRecord { now, earlier: Vec::new() }.conclude(tx, me, None, FactOutcome::Added),
            }
        })
    }
}

impl Request for UpdateFact {
    type Reply = Noted;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Noted> {
        engine.write_durably_as(caller, |tx, me| FactRecord::load(tx, &self.id)?.take(tx, me, &self.step))
    }
}

impl FactRecord {
    fn take(mut self, tx: &Tx, me: &Session, step: &FactStep) -> Result<Noted> {
        let before = self.now.clone();
        let id = &before.fact.id;
        let outcome = match step {
            FactStep::Undo => {
                let unchanged =
                    || Error::bad_input(format!("Fact {id} has no change to undo.")).hint("Forget it instead.");
                self.now = self.earlier.pop().ok_or_else(unchanged)?;
                return self.conclude(tx, me, Some(&before), FactOutcome::Reverted);
            }
            _ if before.fact.forgotten.is_some() => {
                return Err(
                    Error::bad_input(format!("Fact {id} has been forgotten.")).hint("Undo that to bring it back.")
                );
            }
            FactStep::Update(fields) => fields.apply_to(tx, &mut self.now).map(|()| FactOutcome::Updated)?,
            FactStep::Forget { reason } => {
                self.now.fact.forgotten = Some(text::line("reason", reason)?.to_owned());
                FactOutcome::Forgotten
            }
        };
        if self.now == before {
            return Ok(Noted { fact: before.fact, outcome: FactOutcome::Unchanged });
        }
        self.now.fact = Fact { session: me.id.clone(), by: me.name.clone(), updated_at: tx.now, ..self.now.fact };
        self.earlier.push(before.clone());
        self.conclude(tx, me, Some(&before), outcome)
    }

    fn conclude(self, tx: &Tx, me: &Session, before: Option<&Wording>, outcome: FactOutcome) -> Result<Noted> {
        self.save(tx, before)?;
        let fact = self.now.fact;
        let summary = format!("{} {}: {}", fact.id, outcome.as_ref(), fact.forgotten.as_ref().unwrap_or(&fact.text));
        activity::record(tx, Some(&me.id), "fact", fact.path.as_deref(), &summary)?;
        Ok(Noted { fact, outcome })
    }
}

/// Lists facts, pinned ones first and then the newest. Every filter that is given must hold.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ListFacts {
    /// Words that must all be in the text, path, tags or id.
    pub find: Option<String>,
    /// A path or pattern, as typed, that the fact's own must overlap.
    pub path: Option<String>,
    pub tags: Vec<String>,
    /// Whether to list the forgotten ones instead.
    pub forgotten: bool,
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Facts {
    pub facts: Vec<Fact>,
    /// How many the limit left out.
    pub more: usize,
}

impl Request for ListFacts {
    type Reply = Facts;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Facts> {
        let words = text::search_words(self.find.as_deref().unwrap_or_default());
        let scope = self.path.as_deref().map(|typed| engine.workspace.scope(typed)).transpose()?;
        let is_wanted = |fact: &Fact| {
            let whole = [&fact.id, &fact.text].into_iter().chain(&fact.path).chain(&fact.tags);
            fact.forgotten.is_some() == self.forgotten
                && words.iter().all(|word| whole.clone().any(|field| text::mentions(field, word)))
                && self.tags.iter().all(|tag| fact.tags.contains(&tag.trim().to_lowercase()))
        };
        let is_in_scope = |wording: &Wording| {
            scope
                .as_ref()
                .is_none_or(|scope| wording.pattern().is_some_and(|own| own.overlap(&scope.pattern).is_some()))
        };
        let mut facts: Vec<Fact> = engine.read(|tx| match &scope {
            Some(scope) if !self.forgotten => super::about(tx, std::slice::from_ref(scope)),
            _ => {
                let all = FactRecord::ranked(tx, "")?.into_iter().map(|stored| stored.now);
                Ok(all.filter(is_in_scope).map(|wording| wording.fact).collect())
            }
        })?;
        facts.retain(is_wanted);
        let more = facts.drain(self.limit.unwrap_or(usize::MAX).min(facts.len())..).count();
        Ok(Facts { facts, more })
    }
}
