//! Reads the rows and indexes that the build script makes from `data/`.
//!
//! A row is parsed when it is asked for. The tests read every row, so a malformed one cannot ship.

mod index;

use std::fmt::Debug;
use std::str::{FromStr, Split};

/// The table `$name`, indexed on the cells of `$column`.
macro_rules! table {
    ($name:literal, $column:literal) => {
        $crate::table::Table {
            rows: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".rows")),
            index: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".", $column, ".index")),
            column: $column,
        }
    };
}
pub(crate) use table;

pub(crate) struct Table {
    pub rows: &'static str,
    pub index: &'static [u8],
    pub column: usize,
}

impl Table {
    pub fn all(&self) -> impl Iterator<Item = Row> + use<> {
        self.rows.lines().map(Row::new)
    }

    /// The rows whose indexed cell is `name`, in the table's order.
    pub fn get<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Row> + 'a {
        self.find(name, move |cell| cell == name)
    }

    /// The rows whose indexed cell ends in `::member`.
    pub fn members<'a>(&'a self, member: &'a str) -> impl Iterator<Item = Row> + 'a {
        self.find(member, move |cell| cell.strip_suffix(member).is_some_and(|s| s.ends_with("::")))
    }

    fn find(&self, key: &str, fits: impl Fn(&str) -> bool) -> impl Iterator<Item = Row> {
        let (slots, _) = self.index.as_chunks::<4>();
        let (start, tag) = index::hash(key);
        (start..)
            .map(move |at| u32::from_le_bytes(slots[at & (slots.len() - 1)]))
            .take_while(|&slot| slot != index::EMPTY)
            .filter(move |slot| slot >> index::OFFSET_BITS == tag)
            .filter_map(move |slot| {
                let offset = slot as usize & ((1 << index::OFFSET_BITS) - 1);
                let line = self.rows[offset..].lines().next()?;
                fits(line.split('\t').nth(self.column)?).then(|| Row::new(line))
            })
    }
}

/// The cells of one row, read from left to right. Empty cells at the end may be left out.
pub(crate) struct Row(Split<'static, char>);

impl Row {
    pub fn new(line: &'static str) -> Self {
        Self(line.split('\t'))
    }

    pub fn text(&mut self) -> &'static str {
        self.0.next().unwrap_or_default()
    }

    pub fn optional_text(&mut self) -> Option<&'static str> {
        Some(self.text()).filter(|cell| !cell.is_empty())
    }

    pub fn parsed<T: FromStr<Err: Debug>>(&mut self) -> T {
        parse(self.text())
    }

    pub fn optional<T: FromStr<Err: Debug>>(&mut self) -> Option<T> {
        self.optional_text().map(parse)
    }

    pub fn notes(&mut self) -> Notes {
        Notes(self.text())
    }
}

/// A cell of words, each a `flag` or a `key=value`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Notes(&'static str);

impl Notes {
    pub fn has(&self, flag: &str) -> bool {
        self.0.split(' ').any(|word| word == flag)
    }

    pub fn value<T: FromStr<Err: Debug>>(&self, key: &str) -> Option<T> {
        self.text(key).map(parse)
    }

    /// The items of `key=a,b`.
    pub fn list(&self, key: &str) -> impl Iterator<Item = &'static str> + use<> {
        self.text(key).into_iter().flat_map(|items| items.split(','))
    }

    fn text(&self, key: &str) -> Option<&'static str> {
        self.0.split(' ').find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }
}

fn parse<T: FromStr<Err: Debug>>(cell: &str) -> T {
    cell.parse().unwrap_or_else(|error| panic!("bad cell `{cell}` in mappings/data: {error:?}"))
}
