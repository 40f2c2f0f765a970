use hiplint_mappings::errors::{Api, ErrorCode};
use hiplint_project::Builds;
use hiplint_semantic::error_text;
use hiplint_syntax::{Item, ItemKind, Located, Statement, Token, Tokens};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, declare_rule};
use crate::{Edit, File, FixLevel, Route, Severity, edits};

declare_rule! {
    /// `case` labels or overloads that become duplicates on HIP.
    ///
    /// ## Why it matters
    /// HIP has fewer error codes than CUDA, and one type for them. The HIP build fails where:
    ///
    /// - an alias header points two CUDA codes at one HIP code, and a `switch` lists both;
    /// - a `switch` lists two of HIP's names for one value, such as `hipErrorOutOfMemory` and
    ///   `hipErrorMemoryAllocation`;
    /// - a function is overloaded, or a template specialised, for both `cudaError_t` and
    ///   `CUresult`, which both become `hipError_t`.
    ///
    /// It is a warning where macros that the build sets may keep the two apart.
    ///
    /// ## Example
    /// ```cpp
    /// void check(cudaError_t code) { if (code) die(code); }
    /// void check(CUresult code) { if (code) die(code); }
    /// ```
    ///
    /// ```cpp
    /// void check(cudaError_t code) { if (code) die(code); }
    /// void check_driver(CUresult code) { if (code) die(code); }
    /// ```
    ///
    /// ## Fix
    /// Where two labels lead to the same statement, a safe fix removes one, or keeps it for NVIDIA
    /// alone. Of two overloads that only look up the error's name or text, an unsafe fix leaves the
    /// second out on AMD. Otherwise you have to choose which of the two AMD keeps.
    ///
    /// ## Not reported
    /// - Labels or overloads that `#if` keeps apart.
    /// - Overloads for the status types of libraries, which stay distinct.
    "error-code-clash", check
}

/// How many earlier labels or overloads of the same value each one is compared with.
const MOST_RIVALS: usize = 16;

fn check(checker: &mut Checker<'_>) {
    check_labels(checker);
    check_overloads(checker);
}

#[derive(Clone, Copy)]
struct Label<'p> {
    name: Token<'p>,
    statement: Statement<'p>,
    alias: Option<Item<'p>>,
}

fn check_labels<'p>(checker: &mut Checker<'p>) {
    let file = checker.file;
    let mut earlier = FxHashMap::<(Statement<'p>, u32), Vec<Label<'p>>>::default();
    let mut codes = FxHashMap::<&str, Option<(ErrorCode, Option<Item<'p>>)>>::default();
    for name in file.syntax().occurrences("case").filter_map(label_name) {
        let Some((code, alias)) =
            *codes.entry(name.text()).or_insert_with(|| error_text::code_on_amd(file, name))
        else {
            continue;
        };
        let Some((statement, switch)) = name.statement().and_then(|s| Some((s, s.switch()?)))
        else {
            continue;
        };
        let label = Label { name, statement, alias };
        let rivals = earlier.entry((switch, code.number)).or_default();
        let clash = rivals
            .iter()
            .rev()
            .take(MOST_RIVALS)
            .filter(|rival| !rival.name.is(name.text()))
            .find_map(|&rival| Some((rival, severity(file, rival.name, name)?)));
        rivals.push(label);
        let Some((rival, severity)) = clash else { continue };
        let (own, other) = (name.text(), rival.name.text());
        let value = if label.alias.or(rival.alias).is_some() {
            format!("`{}`", code.name)
        } else {
            code.number.to_string()
        };
        let message = format!(
            "`{own}` and `{other}` are both {value} on AMD GPUs, so the HIP build fails on a duplicate `case`"
        );
        let mut report = checker.report(severity, name, message);
        report.related(rival.name, "The other label");
        for alias in [rival.alias, label.alias].into_iter().flatten().filter_map(Item::name) {
            report.related(alias, format!("`{}` is mapped here", alias.text()));
        }
        let is_one_value =
            own.starts_with("hip") && other.starts_with("hip") || file.route() == Route::Hip;
        let title = if is_one_value {
            "Remove the duplicate label"
        } else {
            "Keep one of the labels for NVIDIA alone"
        };
        report.fix(FixLevel::Safe, title, || drop_one(rival.statement, statement, is_one_value));
    }
}

/// The name after `case`, if it may be an error code.
fn label_name(keyword: Token<'_>) -> Option<Token<'_>> {
    let words = std::iter::successors(keyword.next(), |token| token.next()).take(6);
    let name = words.take_while(|t| t.is_identifier() || t.is("::")).last()?;
    let is_code =
        ["Error", "ERROR", "Success", "SUCCESS"].iter().any(|word| name.text().contains(word));
    let is_own_enum = name.qualifier().is_some_and(|scope| Api::of_type(scope.text()).is_none());
    (is_code && name.precedes(":") && !is_own_enum).then_some(name)
}

/// Mends two labels that have only other labels between them.
fn drop_one<'p>(
    first: Statement<'p>,
    second: Statement<'p>,
    is_one_value: bool,
) -> Option<Vec<Edit>> {
    const LONGEST_RUN: usize = 256;
    let run = first.tokens().last()?.through(second.tokens().first()?);
    let is_label = |token: Token<'_>| token.is_identifier() || token.is(":") || token.is("::");
    if run.len() > LONGEST_RUN || !run.iter().all(is_label) || run.text().contains('#') {
        return None;
    }
    let removal = edits::remove(first);
    if is_one_value {
        return Some(vec![removal]);
    }
    let lines = &first.source().text()[removal.location.span];
    let fenced = format!("#ifndef __HIP_PLATFORM_AMD__\n{lines}#endif\n");
    lines.ends_with(['\n', '\r']).then(|| vec![Edit { text: fenced, ..removal }])
}

/// How sure it is that one AMD build compiles both, or `None` if none does.
fn severity<'p>(file: File<'p>, first: Token<'p>, second: Token<'p>) -> Option<Severity> {
    let both = file.presence(first).and(file.presence(second));
    let branches = |token: Token<'p>| {
        std::iter::successors(token.source().branch_at(token.span().start), |branch| {
            branch.parent()
        })
    };
    let is_same_file = std::ptr::eq(first.source(), second.source());
    let holds = |outer: Token<'p>, inner: Token<'p>| {
        branches(outer).next().is_none_or(|b| is_same_file && b.span().contains(inner.span().start))
    };
    let are_alternatives = || {
        let outermost = branches(first)
            .take(MOST_RIVALS)
            .take_while(|b| !b.span().contains(second.span().start))
            .last();
        let mut later = std::iter::successors(outermost, |branch| branch.next());
        later.any(|branch| branch.span().contains(second.span().start))
    };
    if !both.on_amd() || (is_same_file && are_alternatives()) {
        None
    } else if both.sure.meets(Builds::AMD) || holds(first, second) || holds(second, first) {
        Some(Severity::Error)
    } else {
        Some(Severity::Warning)
    }
}

fn check_overloads<'p>(checker: &mut Checker<'p>) {
    let file = checker.file;
    let is_error_type = |name: &&str| {
        let stem = name.trim_end_matches("_t");
        (stem.ends_with("rror") || stem.ends_with("esult"))
            && file
                .syntax()
                .occurrences(name)
                .next()
                .and_then(|t| error_text::error_type(file, t))
                .is_some()
    };
    let types = file.syntax().names().filter(is_error_type);
    let mentions = types.flat_map(|name| file.syntax().occurrences(name));
    let items = mentions.filter_map(|token| {
        token.item().filter(|&item| signature_tokens(item).any(|run| run.contains(token)))
    });
    let mut seen = FxHashSet::default();
    for name in items.filter_map(Item::name).filter(|name| seen.insert(name.text())) {
        let namesakes = file.definitions(name.text());
        if namesakes.len() < 2 {
            continue;
        }
        // Includes come before this file's own code.
        let mut items: Vec<Item<'p>> = namesakes.iter().map(|definition| definition.item).collect();
        items.sort_by_key(|&item| (file.of(item) == file, item.index()));
        let mut earlier = FxHashMap::<_, Vec<(Item<'p>, Vec<Api>)>>::default();
        for item in items {
            let Some((signature, apis)) = folded_signature(file, item) else { continue };
            let rivals =
                earlier.entry((item.kind() == ItemKind::Prototype, signature)).or_default();
            let clash = rivals.iter().take(MOST_RIVALS).find_map(|(rival, others)| {
                // A port leaves two bodies that are spelt alike.
                let is_ported = item.kind() == ItemKind::Function && apis.contains(&Api::Hip);
                let severity = severity(file, rival.name()?, item.name()?)?;
                (*others != apis || (is_ported && severity == Severity::Error))
                    .then_some((*rival, severity))
            });
            if let Some((rival, severity)) = clash.filter(|_| file.of(item) == file) {
                report_overload(checker, item, rival, severity);
            }
            rivals.push((item, apis));
        }
    }
}

fn report_overload<'p>(
    checker: &mut Checker<'p>,
    item: Item<'p>,
    rival: Item<'p>,
    severity: Severity,
) {
    let Some((name, first)) = item.name().zip(rival.name()) else { return };
    let what = if item.kind() == ItemKind::Type { "specialisations" } else { "overloads" };
    let message = format!(
        "These two {what} of `{}` are one on AMD GPUs, where runtime and driver errors are both `hipError_t`, so the HIP build fails",
        name.text()
    );
    let mut report = checker.report(severity, name, message);
    report.related(first, "The other one").fix(
        FixLevel::Unsafe,
        "Leave this one out on AMD",
        || {
            let are_alike = ["GetErrorName", "GetErrorString"]
                .iter()
                .any(|ending| only_looks_up(item, ending) && only_looks_up(rival, ending));
            are_alike.then(|| {
                edits::surround_with_lines(item, "#ifndef __HIP_PLATFORM_AMD__\n", "#endif\n")
            })
        },
    );
}

/// Whether the function's one call asks the vendor for an error's text, as its twin's does on AMD.
fn only_looks_up(function: Item<'_>, ending: &str) -> bool {
    let body = function.value().into_iter().flat_map(Tokens::iter);
    let mut calls =
        body.filter(|token| token.is_identifier() && token.precedes("(") && !token.is("if"));
    calls.next().is_some_and(|call| call.text().ends_with(ending)) && calls.next().is_none()
}

/// What tells an item from its namesakes: its template arguments and its parameters.
fn signature_tokens(item: Item<'_>) -> impl Iterator<Item = Tokens<'_>> {
    let can_overload =
        matches!(item.kind(), ItemKind::Function | ItemKind::Prototype | ItemKind::Type);
    let arguments = item.name().and_then(Token::template_arguments);
    arguments.into_iter().chain(item.parameter_list()).filter(move |_| can_overload)
}

/// The words of an item's scope and signature as HIP sees them, and the error types among them.
fn folded_signature<'p>(file: File<'p>, item: Item<'p>) -> Option<(Vec<&'p str>, Vec<Api>)> {
    let name = item.name()?;
    let owners = std::iter::successors(item.owner(), |owner| owner.owner()).take(MOST_RIVALS);
    let mut words: Vec<&str> = owners
        .flat_map(|owner| {
            [
                owner.name().map_or("", Token::text),
                owner.name().and_then(Token::template_arguments).map_or("", Tokens::text),
            ]
        })
        .collect();
    words.push(name.qualifier().map_or("", Token::text));
    words.push(item.template_parameter_list().map_or("", Tokens::text));
    if name.is("operator") {
        words.extend(name.next().map(Token::text));
    }
    let mut apis = Vec::new();
    for parameter in signature_tokens(item).flat_map(Tokens::arguments) {
        let is_by_value = !parameter.has("*") && !parameter.has("&");
        for token in parameter.iter().take_while(|token| !token.is("=")) {
            let is_name = token.variable().is_some_and(|variable| variable.name() == token);
            if is_name || token.is("enum") || (is_by_value && token.is("const")) {
                continue;
            }
            let api = token.is_identifier().then(|| error_text::error_type(file, token)).flatten();
            words.push(if api.is_some() { Api::Hip.type_name() } else { token.text() });
            apis.extend(api);
        }
        words.push(",");
    }
    let is_const = item
        .parameter_list()
        .and_then(|list| list.last()?.next())
        .is_some_and(|close| close.precedes("const"));
    words.push(if is_const { "const" } else { "" });
    (!apis.is_empty()).then_some((words, apis))
}
