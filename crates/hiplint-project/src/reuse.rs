//! Which of a file's items an edit inside one of its functions can bear on.
//!
//! An analysis gets from one item to another in two ways. It resolves a name that the item
//! mentions, or it searches for the mentions of the item's own name. The first is always assumed.
//! The second is assumed for the names that were searched for. Both are followed backwards here,
//! from the edited function, so it does not matter what was cached on the way.

use hiplint_syntax::{Item, ItemKind, Searches, SourceFile, TextChange, Token, limits};
use rustc_hash::FxHashSet;

use crate::{File, NameHash};

/// An edit that leaves all but the body of one function as it was.
pub struct BodyEdit {
    pub change: TextChange,
    /// The function's index, which like that of every other item is the same before and after.
    pub function: usize,
    /// The indices of the items whose findings may have changed.
    pub stale: FxHashSet<usize>,
}

impl<'p> File<'p> {
    /// What has changed since the file was `before`, whose analysis made `searches`. There is no
    /// answer after any other kind of edit, or one that reaches far.
    pub fn edit_since(self, before: File<'p>, searches: &Searches) -> Option<BodyEdit> {
        self.differs_alone_from(before).then_some(())?;
        let (old, new) = (before.syntax(), self.syntax());
        let change = TextChange::between(old.text(), new.text());
        let function = edited_function(old, new, change)?;
        let versions = [old.item(function), new.item(function)];
        let is_news = |name| searches.may_include(name) && old.mentions(name) != new.mentions(name);
        if versions.into_iter().flat_map(names_in).any(is_news) {
            return None;
        }
        let stale = self.reaching(versions, searches)?.into_iter();
        let stale =
            stale.filter(|item| std::ptr::eq(source(*item), new)).map(Item::index).collect();
        Some(BodyEdit { change, function, stale })
    }

    /// The items, in any file, from which an analysis can get to one of `edited`.
    fn reaching(self, edited: [Item<'p>; 2], searches: &Searches) -> Option<FxHashSet<Item<'p>>> {
        // No analysis has been through a file that has no tokens.
        let files: Vec<Self> = self.project().files().filter(|file| file.is_lexed()).collect();
        let mentions = |name: &'p str| files.iter().flat_map(move |f| f.syntax().occurrences(name));
        let (mut found, mut pending) = (FxHashSet::from_iter(edited), edited.to_vec());
        let (mut followed_up, mut followed_down) = (FxHashSet::default(), FxHashSet::default());
        while let Some(item) = pending.pop() {
            let mut next = Vec::new();
            for name in names_for(item).filter(|&name| followed_up.insert(name)) {
                // It is called without being named.
                (name != "operator").then_some(())?;
                next.extend(mentions(name).filter_map(Token::item));
                let starts = name.char_indices().skip(1).map(|(at, _)| &name[..at]);
                let pieces =
                    starts.flat_map(mentions).filter(|&piece| may_be_pasted(&files, piece));
                next.extend(pieces.filter_map(Token::item));
            }
            let sought = names_in(item).filter(|name| searches.may_include(name));
            for name in sought.filter(|&name| followed_down.insert(name)) {
                let hash = NameHash::of(name);
                next.extend(files.iter().flat_map(|file| file.items_named(name, hash)));
            }
            pending.extend(next.into_iter().filter(|&item| found.insert(item)));
            (found.len() <= limits::STALE_ITEMS).then_some(())?;
        }
        Some(found)
    }
}

fn source(item: Item<'_>) -> &SourceFile {
    hiplint_syntax::Located::source(item)
}

/// The function whose body holds the change, if every item is still what and where it was.
fn edited_function(old: &SourceFile, new: &SourceFile, change: TextChange) -> Option<usize> {
    let function = old.code_from(change.old.start).first()?.item()?;
    let (open, whole) = (function.tokens().last()?.partner()?, function.tokens().span());
    let is_inside = function.kind() == ItemKind::Function
        && open.span().end <= change.old.start
        && change.old.end < whole.end;
    let is_kept = |(was, is): (Item<'_>, Item<'_>)| {
        let span = was.tokens().span();
        let now = is.tokens().span();
        was.kind() == is.kind()
            && (change.moved(span.start), change.moved(span.end)) == (now.start, now.end)
            && (was == function || was.tokens().len() == is.tokens().len())
    };
    // A directive in the body may have moved past some of its code, and changed what others mean.
    let is_unmoved = |(was, is): (hiplint_syntax::Directive<'_>, hiplint_syntax::Directive<'_>)| {
        let span = was.span();
        (span.end < change.old.start || change.old.end <= span.start)
            && change.moved_span(span) == is.span()
    };
    let holds = is_inside
        && old.items().len() == new.items().len()
        && old.items().zip(new.items()).all(is_kept)
        && old.directives().zip(new.directives()).all(is_unmoved);
    holds.then(|| function.index())
}

fn names_in(item: Item<'_>) -> impl Iterator<Item = &str> {
    item.tokens().iter().filter(|token| token.is_identifier()).map(Token::text)
}

/// The names by which other code gets to an item. Its class's name leads to a constructor, a
/// destructor or an operator.
fn names_for(item: Item<'_>) -> impl Iterator<Item = &str> {
    let name = item.name();
    let is_operator = name.is_some_and(|name| name.is("operator"));
    let class = item.owner().filter(|owner| is_operator && owner.kind() == ItemKind::Type);
    class.and_then(Item::name).or(name).map(Token::text).into_iter()
}

/// Whether the token stands before `##`, or ends an argument of a macro.
fn may_be_pasted(files: &[File<'_>], piece: Token<'_>) -> bool {
    let ends_argument = piece.precedes(",") || piece.precedes(")");
    let callee = || {
        let before = |token: &Token<'_>| token.previous().is_some();
        let mut at = Some(piece).filter(before)?.previous()?;
        while !at.is("(") {
            (!matches!(at.text(), ";" | "{")).then_some(())?;
            at =
                at.partner().filter(|_| matches!(at.text(), ")" | "]")).unwrap_or(at).previous()?;
        }
        Some(NameHash::of(at.previous()?.text()))
    };
    piece.precedes("##")
        || (ends_argument && callee().is_some_and(|name| files.iter().any(|f| f.may_define(name))))
}
