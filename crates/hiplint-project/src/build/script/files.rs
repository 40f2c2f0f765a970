//! The project's files that the words of a build name.

use super::value::{HOLE, ROOT, SET, UNSET, Value, Word, is_known, rooted};
use super::{Dialect, Machine};
use crate::build::Truth;
use crate::sources::is_source;
use crate::{FileId, paths};

impl<D: Dialect> Machine<'_, D> {
    /// The path from the root that `text` gives, if it is known and stays in the project.
    pub fn path(&self, text: &str) -> Option<String> {
        if !is_known(text) || text.starts_with('/') {
            return None;
        }
        match text.rsplit_once(ROOT) {
            Some((_, rest)) => paths::joined("", rest),
            None => paths::joined(&self.folder, text),
        }
    }

    /// The paths that `text` may mean. One with an unknown start may start in any folder around us.
    pub fn candidates(&self, text: &str) -> Vec<String> {
        if is_known(text) {
            return self.path(text).into_iter().collect();
        }
        let end = text.rsplit([HOLE, SET, UNSET]).next().unwrap_or_default();
        let Some((_, end)) = end.split_once('/').filter(|_| text.starts_with(HOLE)) else {
            return Vec::new();
        };
        paths::ancestors(&self.folder).filter_map(|folder| paths::joined(folder, end)).collect()
    }

    /// The listed file that `text` names.
    pub fn find(&self, text: &str) -> Option<FileId> {
        self.candidates(text).iter().find_map(|path| self.context.listing.find(path))
    }

    /// The one listed file whose path ends as `text` does, for a name that a search path completes.
    pub fn find_by_end(&mut self, text: &str) -> Option<FileId> {
        let end = match text.rsplit_once([HOLE, SET, UNSET, ROOT]) {
            Some((_, end)) => end.split_once('/')?.1,
            None => text,
        };
        let end = end.rsplit_once("./").map_or(end, |(_, end)| end);
        let mut found = self.context.listing.ending_with(end);
        found.next().filter(|_| found.next().is_none())
    }

    pub fn exists(&mut self, word: &Word) -> Truth {
        let listing = self.context.listing;
        match self.path(&word.text) {
            _ if word.text.contains(UNSET) => Truth::No,
            Some(path) if listing.find(&path).is_some() || listing.has_folder(&path) => Truth::Yes,
            Some(path) if is_source(&path) => Truth::OffByDefault,
            Some(_) => Truth::Maybe,
            None => self.probe(&word.text),
        }
    }

    /// The files and folders that the patterns match, each as a whole path.
    pub fn glob(&mut self, patterns: &Value) -> Value {
        let mut found = Value::default().into_list();
        for word in &patterns.words {
            let candidates = self.candidates(&word.text);
            let mut matches = candidates.iter().map(|pattern| self.matches_of(pattern));
            match matches.find(|paths| !paths.is_empty()) {
                Some(paths) => {
                    let site = Some(self.site.clone());
                    let file =
                        |path: &String| Word { site: site.clone(), ..word.with_text(rooted(path)) };
                    found.words.extend(paths.iter().map(file));
                }
                None if !word.is_known() || word.text.starts_with('/') => {
                    let exists = self.exists(word);
                    let text = word.text.replace('*', HOLE.encode_utf8(&mut [0; 4]));
                    found.extend(Value::from_iter([word.with_text(text)]).only_if(exists));
                }
                None => {}
            }
        }
        found
    }

    fn matches_of(&mut self, pattern: &str) -> Vec<String> {
        let listing = self.context.listing;
        let Some(wild) = pattern.find(['*', '?', '[']) else {
            let exists = listing.find(pattern).is_some() || listing.has_folder(pattern);
            return exists.then(|| pattern.to_owned()).into_iter().collect();
        };
        let folder = paths::folder_of(&pattern[..wild]);
        let start = folder.len() + usize::from(!folder.is_empty());
        let Some(glob) = self.context.glob(&pattern[start..]) else { return Vec::new() };
        // Nearly all patterns end in an extension, which rules most files out cheaply.
        let end = pattern.rsplit(['*', '?', ']', '}']).next().unwrap_or_default();
        let mut found: Vec<String> = Vec::new();
        for id in listing.below(folder) {
            let path = listing.path(id);
            let depth = if end.contains('.') { 1 } else { usize::MAX };
            let mut own = paths::ancestors(path).take(depth).take_while(|path| path.len() > start);
            let matched = own.find(|path| path.ends_with(end) && glob.is_match(&path[start..]));
            if matched.is_some() && found.last().map(String::as_str) != matched {
                found.extend(matched.map(str::to_owned));
            }
            if !self.spend(1) {
                break;
            }
        }
        found
    }

    /// Whole paths as they are from the folder `base`, where they lie in it.
    pub fn relative_to(&self, value: &Value, base: &str) -> Value {
        let start = format!("{}/", rooted(base));
        value.map(|path| path.strip_prefix(&start).unwrap_or(path).to_owned())
    }

    /// Paths that mean the same from any folder.
    pub fn absolute(&self, value: &Value) -> Value {
        value.map(|text| self.path(text).map_or_else(|| text.to_owned(), |path| rooted(&path)))
    }
}
