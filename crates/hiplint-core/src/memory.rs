//! What the last check of a file leaves for the next, so that an edit redoes one function.

use hiplint_project::BodyEdit;
use hiplint_syntax::{Item, Searches};

use crate::{File, FilePath, Finding, Location, Project, Rule};

/// An editor keeps one for each open file, and hands it to [`crate::check_again`].
#[derive(Default)]
pub struct Memory {
    pub(crate) last: Option<(Project, FilePath, ItemFindings)>,
    /// Those of every check whose findings may still be kept.
    pub(crate) searches: Searches,
    pub(crate) items_checked: usize,
}

impl Memory {
    /// How many times the last check ran a rule on an item, and did not recall its findings.
    pub fn items_checked(&self) -> usize {
        self.items_checked
    }

    /// The findings that still hold in `file`, at their places there.
    pub(crate) fn recall(&mut self, file: File<'_>) -> Recalled {
        let recalled = self.last.take().and_then(|(project, path, findings)| {
            // What was skipped is known only to the check that comes upon it.
            let before = project.file(&path).filter(|before| before.skipped().is_empty())?;
            let edit = file.edit_since(before, &self.searches)?;
            Some(Recalled::after(edit, before, findings))
        });
        recalled.unwrap_or_else(|| {
            self.searches = Searches::default();
            Recalled::default()
        })
    }
}

/// For each rule that has gone through the items, its findings with the index of the item that
/// raised them.
pub(crate) type ItemFindings = Vec<(&'static Rule, Vec<(usize, Finding)>)>;

#[derive(Default)]
pub(crate) struct Recalled {
    /// Sorted.
    stale: Vec<usize>,
    kept: ItemFindings,
    /// What this check has recalled or found so far.
    pub(crate) found: ItemFindings,
    pub(crate) items_checked: usize,
}

impl Recalled {
    fn after(edit: BodyEdit, before: File<'_>, mut kept: ItemFindings) -> Self {
        let BodyEdit { change, function, mut stale } = edit;
        let edited = before.syntax().item(function).tokens().span();
        for (item, finding) in kept.iter_mut().flat_map(|(_, findings)| findings) {
            let related = finding.related.iter_mut().map(|related| &mut related.location);
            for Location { path, span } in related.chain([&mut finding.location]) {
                if path != before.path() {
                    continue;
                }
                if span.start < edited.end && edited.start < span.end {
                    stale.insert(*item);
                } else {
                    *span = change.moved_span(*span);
                }
            }
        }
        kept.iter_mut().for_each(|(_, all)| all.retain(|(item, _)| !stale.contains(item)));
        let mut stale: Vec<usize> = stale.into_iter().collect();
        stale.sort_unstable();
        Self { stale, kept, ..Self::default() }
    }

    /// The findings of the rule that still hold, and the items that it has to check.
    pub(crate) fn take<'p>(
        &mut self,
        rule: &Rule,
        file: File<'p>,
    ) -> (Vec<(usize, Finding)>, Vec<Item<'p>>) {
        match self.kept.iter().position(|(own, _)| *own == rule) {
            Some(at) => {
                let stale = self.stale.iter().map(|&index| file.syntax().item(index));
                (self.kept.remove(at).1, stale.collect())
            }
            None => (Vec::new(), file.syntax().items().collect()),
        }
    }
}
