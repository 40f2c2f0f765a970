//! What a macro's invocation becomes, as a file and its builds see it.
//!
//! | Question | Ask |
//! |---|---|
//! | What does this invocation expand to? | [`Preprocessor`] |
//! | Which names does `##` make in this file, or with this macro? | [`pasted_names`], [`names_pasted_by`] |
//! | Which macros in this file may lead to `##`, a launch or a call? | [`macros_with`], [`macros_leading_to`] |

mod index;
mod pasted;

use hiplint_project::{Builds, Definitions, File, NameHash};
use hiplint_syntax::{
    ExpandedToken, Expansion, Item, ItemKind, Limit, Located, MacroLookup, Origin, Token, limits,
};
use rustc_hash::FxHashMap;

pub use self::index::{Effect, macros_leading_to, macros_with};
pub use self::pasted::{PastedName, names_pasted_by, pasted_names};

/// Expands invocations for one file. It remembers its look-ups, so keep it for a whole question.
pub struct Preprocessor<'p> {
    file: File<'p>,
    builds: Builds,
    /// By the file of the invocation, and the name.
    known: FxHashMap<File<'p>, FxHashMap<String, Definitions<'p>>>,
    failures: usize,
}

impl<'p> Preprocessor<'p> {
    /// It knows the macros that any of `builds` may see.
    pub fn new(file: File<'p>, builds: Builds) -> Self {
        Self { file, builds, known: FxHashMap::default(), failures: 0 }
    }

    /// Whether the name is one of the project's macros where it stands.
    pub fn is_macro(&mut self, name: Token<'p>) -> bool {
        !self.definitions(name).is_empty()
    }

    /// Whether the name is a macro with parameters where it stands.
    pub fn takes_arguments(&mut self, name: Token<'p>) -> bool {
        self.definitions(name).iter().any(|definition| definition.parameter_list().is_some())
    }

    /// The `#define`s of the name that can be in force where it stands.
    pub fn definitions(&mut self, name: Token<'p>) -> Vec<Item<'p>> {
        self.candidates(name.text(), name)
    }

    /// What the invocation at `name` becomes: once, or several times where the builds or their
    /// options choose among definitions. Empty for a name that is no macro, and past a limit.
    pub fn expand(&mut self, name: Token<'p>) -> Vec<Expansion<'p>> {
        self.variants(name, Token::expand, &mut |_| true)
    }

    /// As [`Self::expand`], with each block of statements in the arguments left empty. Macros
    /// that repeat a block for each type nest, and would soon reach the limit.
    pub fn expand_around_blocks(&mut self, name: Token<'p>) -> Vec<Expansion<'p>> {
        self.variants(name, Token::expand_around_blocks, &mut |_| true)
    }

    /// As [`Self::expand_around_blocks`], and leaves the names that are `kept` as they are.
    pub fn expand_keeping(
        &mut self,
        name: Token<'p>,
        kept: fn(&str) -> bool,
    ) -> Vec<Expansion<'p>> {
        self.variants(name, Token::expand_around_blocks, &mut |name| !kept(name.text()))
    }

    /// `may_expand` is asked of each name that has a definition.
    fn variants(
        &mut self,
        site: Token<'p>,
        expand: fn(Token<'p>, &mut MacroLookup<'_, 'p>) -> Result<Expansion<'p>, Limit>,
        may_expand: &mut dyn FnMut(&ExpandedToken<'p>) -> bool,
    ) -> Vec<Expansion<'p>> {
        if self.failures >= limits::FAILED_EXPANSIONS || !self.is_macro(site) {
            return Vec::new();
        }
        let (mut found, mut count) = (Vec::new(), 1);
        while found.len() < count.min(limits::MACRO_VARIANTS) {
            let expansion = expand(site, &mut |name| {
                if matches!(name.origin(), &Origin::Source(token) if is_macro_parameter(token)) {
                    return None;
                }
                let candidates = self.candidates(name.text(), site);
                let last = candidates.last().filter(|_| may_expand(name))?;
                count = count.max(candidates.len());
                Some(*candidates.get(found.len()).unwrap_or(last))
            });
            match expansion {
                Ok(expansion) => found.push(expansion),
                Err(limit) => {
                    self.failures += 1;
                    self.file.reached(limit, site);
                    return Vec::new();
                }
            }
        }
        found
    }

    /// The definitions of `name` that the file of `site` sees, wherever they stand.
    fn known_definitions(&mut self, name: &str, site: Token<'p>) -> &Definitions<'p> {
        let (file, home, builds) = (self.file, self.file.of(site), self.builds);
        let known = self.known.entry(home).or_default();
        if !known.contains_key(name) {
            let mut found = macro_definitions(file, home, name);
            found.retain(|definition| definition.presence.may.meets(builds));
            known.insert(name.to_owned(), found);
        }
        &known[name]
    }

    /// The definitions of `name` that can be in force at `site`.
    fn candidates(&mut self, name: &str, site: Token<'p>) -> Vec<Item<'p>> {
        let (file, home, builds) = (self.file, self.file.of(site), self.builds);
        let all = self.known_definitions(name, site);
        // A macro's body is expanded later, where any definition may be in force.
        if all.is_empty() || site.directive().is_some() {
            return all.iter().map(|definition| definition.item).collect();
        }
        let start = |item: Item<'p>| (file.of(item) == home).then(|| item.place().1.start);
        let undone = last_undef(home, name, site, builds);
        let in_force = all.iter().map(|definition| definition.item).filter(|&item| {
            start(item) < Some(site.span().start) && (undone.is_none() || start(item) > undone)
        });
        in_force.collect()
    }
}

/// The macros that `home` sees, or else those that `file` brings to it.
fn macro_definitions<'p>(file: File<'p>, home: File<'p>, name: &str) -> Definitions<'p> {
    let hash = NameHash::of(name);
    if !index::may_see(home, hash) && (file == home || !index::may_see(file, hash)) {
        return Definitions::new();
    }
    let defines = |&(header, _): &(File<'p>, _)| header.may_define(hash);
    let mut found = file.definitions_in(name, home.own_scope().filter(defines));
    if found.is_empty() {
        found = file.definitions_in(name, file.scope().filter(defines));
    }
    found.retain(|definition| definition.item.kind() == ItemKind::Macro);
    found
}

/// Where the last `#undef` before `site` stands that is compiled wherever `site` is.
fn last_undef<'p>(home: File<'p>, name: &str, site: Token<'p>, builds: Builds) -> Option<u32> {
    let before = home.syntax().occurrences_in_directives(name, site.span().start);
    let is_sure = |&token: &Token<'p>| {
        let branch = home.syntax().branch_at(token.span().start);
        branch.is_none_or(|branch| branch.span().covers(site.span()))
            || (builds & home.presence(site).may) - home.presence(token).sure == Builds::NONE
    };
    before
        .rev()
        .take(limits::MACRO_NAMESAKES)
        .filter(|it| it.follows("undef"))
        .find(is_sure)
        .map(|token| token.span().start)
}

/// Whether the name stands in a macro's body for one of its arguments.
pub fn is_macro_parameter(token: Token<'_>) -> bool {
    let parameters = || token.item()?.parameter_list();
    token.directive().is_some()
        && parameters().is_some_and(|list| list.has(token.text()) || token.is("__VA_ARGS__"))
}
