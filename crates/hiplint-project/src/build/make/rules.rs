//! Follows a Makefile's rules from its goals down to the sources, and to the compiler of each.

use std::rc::Rc;
use std::sync::Arc;

use hiplint_syntax::limits;
use rustc_hash::FxHashMap;

use super::functions::stem;
use super::{Make, Reader};
use crate::build::model::{Compiler, FlagReach, Site};
use crate::build::script::tree::Call;
use crate::build::script::value::{Value, Word, rooted};
use crate::build::script::{Dialect, compiler_in};
use crate::build::{Truth, names};
use crate::sources::is_source;
use crate::{Vendor, paths};

/// The extensions that Make compiles with no rule.
const BUILT_IN: [&str; 3] = ["c", "cc", "cpp"];

#[derive(Default)]
pub(super) struct Rules {
    all: Vec<Rule>,
    /// Flags that are set for some targets alone.
    flags: Vec<Rc<Call>>,
    /// A file that it includes is missing.
    pub(super) may_lack_some: bool,
}

#[derive(Clone)]
struct Rule {
    targets: Value,
    prerequisites: Value,
    /// That of a static pattern rule.
    pattern: Option<Rc<str>>,
    recipe: Vec<(Rc<Call>, Truth)>,
    when: Truth,
    site: Arc<Site>,
}

pub(super) fn add_rule(reader: &mut Reader<'_>, call: &Call) {
    let [mut targets, mut prerequisites, pattern] = [0, 1, 2].map(|at| reader.argument(call, at));
    // `.cu.o:` is the old way to write `%.o: %.cu`.
    if let Some((from, to)) =
        targets.likeliest().strip_prefix('.').and_then(|own| own.split_once('.'))
        && !to.contains('/')
        && prerequisites.words.is_empty()
    {
        (targets, prerequisites) =
            (Value::text(&format!("%.{to}")), Value::text(&format!("%.{from}")));
    }
    let pattern = pattern.first().map(|pattern| pattern.text.clone());
    let (when, site) = (reader.reach(), reader.site.clone());
    reader.dialect.rules.all.push(Rule {
        targets,
        prerequisites,
        pattern,
        recipe: Vec::new(),
        when,
        site,
    });
}

pub(super) fn add_recipe(reader: &mut Reader<'_>, call: &Rc<Call>) {
    let when = reader.reach();
    if let Some(rule) = reader.dialect.rules.all.last_mut() {
        rule.recipe.push((call.clone(), when));
    }
}

pub(super) fn add_flags(reader: &mut Reader<'_>, call: &Rc<Call>) {
    reader.dialect.rules.flags.push(call.clone());
}

/// What a rule's recipe does.
#[derive(Clone, Default)]
struct Step {
    compiler: Option<Compiler>,
    translates: bool,
    /// How many of the rule's prerequisites it takes, through `$<` or `$^`.
    prerequisites: usize,
    /// The sources that it names outright.
    sources: Value,
    /// In the model.
    target: Option<usize>,
}

struct Graph {
    rules: Vec<Rule>,
    steps: Vec<Option<Step>>,
    by_target: FxHashMap<Rc<str>, Vec<usize>>,
    patterns: Vec<(Rc<str>, usize)>,
    visited: FxHashMap<Rc<str>, Truth>,
    search_path: Vec<Word>,
    has_compiled: bool,
}

pub(in crate::build) fn compile_all(reader: &mut Reader<'_>) {
    if !compile_goals(reader) {
        return compile_variables(reader);
    }
    // A source that a condition puts on a list is meant for something, though we lost its track.
    for name in reader.variables.own_names() {
        let is_lost = |word: &Word| {
            let is_conditional = word.site.as_ref().is_some_and(|site| site.guard.is_some());
            let id = (is_conditional && is_source(&word.text))
                .then(|| reader.find(&word.text))
                .flatten();
            id.is_some_and(|id| !reader.model.sources.contains_key(&id))
        };
        let listed = reader.variables.get(&name).unwrap_or_default().into_owned();
        let lost = listed.filter(|word| is_lost(word).into()).only_if(Truth::OffByDefault);
        reader.compile(&lost, Compiler::Other);
    }
}

/// Returns whether any rule compiles a source.
fn compile_goals(reader: &mut Reader<'_>) -> bool {
    let mut graph = Graph::new(reader);
    let mut goals = Vec::new();
    for rule in graph.rules.iter().filter(|rule| rule.pattern.is_none()) {
        for target in
            rule.targets.words.iter().filter(|t| !t.text.contains('%') && !t.text.starts_with('.'))
        {
            // A rule for an object file is no sign that anything wants it.
            let is_object = paths::has_extension(&target.text, &["o", "obj", "lo", "d"]);
            let is_wanted = match (goals.is_empty() || &*target.text == "all", is_object) {
                (true, _) => Truth::Yes,
                (_, true) if rule.recipe.is_empty() => continue,
                (_, true) => Truth::OffByDefault,
                _ => Truth::Maybe,
            };
            goals.push(Word { when: is_wanted.and(rule.when).and(target.when), ..target.clone() });
        }
    }
    goals.sort_by_key(|goal| !goal.when);
    goals.iter().for_each(|goal| graph.make(reader, goal));
    for at in 0..graph.rules.len() {
        // Such a rule is a fact about the build, even where we lose track of what wants it.
        if graph.steps[at].is_none() && graph.rules[at].targets.likeliest().contains('%') {
            graph.step(reader, at, false);
        }
    }
    for call in std::mem::take(&mut reader.dialect.rules.flags) {
        let flags = reader.argument(&call, 0).only_if(Truth::Maybe);
        reader.pass_flags(&flags);
    }
    reader.model.is_open |= reader.dialect.rules.may_lack_some;
    graph.has_compiled
}

/// For Automake, which makes the objects of these sources by the rules for their extensions.
pub(in crate::build) fn compile_with_suffix_rules(reader: &mut Reader<'_>, sources: &Value) {
    let mut graph = Graph::new(reader);
    for source in &sources.words {
        let takes = |&(_, at): &(Rc<str>, usize)| {
            graph.rules[at]
                .prerequisites
                .first()
                .is_some_and(|own| stem(&own.text, &source.text).is_some())
        };
        let rule = graph.patterns.iter().rfind(|own| takes(own)).map(|&(_, at)| at);
        let compiler = rule.and_then(|at| graph.step(reader, at, true).compiler);
        reader.site = source.site.clone().unwrap_or_else(|| reader.site.clone());
        reader.compile(&Value::from_iter([source.clone()]), compiler.unwrap_or(Compiler::Other));
    }
}

/// For a Makefile whose rules stand in a file that we lack: its lists of sources are all there is.
fn compile_variables(reader: &mut Reader<'_>) {
    let names = reader.variables.own_names();
    let tools = ["CC", "CXX"].map(|name| Make::variable(reader, &name.into()));
    let compiler = Compiler::of(tools.iter().find_map(compiler_in));
    let is_sure = if compiler == Compiler::Other { Truth::Maybe } else { Truth::OnByDefault };
    for name in names
        .iter()
        .filter(|name| names::vendor_in(name).is_none_or(|v| reader.has(v)))
        .collect::<Vec<_>>()
    {
        let value = Make::variable(reader, name);
        reader.pass_flags(&value);
        let compiler = Some(Compiler::of(compiler_in(&value)))
            .filter(|&own| own != Compiler::Other)
            .unwrap_or(compiler);
        if compiler == Compiler::Hip {
            reader.notice("HIP");
        }
        for word in value.words.into_iter().filter(|word| is_source(&word.text)) {
            reader.site = word.site.clone().unwrap_or_else(|| reader.site.clone());
            reader.compile(&Value::from_iter([word]).only_if(is_sure), compiler);
        }
    }
}

/// Whether a program's name is that of a C or C++ compiler: `g++-12`, `mpicxx`, `$(HOST_CC)`.
fn is_compiler(word: &Word) -> bool {
    let name = paths::file_name(&word.text).to_ascii_lowercase();
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    !name.contains('.') && ["cc", "cxx", "++", "clang"].iter().any(|end| name.ends_with(end))
}

impl Graph {
    fn new(reader: &mut Reader<'_>) -> Self {
        let rules = reader.dialect.rules.all.clone();
        let (mut by_target, mut patterns) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (at, rule) in rules.iter().enumerate() {
            for target in &rule.targets.words {
                match target.text.contains('%') {
                    true if rule.recipe.is_empty() => {}
                    true => patterns.push((plain(&target.text), at)),
                    false => by_target.entry(plain(&target.text)).or_default().push(at),
                }
            }
        }
        let search_path = Make::variable(reader, &"VPATH".into()).split(":").words;
        let steps = vec![None; rules.len()];
        Self {
            rules,
            steps,
            by_target,
            patterns,
            visited: FxHashMap::default(),
            search_path,
            has_compiled: false,
        }
    }

    /// `is_used` says that something wants the rule, so that its flags count.
    fn step(&mut self, reader: &mut Reader<'_>, at: usize, is_used: bool) -> Step {
        if let Some(step) = &self.steps[at] {
            return step.clone();
        }
        let (rule, mut step) = (&self.rules[at], Step::default());
        reader.site = rule.site.clone();
        for (call, when) in &rule.recipe {
            let line = reader.argument(call, 0).only_if(*when);
            reader.spend(8 * line.words.len());
            let program = line.likeliest().trim_start_matches(['@', '-']);
            if matches!(program, "echo" | "printf" | "rm" | "cp" | "install") {
                continue;
            }
            let translates = reader.run_tool(&line);
            step.translates |= translates;
            let has = |signs: &[&str]| {
                line.words.iter().any(|word| signs.iter().any(|sign| word.text.contains(sign)))
            };
            let taken =
                if has(&["$^", "$+", "$?"]) { usize::MAX } else { usize::from(has(&["$<", "$*"])) };
            step.prerequisites = step.prerequisites.max(taken);
            enter_folders(reader, &line);
            let vendor = compiler_in(&line);
            // The shell chooses the files, and which ones cannot be told.
            let is_shell = |word: &Word| {
                &*word.text == "cd"
                    || word.text.contains("$(")
                    || word.text.contains("${")
                    || &*word.text == "for"
            };
            if is_used
                && (translates || vendor == Some(Vendor::Amd))
                && line.words.iter().any(is_shell)
            {
                reader.model.unfollowed.push((reader.folder.clone(), rule.site.place.clone()));
            }
            let compiles = |word: &Word| is_compiler(word) || &*word.text == "-c";
            if vendor.is_some() || line.words.iter().take(12).any(compiles) {
                let compiler = Compiler::of(vendor);
                if compiler == Compiler::Hip {
                    reader.notice("HIP");
                }
                if is_used && compiler.serves(reader.config.vendor) {
                    reader.pass_flags(&line);
                    let target = *step.target.get_or_insert_with(|| reader.new_target());
                    reader.keep_flags(Some(target), FlagReach::All, &line);
                }
                step.compiler = step.compiler.filter(|_| vendor.is_none()).or(Some(compiler));
                step.sources.extend(line.filter(|word| is_source(&word.text).into()));
            }
        }
        self.steps[at].insert(step).clone()
    }

    /// Brings a target up to date, in the builds that want it.
    fn make(&mut self, reader: &mut Reader<'_>, target: &Word) {
        let name = plain(&target.text);
        let known = self.visited.entry(name.clone()).or_default();
        if *known >= target.when || !reader.spend(self.patterns.len() + 1) {
            return;
        }
        *known = target.when;
        let own = self.by_target.get(&name).cloned().unwrap_or_default();
        let mut prerequisites = Value::default();
        for &at in &own {
            let Rule { prerequisites: listed, pattern, when, .. } = &self.rules[at];
            let listed = match pattern.as_ref().and_then(|pattern| stem(&plain(pattern), &name)) {
                Some(stem) => listed.map(|text| text.replacen('%', stem, 1)),
                None => listed.clone(),
            };
            prerequisites.extend(listed.only_if(*when));
        }
        let mut recipes: Vec<_> =
            own.into_iter().filter(|&at| !self.rules[at].recipe.is_empty()).collect();
        if recipes.is_empty() && !self.exists(reader, &name) {
            match self.by_pattern(reader, &name, limits::PATTERN_RULE_CHAIN) {
                Some((at, source)) => {
                    recipes.push(at);
                    prerequisites.words.splice(0..0, source.words);
                }
                None => self.by_built_in_rule(reader, target, &name),
            }
        }
        // The line that lists an object says more than the pattern rule that makes it.
        let inherit = |word: Word| Word {
            site: target.site.clone().or(word.site),
            when: word.when.and(target.when),
            ..word
        };
        let is_object = paths::has_extension(&name, &["o", "obj", "lo"]);
        let prerequisites: Value = match is_object {
            true => prerequisites.words.into_iter().map(inherit).collect(),
            false => prerequisites.only_if(target.when),
        };
        reader.spend(8 * prerequisites.words.len());
        for at in recipes {
            let Step { compiler, translates, prerequisites: taken, sources, target: own } =
                self.step(reader, at, true);
            reader.site = self.rules[at].site.clone();
            let given = prerequisites.words.iter().filter(|word| is_source(&word.text));
            let mut inputs: Value = given.take(taken).cloned().collect();
            inputs.extend(sources.only_if(target.when));
            let inputs = self.located(reader, inputs).only_if(self.rules[at].when);
            if translates {
                let mut line = Value::text("hipify");
                line.extend(inputs);
                reader.run_tool(&line);
            } else if let Some(compiler) = compiler {
                own.into_iter().for_each(|own| reader.add_to_target(own, &inputs));
                self.compile(reader, inputs, compiler);
            }
        }
        for prerequisite in prerequisites
            .words
            .iter()
            .filter(|word| !is_source(&word.text) || reader.find(&word.text).is_none())
            .collect::<Vec<_>>()
        {
            reader.model.is_open |= prerequisite.is_hole() && prerequisite.when >= Truth::Maybe;
            reader.nested(|reader| {
                self.make(reader, prerequisite);
                Value::default()
            });
        }
    }

    fn compile(&mut self, reader: &mut Reader<'_>, inputs: Value, compiler: Compiler) {
        // A header among the prerequisites is no input of the compiler's.
        let is_header = |word: &Word| {
            reader.find(&word.text).is_some_and(|id| reader.context.listing.is_header(id))
        };
        let mut sources = inputs.filter(|word| (!is_header(word)).into());
        // Whoever asks for a goal that calls a vendor's compiler means that vendor.
        for word in sources
            .words
            .iter_mut()
            .filter(|word| word.when == Truth::Maybe && compiler == Compiler::Hip)
        {
            word.when = Truth::Maybe.or(reader.reach().and(Truth::OnByDefault));
        }
        self.has_compiled |= !sources.words.is_empty();
        reader.compile(&sources, compiler);
    }

    fn by_built_in_rule(&mut self, reader: &mut Reader<'_>, target: &Word, name: &str) {
        let base = name.strip_suffix(".o").unwrap_or(name);
        let sources = BUILT_IN.map(|extension| format!("{base}.{extension}"));
        let Some(source) = sources.iter().find(|source| self.locate(reader, source).is_some())
        else {
            return;
        };
        let (tool, flags) =
            if source.ends_with(".c") { ("CC", "CFLAGS") } else { ("CXX", "CXXFLAGS") };
        let mut line = Value::default();
        [tool, flags, "CPPFLAGS"]
            .iter()
            .for_each(|&name| line.extend(Make::variable(reader, &name.into())));
        reader.site = target.site.clone().unwrap_or_else(|| reader.site.clone());
        reader.pass_flags(&line);
        let source = self.located(reader, Value::from_iter([target.with_text(&**source)]));
        let own = reader.new_target();
        reader.keep_flags(Some(own), FlagReach::All, &line);
        reader.add_to_target(own, &source);
        self.compile(reader, source, Compiler::of(compiler_in(&line)));
    }

    /// The pattern rule that can make `name`, and its prerequisites for that.
    fn by_pattern(
        &self,
        reader: &mut Reader<'_>,
        name: &str,
        depth: usize,
    ) -> Option<(usize, Value)> {
        if depth == 0 || !reader.spend(self.patterns.len()) {
            return None;
        }
        let mut best: Option<(usize, Value)> = None;
        for (pattern, at) in &self.patterns {
            let file = paths::file_name(name);
            let (folder, own) = if pattern.contains('/') {
                ("", name)
            } else {
                (&name[..name.len() - file.len()], file)
            };
            let Some(stem) = stem(pattern, own) else { continue };
            let filled = |text: &str| match text.contains('%') {
                true => format!("{folder}{}", text.replacen('%', stem, 1)),
                false => text.to_owned(),
            };
            let rule = &self.rules[*at];
            let Some(first) = rule.prerequisites.words.iter().find(|word| word.text.contains('%'))
            else {
                continue;
            };
            let source = plain(&filled(&first.text));
            let can_be_had = self.exists(reader, &source)
                || self.by_target.contains_key(&source)
                || (&**pattern != "%" && self.by_pattern(reader, &source, depth - 1).is_some());
            if can_be_had
                && best.as_ref().is_none_or(|(known, _)| self.rules[*known].when < rule.when)
            {
                best = Some((*at, rule.prerequisites.map(filled)));
            }
        }
        best
    }

    fn exists(&self, reader: &Reader<'_>, name: &str) -> bool {
        is_source(name) && self.locate(reader, name).is_some()
    }

    fn locate(&self, reader: &Reader<'_>, name: &str) -> Option<crate::FileId> {
        let mut elsewhere = self.search_path.iter();
        reader.find(name).or_else(|| {
            elsewhere.find_map(|folder| reader.find(&format!("{}/{name}", folder.text)))
        })
    }

    fn located(&self, reader: &Reader<'_>, sources: Value) -> Value {
        let listing = reader.context.listing;
        sources.map(|name| {
            self.locate(reader, name).map_or_else(|| name.to_owned(), |id| rooted(listing.path(id)))
        })
    }
}

/// A target's name, as Make compares it.
fn plain(name: &str) -> Rc<str> {
    name.trim_start_matches("./").replace("/./", "/").replace("//", "/").into()
}

/// A line that runs Make again enters the folders that it names.
fn enter_folders(reader: &mut Reader<'_>, line: &Value) {
    if !line.words.iter().any(|word| word.text.trim_start_matches(['@', '(', '+']) == "make") {
        return;
    }
    for word in &line.words {
        let name = word.text.trim_matches([';', '(', ')']);
        if let Some(id) = reader.find(&format!("{name}/Makefile")).filter(|_| word.is_known()) {
            let folder = paths::folder_of(reader.context.listing.path(id));
            reader.enter_folder(folder, word.when);
        }
    }
}
