//! What is remembered of how a project's files hang together.

use crate::SideTables;

/// Facts that depend only on the sources' directives, skims and marks, and on the build files.
/// They outlive edits to other text, so they hold no offsets into sources.
pub(crate) struct Layout {
    pub(crate) project: SideTables,
    pub(crate) files: Box<[SideTables]>,
}

impl Layout {
    pub(crate) fn new(files: usize) -> Self {
        let files = (0..files).map(|_| SideTables::default()).collect();
        Self { project: SideTables::default(), files }
    }
}
