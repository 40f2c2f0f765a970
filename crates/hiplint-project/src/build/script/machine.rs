//! Walks statements: branches, loops, calls and included files.

use std::rc::Rc;
use std::sync::Arc;

use hiplint_syntax::limits;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scopes::{CACHE, Change, Layer, PARENT, Scopes, cache_name};
use super::tree::{Action, Block, Call, Function, Name, Statement};
use super::value::{Value, Word};
use super::{Config, Context, Script};
use crate::Vendor;
use crate::build::Truth;
use crate::build::model::{Guard, Model, Place, Site};

/// What is particular to one build language.
pub trait Dialect: Sized {
    /// Its options that are named for CUDA stay on for AMD, as PyTorch's do.
    const CUDA_IS_ANY_GPU: bool = false;
    /// A function changes its caller's lists by adding to them.
    const SHARES_LISTS: bool = false;

    /// Gives the line at fault as its error.
    fn parse(text: &str) -> Result<Block, u32>;

    fn call(machine: &mut Machine<'_, Self>, call: &Rc<Call>) -> Value;

    fn variable(machine: &mut Machine<'_, Self>, name: &Name) -> Value {
        machine.lookup(name).unwrap_or_else(|| machine.by_name(name))
    }

    fn is_true(value: &Value) -> Truth {
        value.is_there()
    }
}

/// What one walk through a build gives.
#[derive(Default)]
pub struct Reading {
    pub model: Model,
    pub steps: usize,
    /// The settings that were seen to choose a vendor, each with the value that does so.
    pub choices: FxHashMap<(Vendor, Name), Rc<str>>,
}

/// How control moves through the present call or file.
#[derive(Default)]
struct Frame {
    /// Whether the caller gets here.
    outer: Truth,
    /// Whether the branches around the present block are taken.
    path: Truth,
    /// Whether the block gets as far as the present statement.
    live: Truth,
    /// Whether it has returned.
    left: Truth,
    result: Value,
    /// The variables that it has assigned, as against added to.
    locals: FxHashSet<Name>,
}

pub struct Machine<'p, D> {
    pub context: &'p Context<'p>,
    pub config: &'p Config,
    pub dialect: D,
    pub model: Model,
    pub choices: FxHashMap<(Vendor, Name), Rc<str>>,
    pub variables: Scopes,
    pub functions: FxHashMap<Name, (Rc<Function>, Rc<Script>)>,
    /// Where relative paths start.
    pub folder: String,
    /// The file that the present statement is in.
    pub script: Rc<Script>,
    pub site: Arc<Site>,
    guard: Option<Arc<Guard>>,
    fixed_line: Option<u32>,
    frame: Frame,
    /// The present branch has given up.
    has_failed: bool,
    /// How many undecided branches and `try` blocks are open.
    tentative: usize,
    running: Vec<*const Statement>,
    depth: usize,
    steps: usize,
}

impl<'p, D: Dialect> Machine<'p, D> {
    /// A machine that stands before the file at `path`, with relative paths starting in `folder`.
    pub fn start(
        context: &'p Context<'p>,
        config: &'p Config,
        dialect: D,
        path: &str,
        folder: &str,
    ) -> Option<Self> {
        Some(Self::before(context, config, dialect, context.script(path, D::parse)?, folder))
    }

    fn before(
        context: &'p Context<'p>,
        config: &'p Config,
        dialect: D,
        script: Rc<Script>,
        folder: &str,
    ) -> Self {
        let site = Site { place: Place { path: script.path.clone(), line: 0 }, guard: None };
        Self {
            context,
            config,
            dialect,
            model: Model::default(),
            choices: FxHashMap::default(),
            variables: Scopes::default(),
            functions: FxHashMap::default(),
            folder: folder.to_owned(),
            script,
            site: Arc::new(site),
            guard: None,
            fixed_line: None,
            frame: Frame::entered(Truth::Yes),
            has_failed: false,
            tentative: 0,
            running: Vec::new(),
            depth: 0,
            steps: 0,
        }
    }

    /// Goes on in another language, with the same variables.
    pub fn hand_over<E: Dialect>(self, dialect: E) -> Machine<'p, E> {
        let fresh = Machine::before(self.context, self.config, dialect, self.script, &self.folder);
        Machine {
            model: self.model,
            choices: self.choices,
            variables: self.variables,
            steps: self.steps,
            ..fresh
        }
    }

    pub fn finish(self) -> Reading {
        Reading { model: self.model, steps: self.steps, choices: self.choices }
    }

    /// Whether the build gets to the present statement.
    pub fn reach(&self) -> Truth {
        self.frame.outer.and(self.frame.path).and(self.frame.live)
    }

    /// Counts work, and returns whether there is time for it.
    pub fn spend(&mut self, steps: usize) -> bool {
        let had_time = self.steps <= self.config.max_steps;
        self.steps = self.steps.saturating_add(steps);
        if had_time && self.steps > self.config.max_steps {
            self.model.unfollowed.push((String::new(), self.site.place.clone()));
        }
        self.steps <= self.config.max_steps
    }

    /// Runs `inner`, unless too much is nested already.
    pub fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.depth == limits::BUILD_CALL_DEPTH || !self.spend(1) {
            return Value::unknown();
        }
        self.depth += 1;
        let value = inner(self);
        self.depth -= 1;
        value
    }

    pub fn lookup(&mut self, name: &str) -> Option<Value> {
        let value = self.variables.get(name)?.into_owned();
        Some(if self.spend(value.words.len()) { value } else { Value::unknown() })
    }

    pub fn assign(&mut self, name: Name, value: Value) {
        let value = if value.is_unknown() { self.by_name(&name) } else { value };
        if D::SHARES_LISTS {
            self.frame.locals.insert(name.clone());
        }
        self.variables.put(name, Some(value));
    }

    pub fn append(&mut self, name: Name, mut value: Value) {
        if self.guard.is_some() {
            value.words.iter_mut().for_each(|word| word.site = Some(self.site.clone()));
        }
        self.variables.apply(name, Change::Added(value));
    }

    /// Runs the file at `path` in the present scope, if there is one.
    pub fn include(&mut self, path: &str) {
        let Some(script) = self.context.script(path, D::parse) else { return };
        self.model.read.insert(script.path.clone());
        self.run_script(&script);
    }

    /// Gives what the script returns.
    pub fn run_script(&mut self, script: &Rc<Script>) -> Value {
        match &script.body {
            Ok(body) => self.enter(body, script).0,
            &Err(line) => {
                let place = Place { path: script.path.clone(), line };
                self.model.unfollowed.push((self.folder.clone(), place));
                Value::unknown()
            }
        }
    }

    /// Calls a function. `bind` sets its parameters.
    pub fn invoke(
        &mut self,
        (function, script): &(Rc<Function>, Rc<Script>),
        bind: impl FnOnce(&mut Self),
    ) -> Value {
        let run = |machine: &mut Self| {
            bind(machine);
            machine.enter(&function.body, script)
        };
        if function.is_macro {
            return run(self).0;
        }
        self.variables.push();
        let (result, mut locals) = run(self);
        locals.extend(function.parameters.iter().map(|(name, _)| name.clone()));
        self.leave_scope(|name| D::SHARES_LISTS && (!locals.contains(name) || name.contains('.')));
        result
    }

    /// Takes off the top layer of variables, apart from those that outlive it.
    pub fn leave_scope(&mut self, is_shared: impl Fn(&Name) -> bool) {
        let (handed, others): (Vec<_>, Vec<_>) =
            self.variables.pop().into_iter().partition(|(name, _)| name.starts_with(PARENT));
        for (name, value) in others {
            if name.starts_with(CACHE) || is_shared(&name) {
                self.variables.apply(name, value);
            }
        }
        for (name, value) in handed {
            self.variables.apply(name[PARENT.len_utf8()..].into(), value);
        }
    }

    /// Runs the body of a function or a file. One that is running already is not run again.
    fn enter(&mut self, body: &Block, script: &Rc<Script>) -> (Value, FxHashSet<Name>) {
        if self.running.iter().filter(|&&own| own == body.as_ptr()).count() > 1 {
            return (Value::unknown(), FxHashSet::default());
        }
        let frame = Frame::entered(self.reach());
        let frame = std::mem::replace(&mut self.frame, frame);
        let script = std::mem::replace(&mut self.script, script.clone());
        let site = self.site.clone();
        self.running.push(body.as_ptr());
        let result = self.nested(|machine| {
            machine.run(body);
            std::mem::take(&mut machine.frame.result)
        });
        self.running.pop();
        (self.script, self.site) = (script, site);
        (result, std::mem::replace(&mut self.frame, frame).locals)
    }

    /// Runs statements that were made from text, as part of the present one.
    pub fn run_in_place(&mut self, block: &Block) {
        let outer = self.fixed_line.replace(self.site.place.line);
        self.run(block);
        self.fixed_line = outer;
    }

    fn run(&mut self, block: &Block) {
        for statement in block {
            if self.has_failed || !self.frame.live.is_possible() || !self.spend(1) {
                break;
            }
            let line = self.fixed_line.unwrap_or(statement.line);
            let place = Place { path: self.script.path.clone(), line };
            self.site = Arc::new(Site { place, guard: self.guard.clone() });
            self.act(&statement.action);
        }
    }

    fn act(&mut self, action: &Action) {
        match action {
            Action::Evaluate(expression) => drop(self.evaluate(expression)),
            Action::Assign(name, value) => {
                let value = self.evaluate(value);
                self.assign(name.clone(), value);
            }
            Action::Append(name, value) => {
                let value = self.evaluate(value);
                if value.is_list || self.variables.is_list(name) {
                    self.append(name.clone(), value.into_list());
                } else {
                    let longer = D::variable(self, name).concat(value);
                    self.variables.put(name.clone(), Some(longer));
                }
            }
            Action::If { test, then, otherwise } => {
                let test = self.test(test);
                self.branch(test, |machine| machine.run(then), |machine| machine.run(otherwise));
            }
            Action::For { names, items, body } => {
                let mut items = self.evaluate(items);
                // A loop that only prints has no body here, and leaves just its last item behind.
                if body.is_empty() {
                    items.words.drain(..items.words.len().saturating_sub(1));
                }
                self.for_each(names, &items, |machine, _| {
                    let live = machine.frame.live;
                    machine.run(body);
                    machine.frame.live = live.and(!machine.frame.left);
                });
            }
            Action::Try { body, handler } => {
                self.tentative += 1;
                self.run(body);
                self.tentative -= 1;
                if std::mem::take(&mut self.has_failed) {
                    self.run(handler);
                }
            }
            Action::Define(function) => {
                let defined = (function.clone(), self.script.clone());
                self.functions.insert(function.name.clone(), defined);
            }
            Action::Return(value) => {
                let when = self.frame.path.and(self.frame.live);
                let value = self.evaluate(value).only_if(when);
                self.frame.result.add(value);
                self.frame.left = self.frame.left.or(when);
                self.frame.live = Truth::No;
            }
            Action::Continue => self.frame.live = Truth::No,
            Action::Fail => self.fail(),
        }
    }

    /// The build gives up here. If it surely does, reading goes on, since we may have misread it.
    pub fn fail(&mut self) {
        if self.tentative > 0 {
            self.has_failed = true;
        } else if self.reach() == Truth::Yes {
            self.model.failure.get_or_insert_with(|| self.site.place.clone());
        }
    }

    /// Runs `body` for each word, as far as it is there, with `names` set to it.
    pub fn for_each(
        &mut self,
        names: &[Name],
        items: &Value,
        mut body: impl FnMut(&mut Self, &Word),
    ) {
        for words in items.words.chunk_by(|a, b| a.when == b.when) {
            let turns = |machine: &mut Self| {
                for word in words {
                    if !machine.spend(1) {
                        break;
                    }
                    let item = || Some(Value::from_iter([word.surely()]));
                    names.iter().for_each(|name| machine.variables.put(name.clone(), item()));
                    body(machine, word);
                }
            };
            self.split(words[0].when, turns, |_| ());
        }
    }

    /// Takes the branches of the condition at the present statement.
    pub fn branch(
        &mut self,
        test: Truth,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let site = self.site.clone();
        for (is_else, when) in [(false, test), (true, !test)] {
            let known = self.model.branches.entry((site.place.clone(), is_else)).or_default();
            *known = known.or(when);
        }
        let outer = self.guard.clone();
        let guard = |is_else| Arc::new(Guard { site: site.clone(), is_else });
        self.split(
            test,
            |machine| machine.guarded(guard(false), test, then),
            |machine| machine.guarded(guard(true), !test, otherwise),
        );
        (self.guard, self.site) = (outer, site);
    }

    fn guarded(&mut self, guard: Arc<Guard>, when: Truth, branch: impl FnOnce(&mut Self)) {
        self.guard = Some(guard.clone());
        branch(self);
        if self.has_failed && when < Truth::Yes {
            self.model.dead_ends.insert((guard.site.place.clone(), guard.is_else));
        }
    }

    /// Runs what is possible of the two, and joins what they make of the variables.
    pub fn split(
        &mut self,
        test: Truth,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        match test {
            Truth::Yes => return then(self),
            Truth::No => return otherwise(self),
            _ => {}
        }
        let (then, otherwise) = (self.attempt(test, then), self.attempt(!test, otherwise));
        let (layer, live) = match (then, otherwise) {
            (None, None) => return self.fail(),
            (Some(only), None) | (None, Some(only)) => only,
            (Some((then, then_live)), Some((otherwise, else_live))) => {
                (self.join(test, then, otherwise), test.select(then_live, else_live))
            }
        };
        layer.into_iter().for_each(|(name, change)| self.variables.apply(name, change));
        self.frame.live = self.frame.live.and(live);
    }

    /// What a branch sets and whether it gets to its end, unless it gives up.
    fn attempt(&mut self, when: Truth, branch: impl FnOnce(&mut Self)) -> Option<(Layer, Truth)> {
        let (path, live) = (self.frame.path, self.frame.live);
        (self.frame.path, self.frame.live) = (path.and(live).and(when), Truth::Yes);
        self.tentative += 1;
        self.variables.push();
        branch(self);
        let outcome = (self.variables.pop(), self.frame.live);
        self.tentative -= 1;
        (self.frame.path, self.frame.live) = (path, live);
        (!std::mem::take(&mut self.has_failed)).then_some(outcome)
    }

    fn join(&mut self, test: Truth, then: Layer, mut otherwise: Layer) -> Layer {
        let mut pairs: Vec<_> = then
            .into_iter()
            .map(|(name, own)| (otherwise.remove(&name), Some(own), name))
            .collect();
        pairs.extend(otherwise.into_iter().map(|(name, other)| (Some(other), None, name)));
        let mut joined = Layer::default();
        for (other, own, name) in pairs {
            let change = match (own, other) {
                (Some(Change::Added(own)), Some(Change::Added(other))) => {
                    Change::Added(Value::select(test, own, other))
                }
                (Some(Change::Added(own)), None) => Change::Added(own.only_if(test)),
                (None, Some(Change::Added(other))) => Change::Added(other.only_if(!test)),
                (Some(Change::Unset) | None, Some(Change::Unset) | None) => Change::Unset,
                (own, other) => {
                    let [own, other] = [own, other].map(|change| self.after(&name, change));
                    self.spend(4 * (own.words.len() + other.words.len()));

                    Change::Set(Value::select(test, own, other))
                }
            };
            joined.insert(name, change);
        }
        joined
    }

    fn after(&mut self, name: &str, change: Option<Change>) -> Value {
        let name = name.trim_start_matches(PARENT);
        let cached = |machine: &mut Self| machine.lookup(&cache_name(name));
        let mut before = || self.lookup(name).or_else(|| cached(self)).unwrap_or_default();
        match change {
            Some(Change::Set(value)) => value,
            Some(Change::Unset) => cached(self).unwrap_or_default(),
            Some(Change::Added(more)) => {
                let mut list = before();
                list.add(more);
                list
            }
            None => before(),
        }
    }
}

impl Frame {
    fn entered(outer: Truth) -> Self {
        Self { outer, path: Truth::Yes, live: Truth::Yes, ..Self::default() }
    }
}
