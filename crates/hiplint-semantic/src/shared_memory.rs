//! How much shared memory a kernel declares, or a launch asks for.

use hiplint_mappings::device::{SHARED_MEMORY_OPT_INS, SHARED_MEMORY_QUERIES};
use hiplint_mappings::qualifiers::HIP_LAUNCH;
use hiplint_project::{Build, File};
use hiplint_syntax::{
    Declaration, Derivation, Item, ItemKind, Node, Role, Statement, StatementKind, Token, Variable,
};

use crate::{constants, types};

/// A constant amount of dynamic shared memory.
#[derive(Debug, Clone, Copy)]
pub struct Request<'p> {
    pub size: Node<'p>,
    pub bytes: i64,
    /// An `if` or a `switch` may keep a GPU from it.
    pub is_conditional: bool,
}

/// Those that AMD compiles, in functions that do not ask the device for its limit.
pub fn requests<'p>(file: File<'p>) -> Vec<Request<'p>> {
    let syntax = file.syntax();
    let opt_ins =
        SHARED_MEMORY_OPT_INS.iter().flat_map(|name| syntax.occurrences(name)).filter_map(|name| {
            let (call, position) = name.node()?.as_argument()?;
            call.argument(position + 1)
        });
    let launches = syntax.launches().filter_map(|launch| {
        let size = *launch.configuration.arguments().get(2)?;
        let is_none = size.single().is_some_and(|token| token.is("0"));
        size.first().filter(|_| !is_none).and(launch.kernel())?.call()?.configuration()?.argument(2)
    });
    let macros = syntax.occurrences(HIP_LAUNCH).filter_map(|name| name.call()?.argument(3));
    let request = |size: Node<'p>| {
        file.presence(size).may.contains(Build::AmdHost).then_some(())?;
        let bytes = constants::constant(file, size, Build::AmdHost)?;
        let function = size.clause().item().tokens();
        let asks_device =
            SHARED_MEMORY_QUERIES.iter().any(|it| function.occurrences(it).next().is_some());
        let is_conditional = around(size.first_token())
            .any(|it| matches!(it.kind(), StatementKind::If | StatementKind::Switch));
        (!asks_device).then_some(Request { size, bytes, is_conditional })
    };
    opt_ins.chain(launches).chain(macros).filter_map(request).collect()
}

pub fn declaring_functions(file: File<'_>) -> Vec<Item<'_>> {
    let items = file.syntax().occurrences("__shared__").filter_map(Token::item);
    let mut functions: Vec<_> = items.filter(|it| it.kind() == ItemKind::Function).collect();
    functions.dedup();
    functions
}

/// Those that surely exist together, which arrays in the arms of an `if constexpr` do not.
pub fn static_arrays(function: Item<'_>) -> Vec<Variable<'_>> {
    let is_static_array = |it: Declaration<'_>| {
        it.is_array() && it.has_specifier("__shared__") && !it.has_specifier("extern")
    };
    let arrays = function
        .variables()
        .filter(|it| it.ty().has("__shared__") && it.declaration().is_some_and(is_static_array));
    arrays.filter(|it| around(it.name()).all(|it| it.kind() != StatementKind::If)).collect()
}

fn around(token: Token<'_>) -> impl Iterator<Item = Statement<'_>> {
    token.statement().into_iter().flat_map(Statement::ancestors)
}

pub fn bytes<'p>(file: File<'p>, array: Variable<'p>, build: Build) -> Option<i64> {
    let declared = array.declaration()?;
    let mut bounds = declared.shape().iter().map_while(|step| match step {
        Derivation::Array(bound) => Some(bound.first().and_then(Token::clause)),
        _ => None,
    });
    let ty = types::of_variable(file, array, build);
    let element = bounds.clone().try_fold(&ty, |ty, _| ty.element())?;
    bounds.try_fold(i64::try_from(element.bytes()?).ok()?, |size, bound| {
        let bound = bound.filter(|bound| bound.role() == Role::ArrayBound)?;
        size.checked_mul(constants::constant(file, bound.root()?, build)?)
    })
}
