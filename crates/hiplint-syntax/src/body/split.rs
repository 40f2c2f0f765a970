//! Splits an item's tokens into statements, variables and clauses.

use std::sync::OnceLock;

use super::variable::VariableData;
use super::{Body, ClauseData, Role, StatementData, StatementKind, VariableKind, holds_statements};
use crate::declaration::scan::{Declarator, Declared, is_attribute, is_before_word};
use crate::{Item, ItemKind, Limit, Token, TokenKind, Tokens, limits};

pub(super) fn body(item: Item<'_>) -> Body {
    let mut splitter = Splitter { item_end: item.tokens().end, ..Splitter::default() };
    if let Some(list) = item.template_parameter_list() {
        splitter.parameters(list, VariableKind::TemplateParameter);
    }
    match item.kind() {
        ItemKind::Function | ItemKind::Prototype => splitter.function(item),
        ItemKind::Macro => splitter.macro_definition(item),
        ItemKind::Variable | ItemKind::Enumerator => splitter.global(item),
        ItemKind::Alias => _ = item.value().map(|ty| splitter.type_clause(ty, None)),
        ItemKind::Other => splitter.statements(item.tokens()),
        ItemKind::Type | ItemKind::Namespace => {}
    }
    let mut body = splitter.body;
    let name_of = |variable: &VariableData| item.file.tokens[variable.name as usize].payload();
    body.variables_by_name = body.variables.iter().map(name_of).zip(0..).collect();
    body.variables_by_name.sort_unstable();
    link_hidden_variables(&mut body);
    body
}

/// Lets a look-up step over the namesakes whose scopes have ended, of which there may be many.
fn link_hidden_variables(body: &mut Body) {
    for namesakes in body.variables_by_name.chunk_by(|a, b| a.0 == b.0) {
        let mut visible: Vec<(u32, u32)> = Vec::new();
        for &(_, index) in namesakes {
            let variable = &mut body.variables[index as usize];
            let end = variable.scope.map_or(u32::MAX, |s| body.statements[s as usize].tokens.end);
            while visible.pop_if(|&mut (_, until)| until <= end).is_some() {}
            variable.hides = visible.last().map(|&(outer, _)| outer);
            visible.push((index, end));
        }
    }
}

#[derive(Default)]
struct Splitter {
    body: Body,
    /// Where a brace is missing, a bracket's partner can lie beyond this.
    item_end: u32,
    statement: Option<u32>,
    clause: Option<u32>,
    /// The statement that variables declared now are visible in.
    scope: Option<u32>,
    depth: usize,
}

impl Splitter {
    fn function(&mut self, item: Item<'_>) {
        self.attributes(item);
        let Some(parameters) = item.parameter_list() else { return };
        self.parameters(parameters, VariableKind::Parameter);
        let Some(statements) = item.value() else { return };
        let tail = item.file.run(parameters.end + 1..statements.start - 1);
        if let Some(colon) = tail.top_level().find(|token| token.is(":")) {
            self.clause(Role::Plain, tail.after(colon), None);
        }
        self.statements(statements);
    }

    /// The attributes and macros with arguments among an item's specifiers.
    fn attributes(&mut self, item: Item<'_>) {
        let head_start = item.template_parameter_list().map_or(0, |list| list.end);
        let specifiers = item.specifiers().starting_at(head_start);
        for word in specifiers.top_level().filter(|word| word.is_identifier()) {
            let close = word.next().filter(|t| t.is("(")).and_then(Token::partner);
            if let Some(close) = close.filter(|&close| specifiers.contains(close)) {
                self.clause(Role::Attribute, word.through(close), None);
            }
        }
    }

    fn macro_definition(&mut self, item: Item<'_>) {
        let parameters = item.parameter_list().map(Tokens::macro_arguments).unwrap_or_default();
        for (position, tokens) in parameters.into_iter().enumerate() {
            if let Some(name) = tokens.first().filter(|name| name.is_identifier()) {
                self.variable(VariableKind::Parameter(position), name, tokens.before(name));
            }
        }
        let Some(replacement) = item.value() else { return };
        let has_statements = replacement.first().is_some_and(|first| first.is("{"))
            || replacement.top_level().any(|t| t.is(";") || starts_statement(t.text()))
            || (replacement.has("=") && Declared::read_statement(replacement).is_some());
        if has_statements {
            self.statements(replacement);
        } else {
            self.clause(Role::Result, replacement, None);
        }
    }

    fn global(&mut self, item: Item<'_>) {
        let Some(name) = item.name() else { return };
        if item.tokens().start <= item.specifiers().start {
            let clauses = self.body.clauses.len();
            self.type_clause(item.specifiers(), None);
            // Clauses must come in order, and neither kind may hold the other.
            if self.body.clauses.len() == clauses {
                self.attributes(item);
            }
        }
        let tokens = item.tokens();
        let last = name.next().filter(|close| close.is(")")).unwrap_or(name);
        self.declarator(&Declarator { tokens, name, rest: tokens.after(last) }, None);
    }

    fn parameters(&mut self, list: Tokens<'_>, kind_at: fn(usize) -> VariableKind) {
        for (position, tokens) in list.arguments().into_iter().enumerate() {
            if let Some(declaration) = Declared::read(tokens) {
                self.declaration(&declaration, kind_at(position));
            }
        }
    }

    fn variable(&mut self, kind: VariableKind, name: Token<'_>, ty: Tokens<'_>) -> Option<u32> {
        let (name, ty, scope) = (name.index, ty.range(), self.scope);
        let (initializer, hides, is_reassigned) = Default::default();
        let declarator = name..name;
        let data =
            VariableData { kind, name, ty, declarator, initializer, scope, hides, is_reassigned };
        self.body.variables.push(data);
        Some(self.body.variables.len() as u32 - 1)
    }

    fn declaration(&mut self, declaration: &Declared<'_>, kind: VariableKind) {
        for (position, declarator) in declaration.declarators.iter().enumerate() {
            let variable = self.variable(kind, declarator.name, declaration.ty);
            if position == 0 {
                self.type_clause(declaration.ty, variable);
            }
            self.declarator(declarator, variable);
        }
    }

    fn declarator(&mut self, declarator: &Declarator<'_>, variable: Option<u32>) {
        for bound in declarator.array_bounds() {
            self.clause(Role::ArrayBound, bound, variable);
        }
        let initializer = declarator.initializer();
        let clause =
            initializer.and_then(|tokens| self.clause(Role::Initializer, tokens, variable));
        if let Some(variable) = variable {
            let data = &mut self.body.variables[variable as usize];
            (data.declarator, data.initializer) = (declarator.tokens.range(), clause);
        }
    }

    /// Only a type's template arguments can hold expressions.
    fn type_clause(&mut self, ty: Tokens<'_>, variable: Option<u32>) {
        let has_arguments = |word: &Token<'_>| word.precedes("<") && !word.is("template");
        let Some(name) = ty.outside_templates().find(has_arguments) else { return };
        if let Some(close) = name.next().and_then(Token::closing_angle).filter(|&t| ty.contains(t))
        {
            self.clause(Role::Type, name.through(close), variable);
        }
    }

    fn clause(&mut self, role: Role, tokens: Tokens<'_>, variable: Option<u32>) -> Option<u32> {
        let tokens = tokens.file.run(tokens.start..tokens.end.min(self.item_end));
        tokens.first()?;
        let index = Some(self.body.clauses.len() as u32);
        let outer = std::mem::replace(&mut self.clause, index);
        let (statement, tree) = (self.statement, OnceLock::new());
        let data = ClauseData { role, tokens: tokens.range(), statement, outer, variable, tree };
        self.body.clauses.push(data);
        self.statements_within(tokens);
        self.clause = outer;
        index
    }

    /// Finds the lambdas and the blocks that are handed to macros.
    fn statements_within(&mut self, tokens: Tokens<'_>) {
        let mut rest = tokens;
        let has_any = tokens.iter().any(|token| token.is(";"));
        while has_any && let Some(token) = rest.first() {
            rest = rest.after(token);
            if token.kind() != TokenKind::Open {
                continue;
            }
            if let Some((parameters, body)) = lambda_at(token, tokens) {
                let whole = tokens.file.run(token.index..body.end + 1);
                self.nested(StatementKind::Lambda, whole, |splitter| {
                    if let Some(list) = parameters {
                        splitter.parameters(list, |_| VariableKind::Local);
                    }
                    splitter.statements(body);
                    whole.end
                });
                rest = rest.starting_at(whole.end);
            } else if holds_statements(token) {
                rest = rest.starting_at(self.block(token, tokens));
            }
        }
    }

    /// Records a statement that starts `tokens`. `fill` reads it and returns where it ends.
    fn nested(
        &mut self,
        kind: StatementKind,
        tokens: Tokens<'_>,
        fill: impl FnOnce(&mut Self) -> u32,
    ) -> u32 {
        if self.depth >= Limit::DEPTH {
            self.body.too_deep.get_or_insert(tokens.first().map_or(tokens.span(), Token::span));
            return tokens.end;
        }
        let (parent, scope) = (self.statement, self.scope);
        let index = self.open(kind, tokens);
        self.depth += 1;
        let end = fill(self).clamp(tokens.start + 1, tokens.end);
        self.depth -= 1;
        self.body.statements[index as usize].tokens.end = end;
        (self.statement, self.scope) = (parent, scope);
        end
    }

    fn open(&mut self, kind: StatementKind, tokens: Tokens<'_>) -> u32 {
        let index = self.body.statements.len() as u32;
        let parent = self.statement.replace(index);
        self.body.statements.push(StatementData { kind, tokens: tokens.range(), parent });
        if kind != StatementKind::Simple {
            self.scope = Some(index);
        }
        index
    }

    fn block(&mut self, open: Token<'_>, within: Tokens<'_>) -> u32 {
        let close = open.partner().map_or(within.end, |close| close.index.min(within.end));
        self.nested(StatementKind::Block, within.starting_at(open.index), |splitter| {
            splitter.statements(within.file.run(open.index + 1..close));
            close + 1
        })
    }

    fn statements(&mut self, mut rest: Tokens<'_>) {
        while !rest.is_empty() {
            rest = rest.starting_at(self.statement(rest));
        }
    }

    /// Reads the statement that starts `rest`, and returns where it ends.
    fn statement(&mut self, rest: Tokens<'_>) -> u32 {
        let Some(first) = rest.first() else { return rest.end };
        let after = rest.after(first);
        match first.text() {
            "{" => self.block(first, rest),
            ";" | "}" | "else" | "try" => after.start,
            "if" => self.nested(StatementKind::If, rest, |splitter| splitter.if_chain(rest)),
            "for" => self.nested(StatementKind::For, rest, |s| s.headed(after, Self::for_head)),
            "while" => self.nested(StatementKind::While, rest, |s| s.headed(after, Self::test)),
            "switch" => self.nested(StatementKind::Switch, rest, |s| s.headed(after, Self::test)),
            "do" => self.nested(StatementKind::Do, rest, |splitter| {
                let end = splitter.statement(after);
                let keyword = rest.starting_at(end).first().filter(|token| token.is("while"));
                let Some(condition) = keyword.and_then(Token::parenthesized) else { return end };
                splitter.test(condition);
                past_semicolon(rest, condition.end + 1)
            }),
            "case" => self.nested(StatementKind::Case, rest, |splitter| {
                let colon = after.top_level().find(|token| token.is(":") || token.is(";"));
                let label = colon.map_or(after, |colon| after.before(colon));
                splitter.clause(Role::CaseLabel, label, None);
                label.end + 1
            }),
            _ if first.is_identifier() && first.precedes(":") => after.start + 1,
            "return" => self.nested(StatementKind::Return, rest, |splitter| {
                let value = simple_statement(rest).after(first);
                splitter.clause(Role::Result, value, None);
                past_semicolon(rest, value.end)
            }),
            "asm" | "__asm__" | "__asm" => self.nested(StatementKind::Asm, rest, |splitter| {
                let tokens = simple_statement(rest);
                let parts = tokens.top_level().find_map(Token::inside).unwrap_or(tokens);
                for operand in parts.top_level().filter(|t| t.is("(")).filter_map(Token::inside) {
                    splitter.clause(Role::Plain, operand, None);
                }
                past_semicolon(rest, tokens.end)
            }),
            _ => self.nested(StatementKind::Simple, rest, |splitter| {
                let tokens = simple_statement(rest);
                splitter.simple(tokens);
                past_semicolon(rest, tokens.end)
            }),
        }
    }

    /// Reads the parentheses that start `rest`, and the statement after them.
    fn headed(&mut self, rest: Tokens<'_>, read_head: fn(&mut Self, Tokens<'_>)) -> u32 {
        let open = rest.iter().take(2).find(|token| token.is("("));
        let Some(head) = open.and_then(Token::inside).filter(|head| head.end < rest.end) else {
            return rest.start;
        };
        read_head(self, head);
        self.statement(rest.starting_at(head.end + 1))
    }

    /// A loop, since a chain of `else if` can be longer than the nesting limit. The rest of such a
    /// chain starts a new one, so that no statement has ancestors without number.
    fn if_chain(&mut self, mut rest: Tokens<'_>) -> u32 {
        let mut chain = Vec::new();
        let end = loop {
            let end = self.headed(rest.starting_at(rest.start + 1), Self::test);
            rest = rest.starting_at(end);
            if !rest.first().is_some_and(|token| token.is("else")) || chain.len() >= Limit::DEPTH {
                break end;
            }
            chain.push(self.open(StatementKind::Else, rest));
            rest = rest.starting_at(end + 1);
            if !rest.first().is_some_and(|token| token.is("if")) {
                break self.statement(rest);
            }
            chain.push(self.open(StatementKind::If, rest));
        };
        for index in chain {
            self.body.statements[index as usize].tokens.end = end;
        }
        end
    }

    fn test(&mut self, head: Tokens<'_>) {
        let mut parts = head.split(head.top_level(), ";");
        let Some(condition) = parts.pop() else { return };
        parts.into_iter().for_each(|part| self.simple(part));
        let declares = condition.top_level().any(|token| token.is("="));
        match Declared::read_statement(condition).filter(|_| declares) {
            Some(declaration) => self.declaration(&declaration, VariableKind::Local),
            None => _ = self.clause(Role::Condition, condition, None),
        }
    }

    fn for_head(&mut self, head: Tokens<'_>) {
        match head.split(head.top_level(), ";")[..] {
            [start, condition, step] => {
                self.simple(start);
                self.clause(Role::Condition, condition, None);
                self.clause(Role::Step, step, None);
            }
            _ => self.simple(head),
        }
    }

    fn simple(&mut self, tokens: Tokens<'_>) {
        let Some(first) = tokens.first() else { return };
        if first.is("using") {
            if let Some(name) = first.next().filter(|n| n.is_identifier() && n.precedes("=")) {
                let ty = tokens.starting_at(name.index + 2);
                let alias = self.variable(VariableKind::Alias, name, ty);
                self.type_clause(ty, alias);
            }
        } else if first.is("typedef") {
            if let Some(declaration) = Declared::read(tokens.after(first)) {
                self.declaration(&declaration, VariableKind::Alias);
            }
        } else if let Some(declaration) = Declared::read_statement(tokens) {
            self.declaration(&declaration, VariableKind::Local);
        } else {
            self.clause(Role::Plain, tokens, None);
        }
    }
}

fn starts_statement(word: &str) -> bool {
    matches!(
        word,
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "return" | "asm" | "__asm__"
    )
}

/// The tokens before the `;`. A macro may need none: then the next statement or block ends it.
fn simple_statement(rest: Tokens<'_>) -> Tokens<'_> {
    if let Some(name) = rest.first().filter(|name| name.is_identifier() && name.precedes("("))
        && let Some(open) = name.next().filter(|&open| is_before_word(open, rest))
        && let Some(close) = open.partner()
        && !is_attribute(name.text())
        && !starts_statement(name.text())
    {
        return name.through(close);
    }
    let ends_expression = |close: Token<'_>| {
        close.next().is_some_and(|next| {
            next.kind() == TokenKind::Punctuation
                && !matches!(next.text(), "*" | "++" | "--" | "::")
        })
    };
    let follows_head = |brace: Token<'_>| {
        let open = brace.previous().filter(|t| t.is(")")).and_then(Token::partner);
        let name = open.and_then(Token::previous);
        name.is_some_and(|name| name.is_identifier() && !is_attribute(name.text()))
            && !rest.before(brace).top_level().any(|token| token.is("["))
            && (holds_statements(brace) || !brace.partner().is_some_and(ends_expression))
    };
    let end = rest.top_level().find(|token| match token.text() {
        ";" | "}" => true,
        "{" => follows_head(*token),
        word => token.index != rest.start && starts_statement(word),
    });
    end.map_or(rest, |end| rest.before(end))
}

fn past_semicolon(rest: Tokens<'_>, end: u32) -> u32 {
    end + u32::from(rest.starting_at(end).first().is_some_and(|token| token.is(";")))
}

/// The parameters and body of the lambda that starts at `open`, if one does.
fn lambda_at<'a>(open: Token<'a>, within: Tokens<'a>) -> Option<(Option<Tokens<'a>>, Tokens<'a>)> {
    let subscripts =
        |t: Token<'_>| t.kind() == TokenKind::Close || (t.is_identifier() && !t.is("return"));
    if !open.is("[") || open.previous().is_some_and(subscripts) {
        return None;
    }
    let mut parameters = None;
    for token in within.after(open.partner()?).outside_templates().take(limits::LAMBDA_HEAD_TOKENS)
    {
        match token.text() {
            "{" => return Some((parameters, token.inside().filter(|b| b.end < within.end)?)),
            "(" => parameters = parameters.or(token.inside()),
            "," | ")" | ";" => return None,
            _ => {}
        }
    }
    None
}
