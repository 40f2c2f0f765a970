//! What is stored in a string, and which of those stores a later read can see.

use hiplint_syntax::{Call, Expr, Located, Node, Statement, StatementKind, Token, Tokens};
use smallvec::SmallVec;

use super::codes::is_assignment;

/// How many statements around a write or a read are looked at. A chain of `else if` has no bound.
const MAX_ANCESTORS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// The string becomes the value, or something unknown if there is none.
    Set,
    /// It becomes a text that holds the values.
    Format,
    /// It is changed in place, and the values are added to it.
    Amend,
    /// The value is a call that was handed its address.
    Fill,
}

#[derive(Debug, Clone)]
pub(super) struct Write<'p> {
    pub(super) target: Token<'p>,
    /// The offset from which it has happened.
    pub(super) end: u32,
    pub(super) effect: Effect,
    pub(super) values: SmallVec<[Node<'p>; 1]>,
}

/// What a C function does to its first argument.
pub(super) fn effect_of_function(name: &str) -> Option<Effect> {
    match name.trim_end_matches("_s") {
        "strcpy" | "strncpy" | "strlcpy" | "memcpy" => Some(Effect::Set),
        "sprintf" | "snprintf" | "vsnprintf" | "fgets" | "memset" => Some(Effect::Format),
        "strcat" | "strncat" | "strlcat" | "to_lower" | "to_upper" => Some(Effect::Amend),
        _ => None,
    }
}

/// What a method does to its string.
pub(super) fn effect_of_method(name: &str) -> Option<Effect> {
    match name {
        "assign" | "clear" | "swap" => Some(Effect::Set),
        "append" | "insert" | "replace" | "erase" | "resize" | "push_back" | "pop_back"
        | "remove_prefix" | "remove_suffix" | "begin" => Some(Effect::Amend),
        _ => None,
    }
}

impl<'p> Write<'p> {
    /// The write that this mention of a string is, if it is one.
    pub(super) fn at(target: Token<'p>) -> Option<Self> {
        let write = |whole: Node<'p>, effect, values| {
            Some(Self { target, end: whole.span().end, effect, values })
        };
        if let Some(variable) = target.variable().filter(|variable| variable.name() == target) {
            let clause = variable.initializer()?;
            let values: SmallVec<_> = clause.roots().collect();
            let effect = if values.len() > 1 { Effect::Format } else { Effect::Set };
            return Some(Self { target, end: clause.tokens().span().end, effect, values });
        }
        if !may_be_written(target) {
            return None;
        }
        let node = target.node()?;
        let parent = node.parent()?;
        match parent.expr() {
            Expr::Assign { operator, target, value } if target == node => {
                let effect = if operator == "=" { Effect::Set } else { Effect::Amend };
                write(parent, effect, [value].into())
            }
            Expr::Binary { operator: "<<", left, .. } if left == node => {
                let inserted = node.ancestors().map_while(|shift| match shift.expr() {
                    Expr::Binary { operator: "<<", right, .. } => Some(right),
                    _ => None,
                });
                write(parent, Effect::Amend, inserted.collect())
            }
            Expr::Unary { operator: "&", .. } => {
                let (call, _) = parent.wrapped().as_argument()?;
                write(call.node(), Effect::Fill, [call.node()].into())
            }
            Expr::Member { field, .. } => {
                let call = parent.parent()?.as_call()?;
                write(call.node(), effect_of_method(field.text())?, call.arguments().collect())
            }
            Expr::Call(call) => Self::by_function(call, node)
                .and_then(|(effect, values)| write(call.node(), effect, values)),
            _ => None,
        }
    }

    fn by_function(call: Call<'p>, string: Node<'p>) -> Option<(Effect, SmallVec<[Node<'p>; 1]>)> {
        let name = call.name()?.text();
        if name == "getline" {
            return (call.argument(1) == Some(string)).then(|| (Effect::Set, SmallVec::new()));
        }
        let effect = effect_of_function(name).filter(|_| call.argument(0) == Some(string))?;
        let count = if effect == Effect::Set { 1 } else { usize::MAX };
        Some((effect, call.arguments().skip(1).take(count).collect()))
    }
}

/// Judged from the tokens around it, so that reads are not parsed.
fn may_be_written(name: Token<'_>) -> bool {
    let Some(next) = name.next() else { return false };
    let callee = || match name.previous()? {
        open if open.is("(") => open.previous(),
        _ => next.partner()?.previous(),
    };
    name.follows("&")
        || match next.text() {
            "=" | "+=" | "<<" => true,
            "." => next.next().is_some_and(|method| effect_of_method(method.text()).is_some()),
            "," | ")" => {
                callee().is_some_and(|f| f.is("getline") || effect_of_function(f.text()).is_some())
            }
            _ => false,
        }
}

/// Whether a write happens on the way to a read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Always,
    Sometimes,
    Never,
}

/// Judges the writes before one read, latest first.
pub(super) struct Paths<'p> {
    read: Token<'p>,
    /// Each `if` whose `else` has been seen to overwrite the string.
    overwritten_by_else: SmallVec<[Statement<'p>; 2]>,
}

impl<'p> Paths<'p> {
    pub(super) fn to(read: Token<'p>) -> Self {
        Self { read, overwritten_by_else: SmallVec::new() }
    }

    pub(super) fn reach(&mut self, write: &Write<'p>) -> Reach {
        let branch = write.target.source().branch_at(write.target.span().start);
        let mut is_certain = branch.is_none_or(|b| b.span().contains(self.read.span().start));
        let statements = write.target.statement().into_iter().flat_map(Statement::ancestors);
        for around in statements.take(MAX_ANCESTORS).skip(1) {
            if around.tokens().contains(self.read) {
                if around.kind() == StatementKind::If && self.is_in_other_arm(around, write.target)
                {
                    return Reach::Never;
                }
                break;
            }
            match around.kind() {
                StatementKind::Block if ends_by_leaving(around) => return Reach::Never,
                StatementKind::Block | StatementKind::Do => {}
                StatementKind::If if self.overwritten_by_else.contains(&around) => {}
                StatementKind::Else if is_certain && write.effect != Effect::Amend => {
                    self.overwritten_by_else.extend(around.parent());
                    return Reach::Sometimes;
                }
                _ => is_certain = false,
            }
        }
        if is_certain { Reach::Always } else { Reach::Sometimes }
    }

    fn is_in_other_arm(&self, choice: Statement<'p>, write: Token<'p>) -> bool {
        let head = choice.tokens().top_level().find(|token| token.is("(")).and_then(Token::inside);
        let around = self.read.statement().into_iter().flat_map(Statement::ancestors);
        let mut arms = around.take(MAX_ANCESTORS).filter(|arm| arm.parent() == Some(choice));
        head.is_some_and(|head| !head.contains(write))
            && arms.any(|arm| arm.kind() == StatementKind::Else && !arm.tokens().contains(write))
    }
}

fn ends_by_leaving(block: Statement<'_>) -> bool {
    let last = block.tokens().last().and_then(Token::previous).and_then(Token::statement);
    let first_word =
        last.filter(|last| last.parent() == Some(block)).and_then(|s| s.tokens().first());
    first_word.is_some_and(|word| word.is("return") || word.is("throw"))
}

/// The code that can run between a write and a read: up to the read, and the rest of each loop
/// that repeats the read without the write.
pub(super) fn between<'p>(write: Token<'p>, read: Token<'p>) -> Tokens<'p> {
    use StatementKind::{Do, For, While};
    let around = read.statement().into_iter().flat_map(Statement::ancestors).take(MAX_ANCESTORS);
    let later = around.take_while(|statement| !statement.tokens().contains(write));
    let outermost = later.filter(|statement| matches!(statement.kind(), For | While | Do)).last();
    write.through(outermost.and_then(|statement| statement.tokens().last()).unwrap_or(read))
}

/// Whether `name`, which is read at its place, can be read again at `later` for the same value.
pub(super) fn is_unchanged(name: Token<'_>, later: Token<'_>) -> bool {
    const MOST_MENTIONS: usize = 256;
    let lambda_of = |token| {
        let around = Token::statement(token).into_iter().flat_map(Statement::ancestors);
        around.take(MAX_ANCESTORS).find(|statement| statement.kind() == StatementKind::Lambda)
    };
    let changes = |token: Token<'_>| {
        token.variable() != name.variable()
            || token.follows("&")
            || token.next().is_some_and(|next| is_assignment(next.text()))
    };
    let mentions =
        between(name, later).occurrences(name.text()).filter(|t| t.is_member() == name.is_member());
    name.variable().is_none_or(|variable| variable.scope().contains(later))
        && lambda_of(name) == lambda_of(later)
        && mentions.enumerate().all(|(count, token)| count < MOST_MENTIONS && !changes(token))
}
