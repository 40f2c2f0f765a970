//! The includes that a rename does not settle: those that ROCm lacks, those that CUDA's headers
//! bring and HIP's do not, and those that need a macro first.

use hiplint_mappings::headers::{self, Header};
use hiplint_semantic::cuda_names::Neighbours;
use hiplint_syntax::{Directive, Include};

use crate::fix::names;
use crate::{Edit, File, Finding, Route, Span, edits};

/// An include of one of the vendors' headers, in a branch that AMD may compile.
pub(super) struct VendorInclude<'p> {
    pub(super) include: &'p Include,
    pub(super) directive: Directive<'p>,
    pub(super) header: Header,
}

pub(super) fn vendor_includes(file: File<'_>) -> impl Iterator<Item = VendorInclude<'_>> {
    file.includes().filter(|(_, own)| own.is_none()).filter_map(move |(include, _)| {
        let name = file.header_name(include);
        let header = headers::cuda(name).or_else(|| headers::hip(name).next())?;
        let directive = file.syntax().directive_at(include.name.start)?;
        let presence = file.presence_at(include.name.start);
        (presence.on_amd() || presence.is_dropped()).then_some(VendorInclude {
            include,
            directive,
            header,
        })
    })
}

/// Whether the sorted `findings` say that HIP lacks what stands at this place.
pub(super) fn is_reported(findings: &[Finding], file: File<'_>, place: Span) -> bool {
    let start = findings.partition_point(|it| {
        (&it.location.path, it.location.span.start) < (file.path(), place.start)
    });
    let mut here = findings[start..]
        .iter()
        .take_while(|it| it.location.path == *file.path() && it.location.span.start < place.end);
    here.any(|finding| finding.rule.name == super::LACK_RULE)
}

/// Whether ROCm lacks the header, and the code needs nothing of it that no stand-in gives.
pub(super) fn is_needless(
    file: File<'_>,
    found: &VendorInclude<'_>,
    neighbours: &Neighbours<'_>,
    findings: &[Finding],
) -> bool {
    let declared: Vec<&str> = found.header.declares().collect();
    !declared.is_empty()
        && is_reported(findings, file, found.directive.span())
        && !neighbours.mention(&declared)
}

/// The macros that must be defined before the header, for the calls that the code makes.
pub(super) fn options(header: Header, neighbours: &Neighbours<'_>) -> Vec<&'static str> {
    let needed = header.options().filter(|option| neighbours.mention(option.signs));
    needed.map(|option| option.name).collect()
}

/// With `has_compat_header`, what differs between the vendors is left for that header to take.
pub(super) fn edits(file: File<'_>, findings: &[Finding], has_compat_header: bool) -> Vec<Edit> {
    let (neighbours, is_new) = (Neighbours::of(file), file.route() == Route::Cuda);
    let is_ours = !(is_new && has_compat_header);
    let (mut all, mut added) = (Vec::new(), Vec::new());
    for found in vendor_includes(file) {
        let is_needless = is_needless(file, &found, &neighbours, findings);
        if !is_needless && !is_new {
            continue;
        }
        let mut lines = String::new();
        for brought in found.header.brings().filter(|&it| !includes(file, it)) {
            let declared: Vec<&str> = brought.declares().collect();
            if !added.contains(&brought.path)
                && (declared.is_empty() || neighbours.mention(&declared))
            {
                lines += &format!("#include <{}>\n", brought.path);
                added.extend((!found.include.is_conditional).then_some(brought.path));
            }
        }
        if is_ours && is_new {
            let unset =
                options(found.header, &neighbours).into_iter().filter(|it| !file.mentions(it));
            lines.extend(unset.map(|name| format!("#define {name} 1\n")));
        }
        let start = edits::line_start(file.text(), found.directive.span().start);
        all.extend((!lines.is_empty()).then(|| edits::replace(file.at(Span::at(start)), lines)));
        if is_ours && is_needless {
            all.push(match file.route() {
                Route::Cuda | Route::Hip => names::remove_line(found.directive),
                _ => names::for_nvidia_alone(file, found.directive),
            });
        }
    }
    all
}

/// Whether the file, or one that it includes, includes the header under either vendor's name.
fn includes(file: File<'_>, header: Header) -> bool {
    let is_it = |found: VendorInclude<'_>| found.header.hip == header.hip;
    file.closure().filter(|it| !it.is_support_header()).flat_map(vendor_includes).any(is_it)
}
