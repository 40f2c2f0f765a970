//! What the code of a branch does, judged from its tokens.

use hiplint_mappings::names::{self, Kind};
use hiplint_mappings::{Counterpart, platform};
use hiplint_semantic::sides;
use hiplint_syntax::{
    Branch, Directive, Item, ItemKind, Role, Span, Statement, StatementKind, Token, TokenKind,
};

use crate::File;

/// Calls that only check, print or hint, and which a kernel's result does not depend on.
const INCIDENTAL: [&str; 10] = [
    "assert",
    "static_assert",
    "printf",
    "fprintf",
    "__syncwarp",
    "__builtin_assume",
    "__nanosleep",
    "cudaGridDependencySynchronize",
    "cudaTriggerProgrammaticLaunchCompletion",
    "using",
];
/// PTX that only speeds up, or waits for, what a fallback does at once.
const HINTS: [&str; 6] =
    ["prefetch", "griddepcontrol", "setmaxnreg", "commit_group", "wait_group", "wait_all"];
const MOST_DECLARATIONS: usize = 256;
const FAILING: [&str; 7] =
    ["throw", "abort", "exit", "__trap", "__builtin_trap", "__brkpt", "terminate"];
const FAILING_WORDS: [&str; 8] =
    ["ABORT", "ERROR", "FATAL", "FAIL", "THROW", "UNIMPLEMENTED", "UNSUPPORTED", "UNREACHABLE"];
const HOST_ONLY: [&str; 14] = [
    "throw",
    "try",
    "cout",
    "cerr",
    "fprintf",
    "exit",
    "rand",
    "string",
    "vector",
    "mutex",
    "lock_guard",
    "chrono",
    "thread_local",
    "getenv",
];

/// A branch without the branches in it that test the platform themselves.
#[derive(Default)]
pub(super) struct Content<'p> {
    pub(super) code: Vec<Token<'p>>,
    pub(super) directives: Vec<Directive<'p>>,
    /// Whether inner branches were left out.
    is_partial: bool,
}

impl<'p> Content<'p> {
    /// `all` is the file's directives.
    pub(super) fn of(file: File<'p>, all: &[Directive<'p>], branch: Option<Branch<'p>>) -> Self {
        let Some(branch) = branch else { return Self::default() };
        let (syntax, span) = (file.syntax(), branch.span());
        let is_own = |offset: u32| {
            let around = std::iter::successors(syntax.branch_at(offset), |inner| inner.parent());
            !around
                .take(super::MAX_NESTING)
                .take_while(|inner| inner.index() > branch.index())
                .any(is_for_nvidia)
        };
        let code =
            syntax.code_from(span.start).iter().take_while(|token| token.span().start < span.end);
        let later = &all[all.partition_point(|directive| directive.span().start < span.start)..];
        let directives =
            later.iter().copied().take_while(|directive| directive.span().start < span.end);
        let mut content = Self {
            code: code.clone().filter(|token| is_own(token.span().start)).collect(),
            directives: directives.filter(|directive| is_own(directive.span().start)).collect(),
            is_partial: false,
        };
        content.is_partial = code.count() > content.code.len();
        content
    }

    pub(super) fn first(&self) -> Option<Token<'p>> {
        self.code.first().copied()
    }

    pub(super) fn has_directive(&self, keyword: &str) -> bool {
        self.directives.iter().any(|directive| directive.keyword() == keyword)
    }

    fn macros(&self) -> impl Iterator<Item = Item<'p>> {
        let definitions =
            self.directives.iter().filter(|directive| directive.keyword() == "define");
        definitions.filter_map(|directive| directive.operands().first()?.declared_item())
    }

    /// The code, and the bodies of the macros.
    pub(super) fn tokens(&self) -> impl Iterator<Item = Token<'p>> {
        let bodies = self.macros().filter_map(Item::value).flat_map(|body| body.iter());
        self.code.iter().copied().chain(bodies)
    }

    fn statements(&self) -> impl Iterator<Item = &[Token<'p>]> {
        self.code.split(|token| token.is(";")).filter(|statement| !statement.is_empty())
    }

    pub(super) fn does_work(&self) -> bool {
        self.is_partial
            || !self.statements().all(|statement| is_idle(statement) || is_incidental(statement))
    }

    /// Whether a macro stands for more than a number.
    pub(super) fn defines_code(&self) -> bool {
        let mut bodies = self.macros().filter_map(Item::value);
        bodies.any(|body| {
            body.iter().any(|token| token.precedes("(") || token.text().starts_with("__"))
        })
    }

    /// Whether it is empty, or only keeps the compiler quiet.
    pub(super) fn is_stub(&self) -> bool {
        !self.is_partial
            && self.statements().all(is_idle)
            && !self
                .directives
                .iter()
                .any(|it| matches!(it.keyword(), "define" | "include" | "error"))
    }

    /// Whether it gives its caller a fixed answer, as that a feature is not there.
    pub(super) fn answers(&self) -> bool {
        let is_answer =
            |token: &Token<'_>| matches!(token.text(), "true" | "false" | "nullptr" | "NULL");
        self.code.iter().any(|token| is_answer(token) && token.follows("return"))
    }

    /// Whether it skips the code after it, which then is its fallback.
    pub(super) fn jumps(&self) -> bool {
        self.code.iter().any(|token| token.is("return") || token.is("continue"))
    }

    /// Whether all that it does is to leave the function.
    pub(super) fn only_returns(&self) -> bool {
        self.is_stub() && self.first().is_some_and(|first| first.is("return"))
    }

    /// Whether a macro stands for `__device__`, without which the GPU cannot call a function.
    pub(super) fn defines_qualifiers(&self) -> bool {
        self.macros().filter_map(Item::value).any(|body| body.has("__device__") && !body.has("{"))
    }

    /// Whether it has a template's specialization, so that the general form stands in for it.
    pub(super) fn specializes(&self) -> bool {
        self.code
            .iter()
            .any(|token| token.is("<") && token.follows("template") && token.precedes(">"))
    }

    /// Whether it has names that HIP spells differently.
    pub(super) fn uses_cuda_api(&self) -> bool {
        let is_renamed = |name: names::CudaName| matches!(name.hip, Counterpart::Renamed(_));
        self.tokens().filter_map(|token| names::cuda(token.text())).any(is_renamed)
    }

    /// Whether the project's own names in it say that it is for CUDA.
    pub(super) fn is_named_for_cuda(&self) -> bool {
        let says_cuda = |name: &str| name.contains("cuda") || name.contains("Cuda");
        self.tokens().any(|it| {
            it.is_identifier() && says_cuda(it.text()) && names::cuda(it.text()).is_none()
        })
    }

    pub(super) fn is_one_liner(&self) -> bool {
        self.statements().count() <= 1 && !self.code.iter().any(|token| token.is("{"))
    }

    pub(super) fn only_prints(&self) -> bool {
        let prints = |statement: &[Token<'_>]| statement[0].text().ends_with("printf");
        self.statements().any(prints) && self.statements().all(|it| prints(it) || is_idle(it))
    }

    /// Whether it does nothing but stop the build or the program.
    pub(super) fn fails(&self) -> bool {
        let stops = |token: &Token<'_>| {
            let text = token.text();
            let is_check = ["assert", "ASSERT", "CHECK"].iter().any(|word| text.contains(word));
            let is_false = |first: Token<'_>| matches!(first.text(), "false" | "0" | "!");
            let never_holds = token.parenthesized().is_some_and(|arguments| {
                arguments.first().is_some_and(|first| {
                    is_false(first) && !first.next().is_some_and(Token::is_identifier)
                }) || arguments
                    .iter()
                    .any(|inner| inner.is("false") && (inner.follows(",") || inner.follows("&&")))
            });
            FAILING.contains(&text)
                || (is_check && never_holds)
                || (token.precedes("(")
                    && !is_check
                    && text.split('_').any(|word| FAILING_WORDS.contains(&word)))
        };
        let is_conditional =
            self.code.iter().any(|token| matches!(token.text(), "if" | "switch" | "catch"));

        let is_error = |directive: &Directive<'_>| directive.keyword() == "error";
        self.directives.iter().take_while(|it| !it.keyword().starts_with("if")).any(is_error)
            || (!is_conditional && self.statements().count() <= 3 && self.code.iter().any(stops))
    }

    /// Whether it depends on other threads, which a fallback for one thread cannot stand in for.
    pub(super) fn knows_threads(&self) -> bool {
        let starts = [
            "atomic",
            "__shfl",
            "__syncthreads",
            "__threadfence",
            "__ballot",
            "__shared__",
            "__reduce_",
        ];
        self.tokens().any(|token| {
            matches!(token.text(), "threadIdx" | "blockIdx" | "blockDim" | "gridDim")
                || starts.iter().any(|start| token.text().contains(start))
        })
    }

    pub(super) fn needs_the_host(&self) -> bool {
        self.tokens().any(|token| {
            let is_runtime_call = (token.text().starts_with("cuda")
                || token.text().starts_with("hip"))
                && token.precedes("(");
            (HOST_ONLY.contains(&token.text()) && !token.is_member()) || is_runtime_call
        })
    }

    pub(super) fn has_lane_masks(&self) -> bool {
        self.tokens().any(|token| token.text().starts_with("__") && token.text().ends_with("_sync"))
    }

    pub(super) fn defines_kernel(&self, file: File<'p>) -> bool {
        let mut items = self.code.iter().filter_map(|token| token.declared_item());
        items.any(|item| item.kind() == ItemKind::Function && sides::is_kernel(file, item))
    }

    /// A function or qualifier that it supplies for builds that lack it, and which HIP has.
    pub(super) fn redefined_builtin(&self) -> Option<Token<'p>> {
        let functions = self.code.iter().filter_map(|token| token.declared_item());
        let functions = functions.filter(|item| {
            // HIP has had atomics on 16-bit types only since ROCm 7.13.
            let is_on_halves = |list: hiplint_syntax::Tokens<'_>| {
                list.text().to_ascii_lowercase().contains("half") || list.text().contains("16")
            };
            item.kind() == ItemKind::Function
                && item.owner().is_none()
                && item
                    .parameter_list()
                    .is_some_and(|list| list.has("double") && !is_on_halves(list))
        });
        let is_hips = |kind| {
            move |name: &Token<'_>| {
                names::cuda(name.text())
                    .is_some_and(|it| it.hip == Counterpart::Same && it.kind == kind)
            }
        };
        let mut qualifiers = self.macros().filter_map(Item::name).filter(is_hips(Kind::Attribute));
        functions.filter_map(Item::name).find(is_hips(Kind::Function)).or_else(|| qualifiers.next())
    }
}

/// Whether a branch opens or closes a bracket for code outside it, so that it cannot be judged alone.
pub(super) fn is_unbalanced(file: File<'_>, branch: Branch<'_>) -> bool {
    let span = branch.span();
    let mut outer = file
        .syntax()
        .code_from(span.start)
        .top_level()
        .take_while(|token| token.span().start < span.end);
    outer.any(|token| token.partner().is_some_and(|partner| !span.covers(partner.span())))
}

/// Whether a branch has a test of its own that AMD would fail.
fn is_for_nvidia(branch: Branch<'_>) -> bool {
    let operands = branch.directive().operands();
    let is_for_old_builds = operands.has("<") || branch.directive().keyword().ends_with("ndef");
    !is_for_old_builds && operands.iter().any(|name| platform::find(name.text()).is_some())
}

/// `(void)x`, `UNUSED(x)`, `return` and `return 0`.
fn is_idle(statement: &[Token<'_>]) -> bool {
    let is_literal = |token: &Token<'_>| {
        !token.is_identifier() || matches!(token.text(), "false" | "true" | "nullptr" | "NULL")
    };
    match statement {
        [first, rest @ ..] if first.is("return") => rest.iter().all(is_literal),
        [open, void, ..] if open.is("(") && void.is("void") => statement.len() == 4,
        [first, ..] => first.kind() == TokenKind::Identifier && first.text().contains("UNUSED"),
        [] => true,
    }
}

fn is_incidental(statement: &[Token<'_>]) -> bool {
    let is_hint = |token: &Token<'_>| {
        HINTS.iter().any(|it| token.kind() == TokenKind::String && token.text().contains(it))
    };
    INCIDENTAL.contains(&statement[0].text()) || statement.iter().any(is_hint)
}

/// Whether a function does anything apart from one conditional.
pub(super) fn works_outside<'p>(function: Item<'p>, branch: Branch<'p>) -> bool {
    let conditional = branch.conditional().map(Branch::span).reduce(Span::join).unwrap_or_default();
    let has_effect = |statement: Statement<'p>| {
        let words = || statement.tokens().iter().filter(|token| !token.is(";")).collect::<Vec<_>>();
        match statement.kind() {
            StatementKind::Asm => true,
            StatementKind::Simple => {
                statement.clause(Role::Plain).is_some()
                    && !is_idle(&words())
                    && !is_incidental(&words())
            }
            // Returning what only the conditional sets is no work.
            StatementKind::Return => match words()[..] {
                [_, name] if let Some(variable) = name.variable() => {
                    let is_set = |value: hiplint_syntax::Clause<'_>| {
                        value.tokens().iter().any(Token::is_identifier)
                    };
                    variable.kind() != hiplint_syntax::VariableKind::Local
                        || variable.initializer().is_some_and(is_set)
                }
                ref tokens => {
                    !is_idle(tokens)
                        || tokens
                            .iter()
                            .any(|token| token.is("false") || token.kind() == TokenKind::String)
                }
            },
            _ => false,
        }
    };
    let is_outside =
        |statement: &Statement<'p>| !conditional.contains(statement.tokens().span().start);
    // So many declarations alone are more than an emptied function has.
    let mut outside = function.statements().filter(is_outside).enumerate();
    outside.any(|(count, statement)| count > MOST_DECLARATIONS || has_effect(statement))
}
