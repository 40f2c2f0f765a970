//! The `using namespace a` and `using a::b` that are in force at a name.

use std::sync::OnceLock;

use hiplint_project::File;
use hiplint_syntax::{Item, ItemKind, StatementKind, Token};

use super::scope::Scope;

pub(super) struct Using<'p> {
    /// The namespace or class that it takes names from.
    pub(super) source: Token<'p>,
    /// It takes one name, which then hides those of outer scopes.
    pub(super) is_declaration: bool,
    /// It stands in the function that it is in force in.
    pub(super) is_local: bool,
    pub(super) scope: Scope<'p>,
}

/// The offset of the last name in each `using` of a file that is no alias.
#[derive(Default)]
struct Offsets(OnceLock<Vec<u32>>);

/// Those that may bring in `name`, whatever scope they are in.
pub(super) fn for_name<'p>(file: File<'p>, name: Token<'p>) -> Vec<Using<'p>> {
    let home = file.of(name);
    let all =
        home.own_scope().flat_map(|(header, _)| last_names(header).map(move |it| (header, it)));
    let read = |(header, last): (File<'p>, Token<'p>)| {
        let item = last.item()?;
        let first = std::iter::successors(Some(last), |word| word.qualifier()).last()?;
        let is_declaration = !first.is("namespace") && !first.follows("namespace");
        if (is_declaration && !last.is(name.text()))
            || (header == home && last.span().start > name.span().start)
        {
            return None;
        }
        let is_local = matches!(item.kind(), ItemKind::Function | ItemKind::Macro);
        (!is_local || is_in_block_of(last, item, name)).then_some(())?;
        let source = if is_declaration { last.qualifier()? } else { last };
        Some(Using { source, is_declaration, is_local, scope: Scope::around(item) })
    };
    all.filter_map(read).collect()
}

fn is_in_block_of<'p>(using: Token<'p>, function: Item<'p>, name: Token<'p>) -> bool {
    let block = || {
        let mut around = using.statement()?.ancestors();
        around.find(|it| matches!(it.kind(), StatementKind::Block | StatementKind::Lambda))
    };
    function.tokens().contains(name) && block().is_none_or(|block| block.tokens().contains(name))
}

fn last_names(file: File<'_>) -> impl Iterator<Item = Token<'_>> {
    let syntax = file.syntax();
    let last_name = |keyword: Token<'_>| {
        let rest = syntax.code_from(keyword.span().end);
        let mut words = rest.outside_templates().take_while(|it| it.is_identifier() || it.is("::"));
        let last = words.by_ref().last().filter(|_| syntax.code().contains(keyword))?;
        last.precedes(";").then_some(last.span().start)
    };
    let find = || syntax.occurrences("using").filter_map(last_name).collect();
    let offsets = file.text_table::<Offsets>().0.get_or_init(find);
    offsets.iter().filter_map(|&offset| syntax.token_at(offset))
}
