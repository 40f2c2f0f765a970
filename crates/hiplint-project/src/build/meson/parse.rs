//! Parses Meson. The one grammar that is published for it drops operators, and fails on comments.

use std::rc::Rc;
use std::sync::LazyLock;

use hiplint_syntax::{LineIndex, limits};
use regex::Regex;

use crate::build::python::parse::method;
use crate::build::script::tree::{Action, Block, Blocks, Call, Expr, Head};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?s)f?'''.*?'''|f?'(?:[^'\\\n]|\\.)*'|#[^\n]*|\\\s*\n|[0-9A-Za-z_]+|[+=!<>]=|[^ \t\r]",
    )
    .expect("a valid pattern")
});

struct Parser<'t> {
    /// Each with its offset, last first. Lines end only outside brackets.
    tokens: Vec<(&'t str, usize)>,
    depth: usize,
}

pub fn parse(text: &str) -> Result<Block, u32> {
    let mut nesting = 0_usize;
    let tokens =
        TOKEN.find_iter(text).map(|token| (token.as_str(), token.start())).filter(|&(token, _)| {
            nesting += usize::from(matches!(token, "(" | "[" | "{"));
            nesting = nesting.saturating_sub(usize::from(matches!(token, ")" | "]" | "}")));
            !token.starts_with(['#', '\\']) && (token != "\n" || nesting == 0)
        });
    let mut parser = Parser { tokens: tokens.collect(), depth: 0 };
    parser.tokens.reverse();
    let (lines, mut blocks) = (LineIndex::new(text), Blocks::default());
    while let Some(&(_, offset)) = parser.tokens.last() {
        let line = lines.line_of(offset as u32) + 1;
        if !parser.eat("\n") {
            parser
                .statement(&mut blocks, line)
                .filter(|()| matches!(parser.peek(0), "\n" | ""))
                .ok_or(line)?;
        }
    }
    blocks.finish()
}

impl<'t> Parser<'t> {
    fn peek(&self, ahead: usize) -> &'t str {
        self.tokens.iter().rev().nth(ahead).map_or("", |&(token, _)| token)
    }

    fn next(&mut self) -> Option<&'t str> {
        self.tokens.pop().map(|(token, _)| token)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|(own, _)| *own == token).is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn statement(&mut self, blocks: &mut Blocks, line: u32) -> Option<()> {
        let action = match (self.peek(0), self.peek(1)) {
            (name, operator @ ("=" | "+=")) => {
                self.tokens.truncate(self.tokens.len() - 2);
                let kind = if operator == "=" { Action::Assign } else { Action::Append };
                kind(name.into(), self.expression()?)
            }
            _ if self.eat("if") => return blocks.open(line, Head::If(self.expression()?)),
            _ if self.eat("elif") => return blocks.branch(line, Head::If(self.expression()?)),
            _ if self.eat("else") => return blocks.branch(line, Head::Else),
            _ if self.eat("endif") || self.eat("endforeach") => return blocks.close(),
            _ if self.eat("break") || self.eat("continue") => Action::Continue,
            _ if self.eat("foreach") => {
                let mut names = vec![self.next()?.into()];
                while self.eat(",") {
                    names.push(self.next()?.into());
                }
                self.expect(":")?;
                return blocks.open(line, Head::For(names, self.expression()?));
            }
            ("subdir_done", "(") => self.expression().map(|_| Action::Return(Expr::nothing()))?,
            ("error", "(") => self.expression().map(|_| Action::Fail)?,
            _ => Action::Evaluate(self.expression()?),
        };
        blocks.push(line, action);
        Some(())
    }

    fn expression(&mut self) -> Option<Expr> {
        let outer = self.depth;
        self.deeper()?;
        let all = |parser: &mut Self| parser.joined("and", Expr::And, Self::comparison);
        let mut value = self.joined("or", Expr::Or, all)?;
        if self.eat("?") {
            let then = self.expression()?;
            self.expect(":")?;
            value = value.choose(then, self.expression()?);
        }
        self.depth = outer;
        Some(value)
    }

    fn deeper(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth < 4 * limits::BUILD_NESTING).then_some(())
    }

    fn joined(
        &mut self,
        operator: &str,
        join: fn(Vec<Expr>) -> Expr,
        part: fn(&mut Self) -> Option<Expr>,
    ) -> Option<Expr> {
        let mut parts = vec![part(self)?];
        while self.eat(operator) {
            parts.push(part(self)?);
        }
        if parts.len() == 1 { parts.pop() } else { Some(join(parts)) }
    }

    fn comparison(&mut self) -> Option<Expr> {
        let left = self.sum()?;
        let is_negated = self.peek(1) == "in" && self.eat("not");
        if !matches!(self.peek(0), "==" | "!=" | "in" | "<" | "<=" | ">" | ">=") {
            return Some(left);
        }
        let (operator, right) = (self.next()?, self.sum()?);
        let test = match operator {
            "==" | "!=" => left.equals(right),
            "in" => method(right, "contains", vec![left]),
            _ => Expr::Unknown,
        };
        Some(if is_negated || operator == "!=" { test.negated() } else { test })
    }

    fn sum(&mut self) -> Option<Expr> {
        let mut value = self.operand()?;
        while matches!(self.peek(0), "+" | "-" | "/" | "*" | "%") {
            self.deeper()?;
            value = Expr::call(&format!(" {}", self.next()?), vec![value, self.operand()?]);
        }
        Some(value)
    }

    fn operand(&mut self) -> Option<Expr> {
        let mut value = match self.next()? {
            "not" | "-" => return self.deeper().and_then(|()| self.operand()).map(Expr::negated),
            "(" => self.expression().filter(|_| self.eat(")"))?,
            "[" => Expr::List(self.call("", None, "]")?.arguments),
            "{" => Expr::List(
                self.call("", None, "}")?.keywords.into_iter().map(|(_, own)| own).collect(),
            ),
            word @ ("true" | "false") => Expr::Bool(word == "true"),
            text if text.ends_with('\'') => string(text),
            name if self.eat("(") => Expr::Call(Rc::new(self.call(name, None, ")")?)),
            number if number.starts_with(|c: char| c.is_ascii_digit()) => Expr::text(number),
            name if name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => {
                Expr::Variable(name.into())
            }
            _ => return None,
        };
        loop {
            value = if self.eat(".") {
                let name = self.next().filter(|_| self.eat("("))?;
                Expr::Call(Rc::new(self.call(name, Some(value), ")")?))
            } else if self.eat("[") {
                method(value, " []", self.call("", None, "]")?.arguments)
            } else {
                return Some(value);
            };
            self.deeper()?;
        }
    }

    fn call(&mut self, name: &str, receiver: Option<Expr>, close: &str) -> Option<Call> {
        let mut call =
            Call { name: name.into(), receiver, arguments: Vec::new(), keywords: Vec::new() };
        while !self.eat(close) {
            let (keyword, value) = (self.peek(0), self.expression()?);
            match self.eat(":") {
                true => call.keywords.push((keyword.into(), self.expression()?)),
                false => call.arguments.push(value),
            }
            if self.peek(0) != close {
                self.expect(",")?;
            }
        }
        Some(call)
    }
}

/// In an f-string, `@name@` stands for a variable.
fn string(token: &str) -> Expr {
    let text = token.trim_start_matches('f').trim_matches('\'');
    if !token.starts_with('f') {
        return Expr::text(text);
    }
    let part = |(at, part): (usize, &str)| {
        if at % 2 == 0 { Expr::text(part) } else { Expr::Variable(part.into()) }
    };
    Expr::Concat(text.split('@').enumerate().map(part).collect())
}
