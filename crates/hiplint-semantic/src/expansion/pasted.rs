//! The vendors' names that `##` makes, which no search for a spelling finds.

use std::sync::OnceLock;

use hiplint_mappings::names;
use hiplint_project::{Builds, File, FileId, NameHash};
use hiplint_syntax::{ExpandedToken, Item, ItemKind, Limit, Origin, Token, TokenKind, Tokens};
use rustc_hash::FxHashSet;

use super::{Effect, Preprocessor, index, is_macro_parameter, macros_with};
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
    invocation: u32,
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

    /// Where the expansion starts: at [`Self::used_at`], or at the macro that is handed that one.
    pub fn invocation(self) -> Option<Token<'p>> {
        self.token((self.file.id, self.data.invocation))
    }

    /// The name of the macro, where the file uses it.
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
    if sites.is_empty() {
        return Vec::new();
    }
    let (definers, mut plain) = (index::definers(file), FxHashSet::default());
    let bodies = |name: &str, bodies: &mut Vec<_>| {
        let hash = NameHash::of(name);
        let items =
            definers.get(&hash).into_iter().flatten().flat_map(|it| it.items_named(name, hash));
        bodies.extend(items.filter(|item| item.kind() == ItemKind::Macro).filter_map(Item::value));
    };
    sites.retain(|&site| reaches_first_piece(invocation_of(site), bodies, &mut plain));
    sites.into_iter().flat_map(|site| made_at(&mut preprocessor, site)).collect()
}

/// The macro's own name, or that of the list which it is handed to, as in `FOR_EACH_CODE(CASE)`.
fn invocation_of(site: Token<'_>) -> Token<'_> {
    let is_argument =
        (site.follows("(") || site.follows(",")) && (site.precedes(")") || site.precedes(","));
    let list = || site.node()?.as_argument()?.0.name();
    is_argument.then(list).flatten().unwrap_or(site)
}

/// Whether a word that starts a vendor's name stands in the invocation or in a macro that it leads
/// to. Test and logging macros paste a lot and recurse far, and have none. `plain` holds the
/// macros that are known to lead to none.
fn reaches_first_piece<'p>(
    site: Token<'p>,
    add_bodies: impl Fn(&str, &mut Vec<Tokens<'p>>),
    plain: &mut FxHashSet<&'p str>,
) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![site.through(site)]);
    pending.extend(site.parenthesized());
    let mut groups = 0;
    while let Some(tokens) = pending.pop() {
        for token in tokens.top_level() {
            let is_argument = token.kind() == TokenKind::Open && token.item() == site.item();
            // An invocation in a block is a site of its own.
            if !(is_argument && token.opens_block()) {
                pending.extend(token.inside());
                groups += usize::from(is_argument);
            }
            // Nested invocations would each read the rest again. An expansion has a budget.
            if groups > Limit::DEPTH {
                return true;
            }
            let word = token.text();
            if !token.is_identifier() || is_macro_parameter(token) {
                continue;
            }
            // Only the last word of an argument or of a body can end up in front of a `##`.
            let may_be_pasted =
                token.next().is_none_or(|next| matches!(next.text(), "##" | "," | ")"));
            if may_be_pasted && names::starts_a_name(word) {
                return true;
            }
            if !plain.contains(word) && seen.insert(word) {
                add_bodies(word, &mut pending);
            }
        }
    }
    plain.extend(seen);
    false
}

fn made_at<'p>(preprocessor: &mut Preprocessor<'p>, site: Token<'p>) -> Vec<Pasted> {
    let file = preprocessor.file;
    let invocation =
        Some(invocation_of(site)).filter(|&list| preprocessor.is_macro(list)).unwrap_or(site);
    // A pasted name that is a macro itself is gone from the result.
    let mut macros: Vec<ExpandedToken<'p>> = Vec::new();
    let variants = preprocessor.variants(invocation, Token::expand_around_blocks, &mut |name| {
        macros.extend(name.is_pasted().then(|| name.clone()));
        true
    });
    let numbered = variants.iter().enumerate();
    let results = numbered.flat_map(|(at, variant)| variant.tokens.iter().map(move |it| (it, at)));
    let mut made: Vec<_> = results.chain(macros.iter().map(|name| (name, 0))).collect();
    made.retain(|(name, _)| belongs_to(name, site, invocation));
    made.sort_by_key(|&(name, variant)| (name.text(), variant));
    made.dedup_by_key(|&mut (name, variant)| (name.text(), variant));
    let place = |token: Token<'p>| (file.of(token).id, token.span().start);
    let names = made.chunk_by(|a, b| a.0.text() == b.0.text()).filter_map(|same| {
        let Origin::Pasted { operator, pieces } = same[0].0.origin() else { return None };
        Some(Pasted {
            text: same[0].0.text().into(),
            used_at: site.span().start,
            invocation: invocation.span().start,
            operator: place(*operator),
            pieces: pieces.iter().copied().map(place).collect(),
            is_certain: same.len() == variants.len(),
        })
    });
    names.collect()
}

fn belongs_to<'p>(name: &ExpandedToken<'p>, site: Token<'p>, invocation: Token<'p>) -> bool {
    let Origin::Pasted { operator, pieces } = name.origin() else { return false };
    let arguments = invocation.parenthesized();
    let is_argument = |piece: Token<'p>| arguments.is_some_and(|list| list.contains(piece));
    let macro_of = |token: Token<'p>| Some(token.directive().and(token.item())?.name()?.text());
    // The argument may be a macro that stands for the piece.
    let is_given = |&piece: &Token<'p>| {
        is_argument(piece)
            || macro_of(piece).zip(arguments).is_some_and(|(own, list)| list.has(own))
    };
    name.is_identifier()
        && name.used_at() == Some(site)
        && pieces.first().is_some_and(|first| names::starts_a_name(first.text()))
        && !pieces.iter().any(|&piece| is_argument(piece) && is_macro_parameter(piece))
        && (site != invocation
            || pieces.iter().any(is_given)
            || macro_of(*operator) == Some(site.text()))
}
