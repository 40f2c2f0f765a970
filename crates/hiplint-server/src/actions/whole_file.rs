//! The source actions, which fix or port a whole file.

use hiplint_core::FixLevel;
use serde_json::json;

use super::edits::{self, Stale};
use crate::analysis::Analysis;
use crate::lsp::{CodeAction, WorkspaceEdit};
use crate::session::Session;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WholeFile {
    FixAll,
}

impl WholeFile {
    pub const ALL: [Self; 1] = [Self::FixAll];

    pub fn kind(self) -> &'static str {
        match self {
            Self::FixAll => "source.fixAll.hiplint",
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::FixAll => "Apply all safe hiplint fixes",
        }
    }

    /// If it `can_wait`, the edit is left for the client to resolve.
    pub fn offer(
        self,
        session: &Session,
        analysis: &Analysis,
        can_wait: bool,
    ) -> Result<Option<CodeAction>, Stale> {
        if session.reports.of(session, analysis).diagnostics.is_empty() {
            return Ok(None);
        }
        let action = CodeAction {
            title: self.title().to_owned(),
            kind: Some(self.kind().into()),
            ..CodeAction::default()
        };
        if can_wait {
            let data = json!({ "uri": analysis.document.uri });
            return Ok(Some(CodeAction { data: Some(data), ..action }));
        }
        Ok(self.edit(session, analysis)?.map(|edit| CodeAction { edit: Some(edit), ..action }))
    }

    pub fn edit(
        self,
        session: &Session,
        analysis: &Analysis,
    ) -> Result<Option<WorkspaceEdit>, Stale> {
        let paths = std::slice::from_ref(&analysis.path);
        let changes = match self {
            Self::FixAll => analysis.project.fix(paths, FixLevel::Safe).changes,
        };
        edits::workspace_edit(session, analysis, changes.into_iter().map(Into::into).collect())
    }
}
