//! Evaluates the conditions of `#if` when only some macros are known.

use crate::{Directive, Limit, Token, TokenKind, Tokens, literal};

/// The range that an expression's value lies in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Value {
    pub min: i64,
    pub max: i64,
}

impl Value {
    pub const UNKNOWN: Self = Self { min: i64::MIN, max: i64::MAX };

    pub const fn exactly(value: i64) -> Self {
        Self { min: value, max: value }
    }

    pub const fn at_least(min: i64) -> Self {
        Self { min, max: i64::MAX }
    }

    pub fn exact(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    /// Whether it is not zero, if that is certain.
    pub fn truth(self) -> Option<bool> {
        if self.min > 0 || self.max < 0 { Some(true) } else { self.exact().map(|_| false) }
    }

    pub fn or_else(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn of(truth: Option<bool>) -> Self {
        truth.map_or(Self { min: 0, max: 1 }, |truth| Self::exactly(truth.into()))
    }

    fn less_than(self, other: Self) -> Option<bool> {
        if self.max < other.min { Some(true) } else { (self.min >= other.max).then_some(false) }
    }

    fn equals(self, other: Self) -> Option<bool> {
        let are_apart = self.max < other.min || other.max < self.min;
        if are_apart { Some(false) } else { self.exact().and(other.exact()).map(|_| true) }
    }
}

/// What is known of a macro.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MacroState {
    Undefined,
    Defined(Value),
    Unknown,
}

/// Whether the directive's own condition holds, if that is certain. That of `#else` does.
pub fn holds<'a>(
    directive: Directive<'a>,
    state_of: &mut dyn FnMut(Token<'a>) -> MacroState,
) -> Option<bool> {
    let operands = directive.operands();
    match directive.keyword() {
        "else" => Some(true),
        "ifdef" | "elifdef" => is_defined(state_of(operands.first()?)),
        "ifndef" | "elifndef" => not(is_defined(state_of(operands.first()?))),
        _ => evaluate(operands, state_of).truth(),
    }
}

/// The value of a preprocessor expression. A malformed one is unknown.
pub fn evaluate<'a>(
    tokens: Tokens<'a>,
    state_of: &mut dyn FnMut(Token<'a>) -> MacroState,
) -> Value {
    let mut parser = Parser { rest: tokens, state_of };
    parser.conditional(0).filter(|_| parser.rest.is_empty()).unwrap_or(Value::UNKNOWN)
}

/// The comparison that says the same with its sides swapped.
pub fn mirrored(operator: &str) -> &str {
    match operator {
        "<" => ">",
        ">" => "<",
        "<=" => ">=",
        ">=" => "<=",
        same => same,
    }
}

/// Applies a binary operator of C to two numbers.
pub fn apply(operator: &str, left: i64, right: i64) -> Option<i64> {
    match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        "%" => left.checked_rem(right),
        "<<" => left.checked_shl(right.try_into().ok()?),
        ">>" => left.checked_shr(right.try_into().ok()?),
        "&" => Some(left & right),
        "|" => Some(left | right),
        "^" => Some(left ^ right),
        _ => compare(operator, Value::exactly(left), Value::exactly(right)).map(i64::from),
    }
}

fn compare(operator: &str, left: Value, right: Value) -> Option<bool> {
    let both = |a, b| match (a, b) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (a, b) => a.and(b),
    };
    match operator {
        "<" => left.less_than(right),
        ">" => right.less_than(left),
        "<=" => not(right.less_than(left)),
        ">=" => not(left.less_than(right)),
        "==" => left.equals(right),
        "!=" => not(left.equals(right)),
        "&&" | "and" => both(left.truth(), right.truth()),
        "||" | "or" => not(both(not(left.truth()), not(right.truth()))),
        _ => None,
    }
}

fn not(truth: Option<bool>) -> Option<bool> {
    truth.map(|truth| !truth)
}

fn is_defined(state: MacroState) -> Option<bool> {
    (state != MacroState::Unknown).then_some(state != MacroState::Undefined)
}

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" | "or" => 1,
        "&&" | "and" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

struct Parser<'a, 'f> {
    rest: Tokens<'a>,
    state_of: &'f mut dyn FnMut(Token<'a>) -> MacroState,
}

impl<'a> Parser<'a, '_> {
    fn take(&mut self) -> Option<Token<'a>> {
        let token = self.rest.first()?;
        self.rest = self.rest.after(token);
        Some(token)
    }

    fn take_if(&mut self, text: &str) -> Option<Token<'a>> {
        self.rest.first().filter(|token| token.is(text)).and_then(|_| self.take())
    }

    fn conditional(&mut self, depth: usize) -> Option<Value> {
        let condition = self.binary(0, depth)?;
        if self.take_if("?").is_none() {
            return Some(condition);
        }
        let then = self.conditional(depth + 1)?;
        self.take_if(":")?;
        let otherwise = self.conditional(depth + 1)?;
        let either = then.or_else(otherwise);
        Some(condition.truth().map_or(either, |truth| if truth { then } else { otherwise }))
    }

    fn binary(&mut self, tighter_than: u8, depth: usize) -> Option<Value> {
        let mut left = self.operand(depth)?;
        while let Some(operator) = self.rest.first().map(Token::text)
            && let Some(precedence) = precedence(operator).filter(|&p| p > tighter_than)
        {
            self.take();
            let right = self.binary(precedence, depth + 1)?;
            let exact = || apply(operator, left.exact()?, right.exact()?).map(Value::exactly);
            left = match compare(operator, left, right) {
                Some(truth) => Value::of(Some(truth)),
                None => exact().unwrap_or(Value::UNKNOWN),
            };
        }
        Some(left)
    }

    fn operand(&mut self, depth: usize) -> Option<Value> {
        let token = self.take().filter(|_| depth < Limit::DEPTH)?;
        let exact = |value: Option<i64>| value.map_or(Value::UNKNOWN, Value::exactly);
        Some(match token.text() {
            "(" => {
                let value = self.conditional(depth + 1)?;
                self.take_if(")").map(|_| value)?
            }
            "!" | "not" => Value::of(not(self.operand(depth + 1)?.truth())),
            "+" => self.operand(depth + 1)?,
            "-" => exact(self.operand(depth + 1)?.exact().and_then(i64::checked_neg)),
            "~" => exact(self.operand(depth + 1)?.exact().map(|value| !value)),
            "true" | "false" => Value::of(Some(token.is("true"))),
            "defined" => {
                let open = self.take_if("(");
                let name = self.take()?;
                if open.is_some() {
                    self.take_if(")")?;
                }
                Value::of(is_defined((self.state_of)(name)))
            }
            _ if token.is_identifier() => match self.take_if("(") {
                Some(open) => {
                    self.rest = self.rest.after(open.partner()?);
                    Value::UNKNOWN
                }
                None => match (self.state_of)(token) {
                    MacroState::Undefined => Value::exactly(0),
                    MacroState::Defined(value) => value,
                    MacroState::Unknown => Value::UNKNOWN,
                },
            },
            text if token.kind() == TokenKind::Number => {
                exact(literal::integer(text).map(|integer| integer.value as i64))
            }
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SourceFile;

    fn truth(line: &str) -> Option<bool> {
        let file = SourceFile::new(line.into());
        holds(file.directives().next().unwrap(), &mut |name| match name.text() {
            "OFF" => MacroState::Undefined,
            "VERSION" => MacroState::Defined(Value::at_least(700)),
            _ => MacroState::Unknown,
        })
    }

    #[test]
    fn known_parts_decide_despite_unknown_ones() {
        assert_eq!(truth("#if defined(OFF) && WHO"), Some(false));
        assert_eq!(truth("#if WHO(1, 2) || !defined OFF"), Some(true));
        assert_eq!(truth("#if OFF >= 600 || WHO"), None);
        assert_eq!(truth("#ifndef OFF"), Some(true));
    }

    #[test]
    fn a_range_decides_the_comparisons_that_it_can() {
        assert_eq!(truth("#if VERSION >= 6 * 100 + 2"), Some(true));
        assert_eq!(truth("#if VERSION == 602"), Some(false));
        assert_eq!(truth("#if VERSION < 702"), None);
    }

    #[test]
    fn malformed_conditions_are_unknown() {
        for line in ["#if", "#if 1 +", "#if (1", "#if 1 / 0", "#if 1 1", "#ifdef"] {
            assert_eq!(truth(line), None, "{line}");
        }
        assert_eq!(truth(&format!("#if {}1", "(".repeat(100_000))), None);
    }
}
