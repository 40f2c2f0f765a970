use hiplint_mappings::fp8::{self, Encoding};
use hiplint_mappings::targets::Target;
use hiplint_mappings::types::{self, Scalar};
use hiplint_project::{Build, Builds};
use hiplint_semantic::sides;
use hiplint_semantic::sides::Side;
use hiplint_syntax::{Declaration, Expr, Item, ItemKind, Node, Role, Token, TokenKind, Tokens};

use super::{Checker, declare_rule};
use crate::{File, Route, Severity};

declare_rule! {
    /// Device code that converts 8-bit floats in an encoding that one of the targets lacks.
    ///
    /// ## Why it matters
    /// There are two encodings. CUDA's is OCP. FNUZ has an exponent bias one higher, no infinity, and
    /// an e4m3 maximum of 240 instead of 448, so OCP bytes that are read as FNUZ are halved.
    ///
    /// | GPU | Device code has |
    /// |---|---|
    /// | gfx942 | FNUZ only |
    /// | gfx950, gfx1200, gfx1201, gfx1250 | OCP only |
    /// | the others | both, in software |
    ///
    /// hipify turns CUDA's types into the FNUZ ones. The rule reports the first conversion in each
    /// function, and a limit of 448 in a file that gets FNUZ.
    ///
    /// ## Example
    /// ```cpp
    /// out[i] = __nv_fp8_e4m3(fminf(value, 448.0f));
    /// ```
    /// Choose by target:
    /// ```cpp
    /// #if HIP_FP8_TYPE_FNUZ && !HIP_FP8_TYPE_OCP
    /// using Fp8 = __hip_fp8_e4m3_fnuz;
    /// constexpr float kFp8Max = 240;
    /// #else
    /// using Fp8 = __hip_fp8_e4m3;
    /// constexpr float kFp8Max = 448;
    /// #endif
    /// ```
    ///
    /// ## Fix
    /// There is none: stored data and scales have to agree with the encoding too.
    ///
    /// ## Not reported
    /// Bytes that are only copied, host code, and files that choose the encoding by target.
    "fp8-encoding", check, once per Message
}

const SELECTORS: [&str; 2] = ["HIP_FP8_TYPE_FNUZ", "HIP_FP8_TYPE_OCP"];

/// A name that stands for an encoding, and the builds in which it does.
struct Spelling<'p> {
    name: &'p str,
    encoding: Encoding,
    builds: Builds,
}

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    let spellings = spellings(file);
    let has = |encoding| spellings.iter().any(|it| it.encoding == encoding);
    if spellings.is_empty()
        || (has(Encoding::Ocp) && has(Encoding::Fnuz))
        || SELECTORS.iter().any(|name| file.mentions(name))
    {
        return;
    }
    let mut conversions = Vec::new();
    for Spelling { name, encoding, builds } in &spellings {
        let lacks_it =
            |target: &&Target| fp8::only_encoding(target).is_some_and(|only| only != *encoding);
        let lacking: Builds = builds.targets().filter(lacks_it).map(Build::AmdDevice).collect();
        let is_swapped = *encoding == Encoding::Fnuz && fp8::encoding(name) == Some(Encoding::Ocp);
        for token in file.syntax().occurrences(name).filter(|_| is_swapped || !lacking.is_empty()) {
            let message = |builds: Builds| match is_swapped {
                true => format!(
                    "hipify turns `{name}` into an FNUZ type, which halves the values of CUDA's OCP bytes"
                ),
                false => format!(
                    "`{name}` has the {} encoding, which device code for {} lacks",
                    encoding.name(),
                    builds.target_names()
                ),
            };
            let found = conversion(token).filter(|&at| sides::side_at(file, at) != Side::Host);
            let affected =
                |at| file.presence(at).may & if is_swapped { Builds::AMD } else { lacking };
            conversions.extend(
                found.filter(|&at| !affected(at).is_empty()).map(|at| (at, message(affected(at)))),
            );
        }
    }
    conversions.sort_by_key(|(at, _)| at.span());
    conversions.dedup_by_key(|(at, _)| at.item());
    for (at, message) in conversions {
        checker.report(Severity::Warning, at, message);
    }
    if has(Encoding::Fnuz) {
        check_limits(checker);
    }
}

/// The vendors' names that the file uses on AMD, and its own aliases of them.
fn spellings(file: File<'_>) -> Vec<Spelling<'_>> {
    let mut found = Vec::new();
    for (name, mut encoding) in
        file.syntax().names().filter_map(|it| Some((it, fp8::encoding(it)?)))
    {
        if name.to_ascii_lowercase().starts_with("__nv") && file.route() == Route::Hipify {
            encoding = Encoding::Fnuz;
        }
        if file.definitions(name).iter().any(|own| own.presence.on_amd()) {
            continue;
        }
        let mut builds = Builds::NONE;
        for token in file.syntax().occurrences(name) {
            let here = file.presence(token).may & Builds::AMD;
            builds |= here;
            let is_alias = |item: &Item<'_>| {
                matches!(item.kind(), ItemKind::Alias | ItemKind::Macro)
                    && item.value().and_then(Tokens::single) == Some(token)
            };
            let alias =
                token.item().filter(is_alias).and_then(Item::name).filter(|_| !here.is_empty());
            found.extend(alias.map(|alias| Spelling {
                name: alias.text(),
                encoding,
                builds: here,
            }));
        }
        found.extend((!builds.is_empty()).then_some(Spelling { name, encoding, builds }));
    }
    found
}

/// Where a value is turned into the type at `token`, or a variable that it declares is read as a number.
fn conversion(token: Token<'_>) -> Option<Token<'_>> {
    let is_cast = (token.follows("(")
        && token.precedes(")")
        && !token.previous()?.follows("sizeof")
        && token.next()?.next()?.kind() != TokenKind::Punctuation
        && !token.next()?.precedes("{"))
        || (token.precedes(">") && token.previous()?.follows("static_cast"));
    let is_constructed = token.next().and_then(Token::inside).is_some_and(|values| {
        !token.precedes("[") && values.first().is_some_and(|it| !it.is("&") && !it.is(")"))
    });
    let is_option =
        token.text().contains("_E") && token.node().and_then(Node::as_argument).is_some();
    if is_cast || is_constructed || is_option {
        return Some(token);
    }
    let after = std::iter::successors(token.next(), |next| next.next()).take(5);
    let declared = after
        .take_while(|it| !matches!(it.text(), "," | ";" | ")" | ">"))
        .find_map(|name| name.variable().filter(|it| it.name() == name))?;
    let is_pointer = match declared.declaration()?.shape().len() {
        0 => false,
        1 => true,
        _ => return None,
    };
    if !is_pointer && declared.name().parenthesized().is_some_and(|values| !values.is_empty()) {
        return Some(token);
    }
    declared.uses().find(|name| name.node().is_some_and(|node| is_converted(node, is_pointer)))
}

fn is_converted(variable: Node<'_>, is_pointer: bool) -> bool {
    let element = match variable.parent().map(|parent| (parent, parent.expr())) {
        _ if !is_pointer => variable,
        Some((parent, Expr::Index { .. } | Expr::Unary { operator: "*", .. })) => parent,
        _ => return false,
    };
    let is_number = |ty: Option<Declaration<'_>>| {
        let scalar = |ty: &Declaration<'_>| types::scalar(ty.type_name()?.text());
        ty.is_some_and(|ty| {
            ty.derivations().is_empty() && matches!(scalar(&ty), Some(Scalar::Float(_)))
        })
    };
    match element.parent().map(Node::expr) {
        Some(Expr::Cast { ty, .. }) => is_number(ty.as_type()),
        Some(Expr::Call(call)) => call.callee().is_some_and(|callee| {
            callee.as_name().is_some() && is_number(callee.tokens().as_type())
        }),
        Some(Expr::Binary { operator, .. }) => matches!(operator, "+" | "-" | "*" | "/"),
        Some(_) => false,
        None => {
            let clause = element.clause();
            clause.role() == Role::Initializer
                && clause.variable().is_some_and(|it| is_number(it.declaration()))
        }
    }
}

/// A file that also has FNUZ's limit, or the lower one that PyTorch uses for it, has chosen.
fn check_limits(checker: &mut Checker<'_>) {
    let file = checker.file;
    let literals: Vec<_> =
        file.syntax().all_tokens().filter(|it| it.kind() == TokenKind::Number).collect();
    let numbers = |wanted: f64| {
        let value =
            |token: &Token<'_>| token.text().trim_end_matches(['f', 'F']).replace('\'', "").parse();
        literals.iter().copied().filter(move |token| value(token) == Ok(wanted))
    };
    if numbers(240.0).chain(numbers(224.0)).any(|limit| limit.text().contains('.')) {
        return;
    }
    let is_limit = |token: &Token<'_>| {
        let names_it = |name: Token<'_>| name.text().to_ascii_lowercase().contains("max");
        token.text().contains('.') || token.item().and_then(Item::name).is_some_and(names_it)
    };
    for limit in numbers(448.0).filter(is_limit).filter(|&it| file.presence(it).on_amd()) {
        let message = "448 is the largest e4m3 value in OCP, but this file gets FNUZ on AMD GPUs, where it is 240";
        checker.report(Severity::Warning, limit, message);
    }
}
