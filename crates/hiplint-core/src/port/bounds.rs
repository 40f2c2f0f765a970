//! What a port or a fix must keep away from, beyond what the settings say.

use std::sync::Arc;

use super::Porting;
use crate::{FilePath, PathPattern, Project, Settings};

impl Project {
    /// The same text, with these files excluded even if they were named.
    pub fn excluding<'a>(&self, paths: impl IntoIterator<Item = &'a FilePath>) -> Self {
        let mut settings = Settings::clone(self.settings());
        for path in paths {
            settings.never_excluded.retain(|named| named != path);
            let literal = globset::escape(path).replace('\\', "\\\\");
            settings.exclude.extend(PathPattern::new(&format!("/{literal}")));
        }
        self.with_settings(Arc::new(settings))
    }

    /// The same project, in which no include is written to a generated header in these folders.
    /// Each ends in `/`.
    pub fn apart_from(&self, foreign_folders: Vec<String>) -> Self {
        let mut project = self.clone();
        project.porting = Arc::new(Porting { foreign_folders, ..Porting::default() });
        project
    }

    /// Whether more files may be made to include the generated header at `path`.
    pub fn may_share_header(&self, path: &str) -> bool {
        !self.porting.foreign_folders.iter().any(|folder| path.starts_with(folder))
    }
}
