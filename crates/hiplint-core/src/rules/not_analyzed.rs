use hiplint_syntax::Limit;

use super::{Checker, declare_rule};
use crate::Severity;

declare_rule! {
    /// Code that is past one of hiplint's limits, and was not checked.
    ///
    /// ## Why it matters
    /// The limits keep any input from stalling an editor or a CI job. They are far above what
    /// people write, but generated code can pass them. Faults in skipped code are not found.
    ///
    /// | Limit | What is skipped |
    /// |---|---|
    /// | 32 MB in a file | the file |
    /// | 1 MB in a function, a macro or a table | its statements; its names are still checked |
    /// | 256 levels of brackets or statements | what lies deeper |
    /// | 8,192 tokens in an expression | the expression |
    ///
    /// A constant's value is followed through about 200 operands, and a macro in an `#if` through
    /// 32 expansions. Past that the value counts as unknown, as that of any macro from the build
    /// does, so the code around it is still checked.
    ///
    /// ## What to do
    /// Split the code, move a large table to a file of its own, or `exclude` the file.
    "not-analyzed", check
}

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    for (span, limit) in file.skipped() {
        let what = if limit == Limit::FileSize { "file" } else { "code" };
        let message = format!("This {what} was not checked: {limit}");
        checker.report(Severity::Warning, file.at(span), message);
    }
}
