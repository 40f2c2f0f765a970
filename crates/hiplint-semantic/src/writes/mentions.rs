//! What one mention of a variable does to it.

use hiplint_mappings::{names, strings};
use hiplint_project::{Build, File};
use hiplint_syntax::{
    Call, Declaration, Derivation, Expr, Item, ItemKind, Node, Role, StatementKind, Token, Tokens,
    Variable, limits,
};
use rustc_hash::FxHashSet;

use crate::symbols;
use crate::types::{self, Type};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WriteKind<'p> {
    /// All of it becomes this value.
    Assign(Node<'p>),
    /// It, or a part of it, is changed in another way.
    Change,
    /// A pointer, a reference or a lambda is made, through which it can change later.
    Escape,
    /// It goes to code that cannot be seen, which may take it by reference.
    Unseen,
}

/// What an expression is to the variable.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Whole,
    Part,
    /// A pointer through which it can be written.
    Address,
}

impl Form {
    /// What may become of it in code that cannot be seen.
    fn out_of_sight<'p>(self) -> WriteKind<'p> {
        if self == Self::Address { WriteKind::Escape } else { WriteKind::Unseen }
    }
}

pub(super) struct Mentions<'p> {
    file: File<'p>,
    is_constant: bool,
    /// It is an array or a pointer, and its elements can be written.
    has_open_elements: bool,
    is_pointer: bool,
    depth: u32,
    steps: u32,
}

impl<'p> Mentions<'p> {
    pub(super) fn new(file: File<'p>, variable: Variable<'p>, ty: &Type<'p>) -> Self {
        let has_open_elements = ty.element().is_some()
            && !variable.declaration().is_some_and(|it| has_const_target(&it))
            && !is_deduced_from_call(variable);
        let is_constant =
            !has_open_elements && variable.declaration().is_some_and(|it| it.is_const());
        let is_pointer = matches!(ty.referent(), Type::Pointer(_));
        Self {
            file,
            is_constant,
            has_open_elements,
            is_pointer,
            depth: 0,
            steps: limits::WRITE_STEPS,
        }
    }

    /// `None` if it is only read.
    pub(super) fn write_at(&mut self, name: Token<'p>) -> Option<WriteKind<'p>> {
        if self.is_constant {
            return None;
        }
        self.mention(name, Form::Whole, None)
    }

    /// `invocation` is that of the macro whose parameter `name` is.
    fn mention(
        &mut self,
        name: Token<'p>,
        form: Form,
        invocation: Option<Node<'p>>,
    ) -> Option<WriteKind<'p>> {
        let Some(steps) = self.steps.checked_sub(1) else { return Some(WriteKind::Unseen) };
        self.steps = steps;
        if name.follows("#") {
            return None;
        }
        if name.statement().is_some_and(|it| it.kind() == StatementKind::Asm) {
            return Some(WriteKind::Change);
        }
        match name.node().filter(|it| it.as_name() == Some(name) && !it.is_in_broken_clause()) {
            Some(node) => self.used(node, form, invocation),
            // In a lambda's captures, only `&alias = name` does more than the body shows.
            None if name.statement().is_some_and(|it| it.kind() == StatementKind::Lambda) => (name
                .follows("=")
                || name.previous().is_some_and(|it| it.is("&") && it.follows("=")))
            .then_some(WriteKind::Escape),
            None if name.precedes("=") => Some(WriteKind::Change),
            None => Some(WriteKind::Unseen),
        }
    }

    fn used(
        &mut self,
        node: Node<'p>,
        form: Form,
        invocation: Option<Node<'p>>,
    ) -> Option<WriteKind<'p>> {
        let is_address = form == Form::Address || (form == Form::Whole && self.has_open_elements);
        let Some(parent) = node.parent() else {
            return self.at_root(node, form, is_address, invocation);
        };
        let file = self.file;
        let mut then = |form| self.used(parent, form, invocation);
        match parent.expr() {
            Expr::Parentheses(_) => then(form),
            Expr::Cast { .. } if types::cast(file, parent).is_none() => Some(WriteKind::Unseen),
            Expr::Conditional { condition, .. } if condition == node => None,
            Expr::Conditional { .. } => {
                then(if form == Form::Whole && !is_address { Form::Part } else { form })
            }
            Expr::Binary { operator: ",", right, .. } if right == node => then(form),
            Expr::Binary { operator: "+" | "-", .. } | Expr::Cast { .. } if is_address => {
                then(Form::Address)
            }
            Expr::Cast { ty, .. } if ty.as_type().is_some_and(|it| it.is_reference()) => {
                then(Form::Part)
            }
            Expr::Unary { operator: "&", .. } => then(Form::Address),
            Expr::Unary { operator: "++" | "--", .. } if form == Form::Address => then(form),
            Expr::Unary { operator: "++" | "--", .. } => Some(WriteKind::Change),
            Expr::Unary { operator: "*", .. } if is_address => then(Form::Part),
            Expr::Index { object, .. } | Expr::Member { object, .. } if object == node => {
                if form == Form::Whole && self.is_pointer && !is_address {
                    return None;
                }
                match parent
                    .parent()
                    .and_then(Node::as_call)
                    .filter(|it| it.receiver() == Some(node))
                {
                    Some(call) => self.by_method(call),
                    None => self.used(parent, Form::Part, invocation),
                }
            }
            Expr::Assign { operator, target, value } if target == node => match form {
                Form::Whole if operator == "=" && self.depth == 0 => Some(WriteKind::Assign(value)),
                Form::Address => None,
                _ => Some(WriteKind::Change),
            },
            Expr::Assign { .. } => is_address.then_some(WriteKind::Escape),
            // A stream reads into its right operand, and is changed by what it is given.
            Expr::Binary { operator: operator @ (">>" | "<<"), left, .. }
                if (operator == "<<") == (left == node) =>
            {
                let stream = std::iter::successors(Some(left), |it| match it.expr() {
                    Expr::Binary { operator: ">>", left, .. } => Some(left),
                    _ => None,
                });
                match types::of(self.file, stream.last()?, Build::AmdHost) {
                    Type::Standard(_) | Type::Class(_) => Some(WriteKind::Change),
                    Type::Unknown => Some(WriteKind::Unseen),
                    _ => None,
                }
            }
            Expr::Call(call) => match node.as_argument() {
                Some((_, position)) => {
                    self.passed(call, position, if is_address { Form::Address } else { Form::Part })
                }
                None => None,
            },
            // An aggregate may have a reference among its members.
            Expr::List => Some(if is_address { WriteKind::Escape } else { WriteKind::Unseen }),
            _ => None,
        }
    }

    fn at_root(
        &mut self,
        node: Node<'p>,
        form: Form,
        is_address: bool,
        invocation: Option<Node<'p>>,
    ) -> Option<WriteKind<'p>> {
        let clause = node.clause();
        match (clause.role(), clause.variable()) {
            (Role::Initializer, Some(variable)) => {
                let is_read_only = variable.declaration().is_some_and(|it| has_const_target(&it));
                match types::of_variable(self.file, variable, Build::AmdHost) {
                    Type::Reference(_) => (!is_read_only).then_some(WriteKind::Escape),
                    Type::Pointer(_) => (is_address && !is_read_only).then_some(WriteKind::Escape),
                    Type::Class(_) | Type::Unknown if !variable.ty().has("auto") => {
                        Some(WriteKind::Unseen)
                    }
                    Type::Standard(class) if !strings::copies_argument(class) => {
                        Some(WriteKind::Unseen)
                    }
                    Type::Unknown if is_address => Some(WriteKind::Escape),
                    _ => None,
                }
            }
            (Role::Result, _) => match invocation.filter(|_| clause.statement().is_none()) {
                // The macro stands for the variable.
                Some(invocation) => {
                    self.used(invocation, if is_address { Form::Address } else { Form::Part }, None)
                }
                None if clause.item().kind() == ItemKind::Macro && clause.statement().is_none() => {
                    Some(WriteKind::Unseen)
                }
                None => {
                    let is_reference = || {
                        clause
                            .item()
                            .declaration()
                            .is_some_and(|it| it.is_reference() && !it.is_const())
                    };
                    (self.depth > 0 && (form == Form::Address || is_reference()))
                        .then_some(WriteKind::Escape)
                }
            },
            _ => None,
        }
    }

    fn by_method(&mut self, call: Call<'p>) -> Option<WriteKind<'p>> {
        let Some(name) = call.name() else { return Some(WriteKind::Unseen) };
        let methods = symbols::resolve(self.file, name);
        if methods.is_empty() {
            let kind = if strings::effect_of_method(name.text()).is_some() {
                WriteKind::Change
            } else {
                WriteKind::Unseen
            };
            return (!strings::only_reads(name.text())).then_some(kind);
        }
        let is_const = |method: Item<'p>| {
            let close = method.name().and_then(|it| it.next()?.partner());
            close.is_some_and(|it| it.precedes("const"))
        };
        (!methods.iter().all(|it| is_const(it.item))).then_some(WriteKind::Unseen)
    }

    fn passed(&mut self, call: Call<'p>, position: usize, form: Form) -> Option<WriteKind<'p>> {
        let unseen = form.out_of_sight();
        match call.name() {
            // A launch copies its arguments.
            _ if form != Form::Address
                && (call.is_configuration() || call.configuration().is_some()) =>
            {
                None
            }
            Some(name) if name.variable().is_none() => self.passed_to(name, call, position, form),
            _ if form != Form::Address && types::cast(self.file, call.node()).is_some() => None,
            _ => Some(unseen),
        }
    }

    /// `name` is the call's own, or what a macro renames it to.
    fn passed_to(
        &mut self,
        name: Token<'p>,
        call: Call<'p>,
        position: usize,
        form: Form,
    ) -> Option<WriteKind<'p>> {
        let unseen = form.out_of_sight();
        if self.depth >= limits::WRITE_DEPTH {
            return Some(unseen);
        }
        let callees = symbols::resolve(self.file, name);
        if callees.is_empty() {
            let text = name.text();
            let is_vendors = || {
                let known = names::cuda(text).or_else(|| names::hip(text).next());
                known.is_some_and(|it| matches!(it.kind, names::Kind::Function | names::Kind::Type))
            };
            return match strings::effect_of_function(text) {
                Some(_) => (position == 0).then_some(WriteKind::Change),
                None if strings::only_reads(text) || strings::prints(text) => None,
                None if name.is_member()
                    && strings::effect_of_method(text).is_some()
                    && text != "swap" =>
                {
                    None
                }
                // The vendors' functions take values, and fill what pointers they are given.
                None if is_vendors() => (form == Form::Address).then_some(WriteKind::Change),
                None if name.qualifier().is_some_and(|it| it.is("std"))
                    && strings::takes_reference(text) =>
                {
                    Some(WriteKind::Escape)
                }
                None => Some(unseen),
            };
        }
        let has_body = callees.iter().any(|it| it.item.kind() == ItemKind::Function);
        let items = callees
            .iter()
            .map(|it| it.item)
            .filter(|it| !(has_body && it.kind() == ItemKind::Prototype));
        self.depth += 1;
        let writes: Vec<_> = items
            .take(limits::BODIES_PER_CALL)
            .map(|callee| self.in_callee(callee, call, position, form))
            .collect();
        self.depth -= 1;
        worst(writes.into_iter().flatten())
            .or((callees.len() > limits::BODIES_PER_CALL).then_some(unseen))
    }

    fn in_callee(
        &mut self,
        callee: Item<'p>,
        call: Call<'p>,
        position: usize,
        form: Form,
    ) -> Option<WriteKind<'p>> {
        let unseen = Some(form.out_of_sight());
        let Some(list) = callee.parameter_list() else {
            return match callee
                .value()
                .and_then(Tokens::single)
                .filter(|_| callee.kind() == ItemKind::Macro)
            {
                Some(renamed) => self.passed_to(renamed, call, position, form),
                None if form != Form::Address && types::cast(self.file, call.node()).is_some() => {
                    None
                }
                None => unseen,
            };
        };
        let parameter = callee.parameter(position);
        if callee.kind() == ItemKind::Macro {
            let uses: Vec<_> = match parameter {
                Some(parameter) => parameter.uses().collect(),
                None => callee.value()?.occurrences("__VA_ARGS__").collect(),
            };
            return worst(uses.into_iter().filter_map(|it| match parameter {
                Some(_) => self.mention(it, form, Some(call.node())),
                None => self.mention(it, form, None).and(unseen),
            }));
        }
        let parameters = list.arguments();
        let Some(&written) = parameters.get(position).or(parameters.last()) else { return unseen };
        let ty = match parameter {
            Some(parameter) => types::of_variable(self.file, parameter, Build::AmdHost),
            None => types::named(self.file, written, Build::AmdHost),
        };
        let declaration = parameter.map_or_else(|| written.as_type(), Variable::declaration);
        let is_read_only = declaration.is_some_and(|it| has_const_target(&it));
        let can_write = match ty {
            _ if written.has("...") => {
                let by_reference = written.iter().any(|it| it.is("&") || it.is("&&"));
                return unseen
                    .filter(|_| form == Form::Address || (by_reference && !written.has("const")));
            }
            Type::Reference(_) if form != Form::Address => !is_read_only,
            // A constructor converts it.
            Type::Class(_) => return unseen,
            Type::Reference(_) => true,
            _ => form == Form::Address && !is_read_only,
        };
        if !can_write {
            return None;
        }
        match parameter.filter(|_| callee.kind() == ItemKind::Function) {
            Some(parameter) => {
                worst(parameter.uses().filter_map(|it| self.mention(it, form, None)))
            }
            None => Some(WriteKind::Change),
        }
    }

    /// What a macro does to a variable that its replacement spells, or that of a macro in it.
    pub(super) fn hidden_write(
        &mut self,
        definition: Item<'p>,
        name: &str,
    ) -> Option<WriteKind<'p>> {
        self.depth += 1;
        let spelt =
            self.reached_from(definition).into_iter().flat_map(|it| it.tokens().occurrences(name));
        let free = spelt.filter(|it| it.variable().is_none() && !it.is_member());
        worst(free.filter_map(|it| self.write_at(it)))
    }

    /// Whether a macro, or one in it, makes names with `##`.
    pub(super) fn pastes(&self, definition: Item<'p>) -> bool {
        let joins_names = |it: Token<'p>| it.is("##") && !it.follows(",");
        !self.is_constant
            && self.reached_from(definition).iter().any(|it| it.tokens().iter().any(joins_names))
    }

    fn reached_from(&self, definition: Item<'p>) -> Vec<Item<'p>> {
        let mut all = vec![definition];
        let mut next = 0;
        while let Some(&outer) = all.get(next).filter(|_| next < limits::NEAREST_WRITES) {
            let inner: Vec<_> =
                macros_in(self.file, outer).into_iter().filter(|it| !all.contains(it)).collect();
            all.extend(inner);
            next += 1;
        }
        all
    }
}

/// The definitions of the macros that an item's body names.
pub(super) fn macros_in<'p>(file: File<'p>, item: Item<'p>) -> Vec<Item<'p>> {
    let mut seen = FxHashSet::default();
    let words = item
        .value()
        .into_iter()
        .flat_map(Tokens::iter)
        .filter(|it| it.is_identifier() && seen.insert(it.text()));
    let definitions = words.flat_map(|word| file.definitions(word.text())).map(|it| it.item);
    definitions.filter(|it| it.kind() == ItemKind::Macro).collect()
}

pub(super) fn is_assigned(place: Node<'_>) -> bool {
    match place.wrapped().parent().map(Node::expr) {
        Some(Expr::Assign { target, .. }) => target == place.wrapped(),
        Some(Expr::Unary { operator, .. }) => matches!(operator, "++" | "--" | "&"),
        _ => false,
    }
}

/// Whether what a pointer, a reference or an array leads to is `const`: not so in `const char**`.
fn has_const_target(declaration: &Declaration<'_>) -> bool {
    match declaration.derivations().get(1) {
        Some(&Derivation::Pointer { is_const }) => is_const,
        _ => declaration.has_specifier("const"),
    }
}

/// `auto text = getter(code)` hides the `const` of what it points to.
fn is_deduced_from_call(variable: Variable<'_>) -> bool {
    let value = || variable.initializer()?.root()?.as_call();
    variable.ty().has("auto") && value().is_some()
}

fn worst<'p>(kinds: impl Iterator<Item = WriteKind<'p>>) -> Option<WriteKind<'p>> {
    kinds.max_by_key(|kind| match kind {
        WriteKind::Unseen => 0,
        WriteKind::Assign(_) | WriteKind::Change => 1,
        WriteKind::Escape => 2,
    })
}
