//! Which statements can run between a write and a read.

use hiplint_syntax::limits::ENCLOSING_STATEMENTS;
use hiplint_syntax::{Expr, Located, Node, Statement, StatementKind, Token, Tokens};
use smallvec::SmallVec;

/// Whether a write happens on the way to a read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Always,
    Sometimes,
    Never,
}

/// Judges the writes before one read, latest first.
pub(crate) struct Paths<'p> {
    read: Token<'p>,
    /// Each `if` whose `else` has been seen to overwrite the variable.
    overwritten_by_else: SmallVec<[Statement<'p>; 2]>,
}

impl<'p> Paths<'p> {
    pub(crate) fn to(read: Token<'p>) -> Self {
        Self { read, overwritten_by_else: SmallVec::new() }
    }

    /// `overwrites` says that nothing of the old value is left.
    pub(crate) fn reach(&mut self, write: Token<'p>, overwrites: bool) -> Reach {
        let branch = write.source().branch_at(write.span().start);
        let mut is_certain = branch.is_none_or(|b| b.span().contains(self.read.span().start));
        is_certain &= !is_short_circuited(write, self.read);
        let statements = write.statement().into_iter().flat_map(Statement::ancestors);
        for around in statements.take(ENCLOSING_STATEMENTS).skip(1) {
            if around.tokens().contains(self.read) {
                if around.kind() == StatementKind::If && self.is_in_other_arm(around, write) {
                    return Reach::Never;
                }
                break;
            }
            match around.kind() {
                StatementKind::Block if ends_by_leaving(around) => return Reach::Never,
                StatementKind::Block | StatementKind::Do => {}
                StatementKind::If if self.overwritten_by_else.contains(&around) => {}
                StatementKind::Else if is_certain && overwrites => {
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
        let mut arms = around.take(ENCLOSING_STATEMENTS).filter(|arm| arm.parent() == Some(choice));
        head.is_some_and(|head| !head.contains(write))
            && arms.any(|arm| arm.kind() == StatementKind::Else && !arm.tokens().contains(write))
    }
}

/// Whether a write is in an operand of `&&`, `||` or `?:` that may be skipped on the way to a read.
fn is_short_circuited<'p>(write: Token<'p>, read: Token<'p>) -> bool {
    let around = write.node().into_iter().flat_map(Node::ancestors);
    around.take_while(|node| !node.tokens().contains(read)).any(|node| match node.expr() {
        Expr::Binary { operator: "&&" | "||", left: first, .. }
        | Expr::Conditional { condition: first, .. } => !first.tokens().contains(write),
        _ => false,
    })
}

fn ends_by_leaving(block: Statement<'_>) -> bool {
    let last = block.tokens().last().and_then(Token::previous).and_then(Token::statement);
    let first_word =
        last.filter(|last| last.parent() == Some(block)).and_then(|s| s.tokens().first());
    first_word.is_some_and(|word| word.is("return") || word.is("throw"))
}

/// The code that can run between a write and a read: up to the read, and the rest of each loop
/// that repeats the read without the write.
pub(crate) fn between<'p>(write: Token<'p>, read: Token<'p>) -> Tokens<'p> {
    use StatementKind::{Do, For, While};
    // A jump may bring any later statement before the read.
    if let Some(rest) = read.item().map(|function| function.tokens().after(write))
        && let Some(jump) = rest.after(read).occurrences("goto").next_back()
        && rest.before(read).iter().any(|label| {
            label.precedes(":") && rest.occurrences(label.text()).any(|it| it.follows("goto"))
        })
    {
        return write.through(jump);
    }
    let around =
        read.statement().into_iter().flat_map(Statement::ancestors).take(ENCLOSING_STATEMENTS);
    let later = around.take_while(|statement| !statement.tokens().contains(write));
    let outermost = later.filter(|statement| matches!(statement.kind(), For | While | Do)).last();
    write.through(outermost.and_then(|statement| statement.tokens().last()).unwrap_or(read))
}
