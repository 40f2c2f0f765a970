//! How many bits a type or a value has on AMD, and whether a mask names every lane.

use hiplint_project::{Build, Builds};
use hiplint_syntax::{Expr, Item, Located, Node, Token, Tokens};

use super::Lanes;
use crate::types::{self, Type};
use crate::{constants, symbols};

const LOW_HALF: i64 = 0xffff_ffff;

impl<'p> Lanes<'p> {
    /// The size of an integer type on AMD, if it is 32 or 64 bits.
    pub fn type_bits(&self, ty: Tokens<'p>) -> Option<u32> {
        mask_bits(types::named(self.file, ty, self.widest_build(ty)))
    }

    /// The same for an expression's type.
    pub fn value_bits(&self, node: Node<'p>) -> Option<u32> {
        mask_bits(types::of(self.file, node, self.widest_build(node)))
    }

    /// The same for a function's result.
    pub(super) fn result_bits(&self, function: Item<'p>) -> Option<u32> {
        let is_function = function.kind() == hiplint_syntax::ItemKind::Function;
        mask_bits(
            is_function
                .then(|| types::of_item(self.file, function, self.widest_build(function)))?,
        )
    }

    /// A mask's type may follow the target, so it is judged where masks are widest.
    fn widest_build(&self, at: impl Located<'p>) -> Build {
        let targets = self.amd_builds(at).targets();
        targets.max_by_key(|target| target.lanes).map_or(Build::AmdHost, Build::AmdDevice)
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

fn mask_bits(ty: Type<'_>) -> Option<u32> {
    ty.bits().filter(|bits| matches!(bits, 32 | 64))
}
