//! A file under edit, which remembers which of its bytes are still the original ones.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::{FileChange, FilePath, Span};

pub(super) struct Draft {
    /// `None` for a new file.
    original: Option<Arc<str>>,
    pieces: Vec<Piece>,
    /// How many times it has been edited.
    pub(super) rounds: usize,
}

enum Piece {
    Kept(Span),
    Added(String),
}

impl Piece {
    fn len(&self) -> u32 {
        match self {
            Self::Kept(span) => span.len(),
            Self::Added(text) => text.len() as u32,
        }
    }

    /// Removes and returns the first `len` bytes.
    fn take_front(&mut self, len: u32) -> Self {
        match self {
            Self::Kept(span) => {
                span.start += len;
                Self::Kept(Span::new(span.start - len, span.start))
            }
            Self::Added(text) => Self::Added(text.drain(..len as usize).collect()),
        }
    }
}

impl Draft {
    pub(super) fn new(original: Option<Arc<str>>) -> Self {
        let whole = original.as_ref().map(|text| Piece::Kept((0..text.len()).into()));
        Self { original, pieces: whole.into_iter().collect(), rounds: 0 }
    }

    pub(super) fn original_len(&self) -> usize {
        self.original.as_ref().map_or(0, |text| text.len())
    }

    /// The edits are against the present text, sorted, and do not overlap.
    pub(super) fn apply(&mut self, edits: &[(Span, String)]) {
        let mut rest = VecDeque::from(std::mem::take(&mut self.pieces));
        let mut at = 0;
        self.rounds += 1;
        for (span, text) in edits {
            move_front(&mut rest, span.start - at, &mut self.pieces);
            move_front(&mut rest, span.len(), &mut Vec::new());
            self.pieces.push(Piece::Added(text.clone()));
            at = span.end;
        }
        self.pieces.extend(rest);
    }

    pub(super) fn text(&self) -> String {
        let original = self.original.as_deref().unwrap_or_default();
        let texts = self.pieces.iter().map(|piece| match piece {
            Piece::Kept(span) => &original[*span],
            Piece::Added(text) => text,
        });
        texts.collect()
    }

    pub(super) fn into_change(self, path: FilePath) -> Option<FileChange> {
        let after: Arc<str> = self.text().into();
        let end = Span::at(self.original_len() as u32);
        let (mut edits, mut added, mut kept_to) = (Vec::new(), String::new(), 0);
        for piece in self.pieces.into_iter().chain([Piece::Kept(end)]) {
            match piece {
                Piece::Added(text) => added += &text,
                Piece::Kept(span) => {
                    if span.start > kept_to || !added.is_empty() {
                        edits.push((Span::new(kept_to, span.start), std::mem::take(&mut added)));
                    }
                    kept_to = span.end;
                }
            }
        }
        let is_changed = self.original.as_ref() != Some(&after);
        is_changed.then_some(FileChange { path, before: self.original, after, edits })
    }
}

fn move_front(from: &mut VecDeque<Piece>, mut len: u32, to: &mut Vec<Piece>) {
    while len > 0
        && let Some(front) = from.front_mut()
    {
        let taken = len.min(front.len());
        to.push(front.take_front(taken));
        len -= taken;
        if front.len() == 0 {
            from.pop_front();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_of_edits_become_edits_of_the_original() {
        let mut draft = Draft::new(Some("a = 32; b = 31;".into()));
        draft.apply(&[(Span::new(4, 6), "width".into()), (Span::new(12, 14), "last".into())]);
        draft.apply(&[(Span::at(0), "int ".into()), (Span::new(6, 10), "de,".into())]);
        let change = draft.into_change("a.cu".into()).unwrap();
        assert_eq!(&*change.after, "int a = wide, b = last;");
        let edits: Vec<_> =
            change.edits.iter().map(|(span, text)| (span.range(), &**text)).collect();
        assert_eq!(edits, [(0..0, "int "), (4..7, "wide,"), (12..14, "last")]);
    }
}
