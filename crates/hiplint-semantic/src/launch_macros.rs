//! Macros that launch the kernel that they are given.

use hiplint_mappings::qualifiers::{HIP_KERNEL_NAME, HIP_LAUNCH};
use hiplint_project::{Builds, File};
use hiplint_syntax::{Item, Launch, Token, Tokens, limits};

use crate::expansion::{self, Effect, Preprocessor};

/// The argument of a macro that is launched as a kernel.
#[derive(Debug, Clone, Copy)]
pub struct KernelParameter<'p> {
    pub position: usize,
    /// Whether it is put in front of `<<<` with no parentheses around it.
    pub is_bare: bool,
    /// Whether it is handed to another macro, which sees it after it has been expanded.
    pub is_forwarded: bool,
    /// Where the project's macro uses it. There is none for HIP's own.
    pub launched_at: Option<Token<'p>>,
}

/// The kernel's place among the arguments, if a name is a macro that launches one on AMD.
pub fn kernel_parameter<'p>(file: File<'p>, name: Token<'p>) -> Option<KernelParameter<'p>> {
    kernel_parameter_within(file, name, &mut { limits::LAUNCH_MACROS })
}

fn kernel_parameter_within<'p>(
    file: File<'p>,
    name: Token<'p>,
    fuel: &mut u32,
) -> Option<KernelParameter<'p>> {
    let definitions = Preprocessor::new(file, Builds::AMD).definitions(name);
    if definitions.is_empty() && name.is(HIP_LAUNCH) {
        let own =
            KernelParameter { position: 0, is_bare: false, is_forwarded: false, launched_at: None };
        return Some(own);
    }
    definitions.iter().find_map(|&definition| {
        *fuel = fuel.checked_sub(1)?;
        launched_parameter(file, definition, fuel)
    })
}

fn launched_parameter<'p>(
    file: File<'p>,
    item: Item<'p>,
    fuel: &mut u32,
) -> Option<KernelParameter<'p>> {
    let body = item.value()?;
    let Some(parameters) = item.parameter_list().map(Tokens::macro_arguments) else {
        return kernel_parameter_within(file, body.single()?, fuel);
    };
    // A parameter's position, and whether it stands for all the remaining arguments.
    let find = |name: Token<'p>| {
        let is_it = |parameter: &Tokens<'_>| {
            parameter.has(name.text()) || (name.is("__VA_ARGS__") && parameter.has("..."))
        };
        parameters.iter().position(is_it).map(|at| (at, parameters[at].has("...")))
    };
    body.iter().find_map(|token| {
        if Launch::opened_by(token).is_some() {
            let last = token.previous()?;
            let name = last.partner().map_or(Some(last), |open| unwrapped(open.inside()?))?;
            let (position, is_rest) = find(name)?;
            let is_whole = !is_rest && !name.follows("::") && !name.follows("##");
            let (is_bare, launched_at) = (name == last, Some(name));
            return is_whole.then_some(KernelParameter {
                position,
                is_bare,
                is_forwarded: false,
                launched_at,
            });
        }
        let arguments = token.parenthesized().filter(|_| token.is_identifier())?;
        let inner = kernel_parameter_within(file, token, fuel)?;
        let arguments = arguments.macro_arguments();
        let rest =
            arguments.iter().position(|it| it.single().and_then(find).is_some_and(|it| it.1));
        let at = rest.map_or(inner.position, |rest| rest.min(inner.position));
        let name = unwrapped(*arguments.get(at)?)?;
        let is_plain = arguments[at].len() == 1;
        let (position, is_rest) = find(name)?;
        (is_plain || !is_rest).then_some(KernelParameter {
            position: position + inner.position - at,
            is_bare: inner.is_bare && is_plain,
            is_forwarded: is_plain,
            launched_at: Some(name),
        })
    })
}

/// Each call of a name that may be a launch macro. Ask [`kernel_parameter`] whether it is.
pub fn macro_calls<'p>(file: File<'p>) -> impl Iterator<Item = (Token<'p>, Tokens<'p>)> {
    let names = expansion::macros_with(file, Effect::Launch).into_iter();
    let tokens = names.flat_map(move |name| file.syntax().occurrences(name));
    tokens
        .filter(|token| !token.follows("define"))
        .filter_map(|token| Some((token, token.parenthesized()?)))
}

/// The name in `name`, `(name)` or `HIP_KERNEL_NAME(name)`.
fn unwrapped(tokens: Tokens<'_>) -> Option<Token<'_>> {
    let mut words = tokens.iter().filter(|it| !matches!(it.text(), "(" | ")" | HIP_KERNEL_NAME));
    words.next().filter(|word| word.is_identifier() && words.next().is_none())
}
