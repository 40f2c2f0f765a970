//! nvcc includes CUDA's runtime before a source's first line. The HIP compiler includes nothing.

use hiplint_mappings::headers;
use hiplint_syntax::Include;

use crate::fix::aliases;
use crate::{Edit, File, FilePath, Route, Span, edits};

const HIP_RUNTIME: &str = "hip/hip_runtime.h";

/// Has a source include the runtime, or the compat header, ahead of all that could depend on it.
pub(super) fn edits(file: File<'_>, compat_header: Option<&FilePath>) -> Vec<Edit> {
    if file.is_header()
        || !(file.has_extension(&["cu"]) || file.mentions("__global__"))
        || file.syntax().code().is_empty() && file.skim().includes.is_empty()
    {
        return Vec::new();
    }
    let is_in_sight = || {
        let mut files = file.closure().filter(|&file| !file.is_support_header());
        files.any(|file| file.skim().includes.iter().any(|i| file.header_name(i) == HIP_RUNTIME))
    };
    let lines = match (file.route(), compat_header) {
        (Route::Cuda, Some(header)) if file.project().file(header).is_some() => {
            let header = edits::quoted_path(file.folder(), header);
            return first_of_all(file, &header);
        }
        (Route::Cuda, None) => return first_of_all(file, &format!("<{HIP_RUNTIME}>")),
        (Route::Hip, _) if !is_in_sight() => format!("#include <{HIP_RUNTIME}>\n"),
        (Route::Dual, _) if !is_in_sight() => {
            format!("{}\n#include <{HIP_RUNTIME}>\n#endif\n", aliases::amd_guard(file,))
        }
        _ => return Vec::new(),
    };
    vec![at_the_top(file, &lines)]
}

/// Only the system's headers may stand before it, since they neither use nor disturb the runtime.
fn first_of_all(file: File<'_>, header: &str) -> Vec<Edit> {
    let syntax = file.syntax();
    let is_it = |include: &&Include| {
        !include.is_conditional && file.header_name(include) == header.trim_matches(['<', '>', '"'])
    };
    let Some(present) = file.skim().includes.iter().find(is_it) else {
        return vec![at_the_top(file, &format!("#include {header}\n"))];
    };
    let is_systems = |(include, own): (&Include, Option<File<'_>>)| {
        let name = file.header_name(include);
        own.is_none() && !include.is_quoted && headers::cuda(name).is_none()
    };
    let is_earlier = |offset: u32| offset < present.name.start;
    let is_late = file.includes().any(|found| is_earlier(found.0.name.start) && !is_systems(found))
        || file.skim().defined.iter().chain(&file.skim().tested).any(|name| is_earlier(name.start))
        || syntax.code().first().is_some_and(|code| is_earlier(code.span().start));
    let Some(directive) = syntax.directive_at(present.name.start).filter(|_| is_late) else {
        return Vec::new();
    };
    let tokens = Span::new(directive.span().start, directive.operands().span().end);
    let (start, end) = (
        edits::line_start(file.text(), tokens.start),
        edits::next_line_start(file.text(), tokens.end),
    );
    let is_alone = file.text()[start as usize..end as usize].trim() == &file.text()[tokens];
    let removal = is_alone.then(|| edits::replace(file.at(Span::new(start, end)), ""));
    removal.into_iter().chain([at_the_top(file, &format!("#include {header}\n"))]).collect()
}

/// Below the comments that open the file, and above one that describes its first line of code.
pub(super) fn at_the_top(file: File<'_>, lines: &str) -> Edit {
    let (syntax, text) = (file.syntax(), file.text());
    let first_code = syntax.code().first().map_or(u32::MAX, |token| token.span().start);
    let first_directive =
        syntax.directives().next().map_or(u32::MAX, |directive| directive.span().start);
    let first = first_code.min(first_directive);
    let line_starts =
        syntax.comments().iter().take_while(|comment| comment.end <= first).filter_map(|comment| {
            let next = edits::next_line_start(text, comment.end);
            let rest = &text[next as usize..];
            let ends_line = text[comment.end as usize..next as usize].trim().is_empty();
            let after_gap = edits::next_line_start(text, next);
            (ends_line && rest.starts_with(['\n', '\r', '#'])).then_some(if rest.starts_with('#') {
                next
            } else {
                after_gap
            })
        });
    edits::replace(file.at(Span::at(line_starts.last().unwrap_or(0))), lines)
}
