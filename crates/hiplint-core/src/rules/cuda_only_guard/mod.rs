mod content;
mod divergence;
mod opening;
mod portability;

use hiplint_syntax::{Branch, Directive, Item, ItemKind, Token};

use self::content::Content;
use self::divergence::{Divergence, Test};
use super::{Checker, declare_rule};
use crate::facts::{Builds, Side};
use crate::{File, FixLevel, Route, Severity};

declare_rule! {
    /// A test of a macro that only CUDA defines, which makes AMD builds lose code or take a legacy path.
    ///
    /// ## Why it matters
    /// HIP defines none of these, and an undefined macro reads as 0. Nothing warns: a kernel can
    /// compile to an empty body and still be launched.
    ///
    /// | Test | On AMD | Also test |
    /// |---|---|---|
    /// | `__CUDA_ARCH__ >= 700` | false, as for the oldest GPU | `__HIP_DEVICE_COMPILE__` |
    /// | `defined(__CUDA_ARCH__)` | false, so device code takes the host's branch | `__HIP_DEVICE_COMPILE__` |
    /// | `CUDA_VERSION`, `CUDART_VERSION` | 0, or about 700 in a PyTorch extension | `__HIP_PLATFORM_AMD__` |
    /// | `__CUDACC__` | false, unless a translator renames it | `__HIPCC__` |
    /// | `__DRIVER_TYPES_H__` and other include guards | false | the guard of HIP's header |
    ///
    /// An `#error` and a portable kernel that is emptied are errors. Lost code, a fallback that fails
    /// or is not equivalent, and a path that NVIDIA builds last took before CUDA 11.8 or Volta are
    /// warnings. Portable code that has a sound fallback is an info.
    ///
    /// ## Example
    /// ```cpp
    /// __global__ void scale(float *v) {
    /// #if __CUDA_ARCH__ >= 600
    ///   v[threadIdx.x] *= 2;
    /// #endif
    /// }
    /// ```
    /// Write:
    /// ```cpp
    /// #if __CUDA_ARCH__ >= 600 || defined(__HIP_DEVICE_COMPILE__)
    /// ```
    ///
    /// ## Fix
    /// Where the guarded code is portable, makes AMD take the branch that a current NVIDIA build
    /// takes. It is unsafe, as other code now runs. Code that needs PTX or an API that HIP lacks has no
    /// fix: write a branch for AMD.
    ///
    /// ## Not reported
    /// - A conditional that also tests the platform, or stands in one that does.
    /// - NVIDIA-only code that has a working fallback, or that its function can do without.
    /// - Workarounds for old GPUs that AMD skips, tuning constants, and feature flags. A flag is
    ///   reported where it leaves a function empty.
    /// - A macro that the project defines for HIP itself.
    "cuda-only-guard", check
}

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    let mut directives: Option<Vec<Directive<'_>>> = None;
    let mut macros = file.macros();
    let mut supplied = rustc_hash::FxHashMap::default();
    for head in file.syntax().branches().filter(|branch| branch.previous().is_none()) {
        let mut divergences = divergence::of(file, &mut macros, head).into_iter().peekable();
        let Some(name) = divergences.peek().map(|divergence| divergence.name.text()) else {
            continue;
        };
        if knows_hip(file, head) || *supplied.entry(name).or_insert_with(|| is_supplied(file, name))
        {
            continue;
        }
        let directives = directives.get_or_insert_with(|| file.syntax().directives().collect());
        // An older GPU's branch may be portable where the newest one's is not.
        let guards: Vec<_> = divergences.map(|it| Guard::new(file, directives, it)).collect();
        let guard = guards.iter().find(|guard| guard.obstacle.is_none()).or(guards.first());
        let Some((guard, (severity, effect))) = guard.and_then(|it| Some((it, it.verdict()?)))
        else {
            continue;
        };
        let message = format!("{}, so {effect}", guard.cause());
        let mut report =
            checker.report(severity, guard.divergence.tested.directive().operands(), message);
        if let Some(taken) = guard.divergence.taken {
            report.related(taken.directive(), "AMD builds take this branch");
        }
        if let Some(obstacle) = guard.obstacle {
            report.related(obstacle, "HIP lacks this, so AMD needs a branch of its own");
        }
        if guard.obstacle.is_none() || guard.divergence.test == Test::Header {
            report.fix(FixLevel::Unsafe, "Take the same branch on AMD", || {
                opening::edits(&mut macros, &guard.divergence)
            });
        }
    }
}

/// Whether the author tests the platform in this conditional, or in one around it.
fn knows_hip<'p>(file: File<'p>, head: Branch<'p>) -> bool {
    let tests_platform = |branch: Branch<'p>| {
        let mut names = branch.directive().operands().iter().filter(|token| token.is_identifier());
        branch.guarded_definition().is_none()
            && names.any(|name| file.is_platform_test(name.text()))
    };
    let mut around = std::iter::successors(Some(head), |branch| branch.parent());
    around.any(|branch| branch.conditional().any(tests_platform))
}

fn is_supplied(file: File<'_>, name: &str) -> bool {
    divergence::test_of(name).is_some() && file.supplies_macro(name)
}

/// A conditional in which AMD parts from NVIDIA, with what each of them gets.
struct Guard<'p> {
    file: File<'p>,
    divergence: Divergence<'p>,
    lost: Content<'p>,
    taken: Content<'p>,
    function: Option<Item<'p>>,
    /// What in the lost code HIP lacks.
    obstacle: Option<Token<'p>>,
}

impl<'p> Guard<'p> {
    fn new(file: File<'p>, directives: &[Directive<'p>], divergence: Divergence<'p>) -> Self {
        let [lost, taken] =
            [divergence.lost, divergence.taken].map(|it| Content::of(file, directives, it));
        let span = divergence.tested.span();
        let function =
            file.syntax().code_from(span.start).first().and_then(Token::item).filter(|item| {
                let brace =
                    item.value().and_then(|body| item.tokens().before(body.first()?).last());
                item.kind() == ItemKind::Function
                    && brace.is_some_and(|it| it.span().start < span.start)
            });
        let obstacle = portability::obstacle(file, &lost);
        Self { file, divergence, lost, taken, function, obstacle }
    }

    fn cause(&self) -> String {
        let name = self.divergence.name.text();
        match self.divergence.test {
            Test::Flag => format!("`{name}` is set only by a test that CUDA alone passes"),
            Test::Header => format!("No HIP header defines CUDA's include guard `{name}`"),
            _ if name == "CUDA_VERSION" && self.file.route() == Route::Torch => {
                format!("PyTorch turns `{name}` into HIP's far lower version number")
            }
            _ => format!("HIP does not define `{name}`"),
        }
    }

    fn verdict(&self) -> Option<(Severity, String)> {
        let test = self.divergence.test;
        let is_host_code = self.function.is_some_and(|_| self.side() == Side::Host);
        if is_host_code && matches!(test, Test::Pass | Test::Architecture) {
            return None;
        }
        if let Some(function) = self.function.filter(|&function| self.empties(function)) {
            return self.emptied(function);
        }
        if test == Test::Flag || self.divergence.is_for_some_gpus || self.lost.fails() {
            return None;
        }
        if self.taken.fails() || (self.taken.only_prints() && self.lost.does_work()) {
            return self.failure();
        }
        match self.divergence.lost {
            None => self.extra_code(),
            Some(_) if self.taken.is_stub() => self.lost_code(),
            Some(_) => self.fallback(),
        }
    }

    fn side(&self) -> Side {
        let first = self.lost.first().or(self.taken.first());
        first.map_or(Side::Open, |token| self.file.side_at(token))
    }

    fn is_ported(&self) -> bool {
        self.file.route() != Route::Cuda
    }

    fn empties(&self, function: Item<'p>) -> bool {
        self.taken.is_stub()
            && !self.taken.answers_no()
            && self.lost.does_work()
            && !content::works_outside(function, self.divergence.tested)
    }

    fn emptied(&self, function: Item<'p>) -> Option<(Severity, String)> {
        let is_kernel = self.file.is_kernel(function);
        if !is_kernel && self.obstacle.is_some() && self.file.is_used_only_by_nvidia(function) {
            return None;
        }
        let is_wrong = is_kernel && self.obstacle.is_none();
        let subject = match function.name()?.text() {
            "operator" => "this operator".to_owned(),
            name if is_kernel => format!("the kernel `{name}`"),
            name => format!("`{name}`"),
        };
        let severity = if is_wrong { Severity::Error } else { Severity::Warning };
        Some((severity, format!("{subject} does nothing on AMD GPUs")))
    }

    fn failure(&self) -> Option<(Severity, String)> {
        let taken = self.file.branch_presence(self.divergence.taken?);
        if self.taken.has_directive("error") {
            let is_sure = taken.sure.meets(Builds::AMD);
            let severity = if is_sure { Severity::Error } else { Severity::Warning };
            return Some((severity, "an `#error` stops AMD builds".to_owned()));
        }
        // A port that refuses an NVIDIA feature aloud means to.
        let is_meant = self.is_ported() && self.obstacle.is_some();
        (!is_meant)
            .then(|| (Severity::Warning, "AMD GPUs take a branch that only fails".to_owned()))
    }

    /// AMD compiles a branch in place of nothing.
    fn extra_code(&self) -> Option<(Severity, String)> {
        if self.divergence.test == Test::Pass {
            let is_wrong = self.function.is_some() && self.taken.needs_the_host();
            return is_wrong.then(|| {
                (Severity::Warning, "AMD's device pass compiles this host code".to_owned())
            });
        }
        let name = self.taken.redefined_builtin()?.text();
        Some((Severity::Warning, format!("AMD builds define `{name}`, which HIP has already")))
    }

    /// AMD compiles nothing in place of a branch.
    fn lost_code(&self) -> Option<(Severity, String)> {
        let is_for_any_cuda = matches!(self.divergence.test, Test::Header | Test::Compiler);
        let is_worth_having = self.lost.does_work()
            || self.lost.has_directive("include")
            || (is_for_any_cuda && self.lost.defines_code());
        let is_optional =
            self.function.is_some() && self.divergence.taken.is_none() && self.lost.returns();
        let severity = match self.obstacle {
            _ if !is_worth_having || self.taken.answers_no() => return None,
            _ if self.divergence.test == Test::Header => Severity::Warning,
            None if self.divergence.is_for_all_gpus && !is_optional => Severity::Warning,
            // The version of AMD's library says nothing about that of NVIDIA's.
            None if self.divergence.tests_a_library() => return None,
            None => Severity::Info,
            Some(_) if !self.is_ported() && self.lost.defines_kernel(self.file) => {
                Severity::Warning
            }
            Some(_) => return None,
        };
        Some((severity, "AMD builds leave out the code that it guards".to_owned()))
    }

    /// AMD compiles one branch in place of another.
    fn fallback(&self) -> Option<(Severity, String)> {
        let Divergence { test, is_for_all_gpus, is_entered, .. } = self.divergence;
        let is_unequal = (self.lost.knows_threads() && !self.taken.knows_threads())
            || (test == Test::Pass && self.taken.needs_the_host());
        let is_tuning = !self.lost.does_work() && !self.lost.defines_code();
        // The forms without a mask are the ones that HIP prefers.
        let is_better = !is_unequal && self.lost.has_lane_masks();
        let is_still_current = test == Test::Version && !is_for_all_gpus;
        let is_host_for_device = test == Test::Pass && is_unequal;
        if (self.obstacle.is_some() && !is_host_for_device)
            || is_tuning
            || is_better
            || is_still_current
        {
            return None;
        }
        let is_alike = self.lost.is_one_liner()
            && self.taken.is_one_liner()
            && self.side() != Side::Host
            && !matches!(test, Test::Compiler | Test::Header);
        let is_legacy = is_for_all_gpus || (is_entered && test == Test::Architecture);
        let severity =
            if is_unequal || (is_legacy && !is_alike) { Severity::Warning } else { Severity::Info };
        let effect = match test {
            Test::Pass => "device code takes the host's branch on AMD GPUs",
            Test::Architecture => "AMD GPUs take the path for older NVIDIA GPUs",
            Test::Version => "AMD builds take the path for older CUDA releases",
            _ => "AMD builds take the branch for builds without a GPU",
        };
        Some((severity, effect.to_owned()))
    }
}
