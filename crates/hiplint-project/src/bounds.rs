//! Where a port or a fix must stop, beyond what the settings say.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{FilePath, PathPattern, Project, Settings};

/// No fact depends on these.
#[derive(Clone, Default)]
pub struct Bounds {
    foreign_folders: Vec<String>,
    is_cancelled: Arc<AtomicBool>,
}

impl Project {
    /// The same text, with these files excluded even if they were named.
    pub fn excluding<'a>(&self, paths: impl IntoIterator<Item = &'a FilePath>) -> Self {
        let mut settings = Settings::clone(self.settings());
        for path in paths {
            settings.never_excluded.retain(|named| named != path);
            settings.exclude.extend(PathPattern::new(&PathPattern::literal(path)));
        }
        self.with_settings(Arc::new(settings))
    }

    /// The same project, in which no include is written to a generated header in these folders.
    /// Each ends in `/`.
    pub fn apart_from(&self, foreign_folders: Vec<String>) -> Self {
        self.with_bounds(Bounds { foreign_folders, ..self.bounds.clone() })
    }

    /// Whether more files may be made to include the generated header at `path`.
    pub fn may_share_header(&self, path: &str) -> bool {
        !self.bounds.foreign_folders.iter().any(|folder| path.starts_with(folder))
    }

    /// The same project, whose ports and fixes end at their next step once the flag is set.
    /// What they return is then of no use. Findings are never cut short.
    pub fn cancelled_by(&self, is_cancelled: Arc<AtomicBool>) -> Self {
        self.with_bounds(Bounds { is_cancelled, ..self.bounds.clone() })
    }

    pub fn is_cancelled(&self) -> bool {
        self.bounds.is_cancelled.load(Ordering::Relaxed)
    }

    fn with_bounds(&self, bounds: Bounds) -> Self {
        let mut project = self.clone();
        project.bounds = bounds;
        project
    }
}
