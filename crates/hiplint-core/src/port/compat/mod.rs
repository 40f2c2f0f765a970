//! One source for both vendors: a generated header gives CUDA's names and headers to HIP, and each
//! file includes just that one.

mod text;

use hiplint_mappings::headers::Replacement;
use hiplint_semantic::cuda_names;
use hiplint_semantic::cuda_names::{Neighbours, Symbol};
use hiplint_syntax::Directive;
use rustc_hash::FxHashSet;

use self::text::Contents;
pub use self::text::may_hold_compat_header;
use super::generated::is_in_brackets;
use super::headers::{self, VendorInclude};
use crate::fix::names;
use crate::{Edit, File, FilePath, Finding, Project, Span, edits};

/// Moves into the header the names and includes that `files` use. `findings` are the files' own.
pub(super) fn edits<'p>(
    project: &'p Project,
    files: &[File<'p>],
    header: &FilePath,
    findings: &[Finding],
) -> Vec<Edit> {
    let mut mover = Mover {
        header,
        findings,
        asked: files.iter().copied().collect(),
        contents: Contents::default(),
        edits: Vec::new(),
    };
    let users = files.iter().filter(|file| file.path() != header);
    if users.filter(|&&file| mover.take(file)).count() > 0 {
        mover.edits.extend(mover.contents.write(project, header));
    }
    mover.edits
}

struct Mover<'a, 'p> {
    header: &'a FilePath,
    findings: &'a [Finding],
    asked: FxHashSet<File<'p>>,
    contents: Contents<'p>,
    edits: Vec<Edit>,
}

impl<'p> Mover<'_, 'p> {
    /// Returns whether the file needs the header.
    fn take(&mut self, file: File<'p>) -> bool {
        let mut uses = cuda_names::cuda_uses(file, &Symbol::is_renamed);
        uses.retain(|used| used.presence.on_nvidia());
        self.contents.aliases.extend(uses.iter().filter_map(|used| text::alias(used.symbol)));

        let (neighbours, mut moved, mut first_kept) = (Neighbours::of(file), Vec::new(), None);
        for found in headers::vendor_includes(file) {
            let used = uses.iter().find(|used| used.token.span().covers(found.include.name));
            let is_needless = headers::is_needless(file, &found, &neighbours, self.findings);
            if used.is_none() && !is_needless {
                continue;
            }
            let options = headers::options(found.header, &neighbours);
            self.contents.options.extend(options);
            if !found.header.stays_apart() && !is_configured(file, &found) {
                let name = file.header_name(found.include);
                let hip = if is_needless { Replacement::NotNeeded } else { found.header.hip };
                self.contents.include(name, found.header, hip);
                moved.push(found);
                continue;
            }
            self.edits.extend(match used.filter(|_| !is_needless) {
                Some(&used) => names::include_for_both(file, used),
                None => Some(names::for_nvidia_alone(file, found.directive)),
            });
            first_kept = first_kept.or((!found.include.is_conditional).then_some(found.directive));
        }

        let is_source = file.has_extension(&["cu"]);
        let own =
            || file.includes().filter(|(_, own)| own.is_some_and(|it| it.path() == self.header));
        let has_any = own().next().is_some() || !moved.is_empty();
        let mut has_it = own().any(|(include, _)| !include.is_conditional);
        has_it |= self.replace(file, &moved, has_it) || is_source;
        // A header that includes nothing of CUDA's may serve code for the CPU too.
        let leans_on_includers = first_kept.is_none()
            && file.is_header()
            && file.includers().next().is_some()
            && file.dependents().all(|includer| self.asked.contains(&includer));
        if !has_it && !has_any && !uses.is_empty() && !leans_on_includers {
            // The project's headers after CUDA's first one may use its names.
            let path = edits::quoted_path(file.folder(), self.header);
            let before = first_kept.map(|first| {
                let line = edits::line_start(file.text(), first.span().start);
                edits::replace(file.at(Span::at(line)), format!("#include {path}\n"))
            });
            self.edits.extend(before.or_else(|| edits::add_include(file, &path)));
            has_it = true;
        }
        if has_it {
            self.take_generated(file);
        }
        has_it || has_any || !uses.is_empty()
    }

    /// Leaves one include of the header in place of the moved ones, or one in each branch that had
    /// any. Returns whether every build now includes it.
    fn replace(&mut self, file: File<'p>, moved: &[VendorInclude<'p>], has_it: bool) -> bool {
        let path = edits::quoted_path(file.folder(), self.header);
        let first = moved.iter().find(|found| !found.include.is_conditional).filter(|_| !has_it);
        let is_general = has_it || first.is_some() || file.has_extension(&["cu"]);
        let mut branches = FxHashSet::default();
        for found in moved {
            let start = found.include.name.start;
            let branch = file.syntax().branch_at(start).map(|branch| branch.index());
            let stays = match first {
                Some(first) => first.include.name == found.include.name,
                None => !is_general && branches.insert(branch),
            };
            // `extern "C"` would not suit the other headers that it includes.
            let is_misplaced = stays && first.is_some() && is_in_brackets(file, start);
            self.edits.extend(is_misplaced.then(|| edits::add_include(file, &path)).flatten());
            self.edits.push(match found.directive.operands().first() {
                Some(name) if stays && !is_misplaced => edits::replace(name, &path),
                _ => names::remove_line(found.directive),
            });
        }
        first.is_some()
    }

    /// The file gets the other generated headers through this one too.
    fn take_generated(&mut self, file: File<'p>) {
        for (include, own) in file.includes().filter(|(include, _)| !include.is_conditional) {
            let directive = || file.syntax().directive_at(include.name.start);
            let generated = own.filter(|own| own.is_support_header());
            if let Some((generated, directive)) = generated.and_then(|it| Some((it, directive()?)))
            {
                self.contents.generated.insert((generated.path(), generated.is_warp_header()));
                self.edits.push(names::remove_line(directive));
            }
        }
    }
}

/// Whether the file defines a macro of the vendor's above the include, which must then stay below.
fn is_configured(file: File<'_>, found: &VendorInclude<'_>) -> bool {
    let is_above = |directive: &Directive<'_>| directive.span().start < found.include.name.start;
    let above = file.syntax().directives().take_while(is_above);
    let mut names =
        above.filter(|it| it.keyword() == "define").filter_map(|it| it.operands().first());
    names.any(|name| found.header.reads_macro(name.text()))
}
