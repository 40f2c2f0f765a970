//! What an expression says about a thread's place in its warp, whatever the width.

use hiplint_project::Build;
use hiplint_semantic::{constants, sides, symbols};
use hiplint_syntax::{Expr, ItemKind, Node, Token, VariableKind};

use super::groups::Group;
use super::sites::Kind;
use crate::Project;

/// How many names may stand between an expression and its meaning.
const MAX_DEPTH: u32 = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Width,
    LastLane,
    HalfWidth,
    Lane,
    /// The number of the warp in its block.
    Warp,
    /// How many warps the block has.
    Warps,
    /// `threadIdx.x`.
    Thread,
    /// The thread's number in the grid.
    GridThread,
    BlockSize,
    /// The number of the block's first thread in the grid.
    BlockStart,
    Other,
}

impl Shape {
    pub(super) fn follows_width(self) -> bool {
        use Shape::*;
        matches!(self, Width | LastLane | HalfWidth | Lane | Warp | Warps)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Shapes<'a, 'p> {
    pub(super) project: &'p Project,
    pub(super) group: &'a Group<'p>,
}

impl<'p> Shapes<'_, 'p> {
    pub(super) fn constant(self, node: Node<'p>) -> Option<i64> {
        constants::constant(self.project.file_of(node), node, Build::NvidiaDevice)
    }

    pub(super) fn of(self, node: Node<'p>) -> Shape {
        self.at_depth(node, 0)
    }

    fn at_depth(self, node: Node<'p>, depth: u32) -> Shape {
        use Shape::*;
        if depth > MAX_DEPTH {
            return Other;
        }
        let of = |node| self.at_depth(node, depth + 1);
        match node.peeled().expr() {
            Expr::Name(name) if self.is_width(name) => Width,
            Expr::Name(name) => self.value(name).map_or(Other, of),
            Expr::Call(call) if call.arguments().next().is_none() => {
                call.name().and_then(|name| self.value(name)).map_or(Other, of)
            }
            Expr::Member { object, field } if field.is("x") => match object.text() {
                "threadIdx" => Thread,
                "blockDim" => BlockSize,
                _ => Other,
            },
            Expr::Binary { operator, left, right } => {
                let is = |value| self.constant(right) == Some(value);
                let is_block = |node: Node<'p>| node.peeled().text() == "blockIdx.x";
                match (of(left), operator, of(right)) {
                    (Width, "-", _) if is(1) => LastLane,
                    (Width, "/", _) if is(2) => HalfWidth,
                    (Width, ">>", _) if is(1) => HalfWidth,
                    (Thread | GridThread, "%", Width) | (Thread | GridThread, "&", LastLane) => {
                        Lane
                    }
                    (Thread, "/", Width) => Warp,
                    (BlockSize, "/", Width) => Warps,
                    (_, "/", Width) if self.is_block_rounded_up(left, depth) => Warps,
                    (BlockSize, "*", _) if is_block(right) => BlockStart,
                    (_, "*", BlockSize) if is_block(left) => BlockStart,
                    (BlockStart, "+", Thread) | (Thread, "+", BlockStart) => GridThread,
                    _ => Other,
                }
            }
            _ => Other,
        }
    }

    /// `blockDim.x + warpSize - 1`.
    fn is_block_rounded_up(self, node: Node<'p>, depth: u32) -> bool {
        let Expr::Binary { operator: "-", left, right } = node.peeled().expr() else {
            return false;
        };
        let of = |node| self.at_depth(node, depth + 2);
        self.constant(right) == Some(1)
            && matches!(left.expr(), Expr::Binary { operator: "+", left, right }
                if (of(left), of(right)) == (Shape::BlockSize, Shape::Width))
    }

    fn is_width(self, name: Token<'p>) -> bool {
        self.group.sites.iter().any(|site| site.token == name && site.kind == Kind::Width)
    }

    /// The one expression that a name stands for.
    fn value(self, name: Token<'p>) -> Option<Node<'p>> {
        if let Some(variable) = name.variable() {
            return variable.only_value();
        }
        let file = self.project.file_of(name);
        let [only] = symbols::resolve(file, name)[..] else { return None };
        constants::constant_expression(file, only.item, Build::NvidiaDevice)
    }

    /// Whether all threads of a block agree on the value. With `per_warp`, all of a warp.
    pub(super) fn is_uniform(self, node: Node<'p>, per_warp: bool) -> bool {
        self.is_uniform_at(node, per_warp, &mut 200)
    }

    fn is_uniform_at(self, node: Node<'p>, per_warp: bool, fuel: &mut u32) -> bool {
        let Some(left) = fuel.checked_sub(1) else { return false };
        *fuel = left;
        if self.constant(node).is_some() {
            return true;
        }
        match node.expr() {
            Expr::Member { object, field } if object.text() == "threadIdx" => {
                per_warp && !field.is("x")
            }
            Expr::Binary { operator: "/", left, right }
                if matches!(self.of(left), Shape::Thread | Shape::GridThread)
                    && self.of(right) == Shape::Width =>
            {
                per_warp
            }
            Expr::Name(name) if self.is_width(name) => per_warp,
            Expr::Name(name) => match name.variable() {
                None => match self.value(name) {
                    Some(value) => self.is_uniform_at(value, per_warp, fuel),
                    None => symbols::resolve(self.project.file_of(name), name)
                        .iter()
                        .all(|own| own.item.kind() != ItemKind::Macro),
                },
                Some(variable) => {
                    let is_given = match variable.kind() {
                        VariableKind::Parameter(_) => {
                            sides::is_kernel(self.project.file_of(name), variable.item())
                        }
                        VariableKind::Local => {
                            let start = variable.initializer().and_then(|clause| clause.root());
                            start.is_some_and(|start| self.is_uniform_at(start, per_warp, fuel))
                        }
                        _ => true,
                    };
                    // What is stored through a pointer does not change the pointer.
                    let mut writes = variable.writes().filter(|write| !write.target.precedes("["));
                    is_given
                        && writes.all(|write| {
                            let is_step = write.target.statement() == variable.declaring_loop();
                            is_step && self.is_uniform_at(write.value, per_warp, fuel)
                        })
                }
            },
            Expr::Call(_) | Expr::Other => false,
            _ => node.children().all(|child| self.is_uniform_at(child, per_warp, fuel)),
        }
    }
}
