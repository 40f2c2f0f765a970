//! What the project's aliases of codes and getters stand for.

use hiplint_mappings::error_texts::Getter;
use hiplint_mappings::errors::{self, Api, ErrorCode};
use hiplint_project::{Build, File};
use hiplint_syntax::{Item, Token, limits};

use crate::{constants, cuda_names, symbols};

/// The vendor's function that a name stands for, directly or by a `#define`.
pub(crate) fn getter<'p>(file: File<'p>, name: Token<'p>) -> Option<Getter> {
    let aliased = || {
        let definitions = symbols::resolve(file, name);
        let values = definitions.iter().filter_map(|d| d.item.value()?.single());
        values.filter_map(|value| Getter::find(value.text())).min_by_key(|getter| getter.api)
    };
    Getter::find(name.text()).or_else(aliased)
}

/// The HIP code that a name stands for on AMD, and the project's alias that makes it so.
pub(super) fn code_on_amd<'p>(
    file: File<'p>,
    name: Token<'p>,
) -> Option<(ErrorCode, Option<Item<'p>>)> {
    let (mut name, mut first_alias) = (name, None);
    for _ in 0..limits::LOOKUP_STEPS {
        let definitions = symbols::resolve(file, name);
        let mut on_amd = definitions.iter().filter(|definition| definition.presence.on_amd());
        let Some(alias) = on_amd.next() else {
            return Some((
                errors::by_name(cuda_names::name_on_amd(file, name)?)?.on_hip()?,
                first_alias,
            ));
        };
        let value = constants::constant_expression(file, alias.item, Build::AmdHost)?.peeled();
        if on_amd.next().is_some() {
            return None;
        }
        first_alias.get_or_insert(alias.item);
        match value.as_name() {
            Some(next) if next.is(name.text()) => {
                return Some((errors::by_name(name.text())?.on_hip()?, None));
            }
            Some(next) => name = next,
            None => {
                let number = value.as_integer()?.value.try_into().ok()?;
                let is_code = errors::by_name(name.text()).is_some();
                return Some((
                    errors::by_number(Api::Hip, number).filter(|_| is_code)?,
                    first_alias,
                ));
            }
        }
    }
    None
}
