//! Handing the engine's types to a query.

use std::borrow::Cow;

use rusqlite::ToSql;
use rusqlite::types::Assign;
use serde::Serialize;

use super::{Json, RowResult, Word};
use crate::Time;

/// A parameter. A null has a type too, since PostgreSQL cannot always infer one.
#[derive(Debug, Clone)]
pub(crate) enum Bound<'a> {
    Integer(Option<i64>),
    Text(Option<Cow<'a, str>>),
    Blob(Option<&'a [u8]>),
}

impl ToSql for Bound<'_> {
    fn to_sql(&self, slot: Assign) -> RowResult<()> {
        match self {
            Self::Integer(number) => number.to_sql(slot),
            Self::Text(text) => text.as_deref().to_sql(slot),
            Self::Blob(bytes) => bytes.to_sql(slot),
        }
    }
}

pub(crate) trait Param {
    fn bound(&self) -> RowResult<Bound<'_>>;
}

/// A parameter that may be missing.
pub(crate) trait Nullable: Param {
    const NULL: Bound<'static>;
}

macro_rules! param {
    ($variant:ident: $($kind:ty $([$($generics:tt)*])? = |$value:ident| $bound:expr;)*) => {$(
        impl $(<$($generics)*>)? Param for $kind {
            fn bound(&self) -> RowResult<Bound<'_>> {
                let $value = self;
                Ok(Bound::$variant(Some($bound)))
            }
        }

        impl $(<$($generics)*>)? Nullable for $kind {
            const NULL: Bound<'static> = Bound::$variant(None);
        }
    )*};
}

param! { Integer:
    i64 = |number| *number;
    u32 = |number| (*number).into();
    u8 = |number| (*number).into();
    bool = |flag| (*flag).into();
    Time = |time| time.millis();
}

param! { Text:
    str = |text| text.into();
    String = |text| text.into();
    Cow<'_, str> = |text| Cow::Borrowed(&**text);
    Word<T> [T: AsRef<str>] = |word| word.0.as_ref().into();
    Json<T> [T: Serialize] = |json| {
        serde_json::to_string(&json.0).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.into()
    };
}

param! { Blob:
    [u8] = |bytes| bytes;
    Vec<u8> = |bytes| bytes;
}

impl<T: Param + ?Sized> Param for &T {
    fn bound(&self) -> RowResult<Bound<'_>> {
        T::bound(self)
    }
}

impl<T: Nullable + ?Sized> Nullable for &T {
    const NULL: Bound<'static> = T::NULL;
}

impl<T: Nullable> Param for Option<T> {
    fn bound(&self) -> RowResult<Bound<'_>> {
        self.as_ref().map_or(Ok(T::NULL), T::bound)
    }
}

/// All of a query's parameters: an array, a tuple, a list, or what [`params`] makes.
pub(crate) trait Params {
    fn listed(&self) -> Vec<&dyn Param>;
}

macro_rules! params {
    ($($param:expr),* $(,)?) => { &[$(&$param as &dyn $crate::store::Param),*] as &[&dyn $crate::store::Param] };
}
pub(crate) use params;

impl Params for &[&dyn Param] {
    fn listed(&self) -> Vec<&dyn Param> {
        self.to_vec()
    }
}

impl Params for Vec<&dyn Param> {
    fn listed(&self) -> Vec<&dyn Param> {
        self.clone()
    }
}

/// Apart from the other arrays, so that `[]` needs no type.
impl Params for [&dyn Param; 0] {
    fn listed(&self) -> Vec<&dyn Param> {
        Vec::new()
    }
}

macro_rules! params_of_length {
    ($length:literal: $($kind:ident $field:tt),*) => {
        impl<T: Param> Params for [T; $length] {
            fn listed(&self) -> Vec<&dyn Param> {
                vec![$(&self[$field]),*]
            }
        }

        impl<$($kind: Param),*> Params for ($($kind,)*) {
            fn listed(&self) -> Vec<&dyn Param> {
                vec![$(&self.$field),*]
            }
        }
    };
}

params_of_length!(1: A 0);
params_of_length!(2: A 0, B 1);
params_of_length!(3: A 0, B 1, C 2);
params_of_length!(4: A 0, B 1, C 2, D 3);
params_of_length!(5: A 0, B 1, C 2, D 3, E 4);
