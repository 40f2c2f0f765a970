//! Reads the `BUILD` files of a Bazel workspace.
//!
//! Bazel builds what it is asked for. A target is for a vendor if its rule, its tags or what it
//! depends on say so, and it cannot be built on a machine without that vendor's platform.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Compiler, Site};
use super::python::{library, parse};
use super::script::tree::{Block, Call, Expr};
use super::script::value::{Value, Word, rooted};
use super::script::{Config, Context, Dialect, Machine, Reading, compiler_in};
use super::{Truth, names};
use crate::{Vendor, paths};

struct Target {
    /// Its package and name, as a whole path.
    label: Rc<str>,
    /// A `filegroup` only gathers files.
    compiles: bool,
    compiler: Compiler,
    sources: Value,
    dependencies: Value,
    defines: Value,
    flags: Value,
    /// The vendors whose platforms it needs.
    needs: Vec<Vendor>,
    site: Arc<Site>,
}

#[derive(Default)]
struct Bazel {
    workspace: String,
    targets: Vec<Target>,
    /// What the branches for other builds name.
    passed_over: FxHashSet<Rc<str>>,
}

type Reader<'p> = Machine<'p, Bazel>;

pub(super) fn read(
    context: &Context<'_>,
    config: &Config,
    workspace: &str,
    files: &[&str],
) -> Option<Reading> {
    let dialect = Bazel { workspace: workspace.to_owned(), ..Bazel::default() };
    let has_code = |path: &&&str| {
        context.read(path).is_some_and(|text| text.contains(".c") || text.contains(".h"))
    };
    let files: Vec<&str> = files.iter().filter(has_code).copied().collect();
    let mut reader = Reader::start(context, config, dialect, files.first()?, workspace)?;
    for path in files {
        reader.folder = paths::folder_of(path).to_owned();
        reader.variables.push();
        reader.include(path);
        reader.variables.pop();
    }
    compile_targets(&mut reader);
    Some(reader.finish())
}

impl Dialect for Bazel {
    const SHARES_LISTS: bool = true;

    fn parse(text: &str) -> Result<Block, u32> {
        parse::parse(text)
    }

    fn call(reader: &mut Reader<'_>, call: &Rc<Call>) -> Value {
        match &*call.name {
            "load" => {
                let label = reader.argument(call, 0);
                if let Some(path) = reader.path(labels(reader, &label).likeliest()) {
                    library::import(reader, &path);
                }
                Value::default()
            }
            "glob" => {
                let included =
                    reader.keyword(call, "include").unwrap_or_else(|| reader.argument(call, 0));
                let excluded = reader.keyword(call, "exclude").unwrap_or_default();
                let excluded = reader.glob(&excluded);
                reader.glob(&included).without(&excluded)
            }
            "select" => select(reader, call),
            name if name.starts_with("if_") => {
                let holds = condition(reader, name);
                let [then, otherwise] = [(0, "if_true"), (1, "if_false")]
                    .map(|(at, name)| call.arguments.get(at).or(call.keyword(name)));
                let mut chosen = branch(reader, then, holds);
                chosen.add(branch(reader, otherwise, !holds));
                chosen
            }
            _ if call.keyword("name").is_some()
                && (call.keyword("srcs").is_some()
                    || !reader.functions.contains_key(&call.name)) =>
            {
                add_target(reader, call);
                Value::default()
            }
            _ => library::call(reader, call)
                .or_else(|| library::invoke(reader, call))
                .unwrap_or_else(Value::unknown),
        }
    }
}

/// A setting such as `@local_config_cuda//:is_cuda_enabled`, or a helper such as `if_rocm`.
fn condition(reader: &mut Reader<'_>, name: &str) -> Truth {
    let is_negated = names::meaning(name).is_some_and(|meaning| meaning.is_negated);
    if is_negated { !reader.probe(name) } else { reader.probe(name) }
}

fn branch(reader: &mut Reader<'_>, value: Option<&Expr>, holds: Truth) -> Value {
    let value = reader.evaluate_all(value);
    if !holds.is_possible() {
        let labels = labels(reader, &value).words.into_iter().map(|word| word.text);
        reader.dialect.passed_over.extend(labels);
    }
    value.only_if(holds)
}

fn select(reader: &mut Reader<'_>, call: &Call) -> Value {
    let Some(Expr::Call(choices)) = call.arguments.first() else { return reader.argument(call, 0) };
    let (mut chosen, mut is_any, mut default) = (Value::default().into_list(), Truth::No, None);
    for pair in choices.arguments.chunks(2) {
        match reader.evaluate(&pair[0]).likeliest() {
            "//conditions:default" => default = pair.get(1),
            setting => {
                let holds = condition(reader, setting);
                chosen.extend(branch(reader, pair.get(1), holds));
                is_any = is_any.or(holds);
            }
        }
    }
    chosen.extend(branch(reader, default, !is_any));
    chosen
}

/// Each label as a whole path. Those of other repositories keep their `@`.
fn labels(reader: &Reader<'_>, labels: &Value) -> Value {
    labels.map(|label| {
        let (base, name) = match label.strip_prefix("//") {
            Some(own) if own.contains(':') => (&reader.dialect.workspace, own.replace(':', "/")),
            Some(own) => (&reader.dialect.workspace, format!("{own}/{}", paths::file_name(own))),
            None if label.starts_with(|c: char| c == '@' || c.is_control()) => {
                return label.to_owned();
            }
            None => (&reader.folder, label.trim_start_matches(':').to_owned()),
        };
        paths::joined(base, &name).map_or(name, |path| rooted(&path))
    })
}

fn add_target(reader: &mut Reader<'_>, call: &Call) {
    let mut all =
        |names: &[&str]| reader.evaluate_all(names.iter().filter_map(|name| call.keyword(name)));
    let [name, sources, dependencies, defines, flags, tags] = [
        &["name"][..],
        &["srcs", "hdrs", "textual_hdrs"],
        &["deps", "implementation_deps", "actual"],
        &["defines", "local_defines"],
        &["copts"],
        &["tags"],
    ]
    .map(&mut all);
    let sure = |word: &&Word| word.when == Truth::Yes;
    let tags = tags.words.iter().filter(sure).filter(|tag| tag.text.ends_with("only"));
    let foreign = dependencies.words.iter().filter(sure).filter(|own| own.text.starts_with('@'));
    // Only the repository's name counts: a library's CUDA folder may hold stubs for all builds.
    let repositories = foreign.map(|own| own.text.split('/').next().unwrap_or_default());
    let texts: Vec<&str> =
        tags.map(|tag| &*tag.text).chain(repositories).chain([&*call.name]).collect();
    let target = Target {
        label: labels(reader, &name).likeliest().into(),
        compiles: !matches!(&*call.name, "filegroup" | "genrule") && !call.name.starts_with("py"),
        compiler: Compiler::of(names::vendor_in(&call.name).or(compiler_in(&flags))),
        sources: labels(reader, &sources),
        dependencies: labels(reader, &dependencies),
        needs: texts.into_iter().filter_map(|text| reader.notice(text)).collect(),
        defines,
        flags,
        site: reader.site.clone(),
    };
    if let Some(command) = reader.keyword(call, "cmd") {
        reader.run_tool(&command);
    }
    reader.dialect.targets.push(target);
}

/// Whether this build may ask for each target: it is for the vendor, or nothing names it, or a
/// target that the build may ask for depends on it.
fn wanted(
    reader: &Reader<'_>,
    targets: &[Target],
    by_label: &FxHashMap<Rc<str>, usize>,
) -> Vec<bool> {
    let named = |at: usize| {
        let words = targets[at].dependencies.words.iter().chain(&targets[at].sources.words);
        words.filter_map(|word| by_label.get(&word.text).copied())
    };
    let has_dependents: FxHashSet<usize> = (0..targets.len()).flat_map(named).collect();
    let is_goal = |&at: &usize| match &targets[at].needs[..] {
        [] => {
            !has_dependents.contains(&at)
                && !reader.dialect.passed_over.contains(&targets[at].label)
        }
        needs => needs.iter().any(|&vendor| reader.has(vendor)),
    };
    let (mut pending, mut is_wanted): (Vec<usize>, _) =
        ((0..targets.len()).filter(is_goal).collect(), vec![false; targets.len()]);
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut is_wanted[at], true) {
            pending.extend(named(at));
        }
    }
    is_wanted
}

fn compile_targets(reader: &mut Reader<'_>) {
    let mut targets = std::mem::take(&mut reader.dialect.targets);
    let by_label: FxHashMap<Rc<str>, usize> =
        targets.iter().map(|own| own.label.clone()).zip(0..).collect();
    let mut dependents = vec![Vec::new(); targets.len()];
    for (at, target) in targets.iter().enumerate() {
        let sure = target.dependencies.words.iter().filter(|word| word.when == Truth::Yes);
        sure.filter_map(|word| by_label.get(&word.text))
            .for_each(|&other| dependents[other].push(at));
    }
    let mut pending: Vec<(usize, Vendor)> = (0..targets.len())
        .flat_map(|at| targets[at].needs.iter().map(move |&vendor| (at, vendor)))
        .collect();
    while let Some((at, vendor)) = pending.pop() {
        for &dependent in &dependents[at] {
            if !targets[dependent].needs.contains(&vendor) {
                targets[dependent].needs.push(vendor);
                pending.push((dependent, vendor));
            }
        }
    }
    let is_wanted = wanted(reader, &targets, &by_label);
    for (target, _) in
        targets.iter().zip(is_wanted).filter(|(target, is_wanted)| target.compiles && *is_wanted)
    {
        let is_built = match target.needs.iter().filter(|&&vendor| reader.has(vendor)).count() {
            0 if !target.needs.is_empty() => continue,
            count if count > 0 && count == target.needs.len() => Truth::Yes,
            _ => Truth::Maybe,
        };
        reader.site = target.site.clone();
        let mut sources = target.sources.clone();
        for word in &target.sources.words {
            let group = by_label.get(&word.text).map(|&at| targets[at].sources.clone());
            sources.extend(group.unwrap_or_default().only_if(word.when));
        }
        reader.compile(&sources.only_if(is_built), target.compiler);
        reader.define_all(&target.defines.clone().only_if(is_built));
        reader.pass_flags(&target.flags.clone().only_if(is_built));
    }
}
