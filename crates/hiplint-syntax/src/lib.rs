//! Text to tokens, preprocessor branches, an outline and trees.
//!
//! Each layer costs more than the one before, so each is made for less of the text:
//!
//! | Layer | Made for | Handles |
//! |---|---|---|
//! | [`Skim`] | every file of a project | its includes and macro names |
//! | tokens, branches, outline | each file that is looked at | [`Token`], [`Branch`], [`Item`] |
//! | statements and variables | each item that is asked about | [`Statement`], [`Variable`], [`Clause`] |
//! | trees, from tree-sitter | each clause that is asked about | [`Node`] |
//! | declarations, from tree-sitter | each name that is asked about | [`Declaration`] |
//! | macro expansion | each invocation that is asked about | [`Expansion`] |
//!
//! Handles are `Copy`, borrow their [`SourceFile`], and lead to each other: `token.item()`,
//! `token.node()`, `node.clause()`, `token.variable()`.
//!
//! This crate is internal to hiplint. Its Rust API may change in any release.

mod body;
pub mod condition;
mod declaration;
mod directive;
mod expansion;
mod file;
mod item;
mod launch;
mod lexer;
pub mod limits;
mod line_index;
pub mod literal;
mod located;
mod names;
mod outline;
mod searches;
mod skim;
mod span;
mod splice;
mod token;
mod tree;

pub use body::{Clause, Role, Statement, StatementKind, Variable, VariableKind, Write};
pub use declaration::{Declaration, Derivation};
pub use directive::{Branch, Directive};
pub use expansion::{ExpandedToken, Expansion, MacroLookup, Origin};
pub use file::SourceFile;
pub use item::{Item, ItemKind};
pub use launch::Launch;
pub use limits::Limit;
pub use line_index::LineIndex;
pub use located::Located;
pub use searches::Searches;
pub use skim::{Include, Skim};
pub use span::Span;
pub use splice::TextChange;
pub use token::{Token, TokenKind, Tokens};
pub use tree::{Call, Expr, Node};
