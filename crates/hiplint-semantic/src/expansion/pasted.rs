//! The vendors' names that `##` makes, which no search for a spelling finds.

use std::sync::OnceLock;

use hiplint_mappings::names;
use hiplint_project::{Builds, File, FileId};
use hiplint_syntax::{ExpandedToken, Item, Origin, Token};
use rustc_hash::FxHashSet;

use super::{Effect, Preprocessor, is_macro_parameter, macros_with};
use crate::symbols;

/// A name that one invocation makes for AMD.
#[derive(Clone, Copy)]
pub struct PastedName<'p> {
    file: File<'p>,
    data: &'p Pasted,
}

/// A token, by its file and offset.
type Place = (FileId, u32);

struct Pasted {
    text: Box<str>,
    used_at: u32,
    operator: Place,
    pieces: Vec<Place>,
    is_certain: bool,
}

impl<'p> PastedName<'p> {
    fn token(self, (id, offset): Place) -> Option<Token<'p>> {
        self.file.project().by_id(id).syntax().token_at(offset)
    }

    pub fn text(self) -> &'p str {
        &self.data.text
    }

    /// The name of the invocation.
    pub fn used_at(self) -> Option<Token<'p>> {
        self.token((self.file.id, self.data.used_at))
    }

    /// The last `##` that joined it.
    pub fn operator(self) -> Option<Token<'p>> {
        self.token(self.data.operator)
    }

    /// The tokens that spell it, in the invocation's arguments and in macros.
    pub fn pieces(self) -> impl Iterator<Item = Token<'p>> {
        self.data.pieces.iter().filter_map(move |&place| self.token(place))
    }

    /// Whether it is made whichever of its macros' definitions the build takes.
    pub fn is_certain(self) -> bool {
        self.data.is_certain
    }
}

/// Each name that the file's invocations paste together and whose first piece starts a vendor's
/// name, in the order of the text.
///
/// A name belongs to the invocation that supplies its last missing piece. That may stand in a
/// macro's body, and then the uses of that macro do not repeat it.
pub fn pasted_names(file: File<'_>) -> impl Iterator<Item = PastedName<'_>> {
    let all = file.snapshot_table::<OnceLock<Vec<Pasted>>>().get_or_init(|| find(file));
    all.iter().map(move |data| PastedName { file, data })
}

/// The names that a macro joins or has a piece of, in each file that sees it.
pub fn names_pasted_by<'p>(file: File<'p>, item: Item<'p>) -> impl Iterator<Item = PastedName<'p>> {
    symbols::viewers(file, item).flat_map(pasted_names).filter(move |name| {
        name.pieces().chain(name.operator()).any(|token| item.tokens().contains(token))
    })
}

fn find(file: File<'_>) -> Vec<Pasted> {
    let names = macros_with(file, Effect::Paste);
    let mut sites: Vec<_> = names.iter().flat_map(|name| file.syntax().occurrences(name)).collect();
    sites.retain(|&site| site.is_code() && !site.follows("define"));
    sites.sort_by_key(|site| site.span());
    let mut preprocessor = Preprocessor::new(file, Builds::AMD);
    let mut plain = FxHashSet::default();
    sites.retain(|&site| reaches_first_piece(&mut preprocessor, site, &mut plain));
    sites.into_iter().flat_map(|site| made_at(&mut preprocessor, site)).collect()
}

/// Whether a word that starts a vendor's name stands in the invocation or in a macro that it leads
/// to. Test and logging macros paste a lot and recurse far, and have none. `plain` holds the words
/// that are known to lead to none.
fn reaches_first_piece<'p>(
    preprocessor: &mut Preprocessor<'p>,
    site: Token<'p>,
    plain: &mut FxHashSet<&'p str>,
) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![site.through(site)]);
    pending.extend(site.parenthesized());
    while let Some(tokens) = pending.pop() {
        for token in tokens.top_level() {
            // An invocation in a block is a site of its own.
            let is_block = token.item() == site.item() && token.opens_block();
            pending.extend(token.inside().filter(|_| !is_block));
            let word = token.text();
            if !token.is_identifier()
                || plain.contains(word)
                || is_macro_parameter(token)
                || !seen.insert(word)
            {
                continue;
            }
            if names::starts_a_name(word) {
                return true;
            }
            let definitions = preprocessor.known_definitions(word, site);
            pending.extend(definitions.iter().filter_map(|definition| definition.item.value()));
        }
    }
    plain.extend(seen);
    false
}

fn made_at<'p>(preprocessor: &mut Preprocessor<'p>, site: Token<'p>) -> Vec<Pasted> {
    let file = preprocessor.file;
    // A pasted name that is a macro itself is gone from the result.
    let mut macros: Vec<ExpandedToken<'p>> = Vec::new();
    let variants = preprocessor.variants(site, Token::expand_around_blocks, &mut |name| {
        macros.extend(name.is_pasted().then(|| name.clone()));
        true
    });
    let numbered = variants.iter().enumerate();
    let results = numbered.flat_map(|(at, variant)| variant.tokens.iter().map(move |it| (it, at)));
    let mut made: Vec<_> = results.chain(macros.iter().map(|name| (name, 0))).collect();
    made.retain(|(name, _)| belongs_to(name, site));
    made.sort_by_key(|&(name, variant)| (name.text(), variant));
    made.dedup_by_key(|&mut (name, variant)| (name.text(), variant));
    let place = |token: Token<'p>| (file.of(token).id, token.span().start);
    let names = made.chunk_by(|a, b| a.0.text() == b.0.text()).filter_map(|same| {
        let Origin::Pasted { operator, pieces } = same[0].0.origin() else { return None };
        Some(Pasted {
            text: same[0].0.text().into(),
            used_at: site.span().start,
            operator: place(*operator),
            pieces: pieces.iter().copied().map(place).collect(),
            is_certain: same.len() == variants.len(),
        })
    });
    names.collect()
}

fn belongs_to<'p>(name: &ExpandedToken<'p>, site: Token<'p>) -> bool {
    let Origin::Pasted { operator, pieces } = name.origin() else { return false };
    let arguments = site.parenthesized();
    let given = || pieces.iter().filter(|&&piece| arguments.is_some_and(|it| it.contains(piece)));
    let is_joined_here =
        || operator.item().and_then(Item::name).is_some_and(|it| it.is(site.text()));
    name.is_identifier()
        && pieces.first().is_some_and(|first| names::starts_a_name(first.text()))
        && name.used_at() == Some(site)
        && !given().any(|&piece| is_macro_parameter(piece))
        && (given().next().is_some() || is_joined_here())
}
