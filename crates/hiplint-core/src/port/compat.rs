//! One source for both vendors: a generated header gives CUDA's names to HIP.

use std::collections::BTreeSet;

use hiplint_mappings::headers;
use hiplint_mappings::names::Kind;
use hiplint_semantic::cuda_names;
use hiplint_semantic::cuda_names::{Entry, Symbol, Use};
use hiplint_syntax::ItemKind;
use rustc_hash::FxHashSet;

use crate::fix::names;
use crate::{Edit, File, FilePath, Location, Project, Span, edits};

/// Its first line, by which a later run knows it.
const MARK: &str = "// Gives CUDA's names to HIP.";
const HIP_RUNTIME: &str = "#include <hip/hip_runtime.h>";

/// Whether there is no such file, or one that `port` has written.
pub fn may_hold_compat_header(project: &Project, path: &str) -> bool {
    project.peek(path).is_none_or(|text| text.starts_with(MARK) && text.contains(HIP_RUNTIME))
}

/// Aliases the names that `files` use, and has them include the header in place of CUDA's.
pub(super) fn edits<'p>(project: &'p Project, files: &[File<'p>], header: &FilePath) -> Vec<Edit> {
    let asked: FxHashSet<File<'p>> = files.iter().copied().collect();
    let (mut all, mut aliases, mut is_needed) = (Vec::new(), BTreeSet::new(), false);
    for &file in files.iter().filter(|file| file.path() != header) {
        let mut uses = cuda_names::cuda_uses(file, &Symbol::is_renamed);
        uses.retain(|used| used.presence.on_nvidia());
        is_needed |= !uses.is_empty() || file.has_extension(&["cu"]);
        aliases.extend(uses.iter().filter_map(|used| alias(used.symbol)));
        let include = edits::quoted_path(file.folder(), header);
        let mut has_it =
            file.includes().any(|(_, own)| own.is_some_and(|own| own.path() == header));
        let includes: Vec<&Use<'p>> = uses.iter().filter(|used| used.symbol.is_header()).collect();
        for &&used in &includes {
            if used.symbol.text == "cuda_runtime.h" {
                has_it |= used.presence.sure == used.presence.may;
                all.push(edits::replace(used, &include));
            } else {
                all.extend(names::include_for_both(file, used));
            }
        }
        // A header that includes nothing of CUDA's may serve code for the CPU too.
        let leans_on_includers = includes.is_empty()
            && file.is_header()
            && file.includers().next().is_some()
            && file.dependents().all(|includer| asked.contains(&includer));
        if !has_it && !uses.is_empty() && !leans_on_includers && !file.has_extension(&["cu"]) {
            // The project's headers after CUDA's first one may use its names.
            let mut vendors = file.includes().filter(|(i, own)| {
                own.is_none() && !i.is_conditional && headers::cuda(file.header_name(i)).is_some()
            });
            let line =
                vendors.next().map(|(first, _)| edits::line_start(file.text(), first.name.start));
            let before = line.map(|line| {
                edits::replace(file.at(Span::at(line)), format!("#include {include}\n"))
            });
            all.extend(before.or_else(|| edits::add_include(file, &include)));
        }
    }
    match project.file(header) {
        Some(existing) => all.extend(additions(existing, aliases)),
        None if is_needed => {
            let location = Location { path: header.clone(), span: Span::at(0) };
            all.push(Edit { location, text: text(header, aliases) });
        }
        None => {}
    }
    all
}

/// A name, and the lines that alias it.
fn alias(symbol: Symbol<'_>) -> Option<(&'static str, String)> {
    let Entry::Name(name) = symbol.entry else { return None };
    let (cuda, hip) = (name.name, symbol.hip().filter(|hip| !hip.contains(':'))?);
    let lines = match name.kind {
        Kind::Namespace => {
            format!("#ifdef __cplusplus\nnamespace {hip} {{}}\nnamespace {cuda} = {hip};\n#endif\n")
        }
        _ => format!("#define {cuda} {hip}\n"),
    };
    (!cuda.contains(':')).then_some((cuda, lines))
}

fn text(path: &str, aliases: BTreeSet<(&str, String)>) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    let guard: String = name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' })
        .collect();
    let aliases: String = aliases.into_iter().map(|(_, lines)| lines).collect();
    format!(
        "{MARK} hiplint wrote this file, and adds to it. So may you.
#ifndef HIPLINT_{guard}
#define HIPLINT_{guard}

#if defined(__HIP_PLATFORM_AMD__) || defined(__HIP__)
{HIP_RUNTIME}
{aliases}#else
#include <cuda_runtime.h>
#endif

#endif
"
    )
}

/// Puts each new alias after the last that sorts before it.
fn additions(header: File<'_>, aliases: BTreeSet<(&str, String)>) -> Vec<Edit> {
    let syntax = header.syntax();
    let Some(runtime) =
        header.text().find(HIP_RUNTIME).and_then(|at| syntax.directive_at(at as u32))
    else {
        return Vec::new();
    };
    let branch = |offset: u32| syntax.branch_at(offset).map(|branch| branch.index());
    let macros =
        syntax.items().filter(|item| item.kind() == ItemKind::Macro).filter_map(|item| item.name());
    let present: Vec<_> =
        macros.filter(|name| branch(name.span().start) == branch(runtime.span().start)).collect();
    let mut added: Vec<Edit> = Vec::new();
    for (cuda, lines) in aliases.into_iter().filter(|(cuda, _)| !syntax.mentions(cuda)) {
        let earlier = present.iter().rfind(|name| name.text() < cuda);
        let anchor =
            earlier.and_then(|name| syntax.directive_at(name.span().start)).unwrap_or(runtime);
        added.push(edits::insert_lines_after(anchor, &lines));
    }
    added
}
