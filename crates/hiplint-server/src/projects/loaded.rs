//! One project, kept in step with the editor's buffers and with the disk.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use hiplint_core::{FilePath, Project};
use hiplint_workspace::{ConfigSource, Configuration, Error, Root, Workspace, config};

use super::disk::{Disk, Stamps};
use crate::documents::Document;
use crate::lsp::MessageType;
use crate::session::{self, Editor};
use crate::settings::EditorSettings;

/// The files in a project's root that decide its settings.
pub const SETTINGS_FILES: [&str; 4] = [
    config::FILE_NAMES[0],
    config::FILE_NAMES[1],
    "compile_commands.json",
    "build/compile_commands.json",
];

#[derive(Clone)]
pub struct Loaded {
    pub disk: Arc<Disk>,
    pub project: Project,
    pub revision: u64,
    pub is_indexed: bool,
    root: Root,
    settings: Arc<EditorSettings>,
    /// What is wrong with the settings. The user has been told.
    fault: Option<Error>,
    /// The unsaved text that `project` holds.
    buffers: HashMap<FilePath, Arc<str>>,
    /// A lone file's `#include` lines, which decide what its project is.
    includes: String,
}

impl Loaded {
    /// If the settings are bad, those of `previous` stay.
    pub fn new(root: &Root, editor: &Editor, previous: Option<&Self>) -> Option<Self> {
        let stamps = Stamps::default();
        if let Root::Folder(folder) = root {
            let names = SETTINGS_FILES.into_iter().chain([".gitignore"]);
            names.for_each(|name| stamps.record(folder.join(name)));
        }
        let (workspace, fault) = open(root, editor, previous);
        let disk = Arc::new(Disk::new(workspace?, stamps));
        Some(Self {
            project: Project::new(disk.clone(), disk.workspace.settings.clone()),
            disk,
            revision: next_revision(),
            is_indexed: false,
            root: root.clone(),
            settings: editor.settings.clone(),
            fault,
            buffers: HashMap::new(),
            includes: lone_text(root, editor).map(include_lines).unwrap_or_default(),
        })
    }

    /// Whether it was loaded for these editor settings, and these includes of a lone file.
    pub fn suits(&self, editor: &Editor) -> bool {
        Arc::ptr_eq(&self.settings, &editor.settings)
            && lone_text(&self.root, editor).is_none_or(|text| include_lines(text) == self.includes)
    }

    /// Gives the project the text of the buffers that it lists or owns, and the disk's for the rest.
    pub fn lay_over(&mut self, editor: &Editor, owns: impl Fn(&Document) -> bool) {
        let buffer = |document: &Arc<Document>| {
            let path = self.disk.workspace.file_path(&document.path)?;
            (self.disk.lists(&path) || owns(document)).then(|| (path, document.text.clone()))
        };
        let buffers: HashMap<_, _> = editor.documents.values().filter_map(buffer).collect();
        let closed = self.buffers.keys().filter(|path| !buffers.contains_key(*path));
        let edited = buffers.iter().filter(|(path, text)| {
            self.buffers.get(*path).is_none_or(|known| !Arc::ptr_eq(known, text))
        });
        let changes = closed.map(|path| (path.clone(), None));
        let changes = changes.chain(edited.map(|(path, text)| (path.clone(), Some(text.clone()))));
        let changes = changes.collect();
        self.buffers = buffers;
        self.apply(changes);
    }

    /// Takes the disk's word for those of the files that no buffer stands in for.
    pub fn reread(&mut self, mut paths: Vec<FilePath>) {
        paths.retain(|path| {
            !self.buffers.contains_key(path)
                && (self.disk.lists(path) || self.project.file(path).is_some())
        });
        self.apply(paths.into_iter().map(|path| (path, None)).collect());
    }

    /// The project loaded anew, if a change to `paths` may have given it other settings or, for a
    /// lone file, other includes.
    pub fn reloaded_for(&self, paths: &[FilePath], editor: &Editor) -> Option<Self> {
        let matters = |path: &FilePath| match self.root {
            Root::Folder(_) => SETTINGS_FILES.contains(&&**path),
            Root::LoneFiles(_) => self.disk.lists(path) || self.disk.may_have_moved(path),
        };
        paths.iter().any(matters).then(|| Self::new(&self.root, editor, Some(self))).flatten()
    }

    fn apply(&mut self, changes: Vec<(FilePath, Option<Arc<str>>)>) {
        let is_ignored =
            |path: &str| !self.disk.lists(path) && self.disk.workspace.absolute(path).exists();
        if changes.iter().any(|(path, text)| text.is_none() && is_ignored(path)) {
            // A project lets go only of files that cannot be read, so it has to start afresh.
            let buffers = self.buffers.clone().into_iter().map(|(path, text)| (path, Some(text)));
            let settings = self.project.settings().clone();
            self.project = Project::new(self.disk.clone(), settings).with_changes(buffers);
        } else if changes.is_empty() {
            return;
        } else {
            self.project = self.project.with_changes(changes);
        }
        self.revision = next_revision();
    }
}

fn open(
    root: &Root,
    editor: &Editor,
    previous: Option<&Loaded>,
) -> (Option<Arc<Workspace>>, Option<Error>) {
    let configuration = &editor.settings.configuration;
    let open_with = |configuration: &Configuration| {
        Workspace::open_with_text(root, configuration, lone_text(root, editor)).map(Arc::new)
    };
    let fault = match open_with(configuration) {
        Ok(workspace) => {
            for warning in &workspace.warnings {
                session::log(MessageType::Warning, &warning.to_string());
            }
            return (Some(workspace), None);
        }
        Err(fault) => fault,
    };
    if previous.is_none_or(|previous| previous.fault.as_ref() != Some(&fault)) {
        let kept = if previous.is_some() { "last good" } else { "default" };
        session::show_error(&format!("{fault}\n(The {kept} settings stay in use.)"));
    }
    let isolated = Configuration { source: ConfigSource::Isolated, ..configuration.clone() };
    let defaults = Configuration { source: ConfigSource::Isolated, ..Configuration::default() };
    let workspace = previous.map(|previous| previous.disk.workspace.clone());
    let workspace =
        workspace.or_else(|| open_with(&isolated).or_else(|_| open_with(&defaults)).ok());
    (workspace, Some(fault))
}

fn lone_text<'a>(root: &Root, editor: &'a Editor) -> Option<&'a str> {
    let Root::LoneFiles(files) = root else { return None };
    let document = editor.documents.values().find(|document| files.contains(&document.path))?;
    Some(&document.text)
}

fn include_lines(text: &str) -> String {
    let rest_of_line = |(at, _): (usize, &str)| text[at..].split(['\n', '\r']).next();
    text.match_indices("include").filter_map(rest_of_line).collect()
}

fn next_revision() -> u64 {
    static REVISIONS: AtomicU64 = AtomicU64::new(0);
    REVISIONS.fetch_add(1, Ordering::Relaxed)
}
