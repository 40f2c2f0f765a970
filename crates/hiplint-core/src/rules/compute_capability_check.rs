use hiplint_mappings::targets::Target;
use hiplint_project::Build;
use hiplint_semantic::{constants, symbols};
use hiplint_syntax::{Expr, Item, ItemKind, Node, Role, StatementKind, Token, Variable, condition};
use rustc_hash::FxHashSet;

use super::{Checker, declare_rule};
use crate::{File, Severity};

declare_rule! {
    /// A decision on the compute capability, which on AMD is the number of the `gfx` target.
    ///
    /// ## Why it matters
    /// HIP fills `major` and `minor` from the target's name: gfx90a is 9.0, gfx942 is 9.4 and gfx1100
    /// is 11.0. So `major >= 9` holds on all of them, and takes an MI200 for a Hopper. Code for fp8,
    /// clusters or large shared memory is then chosen on a GPU that lacks them.
    ///
    /// A bound is only an info where it gives each of your `targets` the answer that suits its number
    /// formats. `major >= 8` does so for the default ones, which all have bfloat16. It is still wrong
    /// if it stands for something else of that generation, such as TF32 or asynchronous copies.
    ///
    /// ## Example
    /// ```cpp
    /// bool use_fp8 = properties.major >= 9;
    /// ```
    /// Write:
    /// ```cpp
    /// #ifdef __HIP_PLATFORM_AMD__
    /// bool use_fp8 = strncmp(properties.gcnArchName, "gfx942", 6) == 0;
    /// #else
    /// bool use_fp8 = properties.major >= 9;
    /// #endif
    /// ```
    ///
    /// ## Fix
    /// There is none: only you know which AMD GPUs have the feature.
    ///
    /// ## Not reported
    /// Printing the numbers, a minimum that every NVIDIA GPU since Pascal meets, branches that AMD
    /// skips, and functions that also read `gcnArchName` or test the platform.
    "compute-capability-check", check
}

/// NVIDIA's GPUs since Pascal. A test that they all answer alike is no choice between features.
const CAPABILITIES: [(i64, i64); 11] =
    [(6, 0), (6, 1), (7, 0), (7, 5), (8, 0), (8, 6), (8, 9), (9, 0), (10, 0), (11, 0), (12, 0)];
const MAJOR_ATTRIBUTES: [&str; 3] = [
    "cudaDevAttrComputeCapabilityMajor",
    "hipDeviceAttributeComputeCapabilityMajor",
    "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR",
];
/// How many nodes the value of one comparison may be made of.
const FUEL: u32 = 64;

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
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
    for tests in functions.filter(|tests| !knows_amd(file, tests[0].clause().item())) {
        tests.chunk_by(|a, b| a.clause() == b.clause()).for_each(|tests| report(checker, tests));
    }
}

/// Reports the decisions of one clause, at the first of them.
fn report<'p>(checker: &mut Checker<'p>, tests: &[Node<'p>]) {
    let file = checker.file;
    let Some(&first) = file.settings().targets.first() else { return };
    if !file.presence(tests[0]).may.contains(Build::AmdHost) {
        return;
    }
    let mut wholes: Vec<_> = tests.iter().map(|&test| widest_test(file, test)).collect();
    wholes.dedup();
    let is_misjudged = |target: &&Target| {
        let differs = |&test| {
            truth(file, test, target.version()) != truth(file, test, target.peer_capability)
        };
        wholes.iter().any(differs)
    };
    let misjudged = file.settings().targets.iter().copied().find(is_misjudged);
    let target = misjudged.unwrap_or(first);
    let (name, (major, minor)) = (target.name, target.version());
    let message = format!(
        "AMD GPUs give their `gfx` number as the compute capability, so this test takes {name} \
         for an NVIDIA GPU of {major}.{minor}"
    );
    if misjudged.is_none() && wholes.iter().all(|&test| is_bound(file, test)) {
        let message = format!("{message}. That is right if it asks about a number format");
        checker.report(Severity::Info, tests[0], message);
    } else {
        checker.report(Severity::Warning, tests[0], message);
    }
}

fn truth<'p>(file: File<'p>, test: Node<'p>, capability: (i64, i64)) -> Option<i64> {
    Evaluation { file, capability, fuel: FUEL }.node(test)
}

/// The whole of a test such as `major > 7 || (major == 7 && minor >= 5)`.
fn widest_test<'p>(file: File<'p>, test: Node<'p>) -> Node<'p> {
    let is_part = |node: &Node<'p>| {
        matches!(node.expr(), Expr::Binary { operator: "&&" | "||", .. } | Expr::Parentheses(_))
            && truth(file, *node, CAPABILITIES[0]).is_some()
    };
    test.ancestors().take(FUEL as usize).take_while(is_part).last().unwrap_or(test)
}

/// Whether a test parts older GPUs from all newer ones, and does not pick out a generation.
fn is_bound<'p>(file: File<'p>, test: Node<'p>) -> bool {
    const FUTURE: (i64, i64) = (99, 0);
    let truths = CAPABILITIES.into_iter().chain([FUTURE]).map(|at| truth(file, test, at));
    let mut truths: Vec<_> = truths.collect();
    truths.dedup();
    matches!(truths[..], [Some(_), Some(_)])
}

/// Whether a token is a field of a device's properties, and not of some other version number.
fn is_property<'p>(file: File<'p>, field: Token<'p>) -> bool {
    let object =
        field.is_member().then(|| field.node()).flatten().and_then(|node| match node.expr() {
            Expr::Member { object, .. } => Some(object),
            _ => None,
        });
    let is_type = |token: Token<'_>| {
        let text = token.text().to_ascii_lowercase().replace('_', "");
        text.contains("deviceprop") || text.contains("devprop")
    };
    let shows_it = |token: Token<'p>| match token.variable() {
        Some(variable) => {
            let value =
                variable.initializer().into_iter().flat_map(|clause| clause.tokens().iter());
            variable.ty().iter().chain(value).any(is_type)
        }
        None => {
            is_type(token)
                || symbols::resolve(file, token)
                    .iter()
                    .any(|it| it.item.specifiers().iter().any(is_type))
        }
    };
    object.is_some_and(|object| {
        object.tokens().top_level().filter(|it| it.is_identifier()).any(shows_it)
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
            let calls = hiplint_syntax::Located::source(name).occurrences(name.text());
            calls
                .filter_map(|call| call.parenthesized().and(call.next()).filter(|_| call != name))
                .collect()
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
        variable.uses().filter(|token| token.follows("&")).find_map(|token| {
            let attribute = token.next()?.next()?.text().to_ascii_lowercase().replace('_', "");
            match attribute.split_once("computecapability")?.1 {
                "major" => Some(self.capability.0),
                "minor" => Some(self.capability.1),
                _ => None,
            }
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
