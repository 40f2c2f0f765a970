//! Which error codes' texts a search would accept, on each vendor's GPUs.

use std::sync::LazyLock;

use hiplint_mappings::error_texts::{self, Getter};
use hiplint_mappings::errors::{self, Api, ErrorCode};
use hiplint_mappings::strings::Extent;

static CODES: LazyLock<Vec<ErrorCode>> = LazyLock::new(|| errors::all().collect());

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub text: String,
    pub extent: Extent,
    pub ignores_case: bool,
}

impl Pattern {
    pub fn accepts(&self, text: &str) -> bool {
        let (text, wanted) = (text.as_bytes(), self.text.as_bytes());
        let is_wanted = |part: &[u8]| {
            if self.ignores_case { part.eq_ignore_ascii_case(wanted) } else { part == wanted }
        };
        let Some(spare) = text.len().checked_sub(wanted.len()) else { return false };
        match self.extent {
            Extent::Whole => is_wanted(text),
            Extent::Start => is_wanted(&text[..wanted.len()]),
            Extent::End => is_wanted(&text[spare..]),
            Extent::Anywhere => (0..=spare).any(|at| is_wanted(&text[at..at + wanted.len()])),
        }
    }

    pub fn fit(&self, getter: Getter) -> Fit {
        let accepted = |api: Api| {
            let fits = |code: &&ErrorCode| {
                code.api == api && getter.text_of(code).is_some_and(|text| self.accepts(text))
            };
            let mut codes: Vec<ErrorCode> = CODES.iter().filter(fits).copied().collect();
            codes.dedup_by_key(|code| code.number);
            codes
        };
        Fit { on_cuda: accepted(getter.cuda_api()), on_hip: accepted(Api::Hip) }
    }

    /// What is left for an error's own text, if the pattern starts as `CUDA error: ` does.
    pub fn without_label(&self) -> Self {
        let text = self.text.rsplit_once(": ").map_or(&*self.text, |(_, rest)| rest);
        Self { text: text.to_owned(), extent: Extent::Anywhere, ..*self }
    }

    /// The function whose text this must be meant for, if nothing else would say such a thing.
    pub fn only_fits(&self) -> Option<Getter> {
        if let Some(code) = errors::by_name(&self.text) {
            // A table of names, as in a translator or in bindings, compares whole ones.
            let is_search = self.extent == Extent::Anywhere;
            return Getter::ALL
                .into_iter()
                .find(|g| is_search && g.gives_name && g.api == code.api);
        }
        let is_labelled = ["CUDA error: ", "HIP error: "].iter().any(|l| self.text.contains(l));
        let own = self.without_label();
        let is_telling =
            error_texts::is_telling(&own.text) || (is_labelled && own.text.contains(' '));
        Getter::ALL.into_iter().find(|&g| is_telling && !g.gives_name && !own.fit(g).is_empty())
    }
}

/// Whether a literal is enough of some error's message or name to be worth a closer look.
pub(super) fn may_be_about_an_error(literal: &str) -> bool {
    const SHORTEST: usize = 6;
    static ALL_TEXTS: LazyLock<String> = LazyLock::new(|| {
        let texts = CODES.iter().flat_map(|code| [code.name, code.message.unwrap_or_default()]);
        texts.collect::<Vec<_>>().join("\n").to_ascii_lowercase()
    });
    let own = literal.rsplit_once(": ").map_or(literal, |(_, rest)| rest);
    own.len() >= SHORTEST && ALL_TEXTS.contains(&own.to_ascii_lowercase())
}

/// The codes whose text a pattern accepts.
#[derive(Debug, Clone, Default)]
pub struct Fit {
    pub on_cuda: Vec<ErrorCode>,
    pub on_hip: Vec<ErrorCode>,
}

impl Fit {
    pub fn is_empty(&self) -> bool {
        self.on_cuda.is_empty() && self.on_hip.is_empty()
    }

    /// The HIP codes that the pattern misses, though it accepts their counterparts on NVIDIA.
    pub fn missed_on_hip(&self) -> impl Iterator<Item = ErrorCode> {
        let counterparts = self.on_cuda.iter().filter_map(ErrorCode::on_hip);
        counterparts.filter(|hip| self.on_hip.iter().all(|found| found.number != hip.number))
    }

    /// The codes of `api`'s vendor, or else the other vendor's, which the author must have meant.
    pub fn meant(&self, api: Api) -> &[ErrorCode] {
        let (own, other) = if api == Api::Hip {
            (&self.on_hip, &self.on_cuda)
        } else {
            (&self.on_cuda, &self.on_hip)
        };
        if own.is_empty() { other } else { own }
    }
}
