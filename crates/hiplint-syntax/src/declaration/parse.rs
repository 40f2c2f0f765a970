//! Runs tree-sitter on a masked declaration, and keeps what its declarator says.

use std::sync::{Arc, LazyLock};

use tree_sitter::Node;

use super::mask::Word;
use crate::tree::{self, Cache};

#[derive(Debug, Clone, Copy)]
pub(super) enum Part {
    Pointer { is_const: bool },
    Reference,
    Array,
    Function,
    Initializer,
}

/// The parts from the name outwards, each with the position of its word. None after a syntax error.
type Shape = Option<Vec<(Part, usize)>>;

pub(super) fn shape(words: &[Word<'_>], is_named: bool) -> Arc<Shape> {
    static SHAPES: LazyLock<Cache<Shape>> = LazyLock::new(Cache::default);
    // The type is one word whatever it was, and `static` keeps the text from being an expression.
    let prefix = if is_named { "static int" } else { "using a=int" };
    let mut text = prefix.to_owned();
    text.extend(words.iter().flat_map(|word| [" ", word.text]).chain([";"]));
    let parsed = SHAPES.get_or_parse(text, |text| Ok(parse(text, prefix.len())));
    parsed.unwrap_or_default()
}

fn parse(text: &str, first_word: usize) -> Shape {
    let tree = tree::parse_text(text).ok().filter(|tree| !tree.root_node().has_error())?;
    let statement = tree.root_node().named_child(0)?;
    let declaration = match statement.kind() {
        "declaration" => statement,
        _ => statement.child_by_field_name("type")?,
    };
    let word_at = |offset: usize| text[first_word + 1..offset].matches(' ').count();
    let mut parts = Vec::new();
    for node in std::iter::successors(declaration.child_by_field_name("declarator"), inner) {
        let (first, last) = (word_at(node.start_byte()), word_at(node.end_byte() - 1));
        parts.push(match node.kind().trim_start_matches("abstract_") {
            "init_declarator" => (Part::Initializer, last),
            "pointer_declarator" => {
                let is_const = node.named_child(0).is_some_and(|it| it.kind() == "type_qualifier");
                (Part::Pointer { is_const }, first)
            }
            "reference_declarator" => (Part::Reference, first),
            "array_declarator" => (Part::Array, last),
            "function_declarator" => (Part::Function, last),
            _ => continue,
        });
    }
    parts.reverse();
    Some(parts)
}

/// The declarator inside this one. The grammar gives references and parentheses no field for it.
fn inner<'t>(node: &Node<'t>) -> Option<Node<'t>> {
    match node.kind().trim_start_matches("abstract_") {
        "reference_declarator" | "parenthesized_declarator" => node.named_child(0),
        _ => node.child_by_field_name("declarator"),
    }
}
