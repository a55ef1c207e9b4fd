//! Numbered resources, such as ports and migration numbers.

use serde::{Deserialize, Serialize};

use super::{Kind, Record, Subject};
use crate::engine::Tx;
use crate::export::Arrival;
use crate::memo::Memo;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Numbering {
    pub from: u64,
    /// Passes over every number that was ever issued, not only those that are held.
    pub once: bool,
}

/// That a number has been handed out. It is kept for good.
#[derive(Serialize, Deserialize)]
struct Issued;

impl Memo for Issued {
    const TOPIC: &'static str = "issued";
}

/// A number that has been handed out, in an export.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct IssuedNumber {
    /// As in `migration:7`.
    resource: String,
}

impl IssuedNumber {
    pub(crate) fn all(tx: &Tx) -> Result<Vec<Self>> {
        Ok(Issued::all(tx)?.into_iter().map(|kept| Self { resource: kept.key }).collect())
    }

    pub(crate) fn import(&self, tx: &Tx) -> Result<Arrival> {
        let resource = crate::text::line("resource's name", &self.resource)?;
        match Issued::get(tx, resource, "")? {
            Some(Issued) => Ok(Arrival::Known),
            None => Issued.put(tx, resource, "").map(|()| Arrival::Added),
        }
    }
}

impl Numbering {
    /// The lowest number that can be had, and the resource `NAME:NUMBER` that stands for it.
    pub(super) fn issue(self, tx: &Tx, name: &str) -> Result<(u64, Subject)> {
        'numbers: for number in self.from..=u64::MAX {
            let subject = Subject::named(Kind::Resource, &format!("{name}:{number}"), tx.workspace);
            if self.once && Issued::get(tx, &subject.key, "")?.is_some() {
                continue;
            }
            for record in Record::on(tx, &subject)? {
                if record.judge(tx)?.live {
                    continue 'numbers;
                }
            }
            Issued.put(tx, &subject.key, "")?;
            if self.once {
                tx.make_durable();
            }
            return Ok((number, subject));
        }
        Err(Error::bad_input(format!("No number from {} is left.", self.from)))
    }
}
