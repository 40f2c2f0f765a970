//! The values of literals, variables, constants and the vendors' built-in names.

use hiplint_mappings::lanes::{self, Coordinate};
use hiplint_project::{Build, Builds, Definition, Definitions, FileKind};
use hiplint_syntax::{ItemKind, Node, Token};

use super::{Reader, place};
use crate::constants;
use crate::lanes::summary::Context;
use crate::lanes::value::{Form, Shape, Size, Value};
use crate::lanes::{Namesakes, support};

impl<'p> Reader<'_, 'p> {
    pub(super) fn number(&self, node: Node<'p>) -> Value<'p> {
        // `blockDim.x / 32.f` is a common way to round a count of warps up.
        let whole = || {
            let (whole, rest) = node.text().split_once('.')?;
            let is_whole = rest.trim_matches(['0', 'f', 'F']).is_empty();
            (is_whole && node.first_token().follows("/"))
                .then(|| whole.replace('\'', "").parse().ok())?
        };
        let number = node.as_integer().map(|integer| integer.value as i64).or_else(whole);
        number.map_or(Value::default(), |number| Value::written(number, node))
    }

    /// What only the constant folder can tell, such as a `sizeof`.
    pub(super) fn folded(&self, node: Node<'p>) -> Value<'p> {
        let number = constants::constant(self.lanes.file, node, Build::AmdHost);
        Value { number, ..Value::default() }
    }

    pub(super) fn name(&mut self, node: Node<'p>, name: Token<'p>) -> Value<'p> {
        if let Some(variable) = name.variable() {
            let value = self.places.get(&(variable, "")).copied().unwrap_or_default();
            return self.read(value, name);
        }
        if let Some(&value) = self.from_macros.get(name.text()) {
            return self.read(value, name);
        }
        if let Some(coordinate) = lanes::coordinate(name.text(), "") {
            return self.coordinate(coordinate);
        }
        if support::is_pinned_name(name) {
            return Value { number: name.is("size").then_some(32), ..Value::default() };
        }
        if self.lanes.vendor_width(name).is_some() {
            return Shape::Width(Form::Whole, name).into();
        }
        let arguments: Vec<_> = node.children().map(|argument| self.operand(argument)).collect();
        if let Some(value) = self.collective(name, &arguments) {
            return value;
        }
        let mut value = self.constant(node, name);
        value.crosses |= arguments.iter().any(|argument| argument.value.crosses);
        value
    }

    fn read(&mut self, value: Value<'p>, at: Token<'p>) -> Value<'p> {
        if value.crosses {
            self.meet_guards(at);
        }
        value
    }

    fn coordinate(&mut self, coordinate: Coordinate) -> Value<'p> {
        let shape = match (coordinate, self.context.rows_of) {
            (Coordinate::ThreadX, Some(width)) => {
                self.summary.evidence.native.get_or_insert(width);
                Shape::Lane(Size::Native(width))
            }
            (Coordinate::ThreadX, None) => Shape::Thread { in_grid: false },
            (Coordinate::BlockWidth, Some(width)) => Shape::Width(Form::Whole, width),
            (Coordinate::BlockWidth | Coordinate::BlockHeight, _) => Shape::Threads,
            (Coordinate::Block, _) => Shape::Block,
            (Coordinate::Grid, _) => Shape::Blocks,
        };
        shape.into()
    }

    pub(super) fn member(&mut self, object: Node<'p>, field: Token<'p>) -> Value<'p> {
        let owner = object.as_name();
        if let Some(coordinate) = owner.and_then(|it| lanes::coordinate(it.text(), field.text())) {
            return self.coordinate(coordinate);
        }
        let crosses = self.value(object).crosses;
        let own =
            place(object).and_then(|(variable, _)| self.places.get(&(variable, field.text())));
        match own {
            Some(&value) => self.read(Value { crosses: crosses || value.crosses, ..value }, field),
            None if field.is(lanes::WIDTH_FIELD) => Shape::Width(Form::Whole, field).into(),
            None => Value { crosses, ..Value::default() },
        }
    }

    /// The value of a macro, a constant or an enumerator, in all of its definitions for AMD.
    fn constant(&mut self, node: Node<'p>, name: Token<'p>) -> Value<'p> {
        let may_have_value = self.lanes.namesakes(name) == Namesakes::Value;
        let mut definitions =
            if may_have_value { self.lanes.definitions(name) } else { Definitions::new() };
        definitions
            .retain(|it| it.item.parameter_list().is_none() && it.item.kind() != ItemKind::Type);
        // The host pass may get a stand-in for what the device knows.
        if definitions.iter().any(|it| it.presence.may.meets(Builds::AMD_DEVICE)) {
            definitions.retain(|it| it.presence.may.meets(Builds::AMD_DEVICE));
        }
        let mut values = Vec::new();
        for definition in definitions {
            let item = definition.item;
            values.push(match item.kind() {
                ItemKind::Enumerator if item.value().is_none() => self.folded(node),
                ItemKind::Variable if !constants::is_fixed(item) => Value::default(),
                _ if self.is_set_by_build(definition) => Value::default(),
                ItemKind::Alias if !self.lanes.may_lead_to_lanes(name) => Value::default(),
                _ => {
                    self.enter(
                        name,
                        item,
                        Context { rows_of: self.context.rows_of, ..Context::default() },
                    )
                    .result
                }
            });
        }
        let value = values.into_iter().reduce(|a, b| a.or(b, name)).unwrap_or_default();
        match value.shape {
            Shape::Width(form, _) => Shape::Width(form, name).into(),
            _ if name.is("true") => Value::written(1, node),
            _ if name.is("false") => Value::written(0, node),
            _ => value,
        }
    }

    /// Whether it is only a default, for a macro that a build file names.
    fn is_set_by_build(&self, definition: Definition<'p>) -> bool {
        let name = definition.item.name().map_or("", Token::text);
        let mut build_files = self.lanes.file.project().files_of_kind(FileKind::Build);
        definition.is_default() && build_files.any(|file| file.text().contains(name))
    }
}
