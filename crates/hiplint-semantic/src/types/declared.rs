//! The types that declarations spell.

use hiplint_mappings::errors::Api;
use hiplint_mappings::{names, types};
use hiplint_project::{Build, Definitions, File};
use hiplint_syntax::{
    Declaration, Derivation, Item, ItemKind, Token, Tokens, VariableKind, limits,
};

use super::Type;
use crate::lookup::{self, Lookup};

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
        Self { file, build, fuel: limits::TYPE_STEPS, bound: Vec::new() }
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
        self.declared(tokens.as_type())
    }

    pub(super) fn declared(&mut self, declaration: Option<Declaration<'p>>) -> Type<'p> {
        let Some(declaration) = declaration else { return Type::Unknown };
        declaration.derivations().iter().rfold(self.base(&declaration), |ty, step| match step {
            Derivation::Pointer { .. } => ty.into_value().pointer(),
            Derivation::Reference => Type::Reference(ty.into_value().into()),
            Derivation::Array(_) => Type::Array(ty.into()),
            Derivation::Function(_) => Type::Unknown,
        })
    }

    fn base(&mut self, declaration: &Declaration<'p>) -> Type<'p> {
        let tokens = declaration.base_type();
        if let Some(scalar) = types::fundamental(tokens.outside_templates().map(Token::text)) {
            return scalar.into();
        }
        let Some(name) = declaration.type_name() else { return Type::Unknown };
        let ty = match name.text() {
            "void" => Some(Type::Void),
            "auto" => None,
            "decltype" => self.step().and_then(|()| {
                Some(self.declared(name.parenthesized()?.single()?.variable()?.declaration()))
            }),
            // The word that looks like the type may be a macro for specifiers, beside the real one.
            _ => self.word(name).or_else(|| {
                let is_name =
                    |word: &Token<'p>| !word.text().starts_with("__") && !word.is("const");
                declaration.specifiers().filter(is_name).find_map(|word| self.word(word))
            }),
        };
        ty.unwrap_or(Type::Unknown)
    }

    /// The type that one name stands for, or none if it is not known to be a type's.
    pub(super) fn word(&mut self, word: Token<'p>) -> Option<Type<'p>> {
        self.step()?;
        if let Some(local) = word.variable() {
            return match local.kind() {
                VariableKind::Alias => Some(self.declared(local.declaration())),
                VariableKind::TemplateParameter(_) => self.binding(local.name()),
                _ => None,
            };
        }
        if let Some(scalar) = types::standard(word.text()) {
            return Some(scalar.into());
        }
        if word.qualifier().is_some_and(|it| it.is("std")) {
            // Traits such as `conditional_t` give back one of their arguments.
            return (!word.text().ends_with("_t")).then(|| Type::Standard(word.text()));
        }
        if lookup::is_class_parameter(word) {
            return None;
        }
        let definitions = Lookup::new(self.file).name(word);
        let own = self.agreed(word, definitions, |reader, item| reader.defined_by(item));
        // A project that loads the vendor's library at run time declares its error type itself.
        let is_redeclared =
            |own: &Type<'p>| own.error_api().is_none() && Api::of_type(word.text()).is_some();
        own.filter(|own| *own != Type::Unknown && !is_redeclared(own))
            .or_else(|| self.vendor_type(word))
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
            ItemKind::Alias => match lookup::defined_with(item) {
                Some(class) => self.defined_by(class),
                None => Some(self.declared(item.declaration())),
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
