//! Runs tree-sitter on a masked clause and keeps the nodes that carry meaning.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use tree_sitter::{Language, ParseOptions, Parser};

use super::{Kind, NodeData, Tree};
use crate::{Limit, limits};

/// Makes a clause the arguments of a call, where commas and braced lists are at home too.
const PREFIX: &str = "!a(";
const SUFFIX: &str = ");";

/// What becomes of a node of tree-sitter's.
#[derive(Clone, Copy, PartialEq)]
enum Lowering {
    Keep(Kind),
    /// Keep the node and none of its children.
    Leaf(Kind),
    /// Its children take its place.
    Splice,
    Drop,
}

const LOWERINGS: &[(&str, Lowering)] = &[
    ("identifier", Lowering::Leaf(Kind::Name)),
    ("type_identifier", Lowering::Leaf(Kind::Name)),
    ("primitive_type", Lowering::Leaf(Kind::Name)),
    ("qualified_identifier", Lowering::Keep(Kind::Name)),
    ("template_function", Lowering::Keep(Kind::Name)),
    ("template_type", Lowering::Keep(Kind::Name)),
    ("number_literal", Lowering::Leaf(Kind::Literal)),
    ("call_expression", Lowering::Keep(Kind::Call)),
    ("compound_literal_expression", Lowering::Keep(Kind::Call)),
    ("field_expression", Lowering::Keep(Kind::Member)),
    ("subscript_expression", Lowering::Keep(Kind::Index)),
    ("unary_expression", Lowering::Keep(Kind::Prefix)),
    ("pointer_expression", Lowering::Keep(Kind::Prefix)),
    ("update_expression", Lowering::Keep(Kind::Postfix)),
    ("binary_expression", Lowering::Keep(Kind::Binary)),
    ("comma_expression", Lowering::Keep(Kind::Binary)),
    ("assignment_expression", Lowering::Keep(Kind::Assign)),
    ("conditional_expression", Lowering::Keep(Kind::Conditional)),
    ("cast_expression", Lowering::Keep(Kind::Cast)),
    ("parenthesized_expression", Lowering::Keep(Kind::Parentheses)),
    ("initializer_list", Lowering::Keep(Kind::List)),
    ("lambda_expression", Lowering::Leaf(Kind::Other)),
    ("argument_list", Lowering::Splice),
    ("subscript_argument_list", Lowering::Splice),
    ("template_argument_list", Lowering::Splice),
    ("template_method", Lowering::Splice),
    ("dependent_name", Lowering::Splice),
    ("dependent_type", Lowering::Splice),
    ("type_descriptor", Lowering::Splice),
    ("parameter_pack_expansion", Lowering::Splice),
    ("namespace_identifier", Lowering::Drop),
    ("field_identifier", Lowering::Drop),
    ("abstract_pointer_declarator", Lowering::Drop),
    ("abstract_reference_declarator", Lowering::Drop),
];

static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_cpp::LANGUAGE.into());

/// By tree-sitter's id for a kind of node.
static LOWERING_BY_ID: LazyLock<Vec<Lowering>> = LazyLock::new(|| {
    let mut lowerings = vec![Lowering::Keep(Kind::Other); LANGUAGE.node_kind_count()];
    for &(name, lowering) in LOWERINGS {
        lowerings[usize::from(LANGUAGE.id_for_node_kind(name, true))] = lowering;
    }
    lowerings
});

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&LANGUAGE).expect("the grammar is built with this tree-sitter");
        parser
    });
}

pub(super) fn parse(masked: &str) -> Result<Tree, Limit> {
    let words = masked.split(' ');
    if words.clone().count() > usize::from(u16::MAX)
        || words.filter(|word| !word.is_empty()).count() > Limit::EXPRESSION_TOKENS
    {
        return Err(Limit::ExpressionSize);
    }
    lower(&parse_text(&[PREFIX, masked, SUFFIX].concat())?, masked)
}

pub(crate) fn parse_text(text: &str) -> Result<tree_sitter::Tree, Limit> {
    let mut reports = 0;
    let mut within_budget = |_: &_| {
        reports += 1;
        if reports < limits::PARSER_REPORTS {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let parsed = PARSER.with_borrow_mut(|parser| {
        // A cancelled parse would otherwise resume with the next text.
        parser.reset();
        let options = ParseOptions::new().progress_callback(&mut within_budget);
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(options))
    });
    parsed.ok_or(Limit::ExpressionSize)
}

/// One of tree-sitter's nodes on the path from its root to the cursor.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// The kept node that descendants attach to.
    owner: Option<u16>,
    is_kept: bool,
    /// Its children are parts of its owner's name, and no names of their own.
    continues_name: bool,
    /// Its braces hold a constructor's arguments.
    is_constructor: bool,
    /// Its children are a template's arguments.
    is_template_list: bool,
    /// It is, or wraps the arguments of, a call that the parser took for a function's type.
    is_misread_call: bool,
}

fn lower(parsed: &tree_sitter::Tree, masked: &str) -> Result<Tree, Limit> {
    let token_at: Vec<u16> = masked
        .bytes()
        .scan(0, |token, byte| Some(std::mem::replace(token, *token + u16::from(byte == b' '))))
        .collect();
    let mut tree = Tree { nodes: Vec::new(), has_error: parsed.root_node().has_error() };
    let mut path: Vec<Frame> = Vec::new();
    let mut cursor = parsed.walk();
    loop {
        let node = cursor.node();
        let above = path.last().copied().unwrap_or_default();
        let start = node.start_byte().checked_sub(PREFIX.len());
        let tokens = start.and_then(|start| {
            let last = node.end_byte().checked_sub(PREFIX.len() + 1).filter(|&l| l >= start)?;
            Some((*token_at.get(start)?, *token_at.get(last)?))
        });
        // Without symbols, the `width()` of `sum<width()>` may be either.
        let is_misread_call = match node.kind() {
            "type_descriptor" if above.is_template_list => node
                .child_by_field_name("declarator")
                .is_some_and(|it| it.kind() == "abstract_function_declarator"),
            "abstract_function_declarator" | "parameter_list" | "parameter_declaration" => {
                above.is_misread_call
            }
            _ => false,
        };
        let lowering = match LOWERING_BY_ID.get(usize::from(node.kind_id())) {
            _ if !node.is_named() => Lowering::Drop,
            _ if tokens.is_none() => Lowering::Splice,
            _ if is_misread_call && above.is_template_list => Lowering::Keep(Kind::Call),
            _ if is_misread_call => Lowering::Splice,
            None => Lowering::Keep(Kind::Error),
            Some(Lowering::Leaf(Kind::Name)) if above.continues_name => Lowering::Drop,
            Some(Lowering::Keep(Kind::Name)) if above.continues_name => Lowering::Splice,
            Some(Lowering::Keep(Kind::List)) if above.is_constructor => Lowering::Splice,
            Some(&lowering) => lowering,
        };
        let mut frame = Frame { owner: above.owner, is_misread_call, ..Frame::default() };
        if let (Lowering::Keep(kind) | Lowering::Leaf(kind), Some((first_token, last_token))) =
            (lowering, tokens)
        {
            frame.owner = Some(tree.nodes.len().try_into().map_err(|_| Limit::ExpressionSize)?);
            frame.is_kept = true;
            tree.nodes.push(NodeData {
                kind,
                first_token,
                last_token,
                parent: above.owner,
                end: 0,
            });
        }
        if lowering != Lowering::Drop {
            frame.is_constructor = node.kind() == "compound_literal_expression";
            frame.is_template_list = node.kind() == "template_argument_list";
            frame.continues_name = matches!(
                node.kind(),
                "qualified_identifier" | "template_function" | "template_type" | "dependent_name"
            );
        }
        path.push(frame);
        if path.len() > Limit::DEPTH {
            return Err(Limit::Nesting);
        }
        if matches!(lowering, Lowering::Keep(_) | Lowering::Splice) && cursor.goto_first_child() {
            continue;
        }
        loop {
            if let Some(Frame { owner: Some(index), is_kept: true, .. }) = path.pop() {
                tree.nodes[usize::from(index)].end = tree.nodes.len() as u16;
            }
            if cursor.goto_next_sibling() {
                break;
            }
            if !cursor.goto_parent() {
                return Ok(tree);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_named_kind_is_in_the_grammar() {
        for (name, _) in LOWERINGS {
            assert_ne!(LANGUAGE.id_for_node_kind(name, true), 0, "{name}");
        }
    }
}
