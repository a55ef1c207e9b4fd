//! Putting salvaged records into a new store. No two tables have the same column types, so a record tells its own.

use std::collections::BTreeSet;

use rusqlite::types::{Type, Value};
use rusqlite::{Connection, params_from_iter};

use super::pages::Record;
use crate::Result;

/// These are made again from the rest, or matter for minutes only.
const NOT_SALVAGED: [&str; 4] = ["links", "item_counts", "edits", "told"];
/// An outdated row of these would hold a claim that was released, or give lines to the wrong author.
const ONLY_IF_CURRENT: [&str; 2] = ["claims", "tracks"];

struct Table {
    name: String,
    has_row_ids: bool,
    /// Each column's type, and whether it is part of the key.
    columns: Vec<(Type, bool)>,
    insert: String,
}

/// What the indexes say there was, which names the rows that are gone.
#[derive(Default)]
pub(crate) struct Traces {
    pub(crate) item_keys: BTreeSet<String>,
    /// The id and path of each change that could have been restored.
    pub(crate) lost_changes: Vec<(i64, String)>,
}

pub(super) struct Tables<'a> {
    connection: &'a Connection,
    tables: Vec<Table>,
    pub(super) traces: Traces,
}

impl<'a> Tables<'a> {
    pub(super) fn of(connection: &'a Connection) -> Result<Self> {
        let sql = "SELECT name, NOT wr FROM pragma_table_list WHERE name NOT LIKE 'sqlite%'";
        let mut tables = Vec::new();
        for listed in connection.prepare(sql)?.query_map([], |row| <(String, bool)>::try_from(row))? {
            let (name, has_row_ids) = listed?;
            let column = |row: &rusqlite::Row| {
                let kind = match row.get_ref(0)?.as_str()? {
                    "TEXT" => Type::Text,
                    "BLOB" => Type::Blob,
                    _ => Type::Integer,
                };
                Ok((kind, row.get(1)?))
            };
            let mut about = connection.prepare("SELECT type, pk > 0 FROM pragma_table_info(?1)")?;
            let columns: Vec<_> = about.query_map([&name], column)?.collect::<Result<_, _>>()?;
            tables.push(Table { insert: insertion(&name, columns.len()), name, has_row_ids, columns });
        }
        tables.retain(|table| !NOT_SALVAGED.contains(&&*table.name));
        Ok(Self { connection, tables, traces: Traces::default() })
    }

    /// A record that is not known to be current may be an older or a newer copy of a row, or of one that was deleted.
    pub(super) fn add(&mut self, Record { id, mut values }: Record, is_current: bool) -> Result<()> {
        match (id, &mut values[..]) {
            // The place of an `INTEGER PRIMARY KEY` is left empty.
            (Some(id), [first @ Value::Null, ..]) => *first = id.into(),
            (None, [Value::Text(key), Value::Integer(_)]) => _ = self.traces.item_keys.insert(key.clone()),
            // The state came last in this index of a store's first format.
            (
                None,
                [Value::Text(state), _, Value::Text(path), Value::Integer(id)]
                | [_, Value::Text(path), Value::Text(state), Value::Integer(id)],
            ) if is_current && state == "lost" => {
                self.traces.lost_changes.push((*id, path.clone()));
            }
            _ => {}
        }
        let suits = |(value, (kind, is_key)): (&Value, &(Type, bool))| {
            value.data_type() == *kind || (*value == Value::Null && !is_key)
        };
        let fits = |table: &&Table| {
            (table.has_row_ids, table.columns.len()) == (id.is_some(), values.len())
                && values.iter().zip(&table.columns).all(suits)
                && (is_current || !ONLY_IF_CURRENT.contains(&&*table.name))
        };
        if let Some(table) = self.tables.iter().find(fits) {
            self.connection.prepare_cached(&table.insert)?.execute(params_from_iter(&values))?;
        }
        Ok(())
    }
}

/// Of two copies of a row, the newer stays if they show which that is, and else the first.
fn insertion(table: &str, columns: usize) -> String {
    let mut values: Vec<_> = (1..=columns).map(|number| format!("?{number}")).collect();
    let is_wanted = match table {
        "items" => {
            // An item that was stranded in the log may find its id given to another.
            values[0] = "(SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM items WHERE id = ?1 AND key <> ?2))".to_owned();
            "CASE WHEN json_valid(?7) THEN NOT EXISTS \
             (SELECT 1 FROM items WHERE key = ?2 AND item ->> 'revision' >= ?7 ->> 'revision') END"
        }
        "memos" => "NOT EXISTS (SELECT 1 FROM memos WHERE (topic, key, session) = (?1, ?2, ?3) AND at >= ?4)",
        "changes" => "NOT EXISTS (SELECT 1 FROM changes WHERE id = ?1 AND (at >= ?8 OR path <> ?3))",
        _ => return format!("INSERT OR IGNORE INTO {table} VALUES ({})", values.join(", ")),
    };
    format!("REPLACE INTO {table} SELECT {} WHERE {is_wanted}", values.join(", "))
}
