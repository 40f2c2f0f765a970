//! The project's `#define cudaX hipX` lines.

use std::sync::OnceLock;

use hiplint_mappings::names;
use hiplint_syntax::Span;

use crate::File;

#[derive(Default)]
struct AliasCount(OnceLock<usize>);

impl File<'_> {
    /// How many CUDA names it defines as HIP's, judged without lexing it.
    pub fn alias_count(self) -> usize {
        let is_alias = |&&name: &&Span| {
            let value = self.text()[name.end as usize..].trim_start_matches([' ', '\t', '_']);
            (value.starts_with("hip") || value.starts_with("HIP"))
                && is_aliasable(&self.text()[name])
        };
        *self
            .layout_table::<AliasCount>()
            .0
            .get_or_init(|| self.skim().defined.iter().filter(is_alias).count())
    }
}

/// Whether it is a name of CUDA's that HIP spells otherwise.
pub fn is_aliasable(name: &str) -> bool {
    names::cuda(name).is_some_and(|cuda| cuda.hip_name().is_some_and(|hip| hip != cuda.name))
}
