//! The compat header's text. It only grows, since its user may add to it too.

use std::collections::{BTreeMap, BTreeSet};

use hiplint_mappings::headers::{Header, Language, Replacement};
use hiplint_mappings::names::Kind;
use hiplint_project::is_aliasable;
use hiplint_semantic::cuda_names::{Entry, Symbol};
use hiplint_syntax::{Branch, ItemKind};

use crate::port::generated;
use crate::{Edit, File, FilePath, Project, Span, edits};

/// Its first line, by which a later run knows it.
const MARK: &str = "// Gives CUDA's names to HIP.";
const HIP_RUNTIME: &str = "#include <hip/hip_runtime.h>";

/// Whether there is no such file, or one that `port` has written.
pub fn may_hold_compat_header(project: &Project, path: &str) -> bool {
    project.peek(path).is_none_or(|text| text.starts_with(MARK) && text.contains(HIP_RUNTIME))
}

/// A name, and the lines that alias it.
pub(super) fn alias(symbol: Symbol<'_>) -> Option<(&'static str, String)> {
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

/// What the header must hold.
#[derive(Default)]
pub(super) struct Contents<'p> {
    pub(super) aliases: BTreeSet<(&'static str, String)>,
    /// The macros that AMD's headers must see.
    pub(super) options: BTreeSet<&'static str>,
    /// The other generated headers, and whether each is for C++ alone.
    pub(super) generated: BTreeSet<(&'p FilePath, bool)>,
    for_amd: Vec<Include<'p>>,
    for_nvidia: Vec<Include<'p>>,
}

struct Include<'p> {
    name: &'p str,
    language: Language,
    is_optional: bool,
}

impl<'p> Contents<'p> {
    /// Includes CUDA's header `name` for NVIDIA, and `hip` for AMD.
    pub(super) fn include(&mut self, name: &'p str, header: Header, hip: Replacement) {
        let is_optional = header.library.is_separate();
        self.for_nvidia.push(Include { name, language: header.language(), is_optional });
        if let Replacement::Renamed(name) = hip {
            self.for_amd.push(Include { name, language: header.hip_language(), is_optional });
        }
    }

    /// Creates the header, or adds what it lacks.
    pub(super) fn write(&self, project: &Project, path: &FilePath) -> Vec<Edit> {
        if let Some(header) = project.file(path) {
            let additions = self.additions(header).into_iter();
            return additions
                .map(|(at, text)| edits::replace(header.at(Span::at(at)), text))
                .collect();
        }
        let mut text = skeleton(path);
        let draft = project.with_changes([(path.clone(), Some(text.as_str().into()))]);
        let additions = draft.file(path).map(|header| self.additions(header)).unwrap_or_default();
        additions.iter().rev().for_each(|(&at, lines)| text.insert_str(at as usize, lines));
        vec![generated::creation(path, text)]
    }

    /// The lines to insert at each offset.
    fn additions(&self, header: File<'_>) -> BTreeMap<u32, String> {
        let (syntax, text) = (header.syntax(), header.text());
        let mut added: BTreeMap<u32, String> = BTreeMap::new();
        let runtime = text.find(HIP_RUNTIME).map(|at| at as u32);
        let Some((runtime, amd)) = runtime.and_then(|at| Some((at, syntax.branch_at(at)?))) else {
            return added;
        };
        let mut add_after = |offset: u32, lines: String| {
            if !lines.is_empty() {
                *added.entry(edits::next_line_start(text, offset)).or_default() += &lines;
            }
        };
        let options = self.options.iter().filter(|name| !syntax.mentions(name));
        add_after(runtime, options.map(|name| format!("#define {name} 1\n")).collect());
        let includes_end = end_of_includes(header, amd);
        add_after(includes_end, includes(header, &self.for_amd, "__HIP__"));

        let macros =
            syntax.items().filter(|it| it.kind() == ItemKind::Macro).filter_map(|it| it.name());
        let is_for_amd = |at| syntax.branch_at(at).is_some_and(|it| it.index() == amd.index());
        let present: Vec<_> = macros
            .filter(|name| is_aliasable(name.text()) && is_for_amd(name.span().start))
            .collect();
        for (cuda, lines) in self.aliases.iter().filter(|(cuda, _)| !syntax.mentions(cuda)) {
            let earlier = present.iter().rfind(|name| name.text() < *cuda);
            let earlier = earlier.and_then(|name| syntax.directive_at(name.span().start));
            add_after(earlier.map_or(includes_end, |line| line.span().end), lines.clone());
        }

        let last = amd.conditional().last().unwrap_or(amd);
        if last.index() != amd.index() {
            add_after(
                end_of_includes(header, last),
                includes(header, &self.for_nvidia, "__CUDACC__"),
            );
        }
        let is_new = |path: &FilePath| {
            header.includes().all(|(_, own)| own.is_none_or(|it| it.path() != path))
        };
        for &(path, is_cpp) in self.generated.iter().filter(|(path, _)| is_new(path)) {
            let line = format!("#include {}\n", edits::quoted_path(header.folder(), path));
            let lines = if is_cpp { format!("#ifdef __cplusplus\n{line}#endif\n") } else { line };
            add_after(last.closer().map_or(runtime, |endif| endif.span().end), lines);
        }
        added
    }
}

/// An offset in the line of the branch's last include, or of the `#endif` that encloses that.
fn end_of_includes<'p>(header: File<'p>, branch: Branch<'p>) -> u32 {
    let mut places = header.skim().includes.iter().map(|include| include.name.start);
    let Some(last) = places.rfind(|&at| branch.span().contains(at)) else {
        return branch.directive().span().end;
    };
    let around = std::iter::successors(header.syntax().branch_at(last), |inner| inner.parent());
    let outermost = around.take_while(|inner| inner.index() != branch.index()).last();
    let endif = outermost.and_then(|inner| inner.conditional().last()?.closer());
    endif.map_or(last, |endif| endif.span().end)
}

/// Those that the header lacks. Every file reads them now, so each is kept from the compilers that
/// cannot read it, and from the machines that lack its library.
fn includes(header: File<'_>, wanted: &[Include<'_>], device_compiler: &str) -> String {
    let mut seen: BTreeSet<&str> =
        header.skim().includes.iter().map(|include| header.header_name(include)).collect();
    let mut by_language: BTreeMap<Language, String> = BTreeMap::new();
    for &Include { name, language, is_optional } in wanted.iter().filter(|it| seen.insert(it.name))
    {
        let line = format!("#include <{name}>\n");
        *by_language.entry(language).or_default() += &match is_optional {
            true => format!("#if __has_include(<{name}>)\n{line}#endif\n"),
            false => line,
        };
    }
    let guarded = by_language.into_iter().map(|(language, lines)| match language {
        Language::C => lines,
        Language::Cpp => format!("#ifdef __cplusplus\n{lines}#endif\n"),
        Language::Device => format!("#ifdef {device_compiler}\n{lines}#endif\n"),
    });
    guarded.collect()
}

fn skeleton(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    let guard: String = name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' })
        .collect();
    format!(
        "{MARK} hiplint wrote this file, and adds to it. So may you.
#ifndef HIPLINT_{guard}
#define HIPLINT_{guard}

#if defined(__HIP_PLATFORM_AMD__) || defined(__HIP__)
{HIP_RUNTIME}
#else
#include <cuda_runtime.h>
#endif

#endif
"
    )
}
