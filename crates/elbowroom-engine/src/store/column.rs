//! How the engine's types are kept in columns.

use std::str::FromStr;

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::RowResult;
use crate::Time;

/// A value kept as JSON text.
pub(crate) struct Json<T>(pub(crate) T);

/// An enum kept as its name.
pub(crate) struct Word<T>(pub(crate) T);

/// A stored time, or `None` if it is missing or cannot be read.
pub(crate) fn readable_time(row: &Row, column: usize) -> RowResult<Option<Time>> {
    Ok(row.get_ref(column)?.as_i64().ok().and_then(Time::from_millis))
}

pub(crate) fn borrowed_text<'a>(row: &'a Row, column: usize) -> RowResult<&'a str> {
    Ok(row.get_ref(column)?.as_str()?)
}

impl ToSql for Time {
    fn to_sql(&self, column: Assign) -> RowResult<()> {
        self.millis().to_sql(column)
    }
}

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> RowResult<()> {
        let text =
            serde_json::to_string(&self.0).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()));
        text?.to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

impl<T: AsRef<str>> ToSql for Word<T> {
    fn to_sql(&self, column: Assign) -> RowResult<()> {
        self.0.as_ref().to_sql(column)
    }
}

impl<T: FromStr<Err = strum::ParseError>> FromSql for Word<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(FromSqlError::other)
    }
}
