//! What a port or a fix must keep away from, beyond what the settings say.

use std::sync::Arc;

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
}
