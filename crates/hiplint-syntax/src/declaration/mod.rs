//! What a declaration says of one name: its specifiers, its type, its shape and its initializer.
//!
//! [`scan`] finds declarations and their names by tokens. One that is asked about is masked and
//! parsed by tree-sitter, and declarations of one shape share the result.

mod mask;
mod parse;
pub(crate) mod scan;

use self::parse::Part;
use crate::{Item, ItemKind, Token, Tokens};

#[derive(Debug, Clone)]
pub struct Declaration<'a> {
    /// The specifiers with the type among them.
    head: Tokens<'a>,
    base_type: Tokens<'a>,
    name: Option<Token<'a>>,
    derivations: Vec<Derivation<'a>>,
    initializer: Option<Tokens<'a>>,
}

/// One step from a declared name towards its base type.
#[derive(Debug, Clone, Copy)]
pub enum Derivation<'a> {
    /// `is_const` is of the pointer itself, as in `T* const`.
    Pointer {
        is_const: bool,
    },
    Reference,
    /// With its bound, which may be empty.
    Array(Tokens<'a>),
    /// With its parameters.
    Function(Tokens<'a>),
}

impl<'a> Declaration<'a> {
    /// `first` starts at the specifiers and ends at or after the first declared name. `own` is the
    /// declarator of `name`, and starts at the specifiers too if it is the first.
    pub(crate) fn parse(
        first: Tokens<'a>,
        own: Tokens<'a>,
        name: Option<Token<'a>>,
    ) -> Option<Self> {
        let head = mask::head(first, name);
        let words = mask::declarator(own.starting_at(head.end), name)?;
        let (mut derivations, mut initializer) = (Vec::new(), None);
        for &(part, position) in parse::shape(&words, name.is_some()).as_ref().as_ref()? {
            let tokens = words.get(position)?.tokens;
            match part {
                Part::Pointer { is_const } => derivations.push(Derivation::Pointer { is_const }),
                Part::Reference => derivations.push(Derivation::Reference),
                Part::Array => derivations.push(Derivation::Array(tokens)),
                Part::Function => derivations.push(Derivation::Function(tokens)),
                Part::Initializer => initializer = Some(tokens),
            }
        }
        Some(Self { head, base_type: mask::base_type(head), name, derivations, initializer })
    }

    /// The words around the type: `static`, `const`, `__shared__`, attributes and macros.
    pub fn specifiers(&self) -> impl Iterator<Item = Token<'a>> + use<'a> {
        let base_type = self.base_type;
        let is_type = move |word: Token<'a>| {
            scan::is_builtin_type(word.text())
                || (base_type.contains(word) && !mask::is_specifier(word))
        };
        self.head.outside_templates().filter(move |&word| word.is_identifier() && !is_type(word))
    }

    pub fn specifier(&self, word: &str) -> Option<Token<'a>> {
        self.specifiers().find(|specifier| specifier.is(word))
    }

    pub fn has_specifier(&self, word: &str) -> bool {
        self.specifier(word).is_some()
    }

    /// The type without specifiers, pointers and arrays: `unsigned long`, `std::vector<int>`. A
    /// constructor's is empty.
    pub fn base_type(&self) -> Tokens<'a> {
        self.base_type
    }

    /// The last word of the base type, outside its template arguments.
    pub fn type_name(&self) -> Option<Token<'a>> {
        self.base_type.outside_templates().filter(|word| word.is_identifier()).last()
    }

    pub fn has_type(&self, name: &str) -> bool {
        self.type_name().is_some_and(|own| own.is(name))
    }

    pub fn name(&self) -> Option<Token<'a>> {
        self.name
    }

    /// From the name outwards: `T* a[4]` is an array, then a pointer.
    pub fn derivations(&self) -> &[Derivation<'a>] {
        &self.derivations
    }

    /// As [`Self::derivations`], for the object that a reference refers to.
    pub fn shape(&self) -> &[Derivation<'a>] {
        &self.derivations[usize::from(self.is_reference())..]
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.derivations.first(), Some(Derivation::Reference))
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.shape().first(), Some(Derivation::Pointer { .. }))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.shape().first(), Some(Derivation::Array(_)))
    }

    /// Whether the object itself cannot change, which `const T*` does not say.
    pub fn is_const(&self) -> bool {
        let element = self.shape().iter().find(|step| !matches!(step, Derivation::Array(_)));
        self.has_specifier("constexpr")
            || match element {
                Some(&Derivation::Pointer { is_const }) => is_const,
                _ => self.has_specifier("const"),
            }
    }

    /// What follows `=` or a range-for's `:`, or stands in a constructor's brackets.
    pub fn initializer(&self) -> Option<Tokens<'a>> {
        self.initializer
    }
}

impl<'a> Tokens<'a> {
    /// Reads a type that declares no name, such as a cast's.
    pub fn as_type(self) -> Option<Declaration<'a>> {
        Declaration::parse(self, self, None).filter(|ty| !ty.base_type.is_empty())
    }
}

impl<'a> Item<'a> {
    /// The declaration of a variable, a field or an alias. For a function, that of its result.
    pub fn declaration(self) -> Option<Declaration<'a>> {
        let (name, tokens) = (self.name()?, self.tokens());
        let template_end = self.template_parameter_list().map_or(0, |list| list.end + 1);
        let first = self.specifiers().starting_at(template_end);
        let own = tokens.starting_at(first.start);
        match self.kind() {
            ItemKind::Alias if name.precedes("=") => self.value()?.as_type(),
            ItemKind::Alias => Declaration::parse(first, *own.arguments().first()?, Some(name)),
            ItemKind::Variable => Declaration::parse(first, own, Some(name)),
            ItemKind::Function | ItemKind::Prototype => {
                let leading = Declaration::parse(first, own.before(name.next()?), Some(name))?;
                let trailing = self.trailing_result().and_then(Tokens::as_type);
                Some(match trailing {
                    Some(Declaration { base_type, derivations, .. }) => {
                        Declaration { base_type, derivations, ..leading }
                    }
                    None => leading,
                })
            }
            _ => None,
        }
    }

    /// The `T` of `auto f() -> T`.
    fn trailing_result(self) -> Option<Tokens<'a>> {
        let tail = self.tokens().starting_at(self.parameter_list()?.end + 1);
        let ends = |token: &Token<'_>| matches!(token.text(), "{" | "=" | "requires" | "override");
        let tail = tail.top_level().find(ends).map_or(tail, |end| tail.before(end));
        Some(tail.after(tail.top_level().find(|token| token.is("->"))?))
    }
}
