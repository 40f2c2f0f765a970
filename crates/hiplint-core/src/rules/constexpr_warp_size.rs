use hiplint_mappings::lanes::Width;
use hiplint_project::Builds;
use hiplint_semantic::constant_contexts::{ConstantContext, constant_use};
use hiplint_semantic::lanes::{Lanes, NativeWidth, WidthUse};
use hiplint_syntax::{Expr, ItemKind, Node, Token};

use super::native_width::Speller;
use super::{Checker, declare_rule};
use crate::{Edit, File, FixLevel, Severity, edits};

declare_rule! {
    /// `warpSize` where a constant is required.
    ///
    /// ## Why it matters
    /// `warpSize` was a constant in ROCm 6. From 7.0 it is a run-time value, as it has always been
    /// to nvcc, and so are the widths of hipCUB and rocPRIM. As an array's size, a template
    /// argument, a `constexpr` value or a launch bound it does not compile, and an `#if` reads it
    /// as 0. nvcc is no different, so it is reported in branches for CUDA as well.
    ///
    /// ## Example
    /// ```cuda
    /// __shared__ float partial[THREADS / warpSize];
    /// ```
    ///
    /// ```cuda
    /// __shared__ float partial[THREADS / 32];
    /// ```
    ///
    /// ## Fix
    /// *Use a constant width* (unsafe) gives `C10_WARP_SIZE` in PyTorch code, and 32 in a branch for
    /// CUDA. Elsewhere an array takes the width that makes it largest, and anything else gets a macro
    /// that each device pass defines for its target.
    ///
    /// ## Not reported
    /// - Arithmetic and loop bounds.
    /// - `C10_WARP_SIZE` in device code, which is a constant there.
    "constexpr-warp-size", check
}

fn check(checker: &mut Checker<'_>) {
    let lanes = checker.lanes.clone();
    let uses = lanes.native_width_uses().into_iter().filter(|used| is_run_time(used.width));
    uses.for_each(|used| report(checker, &lanes, used));
}

fn is_run_time(width: NativeWidth) -> bool {
    matches!(width, NativeWidth::Vendor(Width::Builtin | Width::Library))
}

fn report<'p>(checker: &mut Checker<'p>, lanes: &Lanes<'p>, used: WidthUse<'p>) {
    // A constant that is declared with it is the fault, and the uses of that are not.
    let Some((place, context)) = constant_use(used.token).filter(|_| !used.is_declared_constant)
    else {
        return;
    };
    let (name, role) = (used.token.text(), context.description());
    let message = match (used.builds.meets(Builds::AMD), used.builds.meets(Builds::NVIDIA)) {
        (false, false) => return,
        _ if context == ConstantContext::Directive => {
            format!("`{name}` is no number to the preprocessor, so {role} silently reads it as 0")
        }
        (true, _) if lanes.is_on_host(used.token) => return,
        (true, _) => {
            format!("`{name}` is no constant from ROCm 7.0, so it does not compile in {role}")
        }
        (false, true) => {
            format!("`{name}` is no constant to nvcc, so it does not compile in {role}")
        }
    };
    checker
        .report(Severity::Error, used.token, message)
        .related(place, "A constant is required here")
        .related(used.root, "It comes down to this")
        .fix(FixLevel::Unsafe, "Use a constant width", || rewrite(lanes.file, &used, context));
}

fn rewrite<'p>(file: File<'p>, used: &WidthUse<'p>, context: ConstantContext) -> Option<Vec<Edit>> {
    let root = used.root;
    let node = root.call().map(|call| call.node()).or(root.node())?;
    let mut edits = Vec::new();
    let mut speller = Speller { file: file.of(root), edits: &mut edits };
    let is_in_body = |token: Token<'p>| {
        token.item().is_some_and(|item| {
            item.kind() == ItemKind::Function && item.value().is_some_and(|v| v.contains(token))
        })
    };
    let sizes_array =
        root == used.token && node.clause().role() == hiplint_syntax::Role::ArrayBound;
    let width = if !file.presence(root).on_amd() {
        "32"
    } else if speller.is_torch() && is_in_body(used.token) && context != ConstantContext::Result {
        speller.device_constant()
    } else if sizes_array {
        if shrinks_result(node) { "32" } else { "64" }
    } else {
        speller.constant()
    };
    edits.push(edits::replace(node, width));
    Some(edits)
}

/// Whether the whole expression gets smaller as this part of it grows.
fn shrinks_result(part: Node<'_>) -> bool {
    let inverts = |outer: &Node<'_>| match outer.expr() {
        Expr::Binary { operator: "/" | "-" | ">>", right, .. } => right.span().covers(part.span()),
        _ => false,
    };
    part.ancestors().filter(inverts).count() % 2 == 1
}
