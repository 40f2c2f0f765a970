//! Decisions that a program takes on its device's compute capability.

use hiplint_mappings::device::{self, CAPABILITIES, MAJOR_ATTRIBUTES, MINOR_ATTRIBUTES};
use hiplint_project::{Build, File};
use hiplint_syntax::limits::CAPABILITY_STEPS;
use hiplint_syntax::{
    Expr, Item, ItemKind, Located, Node, Role, StatementKind, Token, Tokens, Variable, condition,
};
use rustc_hash::FxHashSet;

use crate::types::{self, Type};
use crate::{constants, symbols};

/// The comparisons and `switch` subjects that choose between NVIDIA's generations, for each clause.
/// Functions that tell AMD's GPUs apart by other means are left out.
pub fn decisions(file: File<'_>) -> Vec<Vec<Node<'_>>> {
    let fields = file.syntax().occurrences("major").filter(|&token| is_property(file, token));
    let attributes = MAJOR_ATTRIBUTES.iter().flat_map(|name| file.syntax().occurrences(name));
    let queried = attributes.filter_map(|name| {
        let (call, position) = name.node()?.as_argument()?;
        call.argument(position.checked_sub(1)?)?.tokens().last()?.variable()
    });
    let mut pending: Vec<Token<'_>> = fields.chain(queried.flat_map(Variable::uses)).collect();
    let mut seen: FxHashSet<_> = pending.iter().map(|token| token.span()).collect();
    let mut decisions = Vec::new();
    while let Some(token) = pending.pop() {
        let Some(value) = token.node().map(widest_number) else { continue };
        decisions.extend(decision(file, value));
        pending.extend(carriers(value).into_iter().filter(|token| seen.insert(token.span())));
    }
    decisions.sort_by_key(|node| node.span());
    let functions = decisions.chunk_by(|a, b| a.clause().item() == b.clause().item());
    let unaware = functions.filter(|tests| !knows_amd(file, tests[0].clause().item()));
    unaware
        .flat_map(|tests| tests.chunk_by(|a, b| a.clause() == b.clause()))
        .map(<[_]>::to_vec)
        .collect()
}

/// What a test gives on a GPU with this capability.
pub fn truth<'p>(file: File<'p>, test: Node<'p>, capability: (i64, i64)) -> Option<i64> {
    Evaluation { file, capability, fuel: CAPABILITY_STEPS }.node(test)
}

/// The whole of a test such as `major > 7 || (major == 7 && minor >= 5)`.
pub fn widest_test<'p>(file: File<'p>, test: Node<'p>) -> Node<'p> {
    let is_part = |node: &Node<'p>| {
        matches!(node.expr(), Expr::Binary { operator: "&&" | "||", .. } | Expr::Parentheses(_))
            && truth(file, *node, CAPABILITIES[0]).is_some()
    };
    test.ancestors().take(CAPABILITY_STEPS as usize).take_while(is_part).last().unwrap_or(test)
}

/// Whether a test parts older GPUs from all newer ones, and does not pick out a generation.
pub fn is_bound<'p>(file: File<'p>, test: Node<'p>) -> bool {
    const FUTURE: (i64, i64) = (99, 0);
    let truths = CAPABILITIES.into_iter().chain([FUTURE]).map(|at| truth(file, test, at));
    let mut truths: Vec<_> = truths.collect();
    truths.dedup();
    matches!(truths[..], [Some(_), Some(_)])
}

/// Whether a token is a field of a device's properties, and not of some other version number.
fn is_property<'p>(file: File<'p>, field: Token<'p>) -> bool {
    let Some(Expr::Member { object, .. }) = field.node().map(Node::expr) else { return false };
    match types::of(file, object, Build::AmdHost).innermost() {
        Type::Vendor(name) => *name == device::PROPERTIES,
        Type::Unknown => object.tokens().top_level().any(|word| hints_at_properties(file, word, 2)),
        _ => false,
    }
}

/// Where a type comes from outside the project, only its name, or that of the function that gives
/// it, can tell. The project's own names count by what they are declared with.
fn hints_at_properties<'p>(file: File<'p>, word: Token<'p>, depth: u32) -> bool {
    let among = |tokens: Tokens<'p>| {
        let mut others = tokens.iter().take(CAPABILITY_STEPS as usize).filter(|&it| it != word);
        depth > 0 && others.any(|it| hints_at_properties(file, it, depth - 1))
    };
    if let Some(variable) = word.variable() {
        return among(variable.ty()) || variable.initializer().is_some_and(|it| among(it.tokens()));
    }
    let definitions =
        if word.is_identifier() { symbols::resolve(file, word) } else { return false };
    let spelling = word.text().to_ascii_lowercase().replace('_', "");
    (definitions.is_empty() && (spelling.contains("deviceprop") || spelling.contains("devprop")))
        || definitions.iter().any(|it| match it.item.kind() {
            ItemKind::Alias | ItemKind::Macro => it.item.value().is_some_and(among),
            _ => among(it.item.specifiers()),
        })
}

/// The number that a value is part of, such as `major * 10 + minor`.
fn widest_number(node: Node<'_>) -> Node<'_> {
    let is_arithmetic = |node: &Node<'_>| match node.expr() {
        Expr::Binary { operator, .. } => matches!(operator, "+" | "*" | "<<" | "|"),
        Expr::Parentheses(_) | Expr::Cast { .. } => true,
        _ => false,
    };
    node.ancestors().take_while(is_arithmetic).last().unwrap_or(node)
}

/// The uses of the variable that a number is put in, or the calls of the function that returns it.
fn carriers<'p>(value: Node<'p>) -> Vec<Token<'p>> {
    let clause = value.clause();
    match (value.parent(), clause.role(), clause.item().name()) {
        (None, Role::Initializer, _) => {
            clause.variable().into_iter().flat_map(Variable::uses).collect()
        }
        (None, Role::Result, Some(name)) if clause.item().kind() == ItemKind::Function => {
            let calls = name.source().occurrences(name.text()).filter_map(Token::call);
            calls.filter_map(|call| call.node().tokens().last()).collect()
        }
        (Some(parent), ..)
            if let Expr::Assign { operator: "=", target, .. } = parent.expr()
                && target != value =>
        {
            target
                .as_name()
                .and_then(Token::variable)
                .into_iter()
                .flat_map(Variable::uses)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The comparison or `switch` by which a number chooses between NVIDIA's generations.
fn decision<'p>(file: File<'p>, value: Node<'p>) -> Option<Node<'p>> {
    let Some(comparison) = value.parent() else {
        let statement =
            value.clause().statement().filter(|_| value.clause().role() == Role::Condition)?;
        return (statement.kind() == StatementKind::Switch).then_some(value);
    };
    let Expr::Binary { operator: "<" | "<=" | ">" | ">=" | "==" | "!=", .. } = comparison.expr()
    else {
        return None;
    };
    let truths = CAPABILITIES.into_iter().map(|capability| truth(file, comparison, capability));
    let truths: Vec<_> = truths.collect::<Option<_>>()?;
    // Singling out old GPUs is harmless, as no AMD GPU is taken for one.
    let is_equality = matches!(comparison.expr(), Expr::Binary { operator: "==" | "!=", .. });
    let relevant = if is_equality { &truths[4..] } else { &truths[..] };
    relevant.windows(2).any(|pair| pair[0] != pair[1]).then_some(comparison)
}

fn only_write(variable: Variable<'_>) -> Option<Node<'_>> {
    let mut writes = variable.writes();
    writes
        .next()
        .filter(|write| write.operator == "=" && writes.next().is_none())
        .map(|write| write.value)
}

struct Evaluation<'p> {
    file: File<'p>,
    capability: (i64, i64),
    fuel: u32,
}

impl<'p> Evaluation<'p> {
    fn node(&mut self, node: Node<'p>) -> Option<i64> {
        self.fuel = self.fuel.checked_sub(1)?;
        match node.peeled().expr() {
            Expr::Member { field, .. } if field.is("major") => Some(self.capability.0),
            Expr::Member { field, .. } if field.is("minor") => Some(self.capability.1),
            Expr::Binary { operator, left, right } => {
                condition::apply(operator, self.node(left)?, self.node(right)?)
            }
            Expr::Name(name) if let Some(variable) = name.variable() => {
                match variable.only_value().or_else(|| only_write(variable)) {
                    Some(value) => self.node(value),
                    None => self.queried(variable),
                }
            }
            Expr::Call(call) => {
                let function = symbols::resolve(self.file, call.name()?)
                    .into_iter()
                    .map(|it| it.item)
                    .find(|it| it.kind() == ItemKind::Function)?;
                self.node(constants::constant_expression(self.file, function, Build::AmdHost)?)
            }
            _ => constants::constant(self.file, node, Build::AmdHost),
        }
    }

    /// The value of a variable whose address is given to an attribute query.
    fn queried(&self, variable: Variable<'p>) -> Option<i64> {
        variable.uses().find_map(|token| {
            let (query, position) = token.node()?.parent()?.as_argument()?;
            let mut attribute = query.argument(position + 1)?.as_name()?;
            let aliases = symbols::resolve(self.file, attribute);
            attribute =
                aliases.iter().find_map(|it| it.item.value()?.single()).unwrap_or(attribute);
            let attribute = attribute.text();
            let major = MAJOR_ATTRIBUTES.contains(&attribute).then_some(self.capability.0);
            major.or(MINOR_ATTRIBUTES.contains(&attribute).then_some(self.capability.1))
        })
    }
}

/// Whether a function tells AMD's GPUs apart by other means.
fn knows_amd<'p>(file: File<'p>, function: Item<'p>) -> bool {
    let says_amd = |token: Token<'_>| {
        let name = token.text().to_ascii_lowercase();
        token.is("gcnArchName")
            || name.ends_with("rocm")
            || name.split('_').any(|word| word == "rocm" || word == "amd")
    };
    let whole = file.presence(function);
    let is_fenced = |token: Token<'p>| {
        let own = file.presence(token);
        !own.on_nvidia() || (own.is_fenced() && !whole.is_fenced())
    };
    function
        .tokens()
        .iter()
        .filter(|token| token.is_identifier())
        .any(|token| says_amd(token) || is_fenced(token))
}
