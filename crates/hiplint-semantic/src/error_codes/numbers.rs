//! The comparisons and `case` labels that hold an error code against a number.

use std::cell::LazyCell;

use hiplint_mappings::errors::{self, Api};
use hiplint_project::{Build, File};
use hiplint_syntax::{Clause, Expr, Node, Role, StatementKind, Token};

use super::carriers::Carriers;
use super::values::{Code, Values};
use crate::constants;
use crate::types::{self, Type};

#[derive(Debug, Clone, Copy)]
pub struct NumericTest<'p> {
    /// The constant, without casts.
    pub written: Node<'p>,
    pub number: u32,
    pub code: Code,
    /// The operator is `<` or one of its kin.
    pub is_range: bool,
}

/// Those that AMD may compile, other than tests for success.
pub fn numeric_tests(file: File<'_>) -> Vec<NumericTest<'_>> {
    numeric_tests_in(file, Carriers::of(file).clauses())
}

/// As [`numeric_tests`], but the caller chooses which clauses are looked at.
pub fn numeric_tests_in<'p>(file: File<'p>, clauses: Vec<Clause<'p>>) -> Vec<NumericTest<'p>> {
    let (mut values, mut tests) = (Values::new(file), Vec::new());
    // HIP has no runtime on the device.
    for clause in clauses.into_iter().filter(|it| !it.item().specifiers().has("__global__")) {
        let compares =
            clause.tokens().iter().any(|it| is_comparison(it.text()) && !is_beside_a_code(it));
        for node in
            compares.then(|| clause.roots()).into_iter().flatten().flat_map(Node::descendants)
        {
            if let Expr::Binary { operator, left, right } = node.expr()
                && is_comparison(operator)
            {
                let is_range = !matches!(operator, "==" | "!=");
                let mut test =
                    |constant, value| test(file, constant, is_range, || values.code(value));
                tests.extend(test(right, left).or_else(|| test(left, right)));
            }
        }
        let switch = clause
            .statement()
            .filter(|it| it.kind() == StatementKind::Switch && clause.role() == Role::Condition);
        if let Some(switch) = switch
            && let Some(code) = clause.root().and_then(|it| values.code(it))
        {
            let labels = switch
                .descendants()
                .filter(|it| it.kind() == StatementKind::Case && it.switch() == Some(switch));
            let constants = labels.filter_map(|it| it.clause(Role::CaseLabel)?.root());
            tests.extend(constants.filter_map(|it| test(file, it, false, || Some(code))));
        }
    }
    tests
}

fn is_comparison(operator: &str) -> bool {
    matches!(operator, "==" | "!=" | "<" | ">" | "<=" | ">=")
}

/// As in `!= cudaSuccess`, which is nearly every test of a code, and needs no tree.
fn is_beside_a_code(operator: Token<'_>) -> bool {
    operator
        .previous()
        .into_iter()
        .chain(operator.next())
        .any(|it| errors::by_name(it.text()).is_some())
}

fn test<'p>(
    file: File<'p>,
    constant: Node<'p>,
    is_range: bool,
    code: impl FnOnce() -> Option<Code>,
) -> Option<NumericTest<'p>> {
    let presence = Some(file.presence(constant)).filter(|it| it.on_amd())?;
    // A bound with a name is as a rule the end of a table.
    let is_literal = constant.peeled().as_integer().is_some();
    if is_range && !is_literal {
        return None;
    }
    // A literal is the cheaper side to judge, and a name the dearer.
    let code = LazyCell::new(code);
    (is_literal || code.is_some()).then_some(())?;
    let written = types::uncast(file, constant);
    let number = [constant, written]
        .into_iter()
        .find_map(|it| constants::constant(file, it, Build::AmdHost))?;
    // `code > 0` and `code >= 1` are tests for success too.
    let number = u32::try_from(number).ok().filter(|&it| it > u32::from(is_range))?;
    let code = (*code)?;
    if !is_literal {
        let is_named = written.tokens().iter().any(|it| errors::by_name(it.text()).is_some());
        let on_nvidia = constants::constant(file, written, Build::NvidiaHost);
        let is_number = matches!(
            types::of(file, written, Build::AmdHost),
            Type::Integer { .. } | Type::Enum(_)
        );
        (is_number && !is_named && on_nvidia.is_none_or(|it| it == i64::from(number)))
            .then_some(())?;
    }
    let is_certain =
        code.is_certain && (is_literal || constants::is_settled(file, written, Build::AmdHost));
    // A portable alias is HIP's enum wherever NVIDIA does not compile the code.
    let api = if presence.on_nvidia() { code.api } else { Api::Hip };
    Some(NumericTest { written, number, code: Code { api, is_certain }, is_range })
}
