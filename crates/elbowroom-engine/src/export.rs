//! Everything that people and agents wrote, as records that can leave one store and enter another.
//!
//! What belongs to one machine stays behind: sessions, claims, settings, changes and saved versions.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::activity::Logged;
use crate::claim::IssuedNumber;
use crate::engine::Tx;
use crate::fact::FactRecord;
use crate::item::{self, ItemRecord};
use crate::memo::Memo;
use crate::message::MessageRecord;
use crate::pad::{PackedPad, PadRecord};
use crate::{Caller, Engine, Error, Request, Result, activity, text};

pub const MAX_EXPORT_BYTES: usize = 256 << 20;
const FORMAT: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Record {
    /// Comes first. A file that has been filtered may lack it.
    Elbowroom {
        format: u32,
    },
    Item(Box<ItemRecord>),
    Message(MessageRecord),
    Fact(FactRecord),
    Pad(PadRecord),
    Log(Logged),
    Number(IssuedNumber),
}

/// What became of one record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrival {
    Added,
    Known,
    /// The store has something else under that id, which stays.
    Differs,
}

impl Arrival {
    /// For a record whose id is taken.
    pub(crate) fn beside(is_same: bool) -> Self {
        if is_same { Self::Known } else { Self::Differs }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Export;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Exported {
    pub records: Vec<Record>,
}

impl Request for Export {
    type Reply = Exported;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Exported> {
        engine.read(|tx| {
            let mut records = vec![Record::Elbowroom { format: FORMAT }];
            records.extend(ItemRecord::all(tx)?.into_iter().map(|item| Record::Item(Box::new(item))));
            records.extend(MessageRecord::all(tx)?.into_iter().map(Record::Message));
            records.extend(FactRecord::by_id(tx)?.into_iter().map(Record::Fact));
            records.extend(PadRecord::all(tx)?.into_iter().map(Record::Pad));
            records.extend(Logged::all(tx)?.into_iter().map(Record::Log));
            records.extend(IssuedNumber::all(tx)?.into_iter().map(Record::Number));
            Ok(Exported { records })
        })
    }
}

/// Adds what the store lacks, all or nothing, and changes nothing that it has.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Import {
    pub text: String,
}

/// How many of each kind were added.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Merged {
    pub items: usize,
    pub messages: usize,
    pub facts: usize,
    pub pads: usize,
    pub logs: usize,
    pub numbers: usize,
    /// How many records the store had already.
    pub known: usize,
    /// The ids under which the store has something else.
    pub differing: Vec<String>,
}

impl Request for Import {
    type Reply = Merged;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Merged> {
        let records = parse(&self.text)?;
        // Replaying a long history is slow, so it is done before the lock is taken.
        let pads = packed_pads(&records)?;
        engine.write_durably_as(caller, |tx, me| {
            let merged = merge(tx, &me.id, &records, &pads)?;
            match merged.items + merged.messages + merged.facts + merged.pads + merged.logs + merged.numbers {
                0 => tx.abandon(),
                added => activity::record(tx, Some(&me.id), "import", None, &format!("records: {added}"))?,
            }
            Ok(merged)
        })
    }
}

fn packed_pads(records: &[(usize, Record)]) -> Result<Vec<PackedPad<'_>>> {
    let packed = records.iter().filter_map(|(line, record)| match record {
        Record::Pad(pad) => Some(pad.packed().map_err(on_line(*line))),
        _ => None,
    });
    packed.collect()
}

/// Adds the records that the store lacks. Each comes with its line.
pub(crate) fn add(tx: &Tx, by: &str, records: &[(usize, Record)]) -> Result<Merged> {
    merge(tx, by, records, &packed_pads(records)?)
}

/// Empties a board that has moved to a team's server. Unread messages stay with their sessions.
pub(crate) fn clear_board(tx: &Tx) -> Result<()> {
    for rows in ["items", "item_counts", "links", "messages", "revisions", "claims WHERE kind IN ('item', 'repo')"] {
        tx.db.execute(&format!("DELETE FROM {rows}"), [])?;
    }
    tx.db.execute("DELETE FROM notices WHERE instr(session, ?1) > 0", ["\t"])?;
    crate::pad::Pad::clear(tx).and_then(|()| crate::fact::clear(tx))
}

fn merge(tx: &Tx, by: &str, records: &[(usize, Record)], pads: &[PackedPad]) -> Result<Merged> {
    let (mut merged, mut new_items) = (Merged::default(), Vec::new());
    let (mut messages, mut logs) = (MessageRecord::marks(tx)?, Logged::all(tx)?.into_iter().collect());
    let mut note = |id: &str, arrival: Arrival| {
        merged.known += usize::from(arrival == Arrival::Known);
        merged.differing.extend((arrival == Arrival::Differs).then(|| id.to_owned()));
        usize::from(arrival == Arrival::Added)
    };
    for (line, record) in records {
        let mut add = || {
            match record {
                Record::Elbowroom { .. } | Record::Pad(_) => {}
                Record::Item(item) => {
                    let added = note(&item.item.key, item.import(tx)?);
                    new_items.extend((added > 0).then_some((*line, &*item.item.key)));
                }
                Record::Message(message) => merged.messages += note("", message.import(tx, &mut messages)?),
                Record::Fact(fact) => merged.facts += note(&fact.now.fact.id, fact.import(tx)?),
                Record::Log(log) => merged.logs += note("", log.import(tx, &mut logs)?),
                Record::Number(number) => merged.numbers += note("", number.import(tx)?),
            }
            Ok(())
        };
        add().map_err(on_line(*line))?;
    }
    for pad in pads {
        merged.pads += note(pad.id(), pad.import(tx)?);
    }
    merged.items = new_items.len();
    item::connect_imported(tx, by, &new_items)?;
    Ok(merged)
}

/// Each record with the line that it starts on. Any layout of the JSON will do, and so will a list of records.
pub(crate) fn parse(text: &str) -> Result<Vec<(usize, Record)>> {
    let text = text.trim_start_matches('\u{feff}');
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let (mut records, mut line, mut counted) = (Vec::new(), 1, 0);
    loop {
        let start = text.len() - text[values.byte_offset()..].trim_start().len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let refuse = |cause: String| {
            let hint = "`elbow import` reads what `elbow export` wrote; a plan goes to `elbow item import`.";
            on_line(line)(
                Error::bad_input(format!("This is not a record of an export: {}.", text::cut(&cause, 200))).hint(hint),
            )
        };
        let Some(value) = values.next() else { break };
        let mut value = value.map_err(|error| refuse(error.to_string()))?;
        let list = match value.get_mut("records").map(Value::take).unwrap_or(value) {
            Value::Array(list) => list,
            one => vec![one],
        };
        for value in list {
            match serde_json::from_value(value).map_err(|error| refuse(error.to_string()))? {
                Record::Elbowroom { format } if format > FORMAT => {
                    return Err(Error::bad_input("A newer elbow wrote this export.").hint("Upgrade elbow."));
                }
                record => records.push((line, record)),
            }
        }
    }
    if records.is_empty() { Err(Error::bad_input("The export is empty.")) } else { Ok(records) }
}

pub(crate) fn on_line(line: usize) -> impl Fn(Error) -> Error {
    move |error| Error { message: format!("Line {line}: {} Nothing was imported.", error.message), ..error }
}

/// Ids are shown and pasted as they are, so one from outside must be as harmless as one that was made up here.
pub(crate) fn check_id(id: &str) -> Result<()> {
    if item::is_key(id) { Ok(()) } else { Err(Error::bad_input(format!("{} cannot be an id.", text::quote(id)))) }
}
