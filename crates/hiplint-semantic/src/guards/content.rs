//! What the code of a branch does, judged from its tokens.

use hiplint_mappings::names::{self, Kind};
use hiplint_mappings::{Counterpart, effects, lanes, platform, threads};
use hiplint_project::File;
use hiplint_syntax::{Branch, Directive, Item, ItemKind, Token, Tokens, limits};

use super::effects::{always_stops, is_idle, is_incidental};
use crate::sides;

/// A branch without the branches in it that test the platform themselves.
pub struct Content<'p> {
    file: File<'p>,
    code: Vec<Token<'p>>,
    pub(super) directives: Vec<Directive<'p>>,
    /// Whether inner branches were left out.
    is_partial: bool,
}

impl<'p> Content<'p> {
    /// `all` is the file's directives.
    pub fn of(file: File<'p>, all: &[Directive<'p>], branch: Option<Branch<'p>>) -> Self {
        let Some(branch) = branch else {
            return Self { file, code: Vec::new(), directives: Vec::new(), is_partial: false };
        };
        let (syntax, span) = (file.syntax(), branch.span());
        let is_own = |offset: u32| {
            let around = std::iter::successors(syntax.branch_at(offset), |inner| inner.parent());
            !around
                .take(limits::GUARD_NESTING)
                .take_while(|inner| inner.index() > branch.index())
                .any(is_for_nvidia)
        };
        let code =
            syntax.code_from(span.start).iter().take_while(|token| token.span().start < span.end);
        let later = &all[all.partition_point(|directive| directive.span().start < span.start)..];
        let directives =
            later.iter().copied().take_while(|directive| directive.span().start < span.end);
        let mut content = Self {
            file,
            code: code.clone().filter(|token| is_own(token.span().start)).collect(),
            directives: directives.filter(|directive| is_own(directive.span().start)).collect(),
            is_partial: false,
        };
        content.is_partial = code.count() > content.code.len();
        content
    }

    pub fn first(&self) -> Option<Token<'p>> {
        self.code.first().copied()
    }

    pub fn has_directive(&self, keyword: &str) -> bool {
        self.directives.iter().any(|directive| directive.keyword() == keyword)
    }

    fn macros(&self) -> impl Iterator<Item = Item<'p>> {
        let definitions =
            self.directives.iter().filter(|directive| directive.keyword() == "define");
        definitions.filter_map(|directive| directive.operands().first()?.declared_item())
    }

    /// The code, and the bodies of the macros.
    pub fn tokens(&self) -> impl Iterator<Item = Token<'p>> {
        let bodies = self.macros().filter_map(Item::value).flat_map(|body| body.iter());
        self.code.iter().copied().chain(bodies)
    }

    fn statements(&self) -> impl Iterator<Item = &[Token<'p>]> {
        self.code.split(|token| token.is(";")).filter(|statement| !statement.is_empty())
    }

    pub fn does_work(&self) -> bool {
        self.is_partial
            || !self
                .statements()
                .all(|statement| is_idle(self.file, statement) || is_incidental(statement))
    }

    /// Whether a macro stands for more than a number.
    pub fn defines_code(&self) -> bool {
        let mut bodies = self.macros().filter_map(Item::value);
        bodies.any(|body| {
            body.iter().any(|token| token.precedes("(") || token.text().starts_with("__"))
        })
    }

    /// Whether it is empty, or only keeps the compiler quiet.
    pub fn is_stub(&self) -> bool {
        !self.is_partial
            && self.statements().all(|it| is_idle(self.file, it))
            && !self
                .directives
                .iter()
                .any(|it| matches!(it.keyword(), "define" | "include" | "error"))
    }

    /// Whether it gives its caller a fixed answer, as that a feature is not there.
    pub fn answers(&self) -> bool {
        let is_answer =
            |token: &Token<'_>| matches!(token.text(), "true" | "false" | "nullptr" | "NULL");
        self.code.iter().any(|token| is_answer(token) && token.follows("return"))
    }

    /// Whether it skips the code after it, which then is its fallback.
    pub fn jumps(&self) -> bool {
        self.code.iter().any(|token| token.is("return") || token.is("continue"))
    }

    /// Whether all that it does is to leave the function.
    pub fn only_returns(&self) -> bool {
        self.is_stub() && self.first().is_some_and(|first| first.is("return"))
    }

    /// Whether a macro stands for `__device__`, without which the GPU cannot call a function.
    pub fn defines_qualifiers(&self) -> bool {
        self.macros().filter_map(Item::value).any(|body| body.has("__device__") && !body.has("{"))
    }

    /// Whether it has a template's specialization, so that the general form stands in for it.
    pub fn specializes(&self) -> bool {
        self.code
            .iter()
            .any(|token| token.is("<") && token.follows("template") && token.precedes(">"))
    }

    /// Whether it has names that HIP spells differently.
    pub fn uses_cuda_api(&self) -> bool {
        let is_renamed = |name: names::CudaName| matches!(name.hip, Counterpart::Renamed(_));
        self.tokens().filter_map(|token| names::cuda(token.text())).any(is_renamed)
    }

    /// Whether the project's own names in it say that it is for CUDA.
    pub fn is_named_for_cuda(&self) -> bool {
        let says_cuda = |name: &str| name.contains("cuda") || name.contains("Cuda");
        self.tokens().any(|it| {
            it.is_identifier() && says_cuda(it.text()) && names::cuda(it.text()).is_none()
        })
    }

    pub fn is_one_liner(&self) -> bool {
        self.statements().count() <= 1 && !self.code.iter().any(|token| token.is("{"))
    }

    pub fn only_prints(&self) -> bool {
        let prints = |statement: &[Token<'_>]| effects::prints(statement[0].text());
        self.statements().any(prints)
            && self.statements().all(|it| prints(it) || is_idle(self.file, it))
    }

    /// Whether it does nothing but stop the build or the program.
    pub fn fails(&self) -> bool {
        let is_error = |directive: &Directive<'_>| directive.keyword() == "error";
        self.directives.iter().take_while(|it| !it.keyword().starts_with("if")).any(is_error)
            || (self.statements().count() <= 3
                && always_stops(self.file, self.code.iter().copied()))
    }

    /// Whether it depends on other threads, which a fallback for one thread cannot stand in for.
    pub fn knows_threads(&self) -> bool {
        self.tokens().any(|token| threads::is_cooperative(token.text()))
    }

    pub fn needs_the_host(&self) -> bool {
        self.tokens().any(|token| {
            let name = token.text();
            let is_runtime_call =
                (name.starts_with("cuda") || name.starts_with("hip")) && token.precedes("(");
            (effects::needs_the_host(name) && !token.is_member()) || is_runtime_call
        })
    }

    pub fn has_lane_masks(&self) -> bool {
        self.tokens().any(|token| {
            lanes::operation(token.text())
                .is_some_and(|it| it.mask.is_some() && it.kind != lanes::Kind::Barrier)
        })
    }

    pub fn defines_kernel(&self) -> bool {
        let mut items = self.code.iter().filter_map(|token| token.declared_item());
        items.any(|item| item.kind() == ItemKind::Function && sides::is_kernel(self.file, item))
    }

    /// A function or qualifier that it supplies for builds that lack it, and which HIP has.
    pub fn redefined_builtin(&self) -> Option<Token<'p>> {
        let functions = self.code.iter().filter_map(|token| token.declared_item());
        let functions = functions.filter(|item| {
            // HIP has had atomics on 16-bit types only since ROCm 7.13.
            let is_on_halves = |list: Tokens<'_>| {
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
pub fn is_unbalanced(file: File<'_>, branch: Branch<'_>) -> bool {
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
