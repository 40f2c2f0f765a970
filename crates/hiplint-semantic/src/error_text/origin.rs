//! Follows a string back to where it came from.

use std::rc::Rc;

use hiplint_mappings::error_texts::Getter;
use hiplint_project::{Build, File};
use hiplint_syntax::{
    Call, Expr, Item, ItemKind, Node, Role, Token, TokenKind, Variable, VariableKind,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::writes::{self, Effect, Paths, Reach, Write};
use crate::{calls, constants, symbols};

/// How many expressions one question may visit.
const FUEL: u32 = 96;
/// How many of the writes before a read are looked at.
const NEAREST_WRITES: usize = 16;

#[derive(Debug, Clone)]
pub struct Origin<'p> {
    pub source: Source<'p>,
    pub fidelity: Fidelity,
    /// The local variables that it was copied through, first to last.
    pub copies: SmallVec<[Variable<'p>; 2]>,
}

#[derive(Debug, Clone)]
pub enum Source<'p> {
    Error(ErrorText<'p>),
    Parameter(Variable<'p>),
    Literal(String),
    Unknown,
}

#[derive(Debug, Clone, Copy)]
pub struct ErrorText<'p> {
    pub getter: Getter,
    /// The name of the getter, or of the project's wrapper, in the function that was asked about.
    pub call: Token<'p>,
    /// The code, if it can be written in the string's place.
    pub code: Option<Node<'p>>,
}

/// How close a string is to its source, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    Exact,
    /// Exact, unless a fallback was taken or something changed out of sight.
    Likely,
    /// It is the source on some paths.
    Sometimes,
    /// It holds the source, or is made from it.
    Derived,
}

impl<'p> Origin<'p> {
    fn of(source: Source<'p>) -> Self {
        Self { source, fidelity: Fidelity::Exact, copies: SmallVec::new() }
    }

    fn at_best(mut self, fidelity: Fidelity) -> Self {
        self.fidelity = self.fidelity.max(fidelity);
        self
    }

    /// The origin of a string that is either, as that of the one that matters more.
    fn or(self, other: Self) -> Self {
        let rank = |origin: &Self| match origin.source {
            Source::Error(_) => 3,
            Source::Parameter(_) => 2,
            Source::Unknown => 1,
            Source::Literal(_) => 0,
        };
        let (first, second) =
            if rank(&other) > rank(&self) { (other, self) } else { (self, other) };
        let is_fallback = rank(&second) == 0 && rank(&first) > 0;
        first.at_best(if is_fallback { Fidelity::Likely } else { Fidelity::Sometimes })
    }

    /// The text, if the string is a constant.
    pub fn literal(&self) -> Option<&str> {
        match &self.source {
            Source::Literal(text) if self.fidelity <= Fidelity::Likely => Some(text),
            _ => None,
        }
    }
}

/// Whether a function or constructor of this name gives back the text of its first argument.
pub(super) fn copies_argument(name: &str) -> bool {
    matches!(
        name,
        "string"
            | "string_view"
            | "basic_string"
            | "String"
            | "StringRef"
            | "QString"
            | "fromUtf8"
            | "move"
            | "strdup"
            | "regex"
            | "RE2"
    )
}

pub(super) fn copies_receiver(method: &str) -> bool {
    matches!(method, "c_str" | "data" | "str" | "toStdString")
}

/// Whether a function or method that cannot be seen into makes its result of its strings.
pub(super) fn derives_text(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["lower", "upper", "format", "strcat", "concat", "trim", "substr", "append"]
        .iter()
        .any(|part| name.contains(part))
}

/// A variable, or a field or global as one item spells it.
type Holder<'p> = (Item<'p>, Option<Variable<'p>>, &'p str);

/// Answers questions about strings for one check of one file.
pub struct Tracer<'p> {
    pub(super) file: File<'p>,
    /// Each in the order in which they happen.
    writes: FxHashMap<Holder<'p>, Rc<[Write<'p>]>>,
    fuel: u32,
}

impl<'p> Tracer<'p> {
    pub fn new(file: File<'p>) -> Self {
        Self { file, writes: FxHashMap::default(), fuel: 0 }
    }

    pub fn origin(&mut self, string: Node<'p>) -> Origin<'p> {
        self.fuel = FUEL;
        self.trace(string)
    }

    /// Whether anything but its declaration writes to a string variable.
    pub fn is_rewritten(&mut self, variable: Variable<'p>) -> bool {
        let name = variable.name();
        self.writes_to(name, name.text()).iter().any(|write| write.target != name)
    }

    /// The vendor's function that a name stands for, directly or by a `#define`.
    pub(super) fn getter(&self, name: Token<'p>) -> Option<Getter> {
        let aliased = || {
            let definitions = symbols::resolve(self.file, name);
            let values = definitions.iter().filter_map(|d| d.item.value()?.single());
            values.filter_map(|value| Getter::find(value.text())).min_by_key(|getter| getter.api)
        };
        Getter::find(name.text()).or_else(aliased)
    }

    fn trace(&mut self, string: Node<'p>) -> Origin<'p> {
        self.try_trace(string).unwrap_or(Origin::of(Source::Unknown))
    }

    fn try_trace(&mut self, string: Node<'p>) -> Option<Origin<'p>> {
        self.fuel = self.fuel.checked_sub(1)?;
        let string = string.peeled();
        match string.expr() {
            Expr::String(_) => Some(Origin::of(Source::Literal(string.as_string()?))),
            _ if is_null(string) || string.first_token().kind() == TokenKind::Character => {
                Some(Origin::of(Source::Literal(String::new())))
            }
            Expr::Name(name) | Expr::Member { field: name, .. } => self.read(name, string),
            Expr::Call(call) => self.call(call),
            Expr::List => self.any_of(string.children()),
            Expr::Assign { operator: "=", value, .. } => self.try_trace(value).map(without_code),
            Expr::Conditional { then, otherwise, .. } => self.any_of([then, otherwise]),
            Expr::Binary { operator: "+", left, right } => self.made_of([right, left]),
            _ => None,
        }
    }

    fn any_of(&mut self, strings: impl IntoIterator<Item = Node<'p>>) -> Option<Origin<'p>> {
        strings.into_iter().take(FUEL as usize).map(|string| self.trace(string)).reduce(Origin::or)
    }

    fn made_of(&mut self, strings: impl IntoIterator<Item = Node<'p>>) -> Option<Origin<'p>> {
        Some(self.any_of(strings)?.at_best(Fidelity::Derived))
    }

    fn call(&mut self, call: Call<'p>) -> Option<Origin<'p>> {
        let name = call.name()?;
        if let Some(getter) = self.getter(name) {
            return (!getter.fills_argument).then(|| text_of(call, name, getter));
        }
        match call.receiver() {
            Some(receiver) if copies_receiver(name.text()) => return self.try_trace(receiver),
            None if copies_argument(name.text()) => {
                let fidelity =
                    if call.argument(1).is_some() { Fidelity::Likely } else { Fidelity::Exact };
                return Some(self.try_trace(call.argument(0)?)?.at_best(fidelity));
            }
            _ if derives_text(name.text()) => {
                return self.made_of(call.receiver().into_iter().chain(call.arguments()));
            }
            _ => {}
        }
        let bodies = calls::bodies(self.file, name);
        let results = bodies.iter().filter_map(|&body| self.result_of(body, call, name));
        // A function that is defined for each vendor gives one text. Overloads may give others.
        results.reduce(|first, second| match (&first.source, &second.source) {
            (Source::Error(a), Source::Error(b)) if a.code == b.code => {
                if a.getter.api <= b.getter.api { first } else { second }
            }
            _ => first.or(second).at_best(Fidelity::Derived),
        })
    }

    /// What a call gets from the project's function or macro, in the caller's terms.
    fn result_of(&mut self, body: Item<'p>, call: Call<'p>, name: Token<'p>) -> Option<Origin<'p>> {
        let argument = |parameter: Variable<'p>| match parameter.kind() {
            VariableKind::Parameter(position) if parameter.item() == body => {
                call.argument(position)
            }
            _ => None,
        };
        let results = body.clauses().filter(|clause| clause.role() == Role::Result);
        let inner = self.any_of(results.filter_map(|clause| clause.root()))?;
        let outer = match inner.source {
            Source::Parameter(parameter) => self.try_trace(argument(parameter)?)?,
            Source::Error(text) => {
                let code = text.code.and_then(|code| code.peeled().as_name()).filter(|&code| {
                    code.variable().is_some_and(|v| writes::is_unchanged(v.name(), code))
                });
                let code = code.and_then(Token::variable).and_then(argument);
                Origin::of(Source::Error(ErrorText { call: name, code, ..text }))
            }
            source => Origin::of(source),
        };
        Some(outer.at_best(inner.fidelity))
    }

    fn read(&mut self, name: Token<'p>, string: Node<'p>) -> Option<Origin<'p>> {
        let writes = self.writes_to(name, string.text());
        let (earlier, later) =
            writes.split_at(writes.partition_point(|w| w.end <= name.span().start));
        let mut paths = Paths::to(name);
        let (mut seen, mut is_amended, mut settled_by) = (Vec::new(), false, None);
        for write in earlier.iter().rev().take(NEAREST_WRITES) {
            let reach = paths.reach(write);
            if reach == Reach::Never {
                continue;
            }
            is_amended |= write.effect == Effect::Amend;
            seen.extend(self.written(write).map(|origin| carried(origin, write, name)));
            if reach == Reach::Always && write.effect != Effect::Amend {
                settled_by = Some(write.target);
                break;
            }
        }
        let variable = name.variable();
        match variable {
            _ if settled_by.is_some() => {}
            Some(parameter) if parameter.kind() != VariableKind::Local => {
                seen.push(Origin::of(Source::Parameter(parameter)));
            }
            Some(_) => {}
            None if writes.is_empty() => return self.constant(name),
            None => seen.push(Origin::of(Source::Unknown)),
        }
        let since = settled_by.or(variable.map(Variable::name)).unwrap_or(name);
        let is_rewritten_in_loop =
            later.first().is_some_and(|write| writes::between(since, name).contains(write.target));
        let unset = || Origin::of(Source::Unknown).at_best(Fidelity::Sometimes);
        let mut origin = seen.into_iter().reduce(Origin::or).unwrap_or_else(unset);
        origin.copies.extend(variable.filter(|variable| variable.kind() == VariableKind::Local));
        Some(origin.at_best(match variable {
            _ if is_amended => Fidelity::Derived,
            _ if is_rewritten_in_loop => Fidelity::Sometimes,
            None => Fidelity::Likely,
            Some(_) => Fidelity::Exact,
        }))
    }

    fn written(&mut self, write: &Write<'p>) -> Option<Origin<'p>> {
        let values = write.values.iter().copied();
        let origin = match write.effect {
            Effect::Amend => return self.made_of(values),
            Effect::Set => self.any_of(values),
            Effect::Format => self.made_of(values),
            Effect::Fill => write.values[0].as_call().and_then(|call| {
                let name = call.name()?;
                Some(text_of(call, name, self.getter(name)?))
            }),
        };
        Some(origin.unwrap_or(Origin::of(Source::Unknown)))
    }

    fn constant(&mut self, name: Token<'p>) -> Option<Origin<'p>> {
        let definitions = symbols::resolve(self.file, name);
        let file = self.file;
        let items = definitions.iter().map(|definition| definition.item);
        let values = items.filter(|item| item.kind() != ItemKind::Function);
        let origin = self.any_of(
            values.filter_map(|item| constants::constant_expression(file, item, Build::AmdHost)),
        )?;
        Some(match origin.source {
            Source::Error(text) => {
                Origin::of(Source::Error(ErrorText { call: name, code: None, ..text }))
                    .at_best(origin.fidelity)
            }
            _ => origin,
        })
    }

    /// `spelling` is the whole expression that `name` ends.
    fn writes_to(&mut self, name: Token<'p>, spelling: &'p str) -> Rc<[Write<'p>]> {
        let Some(item) = name.item() else { return Rc::default() };
        let variable = name.variable();
        let find = || {
            let mentions = variable.map_or(item.tokens(), Variable::scope).occurrences(name.text());
            let all = mentions.filter(|token| token.variable() == variable).filter_map(Write::at);
            let mut writes: Vec<Write<'p>> = all
                .filter(|w| {
                    variable.is_some() || w.target.node().is_some_and(|n| n.text() == spelling)
                })
                .collect();
            writes.sort_by_key(|write| write.end);
            writes.into()
        };
        self.writes.entry((item, variable, spelling)).or_insert_with(find).clone()
    }
}

pub(super) fn is_null(node: Node<'_>) -> bool {
    matches!(node.peeled().text(), "nullptr" | "NULL" | "0")
}

fn text_of<'p>(call: Call<'p>, name: Token<'p>, getter: Getter) -> Origin<'p> {
    Origin::of(Source::Error(ErrorText { getter, call: name, code: call.argument(0) }))
}

fn without_code(mut origin: Origin<'_>) -> Origin<'_> {
    if let Source::Error(text) = &mut origin.source {
        text.code = None;
    }
    origin
}

/// What was stored by a write, as a later read sees it. The code may have changed in between.
fn carried<'p>(origin: Origin<'p>, write: &Write<'p>, read: Token<'p>) -> Origin<'p> {
    let Source::Error(ErrorText { code: Some(code), .. }) = origin.source else { return origin };
    let is_path = code
        .peeled()
        .tokens()
        .iter()
        .all(|t| t.is_identifier() || matches!(t.text(), "." | "->" | "::"));
    let names = || code.peeled().tokens().iter().filter(|token| token.is_identifier());
    // A macro's argument may be a call, which must not run twice.
    let is_macro_argument = write.target.item().is_some_and(|item| item.kind() == ItemKind::Macro)
        && names().any(|name| name.variable().is_some_and(|v| v.kind() != VariableKind::Local));
    if !is_path || is_macro_argument || !names().all(|name| writes::is_unchanged(name, read)) {
        return without_code(origin);
    }
    let is_local = names().all(|name| name.variable().is_some());
    origin.at_best(if is_local { Fidelity::Exact } else { Fidelity::Likely })
}
