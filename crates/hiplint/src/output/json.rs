//! Everything about each finding, for programs. One finding stands on each line.

use std::io::{self, Write};

use hiplint_core::{Edit, Fix, Related};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::ser::Formatter;

use crate::places::{Place, Places, Shown};
use crate::terminal::{Out, is_unprintable};

pub const VERSION: u32 = 1;

pub fn print(out: &mut Out, shown: &[Shown]) -> io::Result<()> {
    write!(out, "{{\"version\":{VERSION},\"findings\":")?;
    print_list(out, shown.iter().map(JsonFinding))?;
    writeln!(out, "}}")
}

/// A JSON array with one item to a line, which suits `grep` and `diff` too.
pub fn print_list(out: &mut Out, items: impl Iterator<Item = impl Serialize>) -> io::Result<()> {
    let mut is_empty = true;
    for item in items {
        out.write_all(if is_empty { b"[\n" } else { b",\n" })?;
        item.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Printable))?;
        is_empty = false;
    }
    out.write_all(if is_empty { b"[]" } else { b"\n]" })
}

struct JsonFinding<'a>(&'a Shown<'a>);

/// Something with locations, and the means to look them up.
struct Placed<'a, T: ?Sized>(&'a Places<'a>, &'a T);

fn map_with_place<S: Serializer>(output: S, place: &Place) -> Result<S::SerializeMap, S::Error> {
    let mut map = output.serialize_map(None)?;
    map.serialize_entry("path", &place.file.name)?;
    map.serialize_entry("line", &place.start.line)?;
    map.serialize_entry("column", &place.start.column)?;
    map.serialize_entry("end_line", &place.end.line)?;
    map.serialize_entry("end_column", &place.end.column)?;
    Ok(map)
}

impl Serialize for JsonFinding<'_> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let Shown { finding, place, places } = self.0;
        let mut map = map_with_place(output, place)?;
        map.serialize_entry("rule", finding.rule.name)?;
        map.serialize_entry("severity", finding.severity.name())?;
        map.serialize_entry("message", &finding.message)?;
        map.serialize_entry("related", &Placed(places, &*finding.related))?;
        map.serialize_entry("fixes", &Placed(places, &*finding.fixes))?;
        map.end()
    }
}

impl Serialize for Placed<'_, Related> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let place = self.0.of(&self.1.location);
        let mut map = output.serialize_map(None)?;
        map.serialize_entry("path", &place.file.name)?;
        map.serialize_entry("line", &place.start.line)?;
        map.serialize_entry("column", &place.start.column)?;
        map.serialize_entry("message", &self.1.message)?;
        map.end()
    }
}

impl Serialize for Placed<'_, Fix> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let mut map = output.serialize_map(None)?;
        map.serialize_entry("title", &self.1.title)?;
        map.serialize_entry("level", self.1.level.name())?;
        map.serialize_entry("edits", &Placed(self.0, &*self.1.edits))?;
        map.end()
    }
}

impl Serialize for Placed<'_, Edit> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let mut map = map_with_place(output, &self.0.of(&self.1.location))?;
        map.serialize_entry("text", &self.1.text)?;
        map.end()
    }
}

impl<'a, T> Serialize for Placed<'a, [T]>
where
    Placed<'a, T>: Serialize,
{
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(self.1.iter().map(|item| Placed(self.0, item)))
    }
}

/// JSON lets some characters stand that a terminal would obey. This escapes them too.
struct Printable;

impl Formatter for Printable {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut copied = 0;
        for (at, found) in text.match_indices(is_unprintable) {
            out.write_all(&text.as_bytes()[copied..at])?;
            found.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            copied = at + found.len();
        }
        out.write_all(&text.as_bytes()[copied..])
    }
}
