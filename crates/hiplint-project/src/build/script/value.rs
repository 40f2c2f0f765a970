//! What a variable may hold: words, each of which is there in some builds.
//!
//! A list and the alternatives for a single word are one and the same here. What cannot be known
//! of a word is marked in its text, with control characters that no build file has.

use std::rc::Rc;
use std::sync::Arc;

use hiplint_syntax::limits;
use rustc_hash::FxHashMap;

use crate::build::Truth;
use crate::build::model::Site;

/// Text that cannot be known.
pub const HOLE: char = '\u{1}';
/// Something that is on, or is installed. Its name may follow.
pub const SET: char = '\u{2}';
/// Something that is off, or is missing. Its name may follow.
pub const UNSET: char = '\u{3}';
/// The project's root, at the start of a path.
pub const ROOT: char = '\u{4}';
/// Make's text that is expanded where it is used. Its number follows.
pub const DEFERRED: char = '\u{5}';

#[derive(Debug, Clone)]
pub struct Word {
    pub text: Rc<str>,
    pub when: Truth,
    /// The setting whose default this is, if the user can change it.
    pub input: Option<Rc<str>>,
    /// Where it was written, or last put on a list under a condition.
    pub site: Option<Arc<Site>>,
}

impl Word {
    pub fn new(text: impl Into<Rc<str>>) -> Self {
        Self { text: text.into(), when: Truth::Yes, input: None, site: None }
    }

    pub fn with_text(&self, text: impl Into<Rc<str>>) -> Self {
        Self { text: text.into(), ..self.clone() }
    }

    /// The word, in a branch where it is known to be there.
    pub fn surely(&self) -> Self {
        Self { when: Truth::Yes, ..self.clone() }
    }

    pub fn is_hole(&self) -> bool {
        self.text.chars().all(|c| c == HOLE)
    }

    pub fn is_known(&self) -> bool {
        is_known(&self.text)
    }

    /// Whether it is a setting that is on or off, and no longer text made from one.
    pub fn switch(&self) -> Option<bool> {
        let name = self.text.strip_prefix([SET, UNSET])?;
        (!name.contains(['/', HOLE, SET, UNSET])).then(|| self.text.starts_with(SET))
    }

    /// On or off, however the language spells that.
    pub fn flag(&self) -> Option<bool> {
        let is_any = |words: &[&str]| words.iter().any(|own| own.eq_ignore_ascii_case(&self.text));
        self.switch().or_else(|| {
            let is_on = is_any(&["1", "on", "yes", "y", "true", "enabled"]);
            (is_on || is_any(&["0", "off", "no", "n", "false", "disabled"])).then_some(is_on)
        })
    }

    fn is_there(&self) -> Truth {
        if self.is_hole() { Truth::Maybe } else { (self.switch() != Some(false)).into() }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Value {
    pub words: Vec<Word>,
    /// The language holds it as a list, so adding to it makes no longer word.
    pub is_list: bool,
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::from_iter((!text.is_empty()).then(|| Word::new(text)))
    }

    pub fn unknown() -> Self {
        Self::text(HOLE.encode_utf8(&mut [0; 4]))
    }

    pub fn folder(folder: &str) -> Self {
        Self::text(&rooted(folder))
    }

    /// A setting called `name` that is on where `when` holds.
    pub fn switch(name: &str, when: Truth) -> Self {
        let word = |(mark, when): (char, Truth)| Word {
            when,
            ..Word::new([&*mark.encode_utf8(&mut [0; 4]), name].concat())
        };
        [(SET, when), (UNSET, !when)]
            .into_iter()
            .filter(|(_, when)| when.is_possible())
            .map(word)
            .collect()
    }

    pub fn truth(when: Truth) -> Self {
        Self::switch("", when)
    }

    pub fn into_list(self) -> Self {
        Self { is_list: true, ..self }
    }

    pub fn first(&self) -> Option<&Word> {
        self.words.first()
    }

    /// Its likeliest word, or the empty text.
    pub fn likeliest(&self) -> &str {
        self.words.iter().rev().max_by_key(|word| word.when).map_or("", |word| &word.text)
    }

    pub fn is_unknown(&self) -> bool {
        !self.words.is_empty() && self.words.iter().all(Word::is_hole)
    }

    /// Whether some word of it passes.
    pub fn any(&self, mut test: impl FnMut(&Word) -> Truth) -> Truth {
        Truth::any(self.words.iter().map(|word| word.when.and(test(word))))
    }

    pub fn is_there(&self) -> Truth {
        self.any(Word::is_there)
    }

    /// Keeps each word where it passes.
    pub fn filter(mut self, mut test: impl FnMut(&Word) -> Truth) -> Self {
        self.words.retain_mut(|word| {
            word.when = word.when.and(test(word));
            word.when.is_possible()
        });
        self
    }

    pub fn only_if(self, when: Truth) -> Self {
        if when == Truth::Yes { self } else { self.filter(|_| when) }
    }

    /// Rewrites the text of each word. A hole stays one.
    pub fn map(&self, mut change: impl FnMut(&str) -> String) -> Self {
        let changed = |word: &Word| match word.is_hole() {
            true => word.clone(),
            false => match change(&word.text) {
                text if text.len() > limits::BUILD_WORD_BYTES.max(word.text.len()) => {
                    word.with_text(HOLE.to_string())
                }
                text => word.with_text(text),
            },
        };
        Self { is_list: self.is_list, ..self.words.iter().map(changed).collect() }
    }

    pub fn split(&self, separator: &str) -> Self {
        let parts = |word: &Word| -> Vec<Word> {
            word.text.split(separator).map(|part| word.with_text(part.trim())).collect()
        };
        self.words.iter().flat_map(parts).collect::<Self>().into_list()
    }

    /// What is left of it once the words of `removed` are taken out.
    pub fn without(self, removed: &Self) -> Self {
        let mut gone = FxHashMap::<&str, Truth>::default();
        for word in removed.words.iter().filter(|word| !word.is_hole()) {
            let when = gone.entry(&word.text).or_default();
            *when = when.or(word.when);
        }
        self.filter(|word| !gone.get(&*word.text).copied().unwrap_or_default())
    }

    pub fn extend(&mut self, other: Self) {
        if self.words.is_empty() {
            self.words = other.words
        } else {
            self.words.extend(other.words)
        }
    }

    /// As [`Self::extend`], and it becomes a list if the other is one.
    pub fn add(&mut self, other: Self) {
        self.is_list |= other.is_list;
        self.extend(other);
    }

    /// Each of its words, followed by each of the other's.
    pub fn concat(self, other: Self) -> Self {
        if self.words.is_empty() || other.words.is_empty() {
            return if self.words.is_empty() { other } else { self };
        }
        let counts = [self.words.len(), other.words.len()];
        // One word before or after a long list is usual for files, and not for flags.
        let is_list = counts.contains(&1) && !self.words[0].text.starts_with('-');
        if !is_list && counts[0] * counts[1] > limits::BUILD_ALTERNATIVES {
            return Self::unknown();
        }
        // A part that may be missing does not take the whole word with it.
        let when = |side: &Self, word: &Word| match side.words.len() {
            1 if !word.text.contains('.') || word.text.contains(ROOT) => Truth::Yes,
            _ => word.when,
        };
        let join = |left: &Word, right: &Word| {
            let fits = left.text.len() + right.text.len() <= limits::BUILD_WORD_BYTES;
            Word {
                text: if fits { [&*left.text, &right.text].concat() } else { HOLE.into() }.into(),
                when: when(&self, left).and(when(&other, right)),
                input: None,
                site: right.site.clone().or_else(|| left.site.clone()),
            }
        };
        let rows = self.words.iter().map(|left| other.words.iter().map(move |right| (left, right)));
        rows.flatten().map(|(left, right)| join(left, right)).collect()
    }

    /// As a path with `other` below it.
    pub fn join(self, other: Self) -> Self {
        if self.words.is_empty() {
            return other;
        }
        let is_whole = |word: &Word| word.text.starts_with([ROOT, '/']);
        let (whole, relative): (Vec<_>, Vec<_>) = other.words.into_iter().partition(is_whole);
        if relative.is_empty() && !whole.is_empty() {
            return whole.into_iter().collect();
        }
        let below = self.concat(Self::text("/")).concat(relative.into_iter().collect());
        below.words.into_iter().chain(whole).collect()
    }

    /// `then` where `test` holds, and `otherwise` where it does not.
    pub fn select(test: Truth, then: Self, otherwise: Self) -> Self {
        let is_list = then.is_list || otherwise.is_list;
        if then.words.is_empty() || otherwise.words.is_empty() {
            let only =
                if then.words.is_empty() { otherwise.only_if(!test) } else { then.only_if(test) };
            return Self { is_list, ..only };
        }
        let mut words = Vec::with_capacity(then.words.len());
        // Mostly one branch has added to a list that both began with.
        let (mut then, mut otherwise) =
            (then.words.into_iter().peekable(), otherwise.words.into_iter().peekable());
        while let Some(other) = otherwise.peek()
            && let Some(word) = then.next_if(|word| word.text == other.text)
        {
            words.push(Word { when: test.select(word.when, other.when), ..word });
            otherwise.next();
        }
        let otherwise: Vec<Word> = otherwise.collect();
        let mut unmatched: FxHashMap<&str, Truth> = FxHashMap::default();
        for word in &otherwise {
            let when = unmatched.entry(&word.text).or_default();
            *when = when.or(word.when);
        }
        for word in then {
            let other = unmatched.remove(&*word.text).unwrap_or_default();
            words.push(Word { when: test.select(word.when, other), ..word });
        }
        for word in &otherwise {
            let when = unmatched.remove(&*word.text).unwrap_or_default();
            words.push(Word { when: when.and(!test), ..word.clone() });
        }
        Self { is_list, ..words.into_iter().collect() }
    }
}

impl From<Truth> for Value {
    fn from(holds: Truth) -> Self {
        Self::truth(holds)
    }
}

impl FromIterator<Word> for Value {
    fn from_iter<I: IntoIterator<Item = Word>>(words: I) -> Self {
        // A filter would hide the number of words, and the list would grow in steps.
        let mut words = Vec::from_iter(words);
        words.retain(|word| word.when.is_possible() && !word.text.is_empty());
        Self { words, is_list: false }
    }
}

/// Whether every letter of the text is known.
pub fn is_known(text: &str) -> bool {
    memchr::memchr3(HOLE as u8, SET as u8, UNSET as u8, text.as_bytes()).is_none()
}

/// A path from the project's root, as a build file would have it in full.
pub fn rooted(path: &str) -> String {
    if path.is_empty() { ROOT.into() } else { format!("{ROOT}/{path}") }
}
