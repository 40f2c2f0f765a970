//! Lowers a Makefile's assignments, conditionals, rules and references.

use std::iter::Peekable;
use std::str::Chars;

use hiplint_syntax::limits;
use makefile_lossless::{
    AssignmentOperator, Conditional, ConditionalItem, ConditionalKind, Makefile, MakefileItem,
    MakefileVariant, ParseErrorKind, Rule, VariableDefinition,
};

use crate::build::script::tree::{self, Action, Block, Expr, Statement, Template};

pub fn parse(text: &str) -> Result<Block, u32> {
    let parsed = Makefile::parse_with_variant(&without_automake(text), MakefileVariant::GNUMake);
    // Make minds a stray indented line only if it gets there.
    let mut errors = parsed.errors().iter();
    if let Some(error) =
        errors.find(|error| error.kind() != ParseErrorKind::RecipeBeforeFirstTarget)
    {
        return Err(error.line as u32);
    }
    block(parsed.tree().items().map(ConditionalItem::Item), 0)
}

/// Spells Automake's conditionals and `configure`'s substitutions as GNU Make would.
fn without_automake(text: &str) -> String {
    let line = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        _ if line.starts_with([' ', '\t']) => None,
        ["if", name] => Some(
            name.strip_prefix('!')
                .map_or(format!("ifdef {name}\n"), |name| format!("ifndef {name}\n")),
        ),
        [keyword @ ("else" | "endif"), name] if !name.starts_with("if") => {
            Some(format!("{keyword}\n"))
        }
        [name, "=", value] if value.trim_matches('@') == name && value != name => {
            Some("\n".to_owned())
        }
        [only] if only.len() > 2 && only.starts_with('@') && only.ends_with('@') => {
            Some("\n".to_owned())
        }
        _ => None,
    };
    let mut plain = String::with_capacity(text.len());
    for own in text.split_inclusive('\n') {
        let rewritten =
            (own.starts_with(['i', 'e']) || own.contains('@')).then(|| line(own)).flatten();
        plain.push_str(rewritten.as_deref().unwrap_or(own));
    }
    plain
}

fn block(items: impl Iterator<Item = ConditionalItem>, depth: usize) -> Result<Block, u32> {
    let mut statements = Vec::new();
    for item in items {
        let line = item.line() as u32 + 1;
        let call = |name, arguments| {
            vec![Statement { line, action: Action::Evaluate(Expr::call(name, arguments)) }]
        };
        statements.extend(match item {
            _ if depth > limits::BUILD_NESTING => return Err(line),
            ConditionalItem::Recipe(recipe)
            | ConditionalItem::Item(MakefileItem::Recipe(recipe)) => {
                call(" recipe", vec![value(&recipe.shell_text())])
            }
            ConditionalItem::Item(MakefileItem::Variable(variable)) => assignment(&variable)
                .map_or_else(Vec::new, |(name, arguments)| call(name, arguments)),
            ConditionalItem::Item(MakefileItem::Rule(rule)) => match rule.scoped_assignment() {
                Some(flags) => call(" flags", vec![value(&flags.raw_value().unwrap_or_default())]),
                None => {
                    let mut whole = call(" rule", head(&rule));
                    whole.extend(block(rule.body_items(), depth + 1)?);
                    whole
                }
            },
            ConditionalItem::Item(MakefileItem::Include(include)) => {
                call(" include", vec![value(&include.path().unwrap_or_default())])
            }
            ConditionalItem::Item(MakefileItem::Vpath(vpath)) => {
                let folders = value(&vpath.directories_text().unwrap_or_default());
                call(" +=", vec![Expr::text("VPATH"), folders])
            }
            ConditionalItem::Item(MakefileItem::ExpressionStatement(statement)) => {
                call("strip", vec![value(&statement.expression())])
            }
            ConditionalItem::Item(MakefileItem::Conditional(own)) => conditional(&own, depth + 1)?,
            _ => Vec::new(),
        });
    }
    Ok(statements)
}

/// The names of the calls that stand for statements begin with a space, as no function's can.
fn assignment(variable: &VariableDefinition) -> Option<(&'static str, Vec<Expr>)> {
    let (name, text) = (value(&variable.name()?), variable.raw_value()?);
    let operator = match variable.assignment_operator_kind() {
        _ if variable.is_define() && text.trim().contains('\n') => {
            return Some((" define", vec![name, Expr::text(&text)]));
        }
        Some(AssignmentOperator::Append) => " +=",
        Some(AssignmentOperator::IfUndefined) => " ?=",
        Some(AssignmentOperator::Shell) => {
            return Some((" :=", vec![name, Expr::call("shell", vec![value(&text)])]));
        }
        Some(AssignmentOperator::Recursive) | None => " =",
        Some(_) => " :=",
    };
    Some((operator, vec![name, value(&text)]))
}

/// Its targets, its prerequisites and its static pattern.
fn head(rule: &Rule) -> Vec<Expr> {
    let list = |words: Vec<String>| value(&words.join(" "));
    let pattern = rule.static_pattern().into_iter().collect();
    vec![list(rule.targets().collect()), list(rule.prerequisites().collect()), list(pattern)]
}

fn conditional(conditional: &Conditional, depth: usize) -> Result<Block, u32> {
    let (mut branches, mut otherwise) = (Vec::new(), Vec::new());
    for branch in conditional.branches() {
        let body = block(branch.items(), depth + branches.len() / 4)?;
        let is_set = || {
            Expr::call(
                " ifdef",
                vec![Expr::variable(value(&branch.condition().unwrap_or_default()))],
            )
        };
        let are_equal =
            || branch.ifeq_args().map_or(Expr::Unknown, |(a, b)| operand(&a).equals(operand(&b)));
        let test = match branch.conditional_kind() {
            Some(ConditionalKind::Ifdef) => is_set(),
            Some(ConditionalKind::Ifndef) => is_set().negated(),
            Some(ConditionalKind::Ifeq) => are_equal(),
            Some(ConditionalKind::Ifneq) => are_equal().negated(),
            Some(_) => Expr::Unknown,
            None => {
                otherwise = body;
                break;
            }
        };
        branches.push((branch.line() as u32 + 1, test, body));
    }
    Ok(tree::chain(branches, otherwise))
}

fn operand(text: &str) -> Expr {
    value(text.trim().trim_matches(['"', '\'']))
}

pub fn value(text: &str) -> Expr {
    template(&mut text.chars().peekable(), &[], 0).0
}

/// Reads up to one of `ends` that stands outside brackets, and says which it was.
fn template(chars: &mut Peekable<Chars<'_>>, ends: &[char], depth: usize) -> (Expr, Option<char>) {
    let (mut words, mut nesting) = (Template::default(), 0_usize);
    while let Some(c) = chars.next() {
        match c {
            _ if nesting == 0 && ends.contains(&c) => return (words.finish(), Some(c)),
            '\\' if chars.peek().is_some_and(|next| matches!(next, '\n' | '\r')) => {}
            '@' if let Some(name) = substitution(chars) => words.push(Expr::Variable(name.into())),
            '$' if depth < limits::BUILD_NESTING => match chars.next() {
                Some('(') => words.push(reference(chars, ')', depth + 1)),
                Some('{') => words.push(reference(chars, '}', depth + 1)),
                Some('$') | None => words.push_char('$'),
                Some(name) => words.push(Expr::Variable(name.to_string().into())),
            },
            _ => {
                nesting = (nesting + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
                words.push_char(c);
            }
        }
    }
    (words.finish(), None)
}

/// The name in `@NAME@`, after its first `@`.
fn substitution(chars: &mut Peekable<Chars<'_>>) -> Option<String> {
    let mut ahead = chars.clone();
    let name: String =
        std::iter::from_fn(|| ahead.next_if(|c| c.is_ascii_alphanumeric() || *c == '_')).collect();
    ahead.next_if_eq(&'@').filter(|_| !name.is_empty())?;
    *chars = ahead;
    Some(name)
}

/// What follows `$(`.
fn reference(chars: &mut Peekable<Chars<'_>>, close: char, depth: usize) -> Expr {
    let (name, mut end) = template(chars, &[close, ' ', '\t', ':'], depth);
    if end == Some(':') {
        let (from, end) = template(chars, &['=', close], depth);
        let to = if end == Some('=') { template(chars, &[close], depth).0 } else { Expr::Unknown };
        return Expr::call(" suffix", vec![from, to, Expr::variable(name)]);
    }
    if end.is_none_or(|end| end == close) {
        return Expr::variable(name);
    }
    let mut arguments = Vec::new();
    while end.is_some_and(|end| end != close) {
        let argument;
        (argument, end) = template(chars, &[',', close], depth);
        arguments.push(argument);
    }
    match (name.as_text().unwrap_or_default(), &arguments[..]) {
        ("if", [test, then, otherwise @ ..]) => {
            test.clone().choose(then.clone(), Expr::List(otherwise.to_vec()))
        }
        ("or", _) => Expr::Or(arguments),
        ("and", [tests @ .., last]) => {
            Expr::And(tests.to_vec()).choose(last.clone(), Expr::nothing())
        }
        ("foreach", [Expr::Text(name), items, body]) => {
            Expr::Each(vec![name.clone()], Box::new([items.clone(), body.clone()]))
        }
        (name, _) => Expr::call(name, arguments),
    }
}
