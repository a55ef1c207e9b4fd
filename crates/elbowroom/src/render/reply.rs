//! A whole reply with the news that rides on it, in words or as JSON.

use elbowroom_engine::notice::Notice;
use elbowroom_engine::{Code, Error, Result};
use serde::Serialize;

use super::Page;
use super::words::is_unsafe;

#[derive(Serialize)]
pub(crate) struct WithNews<'a, T> {
    #[serde(flatten)]
    pub(crate) reply: &'a T,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) news: &'a [Notice],
}

impl<T: Serialize> WithNews<'_, T> {
    pub(crate) fn words(&self, mut page: Page, render: impl FnOnce(&mut Page, &T)) -> String {
        self.news.iter().for_each(|notice| page.notice(notice));
        render(&mut page, self.reply);
        page.finish()
    }
}

/// JSON itself lets through characters that drive a terminal, so those are escaped too.
pub(crate) fn json_line(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value).map_err(|error| Error::new(Code::Io, format!("No JSON form: {error}.")))?;
    let mut line = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        match is_unsafe(c) {
            true => line.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
            false => line.push(c),
        }
    }
    Ok(line + "\n")
}
