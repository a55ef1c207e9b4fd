//! Reading the engine's types out of columns.

use std::str::FromStr;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, Value, ValueRef};
use serde::de::DeserializeOwned;

use super::RowResult;
use crate::Time;

/// A value kept as JSON text.
pub(crate) struct Json<T>(pub(crate) T);

/// An enum kept as its name.
pub(crate) struct Word<T>(pub(crate) T);

pub(crate) enum Row<'a> {
    /// Read in place, from a clone's own store.
    Live(&'a rusqlite::Row<'a>),
    Fetched(&'a [Value]),
}

impl Row<'_> {
    pub(crate) fn get_ref(&self, column: usize) -> RowResult<ValueRef<'_>> {
        match self {
            Self::Live(row) => row.get_ref(column),
            Self::Fetched(row) => row.get(column).map(Into::into).ok_or(rusqlite::Error::InvalidColumnIndex(column)),
        }
    }

    pub(crate) fn get<T: FromSql>(&self, column: usize) -> RowResult<T> {
        Ok(T::column_result(self.get_ref(column)?)?)
    }
}

macro_rules! tuple_from_row {
    ($($kind:ident $column:literal),*) => {
        impl<$($kind: FromSql),*> TryFrom<&Row<'_>> for ($($kind,)*) {
            type Error = rusqlite::Error;

            fn try_from(row: &Row) -> RowResult<Self> {
                Ok(($(row.get($column)?,)*))
            }
        }
    };
}

tuple_from_row!(A 0, B 1);
tuple_from_row!(A 0, B 1, C 2);
tuple_from_row!(A 0, B 1, C 2, D 3);
tuple_from_row!(A 0, B 1, C 2, D 3, E 4);

/// A stored time, or `None` if it is missing or cannot be read.
pub(crate) fn readable_time(row: &Row, column: usize) -> RowResult<Option<Time>> {
    Ok(row.get_ref(column)?.as_i64().ok().and_then(Time::from_millis))
}

pub(crate) fn borrowed_text<'a>(row: &'a Row, column: usize) -> RowResult<&'a str> {
    Ok(row.get_ref(column)?.as_str()?)
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

impl<T: FromStr<Err = strum::ParseError>> FromSql for Word<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(FromSqlError::other)
    }
}
