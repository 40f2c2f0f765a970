//! Reads `configure.ac`, and then the `Makefile.am` or `Makefile.in` files with what it found.

mod configure;
mod m4;
mod shell;

use rustc_hash::FxHashMap;

use self::configure::Configure;
use super::make::{self, Make};
use super::script::value::Value;
use super::script::{Config, Context, Dialect, Reading};
use super::{Truth, names};
use crate::paths;

pub(super) fn read(context: &Context<'_>, config: &Config, path: &str) -> Option<Reading> {
    let (listing, top) = (context.listing, paths::folder_of(path));
    let mut configure = Configure::default();
    for own in listing.below(top).map(|id| listing.path(id)) {
        let text =
            (paths::has_extension(own, &["m4"]) || **own == *path).then(|| context.read(own));
        // Most of these files are Libtool's and the like, which are long and decide nothing here.
        if let Some(text) = text.flatten().filter(|text| names::may_name_vendor(text)) {
            configure.learn(own, &text);
        }
    }
    let mut script = configure::Reader::start(context, config, configure, path, top)?;
    script.include(path);

    let mut reader = script.hand_over(Make::default());
    for name in ["top_srcdir", "abs_top_srcdir", "top_builddir", "abs_top_builddir"] {
        reader.assign(name.into(), Value::folder(top));
    }
    automake(&mut reader, top);
    for own in
        listing.below(top).map(|id| listing.path(id)).filter(|own| own.ends_with("/Makefile.am"))
    {
        if !reader.model.read.contains(own) && is_entered_unseen(context, own) {
            reader.split(Truth::Maybe, |reader| automake(reader, paths::folder_of(own)), |_| ());
        }
    }
    for template in listing.below(top).map(|id| listing.path(id)) {
        let source =
            template.strip_suffix("Makefile.in").map(|start| format!("{start}Makefile.am"));
        if source.is_some_and(|source| listing.find(&source).is_none()) {
            in_folder(&mut reader, template, make::compile_all);
        }
    }
    Some(reader.finish())
}

/// Whether the `Makefile.am` above this one does not name its folder, so that generated text must.
fn is_entered_unseen(context: &Context<'_>, path: &str) -> bool {
    let folder = paths::folder_of(path);
    let named = |above: &str| {
        let text = context.read(&paths::joined(above, "Makefile.am")?)?;
        let name = folder[above.len()..].trim_start_matches('/');
        Some(text.split_whitespace().any(|word| word == name))
    };
    !paths::ancestors(folder).skip(1).filter_map(named).any(|is_named| is_named)
}

/// Reads one Makefile, which shares nothing with the others, and then asks `conclude`.
fn in_folder<T>(
    reader: &mut make::Reader<'_>,
    path: &str,
    conclude: impl FnOnce(&mut make::Reader<'_>) -> T,
) -> T {
    let outer = std::mem::replace(&mut reader.folder, paths::folder_of(path).to_owned());
    reader.dialect = Make::default();
    reader.variables.push();
    for name in ["srcdir", "abs_srcdir"] {
        reader.assign(name.into(), Value::folder(&reader.folder));
    }
    reader.include(path);
    let conclusion = conclude(reader);
    reader.variables.pop();
    reader.folder = outer;
    conclusion
}

fn automake(reader: &mut make::Reader<'_>, folder: &str) {
    let path = paths::joined(folder, "Makefile.am").unwrap_or_default();
    let subfolders = in_folder(reader, &path, |reader| {
        compile_programs(reader);
        reader.variables.has("SUBDIRS").then(|| Make::variable(reader, &"SUBDIRS".into()))
    });
    for word in subfolders.unwrap_or_default().words {
        let inner = paths::joined(folder, &word.text).filter(|inner| inner.len() > folder.len());
        let Some(inner) = inner.filter(|inner| reader.context.listing.has_folder(inner)) else {
            continue;
        };
        reader.site = word.site.clone().unwrap_or_else(|| reader.site.clone());
        reader.enter_folder(&inner, word.when);
        reader.split(word.when, |reader| automake(reader, &inner), |_| ());
    }
}

/// Each `name_SOURCES` is compiled where a list of programs or libraries has that name.
fn compile_programs(reader: &mut make::Reader<'_>) {
    let variables = reader.variables.own_names();
    let mut wanted = FxHashMap::<String, Truth>::default();
    for list in
        variables.iter().filter(|name| name.ends_with("PROGRAMS") || name.ends_with("LIBRARIES"))
    {
        for product in Make::variable(reader, list).words {
            let known = wanted
                .entry(product.text.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
                .or_default();
            *known = known.or(product.when);
        }
    }
    let mut sources = Value::default();
    for name in &variables {
        if let Some(product) = name.strip_suffix("_SOURCES") {
            let product = product.trim_start_matches("nodist_").trim_start_matches("dist_");
            let is_wanted = wanted.get(product).copied().unwrap_or_default();
            sources.extend(Make::variable(reader, name).only_if(is_wanted));
        } else if name.ends_with("_HEADERS") {
            sources.extend(Make::variable(reader, name));
        } else if name.ends_with("FLAGS") {
            let flags = Make::variable(reader, name);
            reader.pass_flags(&flags);
        }
    }
    make::compile_with_suffix_rules(reader, &sources);
}
