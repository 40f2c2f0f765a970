//! A change as a patch that `git apply` and `patch -p1` take.

use std::io;
use std::path::Path;

use hiplint_core::FileChange;
use similar::TextDiff;

use crate::transaction::Contents;

/// The unified diff of one change to `file`, which the user knows as `name`.
///
/// It has the file's own bytes, or it would not apply. UTF-16, which no patch tool reads, and
/// text that is not on the disk come as UTF-8.
pub fn unified_diff(name: &str, file: &Path, change: &FileChange) -> io::Result<Vec<u8>> {
    let on_disk = Contents::of(file, change).ok().filter(|contents| !contents.new.contains(&0));
    let (old, new) = match &on_disk {
        Some(Contents { old, new }) => (old.as_deref(), &**new),
        None => (change.before.as_deref().map(str::as_bytes), change.after.as_bytes()),
    };
    // A tab tells `patch` where a name with spaces ends.
    let end = if name.contains(' ') { "\t" } else { "" };
    let old_name = old.map_or("/dev/null".to_owned(), |_| format!("a/{name}{end}"));
    let mut patch = format!("--- {old_name}\n+++ b/{name}{end}\n").into_bytes();
    for hunk in TextDiff::from_lines(old.unwrap_or_default(), new).unified_diff().iter_hunks() {
        hunk.to_writer(&mut patch)?;
    }
    Ok(patch)
}
