use hiplint_syntax::Tokens;

use super::{Checker, declare_rule};
use crate::{Edit, FixLevel, Severity, edits};

declare_rule! {
    /// A launch whose `<<<` or `>>>` has a space in it.
    ///
    /// ## Why it matters
    /// nvcc reads `<< <` and `>> >` as launch brackets, and some formatters write them so. The HIP
    /// compiler reads a shift and a comparison, and stops with "expected expression".
    ///
    /// ## Example
    /// ```cpp
    /// scale << <blocks, 256 >> > (data);
    /// ```
    /// Write:
    /// ```cpp
    /// scale<<<blocks, 256>>>(data);
    /// ```
    ///
    /// ## Fix
    /// Joins the brackets, and takes out the spaces that were put around them. It is safe.
    ///
    /// ## Not reported
    /// Launches in branches that are fenced off for NVIDIA.
    "spaced-launch-brackets", check
}

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    for launch in file.syntax().launches() {
        let spaced = [launch.opener, launch.closer].into_iter().find(|brackets| brackets.len() > 1);
        let Some(spaced) = spaced.filter(|&brackets| file.presence(brackets).on_amd()) else {
            continue;
        };
        let message = "The HIP compiler rejects launch brackets with a space in them";
        checker.report(Severity::Error, spaced, message).fix(
            FixLevel::Safe,
            "Join the brackets",
            || Some([joined(launch.opener, "<<<")?, joined(launch.closer, ">>>")?]),
        );
    }
}

/// The brackets in one piece, without the blanks beside them. Comments between them stay.
fn joined(brackets: Tokens<'_>, whole: &str) -> Option<Edit> {
    let (source, mut span) = hiplint_syntax::Located::place(brackets);
    if brackets.len() == 1 {
        return Some(edits::replace(brackets, whole));
    }
    let is_blank =
        |start, end| source.text()[start as usize..end as usize].bytes().all(|b| b == b' ');
    let (before, after) = (brackets.first()?.previous()?, brackets.last()?.next());
    let gaps = brackets.iter().zip(brackets.iter().skip(1));
    let kept: String = gaps
        .map(|(left, right)| &source.text()[left.span().end as usize..right.span().start as usize])
        .filter(|gap| !gap.trim_matches(' ').is_empty())
        .collect();
    // `>` and `>>>` would run together.
    if is_blank(before.span().end, span.start) && !(whole == ">>>" && before.text().ends_with('>'))
    {
        span.start = before.span().end;
    }
    if let Some(after) = after.filter(|after| is_blank(span.end, after.span().start)) {
        span.end = after.span().start;
    }
    Some(edits::replace((source, span), format!("{whole}{kept}")))
}
