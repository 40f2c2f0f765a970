//! Whether a value is an error code: by its type, or by what flows into an integer.

use hiplint_mappings::errors::Api;
use hiplint_project::{Build, File};
use hiplint_syntax::{
    Call, Expr, Item, ItemKind, Located, Node, Role, StatementKind, Token, Variable, VariableKind,
    limits,
};
use rustc_hash::FxHashMap;

use crate::types::{self, Type};
use crate::writes::{self, Paths, Reach, WriteKind, Writes};
use crate::{constants, symbols};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Code {
    /// As NVIDIA has it, where NVIDIA compiles the value.
    pub api: Api,
    /// Otherwise, code out of sight may have put something else in its place.
    pub is_certain: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Value {
    Code(Code),
    /// Success, or a negative stand-in for "not set": no number of a code.
    Neutral,
    Other,
}

impl Value {
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Other, _) | (_, Self::Other) => Self::Other,
            (Self::Neutral, value) | (value, Self::Neutral) => value,
            (Self::Code(one), Self::Code(other)) => Self::Code(Code {
                api: one.api.min(other.api),
                is_certain: one.is_certain && other.is_certain && one.api == other.api,
            }),
        }
    }

    fn uncertain(self) -> Self {
        match self {
            Self::Code(code) => Self::Code(Code { is_certain: false, ..code }),
            _ => self,
        }
    }
}

/// Answers for one check of one file.
pub(super) struct Values<'p> {
    file: File<'p>,
    writes: Writes<'p>,
    /// What all calls hand to a parameter.
    handed: FxHashMap<Variable<'p>, Value>,
    /// The calls whose results are being followed, with their callees.
    calls: Vec<(Item<'p>, Call<'p>)>,
    /// How many parameters are being followed to their callers.
    handed_depth: u32,
    steps: u32,
}

impl<'p> Values<'p> {
    pub(super) fn new(file: File<'p>) -> Self {
        let (handed, calls) = Default::default();
        Self { file, writes: Writes::new(file), handed, calls, handed_depth: 0, steps: 0 }
    }

    pub(super) fn code(&mut self, node: Node<'p>) -> Option<Code> {
        self.steps = limits::ERROR_FLOW_STEPS;
        if let Value::Code(code) = self.value(node) { Some(code) } else { None }
    }

    fn value(&mut self, node: Node<'p>) -> Value {
        self.try_value(node.unparenthesized()).unwrap_or(Value::Other)
    }

    /// Stops at the first that is no code.
    fn any_of(&mut self, nodes: impl Iterator<Item = Option<Node<'p>>>) -> Value {
        let mut all = Value::Neutral;
        for node in nodes {
            all = all.or(node.map_or(Value::Other, |node| self.value(node)));
            if all == Value::Other {
                break;
            }
        }
        all
    }

    fn try_value(&mut self, node: Node<'p>) -> Option<Value> {
        self.steps = self.steps.checked_sub(1)?;
        match node.expr() {
            Expr::Number(_) | Expr::Unary { operator: "-", .. } => {
                return (constants::constant(self.file, node, Build::AmdHost)? <= 0)
                    .then_some(Value::Neutral);
            }
            Expr::Conditional { then, otherwise, .. } => {
                return Some(self.any_of([Some(then), Some(otherwise)].into_iter()));
            }
            Expr::Binary { operator: ",", right, .. } => return Some(self.value(right)),
            Expr::Binary { .. } => return None,
            _ => {}
        }
        match types::of(self.file, node, Build::AmdHost) {
            Type::ErrorCode(on_amd) => {
                let on_nvidia = self.file.presence(node).on_nvidia();
                let api =
                    on_nvidia.then(|| types::of(self.file, node, Build::NvidiaHost).error_api());
                return Some(Value::Code(Code {
                    api: api.flatten().unwrap_or(on_amd),
                    is_certain: true,
                }));
            }
            Type::Integer { bits: 16.., .. } | Type::Unknown => {}
            _ => return None,
        }
        match node.expr() {
            Expr::Assign { operator: "=", value, .. } | Expr::Cast { value, .. } => {
                Some(self.value(value))
            }
            Expr::Name(name) if let Some(variable) = name.variable() => {
                self.variable(variable, name)
            }
            Expr::Name(name) | Expr::Member { field: name, .. } => {
                self.stored(node, name).or_else(|| self.result(name, None))
            }
            Expr::Call(call) => self.result(call.name()?, Some(call)).or_else(|| {
                let (_, operand) = types::cast(self.file, node)?;
                Some(self.value(operand))
            }),
            _ => None,
        }
    }

    /// What the writes that reach a read leave in a variable.
    fn variable(&mut self, variable: Variable<'p>, read: Token<'p>) -> Option<Value> {
        let initial = |values: &mut Self| match variable.kind() {
            VariableKind::Parameter(position) => values.parameter(variable, position),
            _ => match variable.initializer() {
                Some(clause) => values.any_of([clause.root()].into_iter()),
                // A lambda's parameter is set by its callers.
                None if variable
                    .name()
                    .statement()
                    .is_some_and(|it| it.kind() == StatementKind::Lambda) =>
                {
                    Value::Other
                }
                None => Value::Neutral,
            },
        };
        // Most integers never hold a code, which shows without a look at every mention.
        let at_first = initial(self);
        let assigned =
            variable.writes().take(limits::WRITE_STEPS as usize).filter(|it| it.operator == "=");
        let is_code = |value| matches!(value, Value::Code(_));
        if !is_code(at_first) && !assigned.into_iter().any(|it| is_code(self.value(it.value))) {
            return (at_first == Value::Neutral && !variable.is_reassigned()).then_some(at_first);
        }
        let writes = self.writes.of(variable);
        let (earlier, later) =
            writes.split_at(writes.partition_point(|it| it.end <= read.span().start));
        if earlier.iter().any(|it| it.kind == WriteKind::Escape) {
            return None;
        }
        let (mut all, mut is_certain, mut since) = (Value::Neutral, true, None);
        let mut add = |values: &mut Self, kind| match kind {
            WriteKind::Assign(value) => all = all.or(values.value(value)),
            WriteKind::Unseen => is_certain = false,
            WriteKind::Change | WriteKind::Escape => all = Value::Other,
        };
        let mut paths = Paths::to(read);
        for write in earlier.iter().rev().take(limits::WRITE_STEPS as usize) {
            let overwrites = matches!(write.kind, WriteKind::Assign(_));
            let reach = paths.reach(write.at, overwrites);
            if reach != Reach::Never {
                add(self, write.kind);
            }
            if reach == Reach::Always && overwrites {
                since = Some(write.at);
                break;
            }
        }
        let repeated = writes::between(since.unwrap_or(variable.name()), read);
        later
            .iter()
            .filter(|it| it.at != read)
            .take_while(|it| repeated.contains(it.at))
            .for_each(|it| add(self, it.kind));
        let all = if since.is_some() { all } else { all.or(at_first) };
        Some(if is_certain && !self.writes.is_shared(variable) { all } else { all.uncertain() })
    }

    fn parameter(&mut self, parameter: Variable<'p>, position: usize) -> Value {
        let function = parameter.item();
        if let Some(&(_, call)) = self.calls.last().filter(|(callee, _)| *callee == function) {
            let inner = self.calls.pop();
            let value = self.any_of([call.argument(position)].into_iter());
            self.calls.extend(inner);
            return value;
        }
        if let Some(&known) = self.handed.get(&parameter) {
            return known;
        }
        // The answer is kept, so it must not depend on the question that led here.
        let is_asked_directly = self.calls.is_empty() && self.handed_depth == 0;
        let Some(name) = function.name().filter(|_| self.handed_depth < limits::ERROR_CALL_DEPTH)
        else {
            return Value::Other;
        };
        let outer = (std::mem::take(&mut self.calls), self.steps);
        if is_asked_directly {
            self.steps = limits::ERROR_FLOW_STEPS;
        }
        let file = self.file;
        let is_call = |it: &Token<'p>| {
            it.declared_item().is_none() && !it.follows("undef") && it.item() != Some(function)
        };
        let is_of_it =
            |it: &Token<'p>| symbols::resolve(file, *it).iter().any(|it| it.item == function);
        // Other files are read only for a helper that its own file hands codes.
        let mut own =
            name.source().occurrences(name.text()).filter(is_call).filter(is_of_it).peekable();
        let has_own = own.peek().is_some();
        let all = std::iter::once_with(|| symbols::references(file, function)).flatten();
        let others = all.filter(|it| file.of(*it) != file.of(function)).filter(is_call);
        let uses = own.chain(has_own.then_some(others).into_iter().flatten());
        self.handed_depth += 1;
        let arguments = uses.take(limits::NEAREST_WRITES).map(|it| it.call()?.argument(position));
        let value = match self.any_of(arguments) {
            Value::Neutral => Value::Other,
            value => value.uncertain(),
        };
        self.handed_depth -= 1;
        self.calls = outer.0;
        if is_asked_directly {
            self.steps = outer.1;
            self.handed.insert(parameter, value);
        }
        value
    }

    /// What the same function has just assigned to a field or a global.
    fn stored(&mut self, place: Node<'p>, read: Token<'p>) -> Option<Value> {
        let earlier = read.item()?.tokens().before(read).occurrences(read.text());
        let target = earlier.rev().take(limits::NEAREST_WRITES).find(|it| it.precedes("="))?;
        let assignment = target.node()?.parent()?;
        let Expr::Assign { target: written, value, .. } = assignment.expr() else { return None };
        let since = writes::between(target, read).after(assignment.tokens().last()?);
        let is_same =
            written.tokens().iter().map(Token::text).eq(place.tokens().iter().map(Token::text));
        (is_same && Paths::to(read).reach(target, true) == Reach::Always).then_some(())?;
        let code = Some(self.value(value)).filter(|it| matches!(it, Value::Code(_)))?;
        (!writes::has_effects(self.file, since)).then_some(code.uncertain())
    }

    /// What the project's function returns, or its macro stands for.
    fn result(&mut self, name: Token<'p>, call: Option<Call<'p>>) -> Option<Value> {
        let file = self.file;
        let mut all = None;
        for definition in symbols::resolve(file, name).into_iter().filter(|it| it.presence.on_amd())
        {
            let body = definition.item;
            match body.kind() {
                ItemKind::Prototype => continue,
                ItemKind::Function | ItemKind::Macro
                    if body.value()?.len() <= limits::WRAPPER_TOKENS => {}
                _ => return None,
            }
            let is_in_lambda = |it: hiplint_syntax::Statement<'p>| {
                it.ancestors().any(|it| it.kind() == StatementKind::Lambda)
            };
            let results = body.clauses().filter(|it| {
                it.role() == Role::Result
                    && file.presence(*it).on_amd()
                    && !it.statement().is_some_and(is_in_lambda)
            });
            let mut results = results.map(|it| it.root()).peekable();
            results.peek()?;
            let outer = self.calls.len();
            self.calls.extend(call.map(|call| (body, call)));
            let value = self.any_of(results);
            self.calls.truncate(outer);
            all = Some(all.map_or(value, |all: Value| all.or(value)))
                .filter(|&it| it != Value::Other);
            all?;
        }
        all
    }
}
