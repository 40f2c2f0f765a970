//! The files whose check completes a header's.
//!
//! A wrong width or mask is reported where it is written, but only shows where it is used. So a
//! header that is checked without its includers has the lane rules run on the nearest of those.

use hiplint_semantic::lanes::Lanes;
use hiplint_syntax::{Item, ItemKind, Token, limits};
use rustc_hash::FxHashSet;

use crate::{File, Route};

/// The files beyond `checked` that work across lanes with one of the header's constants or helpers.
pub(crate) fn of<'p>(header: File<'p>, checked: &FxHashSet<File<'p>>) -> Vec<File<'p>> {
    let others = || {
        header
            .dependents()
            .filter(|file| !checked.contains(file) && file.route() != Route::NvidiaOnly)
    };
    if !header.is_header() || others().next().is_none() {
        return Vec::new();
    }
    let exports = Lanes::new(header).exports();
    let mut names: Vec<&str> =
        exports.into_iter().filter_map(Item::name).map(Token::text).collect();
    let (mut users, mut opened) = (Vec::new(), 0);
    for file in others() {
        if names.is_empty()
            || users.len() >= limits::HEADER_USERS
            || opened >= limits::HEADER_MENTIONS
        {
            break;
        }
        let mentioned = names.iter().filter(|name| file.mentions(name));
        let items: Vec<Item<'p>> = mentioned
            .flat_map(|name| file.syntax().occurrences(name))
            .filter_map(Token::item)
            .collect();
        if items.is_empty() {
            continue;
        }
        opened += 1;
        let lanes = Lanes::new(file);
        if items.iter().any(|&item| lanes.may_use_lanes(item)) {
            users.push(file);
        }
        // Another header may give the constant a name of its own.
        let constants = items
            .iter()
            .filter(|item| item.kind() != ItemKind::Function && item.parameter_list().is_none());
        for name in
            constants.filter_map(|item| item.name()).map(Token::text).filter(|_| file.is_header())
        {
            if !names.contains(&name) && names.len() < limits::HEADER_MENTIONS {
                names.push(name);
            }
        }
    }
    users
}
