//! Keeps the editor's diagnostics up to date.
//!
//! An edited document is checked at once. The other open documents, which may depend on it, are
//! checked on a second thread, so that typing never waits for them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex};

use hiplint_core::Route;
use serde_json::json;

use crate::analysis::Analysis;
use crate::documents::Document;
use crate::lsp::{Diagnostic, Uri};
use crate::session::Session;
use crate::threads::{self, lock};
use crate::{diagnostics, indexing, transport};

/// What was found in one version of a document, at one revision of its project.
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    document: Arc<Document>,
    /// Revisions can be compared only within one project.
    root: PathBuf,
    revision: u64,
    route: Option<(Route, String)>,
}

pub struct Reports {
    /// Notifications are sent under this lock, which keeps them in order.
    latest: Mutex<HashMap<Uri, Arc<Report>>>,
    edited: Sender<Uri>,
    others: SyncSender<()>,
}

/// The receiving ends of a [`Reports`], which wait for their session.
pub struct Workers {
    edited: Receiver<Uri>,
    others: Receiver<()>,
}

impl Reports {
    pub fn new() -> (Self, Workers) {
        let (edited, others) = (mpsc::channel(), mpsc::sync_channel(1));
        let reports = Self { latest: Mutex::default(), edited: edited.0, others: others.0 };
        (reports, Workers { edited: edited.1, others: others.1 })
    }

    pub fn opened_or_edited(&self, session: &Session, uri: Uri) {
        if session.features.pulls_diagnostics {
            self.recheck_all();
        } else {
            drop(self.edited.send(uri));
        }
    }

    pub fn closed(&self, session: &Session, uri: &Uri) {
        let mut latest = lock(&self.latest);
        latest.remove(uri);
        if !session.features.pulls_diagnostics {
            diagnostics::publish(uri, None, &[]);
        }
    }

    pub fn recheck_all(&self) {
        // If the channel is full, a round is waiting already.
        _ = self.others.try_send(());
    }

    /// Checks the newest text, and tells the client if that changes anything.
    pub fn update(&self, session: &Session, uri: &Uri) -> Option<Arc<Report>> {
        Some(self.of(session, &session.projects.analysis(session, uri)?))
    }

    /// The report of this analysis, or of a newer one.
    pub fn of(&self, session: &Session, analysis: &Analysis) -> Arc<Report> {
        let (document, uri) = (&analysis.document, &analysis.document.uri);
        let is_fresh = |known: &&Arc<Report>| {
            known.root == analysis.workspace.folder
                && known.revision >= analysis.revision
                && Arc::ptr_eq(&known.document, document)
        };
        if let Some(known) = lock(&self.latest).get(uri).filter(is_fresh) {
            return known.clone();
        }
        let diagnostics = diagnostics::convert(analysis, &analysis.findings(None));
        let is_gpu_code = !diagnostics.is_empty() || document.mentions_gpus();
        let wants_route = is_gpu_code && session.features.shows_routes;
        let report = Arc::new(Report {
            diagnostics,
            document: document.clone(),
            root: analysis.workspace.folder.clone(),
            revision: analysis.revision,
            route: wants_route.then(|| analysis.project.route(&analysis.path)).flatten(),
        });

        let mut latest = lock(&self.latest);
        if let Some(known) = latest.get(uri).filter(is_fresh) {
            return known.clone();
        }
        if session.is_current(document) {
            let previous = latest.insert(uri.clone(), report.clone());
            announce(session, previous.as_deref(), &report);
        }
        drop(latest);
        if is_gpu_code && session.projects.start_indexing(analysis) {
            indexing::start(session, analysis);
        }
        self.recheck_all();
        report
    }

    /// The documents whose text has been checked. The rest are about to be, or nobody has asked.
    fn settled(&self, session: &Session) -> Vec<Uri> {
        let latest = lock(&self.latest);
        let settled = latest.iter().filter(|(_, report)| session.is_current(&report.document));
        settled.map(|(uri, _)| uri.clone()).collect()
    }
}

impl Workers {
    pub fn start(self, session: &Arc<Session>) {
        let update = |session: &Session, uri: &Uri| {
            threads::contain(|| drop(session.reports.update(session, uri)));
        };
        let (first, second) = (session.clone(), session.clone());
        // In a burst, the first check sees the last text and the others find its report.
        threads::spawn("edited", move || self.edited.iter().for_each(|uri| update(&first, &uri)));
        threads::spawn("others", move || {
            for () in self.others {
                second.reports.settled(&second).iter().for_each(|uri| update(&second, uri));
            }
        });
    }
}

fn announce(session: &Session, previous: Option<&Report>, report: &Report) {
    let document = &report.document;
    let same_text = previous.filter(|previous| Arc::ptr_eq(&previous.document, document));
    let has_changed = same_text.map(|previous| previous.diagnostics != report.diagnostics);
    if !session.features.pulls_diagnostics {
        if has_changed != Some(false) {
            diagnostics::publish(&document.uri, Some(document.version), &report.diagnostics);
        }
    } else if has_changed == Some(true) && session.features.refreshes_diagnostics {
        let client = session.client.clone();
        session.runtime.spawn(async move { client.workspace_diagnostic_refresh().await });
    }
    if previous.and_then(|previous| previous.route.as_ref()) != report.route.as_ref() {
        let (route, reason) = report.route.as_ref().map(|(route, why)| (route.name(), why)).unzip();
        let params = json!({ "uri": document.uri, "route": route, "reason": reason });
        transport::notify("hiplint/route", params);
    }
}
