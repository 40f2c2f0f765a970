//! All that the server knows, shared between its threads.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde_json::json;
use tokio::runtime::Handle;
use tower_lsp_server::Client;

use crate::capabilities::ClientFeatures;
use crate::changes::Changes;
use crate::documents::Document;
use crate::faults::Faults;
use crate::lsp::{MessageType, Uri};
use crate::projects::Projects;
use crate::reports::Reports;
use crate::settings::EditorSettings;
use crate::threads::lock;
use crate::transport;

/// What the editor has told us, at one moment.
#[derive(Clone, Default)]
pub struct Editor {
    pub documents: HashMap<Uri, Arc<Document>>,
    pub folders: Vec<PathBuf>,
    pub settings: Arc<EditorSettings>,
}

pub struct Session {
    pub client: Client,
    pub features: ClientFeatures,
    /// For talking to the client from threads that cannot wait for it.
    pub runtime: Handle,
    pub projects: Projects,
    pub reports: Reports,
    pub changes: Changes,
    pub faults: Faults,
    editor: Mutex<Arc<Editor>>,
}

impl Session {
    pub fn new(client: Client, features: ClientFeatures, reports: Reports) -> Self {
        let (projects, changes, faults, editor) = Default::default();
        Self {
            client,
            features,
            runtime: Handle::current(),
            projects,
            reports,
            changes,
            faults,
            editor,
        }
    }

    pub fn editor(&self) -> Arc<Editor> {
        lock(&self.editor).clone()
    }

    pub fn update(&self, change: impl FnOnce(&mut Editor)) {
        change(Arc::make_mut(&mut lock(&self.editor)));
    }

    pub fn document(&self, uri: &Uri) -> Option<Arc<Document>> {
        lock(&self.editor).documents.get(uri).cloned()
    }

    /// Whether the buffer is still open, and has not been edited since.
    pub fn is_current(&self, document: &Arc<Document>) -> bool {
        self.document(&document.uri).is_some_and(|current| Arc::ptr_eq(&current, document))
    }
}

/// Tells the user of something that they have to fix.
pub fn show_error(message: &str) {
    let params = json!({ "type": MessageType::Error, "message": format!("hiplint: {message}") });
    transport::notify("window/showMessage", params);
}

/// Writes to the editor's log.
pub fn log(kind: MessageType, message: &str) {
    transport::notify("window/logMessage", json!({ "type": kind, "message": message }));
}
