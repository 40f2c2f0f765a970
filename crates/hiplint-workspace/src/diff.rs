//! A change as a patch that `git apply` and `patch -p1` take.

use hiplint_core::FileChange;
use similar::TextDiff;

/// The unified diff of one change, to the file that the user knows as `name`.
pub fn unified_diff(name: &str, change: &FileChange) -> String {
    // A tab tells `patch` where a name with spaces ends.
    let end = if name.contains(' ') { "\t" } else { "" };
    let old_name = match change.before {
        Some(_) => format!("a/{name}{end}"),
        None => "/dev/null".to_owned(),
    };
    TextDiff::from_lines(change.before.as_deref().unwrap_or_default(), &*change.after)
        .unified_diff()
        .header(&old_name, &format!("b/{name}{end}"))
        .to_string()
}
