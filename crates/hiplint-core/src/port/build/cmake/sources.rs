//! CMake takes only `.hip` for HIP, so each folder with targets has to name its `.cu` files.

use std::collections::BTreeSet;

use hiplint_project::build::outline::cmake::Command;
use hiplint_project::paths;

use super::SYNTAX;
use super::commands::words;
use super::setup::Needs;
use crate::port::build::Build;
use crate::{File, Span, edits};

/// More files are found by a pattern.
const MOST_LISTED: usize = 3;

/// Lines for the end of a `CMakeLists.txt`, where all of its sources are known.
pub fn edit(
    build: &Build<'_>,
    needs: &Needs<'_>,
    file: File<'_>,
    commands: &[Command],
) -> Option<(Span, String)> {
    if file.has_extension(&["cmake"]) {
        return None;
    }
    let own = build.overview.targets().filter(|(folder, _)| *folder == file.folder());
    let sources = own.flat_map(|(_, sources)| sources).map(|&id| build.project.by_id(id));
    let relative = |source: File<'_>| {
        edits::quoted_path(file.folder(), source.path()).trim_matches('"').to_owned()
    };
    let sources: BTreeSet<String> =
        sources.filter(|own| own.has_extension(&["cu"])).map(relative).collect();
    if sources.is_empty() {
        return None;
    }
    let globs = |own: &Command| {
        own.name == "aux_source_directory"
            || (own.name == "file"
                && words(file.text(), own).iter().any(|word| word.starts_with("GLOB")))
    };
    let mut lines = Vec::new();
    let listed = if sources.len() <= MOST_LISTED && !commands.iter().any(globs) {
        sources.iter().map(|path| argument(path)).collect::<Vec<_>>().join(" ")
    } else {
        let pattern = |path: &String| match path.starts_with("../") {
            true => argument(&format!("{}/*.cu", paths::folder_of(path))),
            false => "*.cu".to_owned(),
        };
        let patterns: Vec<_> =
            sources.iter().map(pattern).collect::<BTreeSet<_>>().into_iter().collect();
        lines.push(format!("file(GLOB_RECURSE CU_FILES_FOR_HIP {})", patterns.join(" ")));
        "${CU_FILES_FOR_HIP}".to_owned()
    };
    lines.push(format!("set_source_files_properties({listed} PROPERTIES LANGUAGE HIP)"));
    if needs.shares_host_flags {
        lines.push("string(APPEND CMAKE_HIP_FLAGS \" ${CMAKE_CXX_FLAGS}\")".to_owned());
    }
    if build.keeps_cuda {
        let inner = lines.iter().map(|line| format!("{}{line}", SYNTAX.step));
        lines = [SYNTAX.if_on.to_owned()]
            .into_iter()
            .chain(inner)
            .chain([SYNTAX.end.to_owned()])
            .collect();
    }
    let start = if file.text().ends_with(['\n', '\r']) { "\n" } else { "\n\n" };
    Some((Span::at(file.text().len() as u32), format!("{start}{}\n", lines.join("\n"))))
}

/// A path as one argument, whatever characters it has.
fn argument(path: &str) -> String {
    if path.chars().all(|c| c.is_alphanumeric() || "/._-+*".contains(c)) {
        return path.to_owned();
    }
    let escaped = |c: char| "\\\"$;".contains(c).then_some('\\').into_iter().chain([c]);
    format!("\"{}\"", path.chars().flat_map(escaped).collect::<String>())
}
