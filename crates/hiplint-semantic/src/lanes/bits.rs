//! How many bits a type or a value has on AMD, and whether a mask names every lane.

use hiplint_mappings::lanes::{self, Kind};
use hiplint_project::{Build, Builds};
use hiplint_syntax::{Expr, Item, ItemKind, Node, Token, Tokens, VariableKind};

use super::Warps;
use crate::{constants, symbols};

/// How many aliases are followed to find a type.
const MAX_STEPS: u32 = 6;
const LOW_HALF: i64 = 0xffff_ffff;

impl<'p> Warps<'p> {
    /// The size of an integer type on AMD, if it is 32 or 64 bits. A pointer has that of its target.
    pub fn type_bits(&self, ty: Tokens<'p>) -> Option<u32> {
        self.type_bits_within(ty, MAX_STEPS)
    }

    fn type_bits_within(&self, ty: Tokens<'p>, steps: u32) -> Option<u32> {
        let mut bits = None;
        for word in ty.outside_templates().filter(|token| token.is_identifier()) {
            match word.text() {
                "long" | "uint64_t" | "int64_t" | "size_t" | "ulong" | "__uint64_t" => {
                    return Some(64);
                }
                "short" | "char" | "bool" | "auto" | "float" | "double" | "void" => return None,
                "int" | "unsigned" | "uint" | "uint32_t" | "int32_t" => bits = Some(32),
                "const" | "constexpr" | "static" | "inline" | "volatile" | "std" | "template" => {}
                text if text.starts_with("__") => {}
                _ => bits = bits.or_else(|| self.alias_bits(word, steps.checked_sub(1)?)),
            }
        }
        bits
    }

    fn alias_bits(&self, name: Token<'p>, steps: u32) -> Option<u32> {
        if let Some(variable) = name.variable() {
            return self.type_bits_within(
                Some(variable).filter(|v| v.kind() == VariableKind::Alias)?.ty(),
                steps,
            );
        }
        let aliases = self.callees(name);
        let aliases = aliases.iter().filter(|item| item.kind() != ItemKind::Function).take(4);
        let short = aliases.map(|alias| alias.value().filter(|ty| ty.len() <= 8));
        let mut all = short.map(|ty| self.type_bits_within(ty?, steps));
        let first = all.next()??;
        all.all(|bits| bits == Some(first)).then_some(first)
    }

    /// The size of an expression's type on AMD.
    pub fn value_bits(&self, node: Node<'p>) -> Option<u32> {
        self.value_bits_within(node, &mut 32)
    }

    fn value_bits_within(&self, node: Node<'p>, fuel: &mut u32) -> Option<u32> {
        *fuel = fuel.checked_sub(1)?;
        match node.unparenthesized().expr() {
            Expr::Number(_) => Some(node.unparenthesized().as_integer()?.bits),
            Expr::Cast { ty, .. } => self.type_bits(ty),
            Expr::Unary { operator: "~" | "-", operand }
            | Expr::Binary { operator: "<<" | ">>", left: operand, .. } => {
                self.value_bits_within(operand, fuel)
            }
            Expr::Binary { operator: "&" | "|" | "^" | "-" | "+", left, right }
            | Expr::Conditional { then: left, otherwise: right, .. } => {
                Some(self.value_bits_within(left, fuel)?.max(self.value_bits_within(right, fuel)?))
            }
            Expr::Name(name) if matches!(name.text(), "UINT_MAX" | "UINT32_MAX") => Some(32),
            Expr::Name(name) => match name.variable() {
                Some(variable) if variable.ty().has("auto") => {
                    self.value_bits_within(variable.initializer()?.root()?, fuel)
                }
                Some(variable) => self.type_bits(variable.ty()),
                None => self.item_bits(self.only_definition(name)?, fuel),
            },
            Expr::Member { field, .. } => self.item_bits(self.only_definition(field)?, fuel),
            Expr::Call(call) if is_largest_value(node) => {
                let limits =
                    call.node().tokens().iter().find(|token| token.is("numeric_limits"))?;
                self.type_bits(limits.template_arguments()?)
            }
            Expr::Call(call) => match lanes::operation(call.name()?.text()) {
                Some(operation) => {
                    matches!(operation.kind, Kind::Ballot | Kind::LaneMask).then_some(64)
                }
                None => self.item_bits(self.only_definition(call.name()?)?, fuel),
            },
            _ => None,
        }
    }

    fn item_bits(&self, item: Item<'p>, fuel: &mut u32) -> Option<u32> {
        if item.kind() == ItemKind::Macro || item.specifiers().has("auto") {
            return self.value_bits_within(item.value_node()?, fuel);
        }
        self.type_bits(item.specifiers())
    }

    pub(super) fn only_definition(&self, name: Token<'p>) -> Option<Item<'p>> {
        let definitions = symbols::resolve(self.file, name);
        let mut on_amd = definitions.iter().filter(|d| d.presence.may.meets(Builds::AMD_DEVICE));
        on_amd.next().filter(|_| on_amd.next().is_none()).map(|definition| definition.item)
    }

    /// Whether it is a constant that names exactly lanes 0 to 31 once it has 64 bits.
    pub(super) fn is_low_half(&self, node: Node<'p>) -> bool {
        let is_unsigned_complement = || match node.peeled().expr() {
            Expr::Unary { operator: "~" | "-", operand } => operand
                .as_integer()
                .is_some_and(|integer| integer.bits == 32 && integer.is_unsigned),
            _ => false,
        };
        let wide = self.amd_builds(node).with_lanes(64).iter().next();
        wide.is_some_and(|build| {
            constants::constant(self.file, node, build) == Some(LOW_HALF)
                || is_unsigned_complement()
        })
    }

    /// Whether it is a constant with all of 32 bits set, which means "every lane" to its author.
    pub fn is_full_mask(&self, node: Node<'p>) -> bool {
        let value = constants::constant(self.file, node, Build::AmdHost);
        matches!(value, Some(LOW_HALF | -1))
            || matches!(node.text(), "UINT_MAX" | "UINT32_MAX")
            || is_largest_value(node)
    }
}

fn is_largest_value(node: Node<'_>) -> bool {
    node.as_call().and_then(|call| call.name()).is_some_and(|name| name.is("max"))
        && node.tokens().has("numeric_limits")
}
