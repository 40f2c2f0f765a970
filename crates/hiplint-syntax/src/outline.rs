//! Finds a file's items from its tokens alone, without entering function bodies.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::declaration::scan::{
    Declared, is_attribute, is_builtin_type, is_spelled_as_macro, nested_name,
};
use crate::item::ItemData;
use crate::lexer::starts_line;
use crate::{Directive, ItemKind, SourceFile, Token, Tokens};

pub(crate) fn items(file: &SourceFile) -> Vec<ItemData> {
    let macros: Vec<_> = file.directives().filter_map(macro_item).collect();
    let whole_macros = macros.iter().filter_map(|item| whole_macro(file, item)).collect();
    let mut outline = Outline { items: Vec::new(), owners: Vec::new(), whole_macros };
    let mut rest = file.code();
    while !rest.is_empty() {
        rest = outline.next_item(rest);
    }
    outline.items.extend(macros);
    outline.items
}

fn item(kind: ItemKind, tokens: Tokens<'_>, name: Option<Token<'_>>) -> ItemData {
    ItemData {
        kind,
        tokens: tokens.range(),
        name: name.map(|name| name.index),
        owner: None,
        template_parameters: None,
        specifiers: name.map_or(tokens.start..tokens.start, |name| tokens.before(name).range()),
        parameters: None,
        value: None,
        body: OnceLock::new(),
    }
}

fn macro_item(directive: Directive<'_>) -> Option<ItemData> {
    let tokens = Some(directive).filter(|d| d.keyword() == "define")?.operands();
    let name = tokens.first().filter(|name| name.is_identifier())?;
    let touches_name = name.next().is_some_and(|next| next.span().start == name.span().end);
    let parameters = name.parenthesized().filter(|_| touches_name);
    let replacement = tokens.starting_at(parameters.map_or(name.index, |list| list.end) + 1);
    Some(ItemData {
        parameters: parameters.map(Tokens::range),
        value: Some(replacement.range()),
        ..item(ItemKind::Macro, tokens, Some(name))
    })
}

/// The id of a macro's name, if its replacement ends a declaration or opens or closes a scope.
fn whole_macro(file: &SourceFile, item: &ItemData) -> Option<u32> {
    let last = file.run(item.value.clone()?).last()?;
    let name = file.token(item.name?)?;
    matches!(last.text(), ";" | "{" | "}").then(|| name.raw().payload())
}

/// What was seen between the start of an item and its `;` or `{`.
#[derive(Default)]
struct Head<'a> {
    template_parameters: Option<Tokens<'a>>,
    /// `struct`, `namespace`, `typedef`, `using` and their kin.
    keyword: Option<Token<'a>>,
    /// A function's name and its parameters.
    function: Option<(Token<'a>, Tokens<'a>)>,
    /// How many words follow those parentheses. Two of them are a type and another name.
    words_after_function: u32,
    /// Where the item really starts, if macros that need no `;` stand before it.
    true_start: Option<Token<'a>>,
    has_initializer: bool,
    /// The `:` of member initializers or base classes, or the `->` of a return type.
    tail: Option<Token<'a>>,
    /// The `;`, `{` or `}` that ended the head.
    end: Option<Token<'a>>,
}

impl<'a> Head<'a> {
    fn read(tokens: Tokens<'a>) -> Self {
        let mut head = Self::default();
        let mut last_word: Option<Token<'a>> = None;
        for token in tokens.outside_templates() {
            let in_operator = last_word.is_some_and(|word| word.is("operator"));
            match token.text() {
                "{" if head.has_initializer || head.initializes_member(token) => {}
                ";" | "{" | "}" => {
                    head.end = Some(token);
                    break;
                }
                _ if head.has_initializer || head.tail.is_some() => {}
                _ if token.index > tokens.start && takes_no_specifiers(token, &head) => {
                    head.true_start = Some(token);
                    break;
                }
                "(" if in_operator && token.follows("operator") => {}
                "(" => head.note_parentheses(last_word.take(), token),
                _ if in_operator => {}
                "=" => head.has_initializer = true,
                ":" | "->" => head.tail = Some(token),
                "requires" if head.function.is_some() => head.tail = Some(token),
                "template" => head.template_parameters = token.template_arguments(),
                "struct" | "class" | "union" | "enum" | "namespace" | "typedef" | "using" => {
                    // What looked like a function was a macro that needs no semicolon.
                    head.function = None;
                    head.keyword.get_or_insert(token);
                }
                _ => {
                    last_word = Some(token).filter(|token| token.is_identifier());
                    if let Some(word) = last_word {
                        head.note_word(word, tokens);
                    }
                }
            }
        }
        head
    }

    fn initializes_member(&self, brace: Token<'_>) -> bool {
        let after_name = brace.previous().is_some_and(|t| t.is_identifier() || t.is(">"));
        self.function.is_some() && self.tail.is_some_and(|tail| tail.is(":")) && after_name
    }

    /// Where a declaration follows `NAME(...)`, that was a macro and no function.
    fn note_word(&mut self, word: Token<'a>, tokens: Tokens<'a>) {
        let Some((name, _)) = self.function else { return };
        let text = word.text();
        let is_suffix = matches!(text, "const" | "volatile" | "override" | "final" | "try");
        if is_suffix || is_attribute(text) || word.follows("::") {
            return;
        }
        self.words_after_function += 1;
        let lacks_type = name.index == tokens.start || name.follows(")");
        if is_builtin_type(text)
            || matches!(text, "constexpr" | "static" | "inline" | "extern")
            || (self.words_after_function >= 2 && (lacks_type || is_spelled_as_macro(name.text())))
        {
            self.function = None;
        }
    }

    fn note_parentheses(&mut self, word: Option<Token<'a>>, open: Token<'a>) {
        let Some((word, inside)) = word.zip(open.inside()) else { return };
        if nested_name(open).is_some() && !word.is("operator") {
            return;
        }
        let is_macro = |word: Token<'_>| is_spelled_as_macro(word.text());
        let decorates = is_macro(word)
            && (self.keyword.is_some() || self.function.is_some_and(|(name, _)| !is_macro(name)));
        if !decorates && !is_attribute(word.text()) && !is_builtin_type(word.text()) {
            self.function = Some((word, inside));
        }
        self.words_after_function = 0;
    }

    fn keyword(&self) -> &str {
        self.keyword.map_or("", Token::text)
    }

    /// The name of the type or namespace that the head opens.
    fn scope_name(&self, tokens: Tokens<'a>) -> Option<Token<'a>> {
        let words = tokens.after(self.keyword?).before(self.tail.or(self.end)?);
        let is_name = |t: &Token<'_>| {
            t.is_identifier()
                && !matches!(t.text(), "final" | "class" | "struct" | "union" | "enum")
        };
        words.outside_templates().filter(is_name).last()
    }
}

/// Whether nothing of the same declaration can stand before this word.
fn takes_no_specifiers(word: Token<'_>, head: &Head<'_>) -> bool {
    let is_in_declaration = head.keyword.is_some() || head.template_parameters.is_some();
    match word.text() {
        "template" => word.precedes("<") && !is_in_declaration,
        "namespace" => !word.follows("inline") && !is_in_declaration,
        "using" | "static_assert" => !is_in_declaration,
        "public" | "protected" | "private" => word.precedes(":"),
        "extern" => {
            word.next().is_some_and(|language| language.precedes("{") && !language.is_identifier())
        }
        _ => false,
    }
}

struct Outline {
    items: Vec<ItemData>,
    /// For each open brace, the item that owns what is declared in it, and whether a `typedef`
    /// opened it.
    owners: Vec<(Option<u32>, bool)>,
    /// The file's own macros that are never part of the declaration after them.
    whole_macros: FxHashSet<u32>,
}

impl Outline {
    fn owner(&self) -> Option<u32> {
        self.owners.last().and_then(|&(owner, _)| owner)
    }

    fn push(&mut self, head: &Head<'_>, item: ItemData) {
        let template_parameters = head.template_parameters.map(Tokens::range);
        self.items.push(ItemData { owner: self.owner(), template_parameters, ..item });
    }

    /// Records what starts `rest`, and returns what follows it.
    fn next_item<'a>(&mut self, rest: Tokens<'a>) -> Tokens<'a> {
        let Some(first) = rest.first() else { return rest };
        if first.is("}") {
            let closes_typedef = self.owners.pop().is_some_and(|(_, is_typedef)| is_typedef);
            let name = first.next().filter(|name| closes_typedef && name.is_identifier());
            let Some(name) = name else { return rest.after(first) };
            self.push(&Head::default(), item(ItemKind::Alias, name.through(name), Some(name)));
            return rest.after(name);
        }
        if matches!(first.text(), ";" | ":" | "public" | "private" | "protected") {
            return rest.after(first);
        }
        if first.is_identifier() && self.whole_macros.contains(&first.raw().payload()) {
            let end = first.parenthesized().map_or(first.index, |list| list.end) + 1;
            return self.invocations(rest, end.min(rest.end));
        }
        let head = Head::read(rest);
        if let Some(start) = head.true_start {
            return self.invocations(rest, start.index);
        }
        let tokens = head.end.map_or(rest, |end| rest.before(end));
        match head.end {
            Some(brace) if brace.is("{") => self.braced_item(&head, rest, brace),
            _ => {
                self.plain_item(&head, tokens);
                rest.starting_at(tokens.end)
            }
        }
    }

    /// Records macros that need no `;`, from the start of `rest` to `end`.
    fn invocations<'a>(&mut self, rest: Tokens<'a>, end: u32) -> Tokens<'a> {
        self.push(&Head::default(), item(ItemKind::Other, rest.file.run(rest.start..end), None));
        rest.starting_at(end)
    }

    fn braced_item<'a>(
        &mut self,
        head: &Head<'a>,
        rest: Tokens<'a>,
        open: Token<'a>,
    ) -> Tokens<'a> {
        let tokens = rest.before(open);
        if let Some((name, parameters)) = head.function {
            let body = function_body(rest, open);
            let whole = rest.file.run(rest.start..(body.end + 1).min(rest.end));
            let function = ItemData {
                parameters: Some(parameters.range()),
                value: Some(body.range()),
                ..item(ItemKind::Function, whole, Some(name))
            };
            self.push(head, function);
            return rest.starting_at(whole.end);
        }
        if head.keyword.is_some() {
            let is_namespace = head.keyword() == "namespace";
            let kind = if is_namespace { ItemKind::Namespace } else { ItemKind::Type };
            self.push(head, item(kind, tokens, head.scope_name(tokens)));
            self.owners.push((Some(self.items.len() as u32 - 1), head.keyword() == "typedef"));
            if let Some(enumerators) = open.inside().filter(|_| tokens.has("enum")) {
                self.enumerators(enumerators);
                return rest.starting_at(enumerators.end);
            }
        } else if let Some(close) = open.partner().filter(|close| close.precedes(";")) {
            self.plain_item(head, rest.file.run(rest.start..close.index + 1));
            return rest.after(close);
        } else {
            self.owners.push((self.owner(), false));
        }
        rest.after(open)
    }

    fn enumerators(&mut self, list: Tokens<'_>) {
        for tokens in list.arguments().into_iter().filter(|tokens| !tokens.is_empty()) {
            let value = tokens.top_level().find(|t| t.is("=")).map(|t| tokens.after(t).range());
            let enumerator =
                ItemData { value, ..item(ItemKind::Enumerator, tokens, tokens.first()) };
            self.push(&Head::default(), enumerator);
        }
    }

    fn plain_item(&mut self, head: &Head<'_>, tokens: Tokens<'_>) {
        let declared =
            head.template_parameters.map_or(tokens, |list| tokens.starting_at(list.end + 1));
        let equals = || declared.outside_templates().find(|token| token.is("="));
        let item = match (head.keyword(), head.function) {
            ("using" | "namespace", _) => match equals() {
                Some(equals) => ItemData {
                    value: Some(tokens.after(equals).range()),
                    ..item(ItemKind::Alias, tokens, equals.previous())
                },
                None => item(ItemKind::Other, tokens, None),
            },
            ("typedef", _) => {
                let name = Declared::read(declared).and_then(|d| Some(d.declarators.first()?.name));
                let before_name = head.keyword.zip(name).filter(|(_, name)| !name.precedes(")"));
                let aliased = before_name.map(|(k, name)| tokens.after(k).before(name));
                ItemData {
                    value: aliased.map(Tokens::range),
                    ..item(ItemKind::Alias, tokens, name)
                }
            }
            (_, Some((name, parameters))) if is_prototype(declared, name, parameters) => ItemData {
                parameters: Some(parameters.range()),
                ..item(ItemKind::Prototype, tokens, Some(name))
            },
            ("struct" | "class" | "union", None)
                if head.keyword.is_some_and(|keyword| tokens.after(keyword).len() == 1) =>
            {
                let is_friend = tokens.has("friend");
                let kind = if is_friend { ItemKind::Other } else { ItemKind::Type };
                item(kind, tokens, tokens.last().filter(|_| !is_friend))
            }
            _ => match Declared::read(declared) {
                Some(declaration) => return self.variables(head, tokens, &declaration),
                None => item(ItemKind::Other, tokens, None),
            },
        };
        self.push(head, item);
    }

    fn variables(&mut self, head: &Head<'_>, tokens: Tokens<'_>, declaration: &Declared<'_>) {
        let (mut start, no_head) = (tokens.start, Head::default());
        for declarator in &declaration.declarators {
            let own_tokens = tokens.file.run(start..declarator.rest.end);
            start = own_tokens.end;
            let variable = ItemData {
                specifiers: declaration.ty.range(),
                value: declarator.initializer().map(Tokens::range),
                ..item(ItemKind::Variable, own_tokens, Some(declarator.name))
            };
            let is_first = own_tokens.start == tokens.start;
            self.push(if is_first { head } else { &no_head }, variable);
        }
    }
}

/// Tells `int f(int);` from `dim3 block(32, 4);` and from a macro's invocation.
fn is_prototype(tokens: Tokens<'_>, name: Token<'_>, parameters: Tokens<'_>) -> bool {
    let has_type = tokens.first() != Some(name) && !name.is("static_assert");
    has_type && parameters.first().is_none_or(|t| t.kind() != crate::TokenKind::Number)
}

/// While someone types, a body may lack a brace. Then it ends at the first `}` in column one, so
/// that the functions after it are still found.
fn function_body<'a>(rest: Tokens<'a>, open: Token<'a>) -> Tokens<'a> {
    let body = open.inside().unwrap_or(rest.after(open));
    if !rest.file.has_unclosed_brace {
        return body;
    }
    let bytes = rest.file.text().as_bytes();
    let in_column_one = |token: &Token<'_>| {
        let at = token.span().start as usize;
        starts_line(bytes, at) && !matches!(bytes[at - 1], b' ' | b'\t')
    };
    let close = body.iter().filter(|token| token.is("}")).find(in_column_one);
    close.map_or(body, |close| body.before(close))
}
