//! Expression trees: tree-sitter's, made compact and shared between clauses of one shape.

mod cache;
mod lower;
mod mask;
mod node;

use std::sync::{Arc, LazyLock};

pub(crate) use cache::Cache;
pub(crate) use lower::parse_text;
pub use node::{Call, Expr, Node};

use crate::{Limit, Tokens};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// A name with its qualifiers. Its children are the template arguments.
    Name,
    Literal,
    /// The callee, then the arguments.
    Call,
    Member,
    Index,
    Prefix,
    Postfix,
    Binary,
    Assign,
    Conditional,
    Cast,
    Parentheses,
    List,
    Error,
    Other,
}

/// Positions count tokens from the start of the clause, so one tree serves every clause that
/// masks to the same text.
#[derive(Debug, Clone, Copy)]
struct NodeData {
    kind: Kind,
    first_token: u16,
    last_token: u16,
    parent: Option<u16>,
    /// The index after its last descendant.
    end: u16,
}

/// Nodes in preorder. Those without a parent are the clause's comma-separated expressions.
#[derive(Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<NodeData>,
    has_error: bool,
}

pub(crate) fn parse(tokens: Tokens<'_>) -> Result<Arc<Tree>, Limit> {
    static TREES: LazyLock<Cache<Tree>> = LazyLock::new(Cache::default);
    TREES.get_or_parse(mask::masked(tokens), lower::parse)
}
