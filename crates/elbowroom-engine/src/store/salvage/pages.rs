//! Reading records straight from pages, as <https://sqlite.org/fileformat.html> lays them out. SQLite itself reads
//! nothing without the first page and no row beneath a bad one, and its recovery extension is not in the library.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::types::Value;

/// SQLite's default, with which every store is made.
pub(super) const PAGE: usize = 4096;
const MAGIC: &[u8] = b"SQLite format 3\0";
const FILE_HEADER: usize = 100;

const INDEX_BRANCH: u8 = 2;
const TABLE_BRANCH: u8 = 5;
const INDEX_LEAF: u8 = 10;
const TABLE_LEAF: u8 = 13;

pub(super) struct Record {
    /// `None` in an index, and in a table without row ids.
    pub(super) id: Option<i64>,
    pub(super) values: Vec<Value>,
}

pub(super) struct Pages<'a> {
    all: BTreeMap<u32, &'a [u8]>,
    /// Those that have been made sense of.
    read: BTreeSet<u32>,
    /// How many of those had a record that could not be read.
    flawed: usize,
}

impl<'a> Pages<'a> {
    /// A later content of a page replaces an earlier one.
    pub(super) fn new(contents: impl Iterator<Item = (u32, &'a [u8])>) -> Self {
        let mut all = BTreeMap::new();
        contents.for_each(|(number, page)| _ = all.insert(number, page));
        let mut pages = Self { all, read: BTreeSet::new(), flawed: 0 };
        pages.pass_over_free();
        pages
    }

    fn header(&self) -> Option<&'a [u8]> {
        self.all.get(&1).copied().filter(|page| page.starts_with(MAGIC))
    }

    /// Free pages still hold what was deleted.
    fn pass_over_free(&mut self) {
        let mut next = self.header().map_or(0, |header| word(header, 32));
        while let Some(list) = self.all.get(&next).filter(|list| word(list, 4) as usize <= PAGE / 4 - 2)
            && self.read.insert(next)
        {
            self.read.extend((0..word(list, 4) as usize).map(|at| word(list, 8 + 4 * at)));
            next = word(list, 0);
        }
    }

    /// How many pages the file should have, and how many of them could not be read in full.
    pub(super) fn tally(&self) -> (usize, usize) {
        let stated = self.header().map_or(0, |header| word(header, 28));
        let total = stated.max(self.all.keys().next_back().copied().unwrap_or(0));
        let read = self.read.iter().filter(|number| (1..=total).contains(number)).count();
        (total as usize, total as usize - read + self.flawed)
    }

    /// Visits the records in the trees that start at `roots`, or that the schema names.
    pub(super) fn walk<E>(
        &mut self,
        mut roots: Vec<u32>,
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        while let Some(number) = roots.pop() {
            for record in self.open(number, &mut roots).unwrap_or_default() {
                match record.values[..] {
                    [Value::Text(_), Value::Text(_), Value::Text(_), Value::Integer(root), _]
                        if record.id.is_some() =>
                    {
                        roots.extend(u32::try_from(root));
                    }
                    _ => visit(record)?,
                }
            }
        }
        Ok(())
    }

    /// The pages that no walk has reached.
    pub(super) fn strays(&self) -> Vec<u32> {
        self.all.keys().copied().filter(|number| !self.read.contains(number)).collect()
    }

    /// A tree page's records. The pages beneath it are added to `children`.
    fn open(&mut self, number: u32, children: &mut Vec<u32>) -> Option<Vec<Record>> {
        let page = *self.all.get(&number).filter(|_| !self.read.contains(&number))?;
        let head = &page[if number == 1 { FILE_HEADER } else { 0 }..];
        let (kind, count) = (head[0], usize::from(u16::from_be_bytes([head[3], head[4]])));
        let is_branch = match kind {
            INDEX_BRANCH | TABLE_BRANCH => true,
            INDEX_LEAF | TABLE_LEAF => false,
            _ => return None,
        };
        let pointers = head[if is_branch { 12 } else { 8 }..].get(..2 * count)?;
        children.extend(is_branch.then(|| word(head, 8)));
        let (mut records, mut is_whole) = (Vec::new(), true);
        for pointer in pointers.chunks_exact(2) {
            let cell = page.get(usize::from(u16::from_be_bytes([pointer[0], pointer[1]]))..).unwrap_or_default();
            children.extend(is_branch.then(|| word(cell, 0)));
            if kind != TABLE_BRANCH {
                let record = cell.get(if is_branch { 4 } else { 0 }..).and_then(|cell| self.cell(kind, cell));
                is_whole &= record.is_some();
                records.extend(record);
            }
        }
        self.read.insert(number);
        self.flawed += usize::from(!is_whole);
        Some(records)
    }

    fn cell(&mut self, kind: u8, mut cell: &[u8]) -> Option<Record> {
        let size = usize::try_from(varint(&mut cell)?).ok().filter(|size| *size <= self.all.len() * PAGE)?;
        let id = if kind == TABLE_LEAF { Some(varint(&mut cell)?) } else { None };
        let most = if kind == TABLE_LEAF { PAGE - 35 } else { (PAGE - 12) * 64 / 255 - 23 };
        let least = (PAGE - 12) * 32 / 255 - 23;
        let local = match size {
            _ if size <= most => size,
            _ => Some(least + (size - least) % (PAGE - 4)).filter(|local| *local <= most).unwrap_or(least),
        };
        let (mut payload, mut chain) = (cell.get(..local)?.to_vec(), BTreeSet::new());
        let mut next = if local < size { word(cell, local) } else { 0 };
        while payload.len() < size {
            let page = self.all.get(&next).filter(|_| !self.read.contains(&next) && chain.insert(next))?;
            payload.extend_from_slice(&page[4..PAGE.min(4 + size - payload.len())]);
            next = word(page, 0);
        }
        let values = values(&payload).filter(|_| next == 0)?;
        self.read.extend(chain);
        Some(Record { id, values })
    }
}

/// `None` unless the payload is exactly a record of the kinds of value that we store.
fn values(payload: &[u8]) -> Option<Vec<Value>> {
    let mut rest = payload;
    let header = usize::try_from(varint(&mut rest)?).ok()?;
    let (mut kinds, mut body) = (payload.get(payload.len() - rest.len()..header)?, payload.get(header..)?);
    let mut values = Vec::new();
    while !kinds.is_empty() {
        let kind = usize::try_from(varint(&mut kinds)?).ok()?;
        values.push(match kind {
            0 => Value::Null,
            1..=6 => {
                let bytes = body.split_off(..[1, 2, 3, 4, 6, 8][kind - 1])?;
                let sign = i64::from(bytes[0].cast_signed());
                Value::Integer(bytes[1..].iter().fold(sign, |high, byte| high << 8 | i64::from(*byte)))
            }
            8 | 9 => Value::Integer(kind as i64 - 8),
            7 | 10 | 11 => return None,
            _ if kind % 2 == 0 => Value::Blob(body.split_off(..(kind - 12) / 2)?.to_vec()),
            _ => {
                let text = str::from_utf8(body.split_off(..(kind - 13) / 2)?).ok();
                // A blanked stretch of the file would pass for text.
                Value::Text(text.filter(|text| !text.contains("\0\0\0\0"))?.to_owned())
            }
        });
    }
    body.is_empty().then_some(values)
}

fn varint(bytes: &mut &[u8]) -> Option<i64> {
    let mut value = 0;
    for _ in 0..8 {
        let byte = bytes.split_off_first()?;
        value = value << 7 | i64::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(value);
        }
    }
    Some(value << 8 | i64::from(*bytes.split_off_first()?))
}

/// Zero, which is no page's number, past the end.
pub(super) fn word(bytes: &[u8], at: usize) -> u32 {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |word| u32::from_be_bytes(*word))
}
