//! The ways in which C and C++ ask whether a string says something.

use hiplint_mappings::strings::{self, Answer, Extent, Form};
use hiplint_project::Build;
use hiplint_syntax::{Call, Expr, Node, Role, StatementKind, Token, VariableKind};

use super::origin::is_null;
use super::{Fidelity, Origin, Pattern, Source, Tracer};
use crate::types::Type;
use crate::{calls, symbols, types, writes};

/// A test of one string against another.
#[derive(Debug, Clone)]
pub struct Search<'p> {
    /// The call or the comparison.
    pub node: Node<'p>,
    pub subject: Origin<'p>,
    pub needle: Origin<'p>,
    /// What it accepts, if that is known.
    pub pattern: Option<Pattern>,
    /// The condition that it is the whole of.
    pub verdict: Option<Verdict<'p>>,
    /// The pattern is a guess, or the test does not do what its author meant.
    pub is_doubtful: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Verdict<'p> {
    pub node: Node<'p>,
    pub is_true_on_match: bool,
}

/// A search's operands, before they are traced.
#[derive(Clone, Copy)]
struct Shape<'p> {
    form: Form,
    subject: Node<'p>,
    needle: Node<'p>,
    /// An argument beyond those two: a length or a position.
    extra: Option<Node<'p>>,
}

impl<'p> Shape<'p> {
    fn of(node: Node<'p>) -> Option<Self> {
        match node.expr() {
            Expr::Binary { operator: operator @ ("==" | "!="), left, right } => {
                let answer = if operator == "==" { Answer::True } else { Answer::False };
                let form =
                    Form { extent: Extent::Whole, answer, ignores_case: false, is_regex: false };
                Some(Self { form, subject: left, needle: right, extra: None })
            }
            Expr::Call(call) => Self::of_call(call),
            _ => None,
        }
    }

    fn of_call(call: Call<'p>) -> Option<Self> {
        let mut form = strings::search(call.name()?.text())?;
        let operands: Vec<Node<'p>> = call.receiver().into_iter().chain(call.arguments()).collect();
        let (subject, needle, extra) = match operands[..] {
            [subject, needle] => (subject, needle, None),
            // `regex_search(text, groups, pattern)` gives more than an answer.
            [subject, _, needle] if form.is_regex => {
                form.answer = Answer::Nothing;
                (subject, needle, None)
            }
            [subject, needle, extra] => (subject, needle, Some(extra)),
            // `text.compare(0, length, needle)`
            [subject, start, length, needle] if form.answer == Answer::Zero => {
                form.extent = if is_null(start) { Extent::Start } else { Extent::Anywhere };
                (subject, needle, Some(length))
            }
            _ => return None,
        };
        Some(Self { form, subject, needle, extra })
    }

    fn is_symmetric(self) -> bool {
        !self.form.is_regex
            && (self.form.extent == Extent::Whole || self.form.answer == Answer::Zero)
    }
}

impl<'p> Tracer<'p> {
    /// The search that a call or a comparison is, if it is one.
    pub fn search(&mut self, node: Node<'p>) -> Option<Search<'p>> {
        let wrapped = node.as_call().and_then(|call| self.wrapped_shape(call));
        let mut shape = wrapped.or_else(|| Shape::of(node))?;
        // The project's own function need not do what a library's of that name does.
        let name = node.as_call().and_then(Call::name).filter(|_| wrapped.is_none());
        let is_guess = name.is_some_and(|name| !symbols::resolve(self.file, name).is_empty());
        let (mut subject, mut needle) = (self.origin(shape.subject), self.origin(shape.needle));
        let is_mirrored = subject.literal().is_some()
            || (matches!(needle.source, Source::Error(_))
                && !matches!(subject.source, Source::Error(_)));
        if shape.is_symmetric() && is_mirrored {
            std::mem::swap(&mut subject, &mut needle);
            std::mem::swap(&mut shape.subject, &mut shape.needle);
        }
        let Form { mut extent, answer, ignores_case, is_regex } = shape.form;
        let mut is_doubtful = is_guess
            || needle.fidelity != Fidelity::Exact
            || writes::has_effects(self.file, shape.needle.tokens())
            || (node.as_call().is_none()
                && self.is_pointer(shape.subject)
                && self.is_pointer(shape.needle));
        let verdict = verdict(node, answer, &mut extent);
        let mut pattern =
            needle.literal().map(|text| Pattern { text: text.to_owned(), extent, ignores_case });
        if is_regex {
            pattern = pattern.and_then(plain_regex);
        } else if let (Some(pattern), Some(extra)) = (&mut pattern, shape.extra) {
            is_doubtful |= !apply_extra(pattern, answer, extra, shape.needle);
        }
        Some(Search { node, subject, needle, pattern, verdict, is_doubtful })
    }

    /// A call of the project's own one-line helper, such as `STREQ(a, b)`, as the search in it.
    fn wrapped_shape(&mut self, call: Call<'p>) -> Option<Shape<'p>> {
        let name = call.name().filter(|_| call.arguments().count() == 2)?;
        let [body] = calls::bodies(self.file, name)[..] else { return None };
        let mut clauses = body.clauses().filter(|clause| clause.role() != Role::Type);
        let result = clauses
            .next()
            .filter(|c| c.role() == Role::Result && clauses.next().is_none())?
            .root()?;
        let mut argument = |operand: Node<'p>| match self.origin(operand) {
            Origin { source: Source::Parameter(parameter), fidelity: Fidelity::Exact, .. } => {
                let VariableKind::Parameter(position) = parameter.kind() else { return None };
                call.argument(position)
            }
            _ => None,
        };
        result.descendants().find_map(|node| {
            let Shape { mut form, subject, needle, extra } = Shape::of(node)?;
            let verdict = verdict(node, form.answer, &mut form.extent)?;
            if verdict.node.wrapped() != result || (extra.is_some() && form.extent != Extent::Start)
            {
                return None;
            }
            form.answer = if verdict.is_true_on_match { Answer::True } else { Answer::False };
            Some(Shape {
                form,
                subject: argument(subject)?,
                needle: argument(needle)?,
                extra: None,
            })
        })
    }

    /// Whether `==` would compare this string's address.
    fn is_pointer(&self, string: Node<'p>) -> bool {
        match (string.peeled().expr(), types::of(self.file, string, Build::AmdHost)) {
            (Expr::String(parts), _) => parts.last().is_some_and(|last| !last.is_identifier()),
            (_, Type::Standard(_) | Type::Class(_)) => false,
            (Expr::Call(call), Type::Unknown) => !call
                .name()
                .is_some_and(|it| strings::copies_argument(it.text()) && !it.is("strdup")),
            _ => true,
        }
    }
}

/// Narrows a pattern by a length or a position. Returns whether that was understood.
fn apply_extra(pattern: &mut Pattern, answer: Answer, extra: Node<'_>, needle: Node<'_>) -> bool {
    let number = extra.as_integer().map(|integer| integer.value as usize);
    let measures_needle = extra.text().contains(needle.text());
    match (answer, number) {
        (Answer::Zero, Some(length)) if length > pattern.text.len() => {
            pattern.extent = Extent::Whole
        }
        (Answer::Zero, Some(length)) if pattern.text.is_char_boundary(length) => {
            pattern.text.truncate(length)
        }
        (Answer::Zero, None) if measures_needle && extra.text().starts_with("strlen") => {}
        // `find(x, 0)`, or `rfind(x, 0) == 0`.
        (Answer::Position, Some(0)) => {
            let is_backwards = extra
                .as_argument()
                .and_then(|(call, _)| call.name())
                .is_some_and(|name| name.is("rfind"));
            if is_backwards {
                pattern.extent = Extent::Start;
            }
        }
        _ => return false,
    }
    true
}

/// A regular expression that is no more than a text with anchors, as that text.
fn plain_regex(regex: Pattern) -> Option<Pattern> {
    let (mut text, is_whole) = (&*regex.text, regex.extent == Extent::Whole);
    let (mut at_start, mut at_end) = (is_whole, is_whole);
    for (prefix, anchors) in [("^", true), (".*", false)] {
        if let Some(rest) = text.strip_prefix(prefix) {
            (text, at_start) = (rest, anchors);
        }
    }
    for (suffix, anchors) in [("$", true), (".*", false)] {
        if let Some(rest) = text.strip_suffix(suffix) {
            (text, at_end) = (rest, anchors);
        }
    }
    let extent = match (at_start, at_end) {
        (true, true) => Extent::Whole,
        (true, false) => Extent::Start,
        (false, true) => Extent::End,
        (false, false) => Extent::Anywhere,
    };
    let is_plain = !text.contains(|character| "\\^$.|?*+()[]{}".contains(character));
    is_plain.then(|| Pattern { text: text.to_owned(), extent, ..regex })
}

/// Reads what is made of a search's answer. `find(x) == 0` narrows the extent.
fn verdict<'p>(search: Node<'p>, answer: Answer, extent: &mut Extent) -> Option<Verdict<'p>> {
    let comparison = || {
        let operand = search.wrapped();
        let node = operand.parent()?;
        let Expr::Binary { operator: operator @ ("==" | "!="), left, right } = node.expr() else {
            return None;
        };
        Some((node, operator == "==", if left == operand { right } else { left }.peeled()))
    };
    let is_missing = |other: Node<'_>| {
        other.text() == "-1" || other.tokens().last().is_some_and(|t| t.is("npos"))
    };
    let (mut node, mut is_true_on_match) = match (answer, comparison()) {
        (Answer::True, _) => (search, true),
        (Answer::False, _) => (search, false),
        (Answer::Zero, Some((node, equals, other))) if is_null(other) => (node, equals),
        (Answer::Pointer, Some((node, equals, other))) if is_null(other) => (node, !equals),
        (Answer::Position, Some((node, equals, other))) if is_missing(other) => (node, !equals),
        (Answer::Position, Some((node, equals, other))) if is_null(other) => {
            *extent = Extent::Start;
            (node, equals)
        }
        (Answer::Zero | Answer::Pointer, None) if is_taken_as_truth(search) => {
            (search, answer == Answer::Pointer)
        }
        _ => return None,
    };
    while let Some(negation) = parenthesized(node).parent()
        && let Expr::Unary { operator: "!" | "not", .. } = negation.expr()
    {
        (node, is_true_on_match) = (negation, !is_true_on_match);
    }
    Some(Verdict { node, is_true_on_match })
}

fn parenthesized(node: Node<'_>) -> Node<'_> {
    let around = node.ancestors().take_while(|outer| matches!(outer.expr(), Expr::Parentheses(_)));
    around.last().unwrap_or(node)
}

/// Whether all that matters of a value is whether it is zero.
fn is_taken_as_truth(value: Node<'_>) -> bool {
    let value = parenthesized(value);
    let clause = value.clause();
    match value.parent().map(Node::expr) {
        Some(Expr::Unary { operator, .. }) => matches!(operator, "!" | "not"),
        Some(Expr::Binary { operator, .. }) => matches!(operator, "&&" | "||" | "and" | "or"),
        Some(Expr::Conditional { condition, .. }) => condition == value,
        Some(Expr::Cast { ty, .. }) => ty.has("bool"),
        Some(Expr::Assign { operator: "=", target, .. }) => {
            target.as_name().and_then(Token::variable).is_some_and(|v| v.ty().has("bool"))
        }
        Some(Expr::Call(call)) => call.name().is_some_and(|name| name.is("assert")),
        Some(_) => false,
        None => match clause.role() {
            Role::Condition => {
                clause.statement().is_some_and(|s| s.kind() != StatementKind::Switch)
            }
            Role::Initializer => {
                clause.variable().is_some_and(|variable| variable.ty().has("bool"))
            }
            Role::Result => clause.item().specifiers().has("bool"),
            _ => false,
        },
    }
}
