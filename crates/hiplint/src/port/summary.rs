//! How a port ends: what changed, and what needs a person.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hiplint_core::{FileChange, Ported, Span};
use hiplint_workspace::paths;

use crate::output::Format;
use crate::places::{Places, Shown};
use crate::projects::{self, OpenProject};
use crate::terminal::{Sink, counted, printable};

pub enum Outcome {
    /// As a diff.
    Shown,
    Written,
    Copied {
        from: PathBuf,
        to: PathBuf,
    },
}

pub fn print(
    mut projects: Vec<OpenProject>,
    ports: Vec<Ported>,
    outcome: &Outcome,
    skipped: usize,
    here: &Path,
) -> Result<()> {
    // The files of a copy are named from its own folder.
    let base = if let Outcome::Copied { from, .. } = outcome { from } else { here };
    let coverage = projects::coverage(&projects);
    let (mut files, mut mended, mut renamed, mut kernels) = (Vec::new(), BTreeMap::new(), 0, 0);
    let (mut remaining, mut places_left) = (Vec::new(), 0);
    for (open, mut ported) in projects.iter_mut().zip(ports) {
        places_left += ported.remaining.len();
        ported.remaining = hiplint_core::group_repeats(&ported.project, ported.remaining);
        // Lines are counted in the files that are on the disk now.
        match outcome {
            Outcome::Shown => {
                for location in ported.remaining.iter_mut().map(|finding| &mut finding.location) {
                    if let Some(change) =
                        ported.changes.iter().find(|change| change.path == location.path)
                    {
                        location.span = Span::at(offset_before(change, location.span.start));
                    }
                }
            }
            Outcome::Written | Outcome::Copied { .. } => open.project = ported.project,
        }
        files.extend(
            ported.changes.iter().map(|change| (open.name(base, &change.path), size(change))),
        );
        ported
            .mended
            .iter()
            .for_each(|(rule, count)| *mended.entry(rule.name).or_insert(0) += count);
        renamed += ported.renamed;
        kernels += ported.kernels_with_32_lanes;
        remaining.push(ported.remaining);
    }
    let places: Vec<Places> = projects.iter().map(|open| Places::new(open, base)).collect();
    let remaining = Shown::sorted(places.iter().zip(remaining));

    let mut sink = if matches!(outcome, Outcome::Shown) { Sink::stderr() } else { Sink::stdout() };
    sink.write(|out, palette| {
        let (strong, faint, good) = (palette.strong, palette.faint, palette.added);
        let changed = counted(files.len(), "file");
        match outcome {
            Outcome::Copied { to, .. } => {
                let to = paths::relative(here, to);
                writeln!(out, "{strong}Wrote a copy to {}, with {changed} changed.{strong:#}", printable(&to))?
            }
            _ if files.is_empty() => writeln!(out, "{strong}Nothing to change.{strong:#}")?,
            Outcome::Shown => writeln!(out, "{strong}Would change {changed}.{strong:#} `--write` applies this.")?,
            Outcome::Written => writeln!(out, "{strong}Changed {changed}.{strong:#}")?,
        }
        for (name, size) in &files {
            writeln!(out, "  {} {faint}({size}){faint:#}", printable(name))?;
        }
        if renamed > 0 {
            writeln!(out, "Renamed {} to HIP's.", counted(renamed, "name"))?;
        }
        if kernels > 0 {
            writeln!(out, "Kept 32-lane warps in {}.", counted(kernels, "kernel"))?;
        }
        if !mended.is_empty() {
            let rules: Vec<String> = mended.iter().map(|(rule, count)| format!("{rule} ({count})")).collect();
            writeln!(out, "Mended {}.", rules.join(", "))?;
        }
        if !remaining.is_empty() {
            writeln!(out)?;
            Format::Concise.print(out, palette, &remaining)?;
        }
        writeln!(out)?;
        coverage.iter().try_for_each(|line| writeln!(out, "{faint}{line}{faint:#}"))?;
        match places_left {
            0 if skipped > 0 => writeln!(out, "{strong}Skipped {}.{strong:#} Nothing else needs a person.", counted(skipped, "file")),
            0 => writeln!(out, "{good}Nothing needs a person.{good:#}"),
            1 => writeln!(out, "{strong}1 place needs a person.{strong:#} `hiplint explain RULE` says what to do."),
            count => writeln!(out, "{strong}{count} places need a person.{strong:#} `hiplint explain RULE` says what to do."),
        }
    })
}

fn size(change: &FileChange) -> String {
    if change.before.is_some() { counted(change.edits.len(), "edit") } else { "new".to_owned() }
}

/// Where an offset of the changed text was before. Within an edit, that is the edit's start.
fn offset_before(change: &FileChange, offset: u32) -> u32 {
    let (mut before, mut after) = (0, 0);
    for (span, text) in &change.edits {
        let start = after + (span.start - before);
        if offset < start {
            break;
        }
        (before, after) = (span.end, start + text.len() as u32);
        if offset < after {
            return span.start;
        }
    }
    before + (offset - after)
}
