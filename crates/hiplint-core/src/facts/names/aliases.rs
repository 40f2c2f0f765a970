//! The project's `#define cudaX hipX` lines, and where a new one belongs.

use hiplint_syntax::{Item, ItemKind, Located};

use super::Symbol;
use crate::facts::{Builds, Presence};
use crate::{Edit, File, Route, Span, edits};

impl<'p> File<'p> {
    /// How many CUDA names it defines as HIP's, judged without lexing it.
    pub(in crate::facts) fn alias_count(self) -> usize {
        let is_alias = |&&name: &&Span| {
            let value = self.text()[name.end as usize..].trim_start_matches([' ', '\t', '_']);
            (value.starts_with("hip") || value.starts_with("HIP"))
                && is_aliasable(&self.text()[name])
        };
        *self
            .layout()
            .alias_count
            .get_or_init(|| self.skim().defined.iter().filter(is_alias).count())
    }

    /// The directive that opens a branch for AMD alone, above any include.
    pub fn amd_guard(self) -> &'static str {
        match self.route() {
            Route::Torch => "#ifdef USE_ROCM",
            _ => "#if defined(__HIP_PLATFORM_AMD__) || defined(__HIP__)",
        }
    }

    /// Defines `cuda` as `hip` for AMD alone: among the aliases that this file already sees, or
    /// else where its platform header includes HIP's. `None` if there is no such place.
    pub(super) fn alias_in_header(self, cuda: &str, hip: &str) -> Option<Edit> {
        let mut hosts: Vec<_> = self.scope().collect();
        hosts.retain(|(file, _)| !self.settings().excludes(file.path()));
        hosts.sort_by_key(|(file, _)| std::cmp::Reverse(file.alias_count()));
        let mut with_aliases = hosts.iter().take_while(|(file, _)| file.alias_count() > 0);
        let among_aliases = with_aliases.find_map(|&(host, included)| {
            let is_alias = |item: &Item<'p>| {
                item.kind() == ItemKind::Macro
                    && item.name().is_some_and(|name| is_aliasable(name.text()))
                    && self.serves_amd_alone(*item, included)
            };
            beside_aliases(host.syntax().items().filter(is_alias).collect(), cuda, hip)
        });
        among_aliases.or_else(|| {
            let mut platform_headers = hosts.iter().filter(|_| self.route() == Route::Dual);
            platform_headers.find_map(|&(host, included)| {
                let includes = host.skim().includes.iter();
                let mut of_hip = includes.filter(|i| host.header_name(i).starts_with("hip/"));
                let last = of_hip.rfind(|i| self.serves_amd_alone(host.at(i.name), included))?;
                let (at, lines) = (host.at(last.name), format!("#define {cuda} {hip}\n"));
                Some(edits::insert_lines_after(at, &format!("{}{lines}", edits::indentation(at))))
            })
        })
    }

    /// Whether all of this file's code sees a place on AMD, and none of it on NVIDIA.
    fn serves_amd_alone(self, place: impl Located<'p>, included: Presence) -> bool {
        let presence = included.and(self.presence(place));
        let first_code = self.syntax().code().first().map_or(u32::MAX, |token| token.span().start);
        let is_in_time = self.of(place) != self || place.place().1.start < first_code;
        is_in_time && !presence.on_nvidia() && presence.sure.meets(Builds::AMD_HOST)
    }

    /// Puts `lines` in a new branch for AMD at the top of this file.
    pub(crate) fn guarded_lines(self, lines: &str) -> Edit {
        edits::insert_in_preamble(self, &format!("{}\n{lines}#endif\n", self.amd_guard()))
    }
}

fn is_aliasable(name: &str) -> bool {
    Symbol::named(name).is_some_and(Symbol::is_renamed)
}

/// Keeps the aliases' order, indentation and alignment.
fn beside_aliases(aliases: Vec<Item<'_>>, cuda: &str, hip: &str) -> Option<Edit> {
    let name = |item: &Item<'_>| item.name().map_or(String::new(), |name| name.text().to_owned());
    let earlier = aliases.iter().filter(|item| *name(item) < *cuda).max_by_key(|item| name(item));
    let model = *earlier.or(aliases.first())?;
    let (source, span) = model.name()?.place();
    let line = edits::line_start(source.text(), span.start);
    let head = &source.text()[line as usize..span.start as usize];
    let gap = source.text()[span.end as usize..].bytes().take_while(|&byte| byte == b' ').count();
    let width = if gap > 1 { span.len() as usize + gap - 1 } else { 0 };
    let text = format!("{head}{cuda:width$} {hip}\n");
    Some(match earlier {
        Some(_) => edits::insert_lines_after(source.directive_at(span.start)?, &text),
        None => edits::replace((source, Span::at(line)), text),
    })
}
