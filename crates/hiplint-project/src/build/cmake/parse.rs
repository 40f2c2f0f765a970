//! Lowers CMake's commands, references, conditions and generator expressions.

use std::iter::Peekable;
use std::str::Chars;

use cmakefmt::parser::ast::{Argument, Statement};
use hiplint_syntax::{LineIndex, limits};

use crate::build::script::tree::{Action, Block, Blocks, Expr, Function, Head, Name, Template};

struct Token {
    text: String,
    is_quoted: bool,
}

pub fn parse(text: &str) -> Result<Block, u32> {
    let file = cmakefmt::parser::parse(text).map_err(|error| match error {
        cmakefmt::Error::Parse(error) => error.diagnostic.line as u32,
        _ => 0,
    })?;
    let (lines, mut blocks) = (LineIndex::new(text), Blocks::default());
    for statement in &file.statements {
        let Statement::Command(command) = statement else { continue };
        let line = lines.line_of(command.span.0 as u32) + 1;
        let name = command.name.to_ascii_lowercase();
        lower(&mut blocks, line, &name, tokens(&command.arguments)).ok_or(line)?;
    }
    blocks.finish()
}

fn tokens(arguments: &[Argument]) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    // A generator expression goes on past a space.
    let mut open = 0_usize;
    for argument in arguments.iter().filter(|argument| !argument.is_comment()) {
        let text = argument.as_str();
        let (text, is_quoted) = match argument {
            Argument::Quoted(_) => (text.get(1..text.len() - 1).unwrap_or_default(), true),
            Argument::Bracket(_) => (text.trim_matches(['[', ']', '=']), true),
            _ => (text, false),
        };
        match tokens.last_mut() {
            Some(last) if open > 0 => last.text.extend([" ", text]),
            _ => tokens.push(Token { text: text.to_owned(), is_quoted }),
        }
        if !is_quoted {
            open = (open + text.matches("$<").count()).saturating_sub(text.matches('>').count());
        }
    }
    tokens
}

fn lower(blocks: &mut Blocks, line: u32, name: &str, tokens: Vec<Token>) -> Option<()> {
    let names = || tokens.iter().map(|token| Name::from(&*token.text));
    let values = |from| tokens.iter().skip(from).map(|token| value(&token.text)).collect();
    match name {
        "if" => blocks.open(line, Head::If(condition(&tokens, 0))),
        "elseif" => blocks.branch(line, Head::If(condition(&tokens, 0))),
        "else" => blocks.branch(line, Head::Else),
        "while" => blocks.open(line, Head::For(Vec::new(), Expr::Unknown)),
        "foreach" => {
            let items = Expr::call("foreach", values(1));
            blocks.open(line, Head::For(names().take(1).collect(), items))
        }
        "function" | "macro" => blocks.open(
            line,
            Head::Function(Function {
                name: names().next()?.to_ascii_lowercase().into(),
                parameters: names().skip(1).map(|name| (name, None)).collect(),
                body: Vec::new(),
                is_macro: name == "macro",
                is_about_sources: false,
            }),
        ),
        "endif" | "endwhile" | "endforeach" | "endfunction" | "endmacro" => blocks.close(),
        _ => {
            let is_fatal = |token: &Token| matches!(&*token.text, "FATAL_ERROR" | "SEND_ERROR");
            let action = match name {
                "return" => Action::Return(Expr::nothing()),
                "break" | "continue" => Action::Continue,
                "message" if tokens.first().is_some_and(is_fatal) => Action::Fail,
                "message" => return Some(()),
                _ => Action::Evaluate(Expr::call(name, values(0))),
            };
            blocks.push(line, action);
            Some(())
        }
    }
}

fn value(text: &str) -> Expr {
    if !text.contains(['$', ' ', ';', '\\', '\n', '\t', '"']) {
        return Expr::text(text);
    }
    template(&mut text.chars().peekable(), &[], 0).0
}

/// Reads up to one of `ends`, and says which it was.
fn template(chars: &mut Peekable<Chars<'_>>, ends: &[char], depth: usize) -> (Expr, Option<char>) {
    let mut words = Template::default();
    while let Some(c) = chars.next() {
        match c {
            _ if ends.contains(&c) => return (words.finish(), Some(c)),
            '\\' => words.push_char(chars.next().filter(|c| !"ntr;".contains(*c)).unwrap_or(' ')),
            ';' => words.end_word(),
            '"' => {}
            '$' if depth < limits::BUILD_NESTING => {
                let kind: String =
                    std::iter::from_fn(|| chars.next_if(char::is_ascii_uppercase)).collect();
                match chars.next_if(|&c| c == '{' || c == '<') {
                    Some('<') => words.push(generator_expression(chars, depth + 1)),
                    Some(_) => {
                        let name = template(chars, &['}'], depth + 1).0;
                        let environment = kind == "ENV";
                        words.push(if environment {
                            Expr::call("$env", vec![name])
                        } else {
                            Expr::variable(name)
                        });
                    }
                    None => {
                        std::iter::once('$').chain(kind.chars()).for_each(|c| words.push_char(c))
                    }
                }
            }
            _ => words.push_char(c),
        }
    }
    (words.finish(), None)
}

fn generator_expression(chars: &mut Peekable<Chars<'_>>, depth: usize) -> Expr {
    let (head, mut end) = template(chars, &[':', '>'], depth);
    let mut operands = Vec::new();
    while matches!(end, Some(':' | ',')) {
        let operand;
        (operand, end) = template(chars, &[',', '>'], depth);
        operands.push(operand);
    }
    match (head.as_text(), &operands[..]) {
        (Some("BOOL"), _) | (Some("AND"), _) => Expr::And(operands),
        (Some("OR"), _) => Expr::And(vec![Expr::Or(operands)]),
        (Some("NOT"), _) => Expr::List(operands).negated(),
        (Some("STREQUAL" | "EQUAL" | "IN_LIST"), [a, b]) => a.clone().equals(b.clone()),
        (Some("IF"), [test, a, b]) => test.clone().choose(a.clone(), b.clone()),
        (Some("COMPILE_LANGUAGE" | "LINK_LANGUAGE"), _) => Expr::call("$language", operands),
        (Some("COMPILE_LANG_AND_ID"), [language, ..]) => {
            Expr::call("$language", vec![language.clone()])
        }
        (Some("BUILD_INTERFACE" | "1"), _) => Expr::List(operands),
        (Some("INSTALL_INTERFACE" | "TARGET_OBJECTS" | "0"), _) => Expr::nothing(),
        (Some(_), _) => Expr::Unknown,
        (None, _) => head.choose(Expr::List(operands), Expr::nothing()),
    }
}

fn keyword(token: &Token) -> &str {
    if token.is_quoted { "" } else { &token.text }
}

/// The parts between the keywords that stand outside all parentheses.
fn parts<'t>(tokens: &'t [Token], separator: &'t str) -> impl Iterator<Item = &'t [Token]> {
    let mut nesting = 0;
    tokens.split(move |token| {
        nesting += i32::from(keyword(token) == "(") - i32::from(keyword(token) == ")");
        nesting == 0 && keyword(token) == separator
    })
}

fn condition(tokens: &[Token], depth: usize) -> Expr {
    let all = |tokens| Expr::And(parts(tokens, "AND").map(|part| test(part, depth + 1)).collect());
    Expr::Or(parts(tokens, "OR").map(all).collect())
}

fn test(tokens: &[Token], depth: usize) -> Expr {
    // A bare word stands for the variable of that name, if there is one.
    let operand = |kind: &str, token: &Token| match token.is_quoted {
        true => value(&token.text),
        false => Expr::call(kind, vec![value(&token.text)]),
    };
    match tokens {
        _ if depth > limits::BUILD_NESTING => Expr::Unknown,
        [not, rest @ ..] if keyword(not) == "NOT" => test(rest, depth + 1).negated(),
        [open, inner @ .., close] if (keyword(open), keyword(close)) == ("(", ")") => {
            condition(inner, depth)
        }
        [group] if keyword(group).starts_with('(') => {
            let parsed = cmakefmt::parser::parse(&format!("if{}", group.text));
            match parsed.as_ref().map(|file| &file.statements[..]) {
                Ok([Statement::Command(inner)]) => {
                    condition(&self::tokens(&inner.arguments), depth)
                }
                _ => Expr::Unknown,
            }
        }
        [only] => operand("$left", only),
        [kind, subject] => match keyword(kind) {
            "DEFINED" if subject.text.starts_with("ENV{") => value(&format!("${}", subject.text)),
            kind @ ("DEFINED" | "EXISTS" | "IS_DIRECTORY" | "TARGET" | "COMMAND") => {
                Expr::call(&format!("${}", kind.to_ascii_lowercase()), vec![value(&subject.text)])
            }
            _ => Expr::Unknown,
        },
        [left, operator, right] => match keyword(operator) {
            "STREQUAL" | "EQUAL" => operand("$left", left).equals(operand("$right", right)),
            "IN_LIST" => operand("$right", left).equals(operand("$left", right)),
            "MATCHES" => Expr::call("$matches", vec![operand("$left", left), pattern(&right.text)]),
            order => Expr::call("$compare", vec![operand("$left", left), Expr::text(order)]),
        },
        _ => Expr::Unknown,
    }
}

/// A regular expression keeps its backslashes.
fn pattern(text: &str) -> Expr {
    if text.contains("${") { value(text) } else { Expr::text(&text.replace("\\\\", "\\")) }
}
