use hiplint_mappings::types;
use hiplint_semantic::sides::Side;
use hiplint_semantic::{sides, symbols};
use hiplint_syntax::{Declaration, Item, ItemKind, Located, Token, TokenKind, Tokens};
use rustc_hash::{FxHashMap, FxHashSet};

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

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];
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
        let is_like_hips = is_componentwise(item, &operator[..1], rank);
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

/// The operators that may be applied to whole vectors in the functions that name the type and see
/// this header. `None` for a source, and for a header whose users are not in the project.
fn operators_beside<'p>(header: File<'p>, ty: &'p str) -> Option<FxHashSet<&'p str>> {
    header.dependents().skip(1).find(|file| !file.is_header())?;
    let files = header.dependents().filter(|file| file.mentions(ty));
    let items: FxHashSet<Item<'p>> =
        files.flat_map(|file| file.syntax().occurrences(ty)).filter_map(Token::item).collect();
    let is_scalar = |operand: Token<'_>| {
        operand.kind() == TokenKind::Number
            || (operand.is_member() && COMPONENTS.contains(&operand.text()))
    };
    let tokens = items.into_iter().filter_map(Item::value).flat_map(|body| body.iter());
    let symbols = tokens.filter(|token| token.text().starts_with(['+', '-', '*', '/']));
    let on_vectors = |symbol: &Token<'_>| !symbol.previous().is_some_and(is_scalar);
    Some(symbols.filter(on_vectors).map(Token::text).collect())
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

/// The type of both operands and its number of components, if HIP's operator fits them as well.
fn vector_operands<'p>(
    file: File<'p>,
    item: Item<'p>,
    symbol: Token<'p>,
) -> Option<(Token<'p>, usize)> {
    let parameters = item.parameter_list().filter(|_| item.template_parameter_list().is_none())?;
    let [left, right] = parameters.arguments()[..] else { return None };
    let declared = |position: usize, tokens: Tokens<'p>| match item.parameter(position) {
        Some(named) => named.declaration(),
        None => tokens.as_type(),
    };
    // An rvalue reference ranks apart from HIP's operands.
    let (left, right) = (declared(0, left)?, declared(1, right).filter(|_| !parameters.has("&&"))?);
    let is_mutable_reference = |it: &Declaration<'_>| it.is_reference() && !it.is_const();
    let type_of = |it: &Declaration<'p>| {
        it.base_type().single().filter(|_| it.shape().is_empty() && !it.has_specifier("volatile"))
    };
    let (ty, other) = (type_of(&left)?, type_of(&right)?);
    let fits_better =
        is_mutable_reference(&right) || (symbol.text().len() == 1 && is_mutable_reference(&left));
    (ty.is(other.text()) && !fits_better).then(|| Some((ty, rank(file, ty, 0)?)))?
}

fn rank<'p>(file: File<'p>, ty: Token<'p>, depth: u32) -> Option<usize> {
    const MAX_ALIASES: u32 = 4;
    let definitions = symbols::resolve(file, ty);
    if let Some(own) = definitions.iter().find(|definition| definition.presence.on_amd()) {
        let is_alias = matches!(own.item.kind(), ItemKind::Alias | ItemKind::Macro);
        let aliased = own.item.value().filter(|_| is_alias && depth < MAX_ALIASES)?;
        return rank(file, aliased.last()?, depth + 1);
    }
    types::vector(ty.text()).map(|vector| vector.components)
}

/// Whether the body is `a.x + b.x`, `a.y + b.y` and so on, with nothing else that computes.
fn is_componentwise(item: Item<'_>, operator: &str, rank: usize) -> bool {
    let names = || Some((item.parameter(0)?.name(), item.parameter(1)?.name(), item.value()?));
    let Some((left, right, body)) = names() else { return false };
    let is_glue = |token: &Token<'_>| match token.kind() {
        TokenKind::Identifier => {
            let is_constructor = token.text().starts_with("make_") || token.is("return");
            !token.precedes("(") || is_constructor || token.text().ends_with(char::is_numeric)
        }
        TokenKind::Open | TokenKind::Close => true,
        _ => matches!(token.text(), "." | "," | ";" | "="),
    };
    let spells = |symbol: Token<'_>, before: &[&str], after: &[&str]| {
        let back = std::iter::successors(symbol.previous(), |token| token.previous());
        let on = std::iter::successors(symbol.next(), |token| token.next());
        symbol.text().trim_end_matches('=') == operator
            && back.map(Token::text).take(before.len()).eq(before.iter().rev().copied())
            && on.map(Token::text).take(after.len()).eq(after.iter().copied())
    };
    let (left, right) = (left.text(), right.text());
    match body.iter().filter(|token| !is_glue(token)).collect::<Vec<_>>()[..] {
        // It hands over to the other form, and a sum of vectors has only one meaning.
        [symbol] if matches!(operator, "+" | "-") && spells(symbol, &[left], &[right]) => {
            !body.has(".")
        }
        ref symbols => {
            let computes =
                |(&symbol, part)| spells(symbol, &[left, ".", part], &[right, ".", part]);
            symbols.len() == rank && symbols.iter().zip(COMPONENTS).all(computes)
        }
    }
}
