//! Whether a macro is defined in each build, and with what value.

use hiplint_mappings::platform::{self, PlatformMacro};
use hiplint_syntax::condition::MacroState::{self, Defined, Undefined, Unknown};
use hiplint_syntax::condition::{self, Value};
use hiplint_syntax::{ItemKind, Token, limits};
use rustc_hash::FxHashMap;

use super::branches::Depth;
use super::{Build, Presence, Switch};
use crate::{Definitions, File, FileKind, NameHash, Route, Vendor};

const SET: MacroState = Defined(Value::exactly(1));

/// Answers for the conditions of one file.
pub struct Macros<'p> {
    file: File<'p>,
    depth: Depth,
    known: FxHashMap<&'p str, Known<'p>>,
}

#[derive(Clone)]
struct Known<'p> {
    platform: Option<PlatformMacro>,
    switch: Option<Switch>,
    definitions: Definitions<'p>,
}

impl<'p> File<'p> {
    /// The macros that this file's conditions see.
    pub fn macros(self) -> Macros<'p> {
        Macros::new(self, Depth::of(self))
    }

    /// Whether a macro is one by which code tells that it is being built for AMD, or for NVIDIA.
    pub fn is_platform_test(self, name: &str) -> bool {
        use PlatformMacro::*;
        match platform::find(name) {
            Some(
                SomeNvidia
                | CudaCompiler
                | CudaArchitecture { .. }
                | CudaVersion { .. }
                | CudaHeader { .. },
            ) => false,
            Some(_) => true,
            None => matches!(self.switch(name), Some(Switch::Platform(_) | Switch::Feature(_))),
        }
    }

    /// Whether the project gives AMD builds a vendor's macro itself, in a header or with a flag.
    pub fn supplies_macro(self, name: &str) -> bool {
        let sets_it = |build_file: File<'_>| {
            let mut lines = build_file.text().lines().filter(|line| line.contains(name));
            lines.any(|line| is_flag_for(name, line))
        };
        let defines_it =
            |d: &crate::Definition<'_>| d.item.kind() == ItemKind::Macro && d.presence.on_amd();
        self.definitions(name).iter().any(defines_it)
            || (self.project().files_of_kind(FileKind::Build))
                .filter(|file| {
                    memchr::memmem::find(file.text().as_bytes(), name.as_bytes()).is_some()
                })
                .any(sets_it)
    }
}

/// Whether a line of a build file defines the macro.
fn is_flag_for(name: &str, line: &str) -> bool {
    let code = line.split('#').next().unwrap_or(line);
    let mut words = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    // `CUDA_VERSION` is a variable of many build files, and no compiler's flag there.
    name.starts_with("__") && words.any(|word| word.strip_prefix("-D").unwrap_or(word) == name)
}

impl<'p> Macros<'p> {
    pub(crate) fn new(file: File<'p>, depth: Depth) -> Self {
        Self { file, depth, known: FxHashMap::default() }
    }

    fn known(&mut self, name: &'p str) -> &Known<'p> {
        let (file, depth) = (self.file, self.depth);
        self.known.entry(name).or_insert_with(|| {
            let platform = platform::find(name);
            let switch = match (platform, depth) {
                (Some(_), _) => None,
                (None, Depth::WithIncluders) => {
                    file.switch_among(name, file.scope().map(|(file, _)| file))
                }
                (None, _) => file.switch(name),
            };
            Known { platform, switch, definitions: definitions(file, name, depth) }
        })
    }

    /// Whether nothing is known of the macro in any build.
    pub(crate) fn is_unknown(&mut self, name: &'p str) -> bool {
        let known = self.known(name);
        known.platform.is_none() && known.switch.is_none() && known.definitions.is_empty()
    }

    pub fn state(&mut self, name: Token<'p>, build: Build) -> MacroState {
        self.state_within(name, name, build, &mut { limits::CONDITION_EXPANSIONS })
    }

    /// `test` is the name in the condition, which `name` is or was expanded from.
    fn state_within(
        &mut self,
        name: Token<'p>,
        test: Token<'p>,
        build: Build,
        fuel: &mut u32,
    ) -> MacroState {
        let Known { platform, switch, definitions } = self.known(name.text()).clone();
        let is_for = |vendor| (vendor == Vendor::Nvidia) == build.is_nvidia();
        let given = match (platform, switch) {
            (Some(platform), _) => self.platform_state(name.text(), platform, build),
            (_, Some(Switch::Platform(vendor))) => {
                return if is_for(vendor) { SET } else { Undefined };
            }
            (_, Some(Switch::OtherPlatform)) => return Undefined,
            (_, Some(Switch::SetForAmd)) if !build.is_nvidia() => Defined(Value::at_least(1)),
            (_, Some(Switch::Feature(vendor))) if definitions.is_empty() && !is_for(vendor) => {
                Undefined
            }
            _ => Unknown,
        };
        if matches!(given, Defined(_)) {
            return given;
        }
        let comes_later =
            |item| self.file.of(item) == self.file && item_start(item) > test.span().start;
        let earlier: Definitions<'p> =
            definitions.into_iter().filter(|d| !comes_later(d.item)).collect();
        let possible = || earlier.iter().filter(|d| d.presence.may.contains(build));
        if earlier.is_empty() || (platform.is_some() && possible().next().is_none()) {
            return given;
        }
        if !possible().any(|definition| definition.presence.sure.contains(build)) {
            return if possible().next().is_none() { Undefined } else { Unknown };
        }
        let values = possible().map(|definition| match definition.item.value() {
            Some(body) if *fuel > 0 && !definition.is_default() => {
                *fuel -= 1;
                condition::evaluate(body, &mut |inner| self.state_within(inner, test, build, fuel))
            }
            _ => Value::UNKNOWN,
        });
        values.reduce(Value::or_else).map_or(Unknown, Defined)
    }
}

fn is_in_directive(file: File<'_>, name: &str) -> bool {
    file.syntax().occurrences(name).any(|token| token.directive().is_some())
}

fn item_start(item: hiplint_syntax::Item<'_>) -> u32 {
    item.tokens().span().start
}

/// The `#define`s that a file sees, each judged one step less deep so that this ends.
fn definitions<'p>(file: File<'p>, name: &str, depth: Depth) -> Definitions<'p> {
    let Some(shallower) = depth.shallower() else { return Definitions::new() };
    let borrowed =
        (depth == Depth::WithIncluders).then(|| file.borrowed_scope()).into_iter().flatten();
    let mut found = macros_in(name, file.own_scope().chain(borrowed), shallower);
    for definition in found.iter_mut().filter(|it| file.of(it.item).undefines(name)) {
        definition.presence.sure = super::Builds::NONE;
    }
    found
}

/// The `#define`s of a name, with their branches judged to `depth`. Only files that have one are lexed.
pub(super) fn macros_in<'p>(
    name: &str,
    scope: impl Iterator<Item = (File<'p>, Presence)>,
    depth: Depth,
) -> Definitions<'p> {
    let hash = NameHash::of(name);
    let mut found = Definitions::new();
    for (header, included) in scope.filter(|(file, _)| file.may_define(hash)) {
        for item in header.items_named(name, hash).filter(|item| item.kind() == ItemKind::Macro) {
            let presence = included.and(header.presence_to_depth(item_start(item), depth));
            found.push(crate::Definition { item, presence });
        }
    }
    found
}

impl Macros<'_> {
    fn platform_state(&self, name: &str, kind: PlatformMacro, build: Build) -> MacroState {
        use PlatformMacro::*;
        let file = self.file;
        let route =
            || if self.depth == Depth::WithIncluders { file.route() } else { file.own_route() };
        let set_if = |condition: bool| if condition { SET } else { Undefined };
        let rocm = |per_major: i64, per_minor: i64| {
            let oldest = file.settings().rocm;
            i64::from(oldest.major) * per_major + i64::from(oldest.minor) * per_minor
        };
        match (kind, build) {
            // It is reported once, and otherwise read as its author meant it.
            (Removed { instead, .. }, _) => platform::find(instead)
                .map_or(Unknown, |kind| self.platform_state(instead, kind, build)),
            (Nvidia, _) => set_if(build.is_nvidia()),
            (CudaArchitecture { oldest }, Build::NvidiaDevice) => Defined(Value::at_least(oldest)),
            (CudaVersion { oldest }, _) if build.is_nvidia() => Defined(Value::at_least(oldest)),
            (SomeNvidia | CudaHeader { .. }, _) if build.is_nvidia() => Unknown,
            (CudaCompiler, _) if build.is_nvidia() => SET,
            (_, Build::NvidiaHost | Build::NvidiaDevice) | (SomeNvidia, _) => Undefined,

            (CudaCompiler, _)
                if ["__HIPCC__", "__HIP__"].iter().any(|name| is_in_directive(file, name)) =>
            {
                set_if(matches!(route(), Route::Torch | Route::Hipify))
            }
            (Amd, _) => SET,
            (RocmVersion { per_major, per_minor }, _) => {
                Defined(Value::at_least(rocm(per_major, per_minor)))
            }
            (_, Build::AmdUnguarded) => Unknown,
            // The translators and `port` rename it.
            (CudaCompiler, _) => set_if(!matches!(route(), Route::Dual | Route::Hip)),
            (CudaVersion { .. }, _) if name == "CUDA_VERSION" && route() == Route::Torch => {
                Defined(Value { min: rocm(100, 1), max: 1999 })
            }
            (WavefrontSize, Build::AmdDevice(target)) => {
                Defined(Value::exactly(target.lanes.into()))
            }
            (WavefrontSize, _) => Defined(Value::exactly(64)),
            (AmdDevice, Build::AmdDevice(_)) => SET,
            (AmdWithoutTextures, Build::AmdDevice(target)) => set_if(!target.has_textures),
            (AmdArchitecture, Build::AmdDevice(target)) => {
                set_if(name == target.family_macro || name.trim_matches('_') == target.name)
            }
            _ => Undefined,
        }
    }
}
