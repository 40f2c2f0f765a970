//! The types that declarations spell.

use hiplint_mappings::errors::Api;
use hiplint_mappings::{names, types};
use hiplint_project::{Build, Definitions, File};
use hiplint_syntax::{Item, ItemKind, Token, Tokens, VariableKind};

use super::Type;
use crate::lookup::{self, Lookup};

/// How many declarations and expressions one question may visit.
const FUEL: u32 = 128;

/// Reads types as one build sees them.
pub(super) struct Reader<'p> {
    pub(super) file: File<'p>,
    /// Without one, the definitions of all builds must agree.
    pub(super) build: Option<Build>,
    fuel: u32,
    /// The types that a call gives the parameters of a macro or a template, by their names.
    pub(super) bound: Vec<(Token<'p>, Type<'p>)>,
}

impl<'p> Reader<'p> {
    pub(super) fn new(file: File<'p>, build: Option<Build>) -> Self {
        Self { file, build, fuel: FUEL, bound: Vec::new() }
    }

    pub(super) fn step(&mut self) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1)?;
        Some(())
    }

    pub(super) fn binding(&self, parameter: Token<'p>) -> Option<Type<'p>> {
        self.bound.iter().rfind(|(name, _)| *name == parameter).map(|(_, ty)| ty.clone())
    }

    /// A whole type, with its `*` and `&`.
    pub(super) fn named(&mut self, tokens: Tokens<'p>) -> Type<'p> {
        tokens.outside_templates().fold(self.base(tokens), derived)
    }

    /// The type of `name`, where `specifiers` stand before the first name of its declaration.
    pub(super) fn declared(&mut self, specifiers: Tokens<'p>, name: Token<'p>) -> Type<'p> {
        let base = self.base(specifiers);
        let pointed = marks(specifiers, name).into_iter().fold(base, derived);
        let bounds = std::iter::successors(name.next(), |open| open.partner()?.next());
        bounds
            .take_while(|open| open.is("["))
            .fold(pointed, |element, _| Type::Array(element.into()))
    }

    /// The type that specifiers give, whatever qualifiers, attributes and macros are among them.
    fn base(&mut self, tokens: Tokens<'p>) -> Type<'p> {
        let words = || tokens.outside_templates().filter(|it| it.is_identifier());
        if let Some(scalar) = types::fundamental(words().map(Token::text)) {
            return scalar.into();
        }
        let mut found = Type::Unknown;
        for word in words() {
            let last = word.next().and_then(Token::closing_angle).unwrap_or(word);
            if word.is("void") {
                return Type::Void;
            } else if word.is("decltype") {
                return word.parenthesized().and_then(|it| self.of_name_in(it)).unwrap_or(found);
            } else if found == Type::Unknown
                && !types::is_specifier(word.text())
                && !last.precedes("::")
            {
                found = self.word(word).unwrap_or(found);
            }
        }
        found
    }

    /// For `decltype(x)`.
    fn of_name_in(&mut self, operand: Tokens<'p>) -> Option<Type<'p>> {
        self.step()?;
        let variable = operand.single()?.variable()?;
        Some(self.declared(variable.ty(), variable.name()))
    }

    /// The type that one name stands for, or none if it is not known to be a type's.
    pub(super) fn word(&mut self, word: Token<'p>) -> Option<Type<'p>> {
        self.step()?;
        if let Some(local) = word.variable() {
            return match local.kind() {
                VariableKind::Alias if local.name().precedes("=") => Some(self.named(local.ty())),
                VariableKind::Alias => Some(self.declared(local.ty(), local.name())),
                VariableKind::TemplateParameter(_) => self.binding(local.name()),
                _ => None,
            };
        }
        if let Some(scalar) = types::standard(word.text()) {
            return Some(scalar.into());
        }
        if word.qualifier().is_some_and(|it| it.is("std")) {
            return types::is_standard_class(word.text()).then(|| Type::Standard(word.text()));
        }
        if lookup::is_class_parameter(word) {
            return None;
        }
        let definitions = Lookup::new(self.file).name(word);
        let own = self.agreed(word, definitions, |reader, item| reader.defined_by(item));
        own.filter(|own| *own != Type::Unknown).or_else(|| self.vendor_type(word))
    }

    /// What the definitions that this build sees have in common, leaving out those without a type.
    pub(super) fn agreed(
        &mut self,
        name: Token<'p>,
        mut definitions: Definitions<'p>,
        mut type_of: impl FnMut(&mut Self, Item<'p>) -> Option<Type<'p>>,
    ) -> Option<Type<'p>> {
        definitions.retain(|it| {
            self.build.is_none_or(|build| it.presence.may.contains(build))
                // A definition does not refer to itself.
                && (it.item.kind() == ItemKind::Type || !it.item.value().is_some_and(|value| value.contains(name) && it.item.kind() != ItemKind::Function))
        });
        let mut agreed: Option<Type<'p>> = None;
        for definition in definitions {
            let Some(ty) = type_of(self, definition.item) else { continue };
            agreed = Some(agreed.map_or(ty.clone(), |known| known.either(ty)));
            if agreed == Some(Type::Unknown) {
                break;
            }
        }
        agreed
    }

    pub(super) fn defined_by(&mut self, item: Item<'p>) -> Option<Type<'p>> {
        match item.kind() {
            ItemKind::Type if lookup::is_enum(item) => Some(Type::Enum(item)),
            ItemKind::Type => Some(Type::Class(item)),
            ItemKind::Alias => match (lookup::defined_with(item), item.value(), item.name()?) {
                (Some(class), ..) => self.defined_by(class),
                (_, Some(ty), name) if name.precedes("=") => Some(self.named(ty)),
                (_, Some(ty), name) => Some(self.declared(ty, name)),
                _ => Some(Type::Unknown),
            },
            ItemKind::Macro if item.parameter_list().is_none() => Some(self.named(item.value()?)),
            _ => None,
        }
    }

    fn vendor_type(&self, word: Token<'p>) -> Option<Type<'p>> {
        let is_type = |name: &names::CudaName| name.kind == names::Kind::Type;
        let Some(qualifier) = lookup::qualifiers(word).next() else {
            let is_member = || {
                names::members_named(word.text()).find(is_type).filter(|it| {
                    it.name
                        .split("::")
                        .next()
                        .is_some_and(|space| self.file.of(word).mentions(space))
                })
            };
            return vendor(word.text()).or_else(|| Some(Type::Vendor(is_member()?.name)));
        };
        let space = Lookup::new(self.file).unaliased(qualifier).text();
        let space = names::hip(space).next().map_or(space, |cuda| cuda.name);
        Some(Type::Vendor(names::member(space, word.text()).filter(is_type)?.name))
    }
}

/// The type that the vendors or the C library mean by a name.
pub(super) fn vendor(name: &str) -> Option<Type<'_>> {
    if let Some(api) = Api::of_type(name) {
        return Some(Type::ErrorCode(api));
    }
    if let Some(scalar) = types::scalar(name) {
        return Some(scalar.into());
    }
    let cuda = names::cuda(name).or_else(|| names::hip(name).next());
    let listed = cuda.filter(|it| it.kind == names::Kind::Type).map(|it| it.name);
    let is_packed = types::vector(name).is_some() || types::packed_bytes(name).is_some();
    listed.or(is_packed.then_some(name)).map(Type::Vendor)
}

fn derived<'p>(ty: Type<'p>, mark: Token<'p>) -> Type<'p> {
    match mark.text() {
        "*" => ty.into_value().pointer(),
        "&" | "&&" => Type::Reference(ty.into_value().into()),
        _ => ty,
    }
}

/// The `*` and `&` that belong to one name of a declaration: in `int *a, b`, none to `b`.
pub(super) fn marks<'p>(specifiers: Tokens<'p>, name: Token<'p>) -> Vec<Token<'p>> {
    let is_mark = |token: &Token<'p>| matches!(token.text(), "*" | "&" | "&&");
    if specifiers.last().and_then(Token::next) == Some(name) {
        return specifiers.outside_templates().filter(is_mark).collect();
    }
    let before = std::iter::successors(name.previous(), |token| token.previous());
    let mut marks: Vec<_> =
        before.take_while(|it| is_mark(it) || it.is("const")).filter(is_mark).collect();
    marks.reverse();
    marks
}
