//! Turns a width that the host cannot know into a query of the device.

use hiplint_project::Build;
use hiplint_semantic::lanes::Lanes;
use hiplint_semantic::{constants, symbols};
use hiplint_syntax::{Item, Located, Node, Token};

use super::spelling::Speller;
use crate::{Edit, edits};

/// Replaces a name on the host with a query of the device. A constant that derives from the width
/// is written out, with the query in the width's place.
pub(in crate::rules) fn query_on_host<'p>(
    lanes: &Lanes<'p>,
    token: Token<'p>,
    is_width: &dyn Fn(Token<'p>) -> bool,
    out: &mut Vec<Edit>,
) -> Option<()> {
    let mut speller = Speller { file: lanes.file.of(token), edits: out };
    speller.allow_run_time(token)?;
    let query = speller.host();
    let text = written_out(lanes, token, is_width, query, &mut 16)??;
    let node = token.call().map(|call| call.node()).or(token.node())?;
    out.push(edits::replace(node, text));
    Some(())
}

/// `Some(None)` for a name that has nothing to do with the width.
fn written_out<'p>(
    lanes: &Lanes<'p>,
    name: Token<'p>,
    is_width: &dyn Fn(Token<'p>) -> bool,
    query: &str,
    fuel: &mut u32,
) -> Option<Option<String>> {
    if is_width(name) {
        return Some(Some(query.to_owned()));
    }
    *fuel = fuel.checked_sub(1)?;
    let definitions = symbols::resolve(lanes.file, name);
    let on_host =
        definitions.iter().find(|definition| definition.presence.may.contains(Build::AmdHost));
    let takes_nothing = |item: &Item<'p>| item.parameter_list().is_none_or(|list| list.is_empty());
    let value = on_host
        .map(|d| d.item)
        .filter(takes_nothing)
        .and_then(|item| constants::constant_expression(lanes.file, item, Build::AmdHost));
    let Some(value) = value.map(Node::unparenthesized) else { return Some(None) };
    let (mut text, mut copied_to, mut is_changed) = (String::new(), value.span().start, false);
    for node in value.descendants() {
        let Some(inner) = node.as_name() else { continue };
        if let Some(replacement) = written_out(lanes, inner, is_width, query, fuel)? {
            let span = inner.call().map_or(node.span(), |call| call.node().span());
            text += value.source().text().get(copied_to as usize..span.start as usize)?;
            text += &replacement;
            (copied_to, is_changed) = (span.end, true);
        }
    }
    text += value.source().text().get(copied_to as usize..value.span().end as usize)?;
    Some(is_changed.then(|| if text == query { text } else { format!("({text})") }))
}
