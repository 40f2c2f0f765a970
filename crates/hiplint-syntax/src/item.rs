//! What a file declares outside functions, and its macros.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::OnceLock;

use crate::body::Body;
use crate::{SourceFile, Token, Tokens};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    /// A function with a body.
    Function,
    Prototype,
    /// A variable, a constant or a field.
    Variable,
    Enumerator,
    /// The head of a `struct`, `class`, `union` or `enum`. Its members are items of their own.
    Type,
    /// A `typedef`, a `using X =` or a `namespace X =`.
    Alias,
    /// The head of a namespace.
    Namespace,
    Macro,
    /// A `static_assert`, a macro's invocation, a `using namespace` and the like.
    Other,
}

/// The ranges are of token indices.
pub(crate) struct ItemData {
    pub(crate) kind: ItemKind,
    pub(crate) tokens: Range<u32>,
    pub(crate) name: Option<u32>,
    pub(crate) owner: Option<u32>,
    pub(crate) template_parameters: Option<Range<u32>>,
    pub(crate) specifiers: Range<u32>,
    pub(crate) parameters: Option<Range<u32>>,
    pub(crate) value: Option<Range<u32>>,
    pub(crate) body: OnceLock<Box<Body>>,
}

#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub(crate) file: &'a SourceFile,
    pub(crate) index: u32,
}

impl<'a> Item<'a> {
    #[inline]
    pub(crate) fn data(self) -> &'a ItemData {
        &self.file.items[self.index as usize]
    }

    fn run(self, range: &Option<Range<u32>>) -> Option<Tokens<'a>> {
        Some(self.file.run(range.clone()?))
    }

    /// Its place in [`SourceFile::items`].
    pub fn index(self) -> usize {
        self.index as usize
    }

    #[inline]
    pub fn kind(self) -> ItemKind {
        self.data().kind
    }

    /// An operator's name is the word `operator`.
    #[inline]
    pub fn name(self) -> Option<Token<'a>> {
        self.file.token(self.data().name?)
    }

    /// All of it. A macro starts at its name.
    #[inline]
    pub fn tokens(self) -> Tokens<'a> {
        self.file.run(self.data().tokens.clone())
    }

    /// The type or namespace that it is declared in.
    pub fn owner(self) -> Option<Self> {
        Some(Self { index: self.data().owner?, ..self })
    }

    /// What stands in `template <...>`.
    pub fn template_parameter_list(self) -> Option<Tokens<'a>> {
        self.run(&self.data().template_parameters)
    }

    /// What stands before the name: qualifiers such as `__device__`, attributes and the type.
    pub fn specifiers(self) -> Tokens<'a> {
        self.file.run(self.data().specifiers.clone())
    }

    /// What stands in the parentheses of a function or a function-like macro.
    pub fn parameter_list(self) -> Option<Tokens<'a>> {
        self.run(&self.data().parameters)
    }

    /// A function's body without its braces, a macro's replacement, a variable's initializer, or
    /// the type that an alias stands for.
    #[inline]
    pub fn value(self) -> Option<Tokens<'a>> {
        self.run(&self.data().value)
    }
}

impl PartialEq for Item<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.file, other.file)
    }
}

impl Eq for Item<'_> {}

impl Hash for Item<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.index, std::ptr::from_ref(self.file)).hash(state);
    }
}

impl fmt::Debug for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}", self.kind(), self.name().map_or("_", Token::text))
    }
}

impl SourceFile {
    /// The items of the code in order, and then the macros.
    pub fn items(&self) -> impl ExactSizeIterator<Item = Item<'_>> {
        (0..self.items.len() as u32).map(|index| Item { file: self, index })
    }

    /// The item with this [`Item::index`].
    pub fn item(&self, index: usize) -> Item<'_> {
        Item { file: self, index: index as u32 }
    }
}

impl<'a> Token<'a> {
    /// The item that the token is part of. In a `#define` that is the macro.
    pub fn item(self) -> Option<Item<'a>> {
        let items = &self.file.items;
        let index = items.partition_point(|item| item.tokens.end <= self.index);
        items.get(index)?.tokens.contains(&self.index).then(|| self.file.item(index))
    }

    /// The item that this token names.
    pub fn declared_item(self) -> Option<Item<'a>> {
        self.item().filter(|item| item.data().name == Some(self.index))
    }
}
