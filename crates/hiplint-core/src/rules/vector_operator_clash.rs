use hiplint_semantic::sides;
use hiplint_semantic::sides::Side;
use hiplint_semantic::vector_operators::{is_componentwise, operators_beside, vector_operands};
use hiplint_syntax::{Item, ItemKind, Located, Token};
use rustc_hash::FxHashMap;

use super::{Checker, declare_rule};
use crate::{Edit, File, FixLevel, Severity, edits};

declare_rule! {
    /// An operator on `float3` or its kin that HIP's vector types already have.
    ///
    /// ## Why it matters
    /// CUDA's vector types are plain structs, so projects write operators for them. HIP's bring
    /// their own. A `__host__ __device__` `+=`, `-=`, `*=`, `/=`, `*` or `/` between two vectors of
    /// one type fits exactly as well as HIP's, so each use of it is rejected as ambiguous. One in a
    /// header is an info if no function that names the type seems to use it.
    ///
    /// ## Example
    /// ```cpp
    /// inline __host__ __device__ void operator+=(float2 &a, float2 b) { a.x += b.x; a.y += b.y; }
    /// ```
    /// Write:
    /// ```cpp
    /// #ifndef __HIP_PLATFORM_AMD__
    /// inline __host__ __device__ void operator+=(float2 &a, float2 b) { a.x += b.x; a.y += b.y; }
    /// #endif
    /// ```
    ///
    /// ## Fix
    /// Leaves the operator out on AMD. It is safe, and offered only where the operator works on each
    /// component, as HIP's does. Give any other, such as a complex product, a function's name.
    ///
    /// ## Not reported
    /// Operators that overload resolution prefers to HIP's: binary `+` and `-`, unary ones,
    /// comparisons, those with a scalar operand, and those that are only `__device__` or only for the
    /// host. Nor are templates.
    "vector-operator-clash", check
}

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    let operators = || file.syntax().occurrences("operator");
    let prototypes: Vec<_> = operators()
        .filter_map(Token::declared_item)
        .filter(|item| item.kind() == ItemKind::Prototype)
        .collect();
    let mut in_use = FxHashMap::default();
    for name in operators() {
        let is_contested =
            |t: &Token<'_>| matches!(t.text(), "+=" | "-=" | "*=" | "/=" | "*" | "/");
        let Some(symbol) = name.next().filter(is_contested) else { continue };
        let Some(item) = name.declared_item().filter(|item| item.kind() == ItemKind::Function)
        else {
            continue;
        };
        let Some((ty, rank)) = vector_operands(file, item, symbol) else { continue };
        if sides::side(file, item) != Side::Both || !file.presence(name).on_amd() {
            continue;
        }
        let (operator, ty) = (symbol.text(), ty.text());
        let is_like_hips = is_componentwise(file, item, &operator[..1], rank);
        let difference = if is_like_hips { "" } else { ", which works on each component" };
        let message = format!(
            "On AMD GPUs each use of this `{operator}` is ambiguous with the one that HIP gives \
             `{ty}`{difference}"
        );
        let used = in_use.entry(ty).or_insert_with(|| operators_beside(file, ty));
        let is_used = used.as_ref().is_none_or(|used| used.contains(operator));
        let severity = if is_used { Severity::Warning } else { Severity::Info };
        checker.report(severity, name.through(symbol), message).fix(
            FixLevel::Safe,
            "Leave the operator out on AMD",
            || is_like_hips.then(|| fence(file, item, symbol, &prototypes)),
        );
    }
}

/// Fences the function, and its declarations, which would clash by themselves.
fn fence<'p>(
    file: File<'p>,
    item: Item<'p>,
    symbol: Token<'p>,
    prototypes: &[Item<'p>],
) -> Vec<Edit> {
    let ty = |item| vector_operands(file, item, symbol).map(|(ty, _)| ty.text());
    let declares_it = |other: &Item<'p>| {
        other.name().is_some_and(|name| name.precedes(symbol.text())) && ty(*other) == ty(item)
    };

    let fenced = |item: Item<'p>| {
        let (source, span) = item.place();
        let semicolon = item.tokens().last().and_then(Token::next).filter(|next| next.is(";"));
        let whole = semicolon.map_or(span, |semicolon| span.join(semicolon.span()));
        edits::surround_with_lines((source, whole), "#ifndef __HIP_PLATFORM_AMD__\n", "#endif\n")
    };
    prototypes.iter().copied().filter(declares_it).chain([item]).flat_map(fenced).collect()
}
