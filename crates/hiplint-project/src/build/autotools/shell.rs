//! Lowers the shell code of `configure.ac`.

use std::cell::RefCell;

use hiplint_syntax::limits;
use tree_sitter::{Node, Parser};

use super::m4::{self, Macro, PLACEHOLDER};
use crate::build::script::tree::{self, Action, Block, Expr, Statement, Template};

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("a grammar of this version");
        parser
    });
}

struct Lowering<'t> {
    script: String,
    macros: Vec<Macro<'t>>,
    first_line: u32,
}

/// With `is_test`, the block returns whether its last command succeeds.
pub fn parse(text: &str, first_line: u32, is_test: bool) -> Result<Block, u32> {
    let (script, macros) = m4::extract(text);
    let tree = PARSER.with_borrow_mut(|parser| parser.parse(&script, None)).ok_or(first_line)?;
    let lowering = Lowering { script, macros, first_line };
    let root = tree.root_node();
    let mut nodes = children(root);
    let last = nodes.pop_if(|_| is_test);
    let mut block = lowering.block(&nodes, 0);
    let test = last.map(|last| Action::Return(lowering.test(last, 0)));
    block.extend(test.map(|action| Statement { line: first_line, action }));
    Ok(block)
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

/// A word of the shell, with its quotes and references.
pub fn word(text: &str) -> Expr {
    let (mut words, mut chars) = (Template::default(), text.chars().peekable());
    let is_name = |c: &char| c.is_ascii_alphanumeric() || *c == '_';
    while let Some(c) = chars.next() {
        match c {
            '"' | '\'' | '\\' => {}
            '`' => {
                words.push(output_of(&chars.by_ref().take_while(|&c| c != '`').collect::<String>()))
            }
            '$' if chars.next_if_eq(&'(').is_some() => {
                words
                    .push(output_of(&chars.by_ref().take_while(|&c| c != ')').collect::<String>()));
            }
            '$' => {
                let is_braced = chars.next_if_eq(&'{').is_some();
                let name: String = std::iter::from_fn(|| chars.next_if(is_name)).collect();
                while is_braced && chars.next().is_some_and(|c| c != '}') {}
                words.push(Expr::Variable(name.into()));
            }
            _ => words.push_char(c),
        }
    }
    words.finish()
}

fn output_of(command: &str) -> Expr {
    match command.split_whitespace().collect::<Vec<_>>()[..] {
        ["which", program, ..] | ["command", _, program, ..] => {
            Expr::call("which", vec![Expr::text(program)])
        }
        _ => Expr::Unknown,
    }
}

/// `test "x$a" = xyes` guards against an empty word with the `x`.
pub fn comparison(left: &str, right: &str) -> Expr {
    let [left, right] = [left, right].map(|side| side.replace(['"', '\''], ""));
    match left.strip_prefix(['x', 'X']).zip(right.strip_prefix(['x', 'X'])) {
        Some((left, right)) => word(left).equals(word(right)),
        None => word(&left).equals(word(&right)),
    }
}

/// Whether a word fits one of the patterns of a `case`.
pub fn fits<'t>(subject: &str, patterns: impl Iterator<Item = &'t str>) -> Expr {
    let fits = |pattern: &str| match pattern.trim() {
        "*" => Expr::Bool(true),
        pattern if pattern.contains(['*', '?']) => {
            Expr::call("fits", vec![word(subject), Expr::text(pattern.trim_matches('*'))])
        }
        pattern => comparison(subject.trim(), pattern),
    };
    Expr::Or(patterns.map(fits).collect())
}

/// The operands of `test`.
fn operands(words: &[&str]) -> Expr {
    let single = |words: &[&str]| {
        let negations = words.iter().take_while(|word| **word == "!").count();
        let test = match words[negations..] {
            [left, "=" | "==" | "-eq", right] => comparison(left, right),
            [left, "!=" | "-ne", right] => comparison(left, right).negated(),
            ["-n", subject] | [subject] => word(subject),
            ["-z", subject] => word(subject).negated(),
            ["-d" | "-e" | "-f" | "-r" | "-x", path] => Expr::call("exists", vec![word(path)]),
            _ => Expr::Unknown,
        };
        if negations % 2 == 1 { test.negated() } else { test }
    };
    let all = |words: &[&str]| Expr::And(words.split(|word| *word == "-a").map(single).collect());
    Expr::Or(words.split(|word| *word == "-o").map(all).collect())
}

impl Lowering<'_> {
    fn text(&self, node: Node<'_>) -> &str {
        &self.script[node.byte_range()]
    }

    fn block(&self, nodes: &[Node<'_>], depth: usize) -> Block {
        let nodes = nodes.iter().take_while(|_| depth < limits::BUILD_NESTING);
        nodes.flat_map(|&node| self.statement(node, depth + 1)).collect()
    }

    fn line(&self, node: Node<'_>) -> u32 {
        self.first_line + node.start_position().row as u32
    }

    fn statement(&self, node: Node<'_>, depth: usize) -> Block {
        let (line, parts) = (self.line(node), children(node));
        let action = match (node.kind(), &parts[..]) {
            ("variable_assignment", [name, value @ ..]) => {
                let value =
                    value.first().map_or_else(Expr::nothing, |&value| word(self.text(value)));
                Action::Assign(self.text(*name).into(), value)
            }
            ("if_statement", _) => return self.conditional(node, depth),
            ("case_statement", [subject, items @ ..]) => {
                let branch = |&item: &Node<'_>| {
                    let patterns = fields(item, "value");
                    let test =
                        fits(self.text(*subject), patterns.iter().map(|&own| self.text(own)));
                    let body = children(item).split_off(patterns.len().min(children(item).len()));
                    (self.line(item), test, self.block(&body, depth))
                };
                return tree::chain(
                    items.iter().take(4 * limits::BUILD_NESTING).map(branch).collect(),
                    Vec::new(),
                );
            }
            ("for_statement", [name, items @ .., body]) => Action::For {
                names: vec![self.text(*name).into()],
                items: Expr::List(items.iter().map(|&item| word(self.text(item))).collect()),
                body: self.block(&children(*body), depth),
            },
            ("list", &[first, second]) => {
                let test = self.test(first, depth);
                let test = if self.is_or(first, second) { test.negated() } else { test };
                Action::If { test, then: self.block(&[second], depth), otherwise: Vec::new() }
            }
            ("command", _) => Action::Evaluate(self.test(node, depth)),
            (
                "compound_statement"
                | "declaration_command"
                | "redirected_statement"
                | "variable_assignments",
                _,
            ) => {
                return self.block(&parts, depth);
            }
            ("function_definition", _) => return Vec::new(),
            // Loops, and what the grammar could not make out, may run or not.
            _ if parts.is_empty() => return Vec::new(),
            _ => Action::If {
                test: Expr::Unknown,
                then: self.block(&parts, depth),
                otherwise: Vec::new(),
            },
        };
        vec![Statement { line, action }]
    }

    fn is_or(&self, first: Node<'_>, second: Node<'_>) -> bool {
        self.script[first.end_byte()..second.start_byte()].contains("||")
    }

    fn conditional(&self, node: Node<'_>, depth: usize) -> Block {
        let is_clause = |part: &Node<'_>| matches!(part.kind(), "elif_clause" | "else_clause");
        let (mut branches, mut otherwise) = (Vec::new(), Vec::new());
        let clauses = children(node).into_iter().filter(is_clause).take(4 * limits::BUILD_NESTING);
        for clause in std::iter::once(node).chain(clauses) {
            let parts: Vec<_> =
                children(clause).into_iter().filter(|part| !is_clause(part)).collect();
            let then = clause.children(&mut clause.walk()).find(|part| part.kind() == "then");
            let tests = parts.partition_point(|part| {
                then.is_some_and(|then| part.start_byte() < then.start_byte())
            });
            let body = self.block(&parts[tests..], depth);
            match parts[..tests].last() {
                Some(&test) => branches.push((self.line(clause), self.test(test, depth), body)),
                None => otherwise = body,
            }
        }
        tree::chain(branches, otherwise)
    }

    /// Whether a command succeeds.
    fn test(&self, node: Node<'_>, depth: usize) -> Expr {
        let parts = children(node);
        match (node.kind(), &parts[..]) {
            _ if depth > limits::BUILD_NESTING => Expr::Unknown,
            ("list", &[first, second]) => {
                let both = vec![self.test(first, depth + 1), self.test(second, depth + 1)];
                if self.is_or(first, second) { Expr::Or(both) } else { Expr::And(both) }
            }
            ("negated_command", &[inner]) => self.test(inner, depth + 1).negated(),
            ("subshell" | "compound_statement" | "redirected_statement", &[inner, ..]) => {
                self.test(inner, depth + 1)
            }
            ("command", _) => {
                let words: Vec<&str> = parts.iter().map(|&part| self.text(part)).collect();
                match words[..] {
                    ["test", ref rest @ ..] => operands(rest),
                    ["true" | ":", ..] => Expr::Bool(true),
                    ["false"] => Expr::Bool(false),
                    [name, ..] => self.call(name),
                    [] => Expr::Unknown,
                }
            }
            _ => Expr::Unknown,
        }
    }

    /// A macro gets the text of each argument, followed by its line.
    fn call(&self, name: &str) -> Expr {
        let number = name.strip_prefix(PLACEHOLDER).and_then(|number| number.parse::<usize>().ok());
        let Some(Macro { name, arguments }) = number.and_then(|number| self.macros.get(number))
        else {
            return Expr::call(name, Vec::new());
        };
        let with_line = |&(text, line): &(&str, u32)| {
            [Expr::text(text), Expr::text(&(self.first_line + line).to_string())]
        };
        Expr::call(name, arguments.iter().flat_map(with_line).collect())
    }
}
