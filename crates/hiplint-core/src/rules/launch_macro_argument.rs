use hiplint_semantic::launch_macros;
use hiplint_semantic::launch_macros::KernelParameter;
use hiplint_syntax::{Token, Tokens};
use rustc_hash::FxHashMap;

use super::{Checker, declare_rule};
use crate::{FixLevel, Severity, edits};

declare_rule! {
    /// A kernel that a launch macro splits at a comma, or launches only a part of.
    ///
    /// ## Why it matters
    /// `hipLaunchKernelGGL` is a macro, and the preprocessor knows no angle brackets: it reads
    /// `fill<float, 7>` as two arguments, and the build fails. A project's own macro around it has the
    /// same fault, even where its CUDA form is a function template that takes the commas. There
    /// `HIP_KERNEL_NAME` does not help, since it is expanded before the kernel is handed on.
    ///
    /// A macro that puts its argument in front of `<<<` launches only the last part of a conditional
    /// or a cast. That is an error in a project's macro. `hipLaunchKernelGGL` has enclosed its
    /// argument since 2020, so there it is a warning: it breaks only with an older HIP.
    ///
    /// ## Example
    /// ```cpp
    /// hipLaunchKernelGGL(fill<float, 7>, blocks, threads, 0, 0, out);
    /// ```
    /// Write:
    /// ```cpp
    /// hipLaunchKernelGGL((fill<float, 7>), blocks, threads, 0, 0, out);
    /// ```
    ///
    /// ## Fix
    /// Puts the kernel in parentheses. It is safe.
    ///
    /// ## Not reported
    /// `<<<...>>>`, a single template argument, `HIP_KERNEL_NAME` given straight to the macro that
    /// launches, and macros that take the kernel as their `...` or pass it to a function.
    "launch-macro-argument", check
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Commas,
    /// Commas that only `HIP_KERNEL_NAME` protects.
    NamedCommas,
    Conditional,
    Cast,
    Dereference,
}

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    let mut known = FxHashMap::default();
    for (name, list) in launch_macros::macro_calls(file) {
        if known.get(name.text()).is_some_and(Option::is_none) {
            continue;
        }
        let arguments = list.arguments();
        if arguments.len() < 2 || arguments.iter().all(|&argument| shape(argument).is_none()) {
            continue;
        }
        let parameter = *known
            .entry(name.text())
            .or_insert_with(|| launch_macros::kernel_parameter(file, name));
        let Some((parameter, &kernel)) =
            parameter.and_then(|it| Some((it, arguments.get(it.position)?)))
        else {
            continue;
        };
        let fault = shape(kernel).and_then(|shape| fault(name, parameter, shape));
        let Some((severity, message)) = fault.filter(|_| file.presence(name).on_amd()) else {
            continue;
        };
        let mut report = checker.report(severity, kernel, message);
        if let Some(place) = parameter.launched_at {
            report.related(place, "The macro launches its argument here");
        }
        report.fix(FixLevel::Safe, "Put the kernel in parentheses", || {
            Some([edits::insert_before(kernel, "("), edits::insert_after(kernel, ")")])
        });
    }
}

fn shape(kernel: Tokens<'_>) -> Option<Shape> {
    let has_comma = |tokens: Tokens<'_>| tokens.top_level().any(|token| token.is(","));
    let first = kernel.first().filter(|_| kernel.len() > 1)?;
    let after_group =
        || first.partner().filter(|_| first.is("("))?.next().filter(|&it| kernel.contains(it));
    if has_comma(kernel) {
        Some(Shape::Commas)
    } else if first.is("HIP_KERNEL_NAME") {
        first.parenthesized().is_some_and(has_comma).then_some(Shape::NamedCommas)
    } else if kernel.top_level().any(|token| token.is("?")) {
        Some(Shape::Conditional)
    } else if after_group().is_some_and(|next| next.is_identifier() || next.is("(")) {
        Some(Shape::Cast)
    } else {
        first.is("*").then_some(Shape::Dereference)
    }
}

fn fault(
    name: Token<'_>,
    parameter: KernelParameter<'_>,
    shape: Shape,
) -> Option<(Severity, String)> {
    let name = name.text();
    let expression = match shape {
        Shape::Commas => {
            let message =
                format!("The macro `{name}` splits this kernel at a comma, so the HIP build fails");
            return Some((Severity::Error, message));
        }
        Shape::NamedCommas => {
            let message = format!(
                "`HIP_KERNEL_NAME` is gone when `{name}` hands this kernel on, so a comma splits it \
                 and the HIP build fails"
            );
            return parameter.is_forwarded.then_some((Severity::Error, message));
        }
        Shape::Conditional => "conditional",
        Shape::Cast => "cast",
        Shape::Dereference => "dereference",
    };
    if parameter.is_bare {
        let message =
            format!("The macro `{name}` launches only the last part of this {expression}");
        return Some((Severity::Error, message));
    }
    let reaches_hip_as_is = parameter.launched_at.is_none();
    let message =
        format!("In older HIP releases `{name}` launches only the last part of this {expression}");
    (reaches_hip_as_is && shape != Shape::Dereference).then_some((Severity::Warning, message))
}
