//! The header that supplies what HIP lacks: who needs which stand-in, and the header's text.

use std::collections::{BTreeMap, BTreeSet};

use hiplint_mappings::mismatches::HALF_LOADS;
use hiplint_mappings::stand_ins::{self, StandIn};
use hiplint_mappings::{Availability, Library};
use hiplint_project::support_header::{STAND_INS_END, STAND_INS_STEM};
use hiplint_project::{Builds, threads};
use hiplint_semantic::cuda_names;

use super::generated::{self, Kind};
use super::headers::is_reported;
use crate::{Edit, File, FilePath, Finding, Project, Route, Span, edits};

const KIND: Kind = Kind { stem: STAND_INS_STEM, is_its_text: |text| text.contains(STAND_INS_END) };
const OPENING: &str = "\
// Supplies what CUDA has and HIP lacks. Written by hiplint, and yours to use under any licence.
//
// The functions are templates, so that a plain function of HIP's or of yours is chosen before them.
// Each part has a guard of its own, so that two of these files can meet in one program.
#pragma once

#if defined(__HIP_PLATFORM_AMD__) || defined(__HIP__)
#include <hip/hip_runtime.h>

";

/// A file, where it first needs a stand-in, and all that it needs.
struct Needs<'p> {
    file: File<'p>,
    first_use: u32,
    stand_ins: BTreeSet<StandIn>,
}

/// Writes the stand-ins that `files` need, and includes them. `findings` are the files' own.
pub(super) fn edits<'p>(
    project: &'p Project,
    files: &[File<'p>],
    findings: &[Finding],
) -> Vec<Edit> {
    let needs = threads::map(files, |&file| needs_of(file, findings));
    let mut wanted: BTreeMap<FilePath, BTreeSet<StandIn>> = BTreeMap::new();
    let (mut newcomers, mut theirs) = (Vec::new(), BTreeSet::new());
    for Needs { file, first_use, stand_ins } in needs.into_iter().flatten() {
        match header_in_sight(file) {
            Some(header) => wanted.entry(header.path().clone()).or_default().extend(stand_ins),
            None => {
                newcomers.push((file, first_use));
                let outer = generated::including_in_brackets(file);
                newcomers.extend(outer.filter(|&(outer, _)| header_in_sight(outer).is_none()));
                theirs.extend(stand_ins);
            }
        }
    }
    let mut all = Vec::new();
    if !newcomers.is_empty() {
        newcomers.sort_by_key(|&(file, first_use)| (file.path(), first_use));
        newcomers.dedup_by_key(|&mut (file, _)| file);
        let files: Vec<File<'p>> = newcomers.iter().map(|&(file, _)| file).collect();
        let path = KIND.path_for(project, &files);
        all.extend(newcomers.iter().map(|&(file, at)| generated::include(file, &path, at)));
        wanted.entry(path).or_default().extend(theirs);
    }
    all.extend(wanted.iter().filter_map(|(path, stand_ins)| supply(project, path, stand_ins)));
    all
}

fn needs_of<'p>(file: File<'p>, findings: &[Finding]) -> Option<Needs<'p>> {
    // Code that is new to AMD gets what it may need. Other code gets what it is known to need.
    let is_new = file.route() == Route::Cuda;
    let uses = cuda_names::cuda_uses(file, &|symbol| stand_ins::find(symbol.text).is_some());
    let oldest = file.settings().rocm;
    let named = uses.iter().filter(|used| {
        // These have no finding where they may load a half, or stand in a call that has one.
        let is_unsaid = (is_new && HALF_LOADS.contains(&used.symbol.text))
            || (used.symbol.library() == Library::CooperativeGroups
                && used.symbol.availability(oldest) != Availability::Always
                && is_reported(findings, file, Span::new(0, used.token.span().end)));
        is_reported(findings, file, used.token.span()) || (is_unsaid && used.presence.on_amd())
    });
    let mut calls = cuda_names::overloaded_calls(file);
    calls.retain(|call| {
        let is_supplied = |own: &hiplint_project::Definition<'p>| {
            own.presence.on_amd() && !file.of(own.item).is_support_header()
        };
        is_new || (call.is_certain && !file.definitions(call.name.text()).iter().any(is_supplied))
    });
    let places: Vec<_> = (named.map(|used| (used.token, used.symbol.text)))
        .chain(calls.iter().map(|call| (call.name, call.overload.stand_in)))
        .collect();
    let first_use = places.iter().map(|(token, _)| token.span().start).min()?;
    let stand_ins = places.iter().filter_map(|(_, name)| stand_ins::find(name)).collect();
    Some(Needs { file, first_use, stand_ins })
}

/// The header of stand-ins that the file includes in every build for AMD.
fn header_in_sight(file: File<'_>) -> Option<File<'_>> {
    let mut headers = file.own_scope().filter(|(header, _)| header.is_stand_in_header());
    headers.find(|(_, included)| included.sure.meets(Builds::AMD)).map(|(header, _)| header)
}

/// Creates the header, or adds what it lacks. What is there stays, with any edits of the user's.
fn supply(project: &Project, path: &FilePath, wanted: &BTreeSet<StandIn>) -> Option<Edit> {
    let mut ordered = Vec::new();
    wanted.iter().for_each(|&stand_in| add_with_needs(stand_in, &mut ordered));
    let Some(header) = project.file(path) else {
        let parts: String = ordered.into_iter().map(part).collect();
        let text = format!("{OPENING}{parts}{STAND_INS_END}\n#endif\n");
        return project.peek(path).is_none().then(|| generated::creation(path, text));
    };
    ordered.retain(|&stand_in| !header.mentions(&guard(stand_in)));
    let end = edits::line_start(header.text(), header.text().rfind(STAND_INS_END)? as u32);
    let parts: String = ordered.into_iter().map(part).collect();
    (!parts.is_empty()).then(|| edits::replace(header.at(Span::at(end)), parts))
}

fn add_with_needs(stand_in: StandIn, ordered: &mut Vec<StandIn>) {
    if !ordered.contains(&stand_in) {
        stand_in.needs().for_each(|needed| add_with_needs(needed, ordered));
        ordered.push(stand_in);
    }
}

/// The macro that is defined once a stand-in has been read.
fn guard(stand_in: StandIn) -> String {
    if stand_in.is_macro() {
        return stand_in.name.to_owned();
    }
    let words = stand_in.name.split(|c: char| !c.is_ascii_alphanumeric());
    let words = words.filter(|&word| !matches!(word, "" | "hiplint"));
    words.fold("HIPLINT_HAS".to_owned(), |guard, word| guard + "_" + word)
}

fn part(stand_in: StandIn) -> String {
    let (guard, code) = (guard(stand_in), stand_in.code());
    if stand_in.is_macro() {
        return format!("#ifndef {guard}\n{code}#endif\n\n");
    }
    let compiler = if stand_in.is_for_device { "__HIP__" } else { "__cplusplus" };
    // A macro of the function's name would garble its definition.
    let function = stand_in.name.split('(').next().filter(|name| !name.contains(':'));
    let no_macro = function.map_or(String::new(), |name| format!(" && !defined({name})"));
    format!(
        "#if defined({compiler}) && !defined({guard}){no_macro}\n#define {guard}\n{code}#endif\n\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_stand_ins_share_a_guard() {
        let guards: BTreeSet<String> = stand_ins::all().map(guard).collect();
        assert_eq!(guards.len(), stand_ins::all().count());
    }
}
