//! The support header, which gives every GPU 32-lane warps, and the includes that find it.

use hiplint_project::support_header::{FILE_STEM, is_its_text};
use hiplint_semantic::lanes::support::NAMESPACE;

use crate::port::generated::{self, Kind, including_in_brackets};
use crate::{Edit, File, Project};

pub(in crate::port) const TEXT: &str = include_str!("hiplint_warp.h");
const KIND: Kind = Kind { stem: FILE_STEM, is_its_text };

/// Includes the header in the files where these edits use it, and creates it unless the project
/// has it. The edits are sorted.
pub(super) fn bring_to(project: &Project, edits: &[Edit]) -> Vec<Edit> {
    let uses = edits.iter().filter(|edit| edit.text.contains(NAMESPACE));
    let mut needs: Vec<(File<'_>, u32)> = uses
        .filter_map(|edit| Some((project.file(&edit.location.path)?, edit.location.span.start)))
        .collect();
    needs.dedup_by_key(|&mut (file, _)| file);
    // Its namespace cannot be opened inside another, or in a function, so it must be there already.
    let outer: Vec<_> = needs.iter().flat_map(|&(file, _)| including_in_brackets(file)).collect();
    needs.extend(outer);
    needs.retain(|(file, _)| {
        let mut includes = file.includes();
        !includes
            .any(|(include, own)| !include.is_conditional && own.is_some_and(File::is_warp_header))
    });
    if needs.is_empty() {
        return Vec::new();
    }
    let files: Vec<File<'_>> = needs.iter().map(|&(file, _)| file).collect();
    let path = KIND.path_for(project, &files);
    let includes =
        needs.iter().map(|&(file, first_use)| generated::include(file, &path, first_use));
    let creation = || generated::creation(&path, TEXT.replace("\r\n", "\n"));
    includes.chain(project.peek(&path).is_none().then(creation)).collect()
}
