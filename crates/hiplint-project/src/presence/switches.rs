//! A project's own macros that say which platform it is being built for.

use std::sync::OnceLock;

use hiplint_mappings::platform;
use hiplint_syntax::condition::{self, MacroState, Value};
use hiplint_syntax::{Branch, Span};

use crate::build::{Definition, NEGATIONS, TRAILING_WORDS, Truth};
use crate::{File, Route, Vendor};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    /// Defined in the builds for this vendor, and in no others.
    Platform(Vendor),
    /// An option that only this vendor's builds can have.
    Feature(Vendor),
    /// A real build for AMD defines it. One for NVIDIA may do so too.
    SetForAmd,
    /// It selects a platform that is neither CUDA nor HIP.
    OtherPlatform,
}

#[derive(Default)]
struct Signs {
    loads_hip: OnceLock<bool>,
    shown_switches: OnceLock<Vec<(String, Switch)>>,
}

impl<'p> File<'p> {
    /// What a macro that the vendors do not define says about the platform: by the settings, else
    /// by its name, else by what it guards in this file or its includes, else by the build files.
    pub fn switch(self, name: &str) -> Option<Switch> {
        self.switch_among(name, self.closure())
    }

    pub(crate) fn switch_among(
        self,
        name: &str,
        files: impl Iterator<Item = Self> + Clone,
    ) -> Option<Switch> {
        if let Some((_, vendor)) = self.settings().switches.iter().find(|(own, _)| own == name) {
            return vendor.map(Switch::Platform);
        }
        let named = by_name(name);
        if matches!(named, Some(Switch::Platform(_) | Switch::OtherPlatform)) {
            return named;
        }
        // PyTorch's translator turns it into `USE_ROCM`.
        if name == "USE_CUDA" && self.own_route() == Route::Torch {
            return None;
        }
        let mut shown = files.clone().flat_map(|file| file.shown_switches());
        let shown = shown.find(|(own, _)| own == name).map(|&(_, switch)| switch);
        let is_cuda_twin = || by_amd_twin(name, files);
        match self.build_definition(name) {
            // A build may well give the HIP compiler a macro that is named for CUDA.
            Some(own) if own.amd == Truth::Yes && (name.contains("CUDA") || own.is_observed) => {
                shown.or_else(|| by_definition(own).filter(|_| own.is_observed))
            }
            Some(own) => named.or(shown).or_else(|| by_definition(own)).or_else(is_cuda_twin),
            None => named.or(shown).or_else(is_cuda_twin),
        }
    }

    /// The builds that give the compiler a macro. Without one for AMD, all of the code is yet to be
    /// ported, whatever keeps it from being compiled today.
    pub fn build_definition(self, name: &str) -> Option<Definition> {
        let builds = self.project().builds();
        builds
            .definition(self.id, name)
            .filter(|_| builds.has_amd_build(self.id) || self.loads_hip())
    }

    /// Whether it opens HIP's library at run time, which takes no build for AMD.
    fn loads_hip(self) -> bool {
        let names_it = |file: Self| file.marks().names_hip_library;
        *self.layout_table::<Signs>().loads_hip.get_or_init(|| self.closure().any(names_it))
    }

    /// The macros that this file lets choose between HIP's headers and others.
    fn shown_switches(self) -> &'p [(String, Switch)] {
        self.layout_table::<Signs>().shown_switches.get_or_init(|| {
            let of_hip = self.includes().filter(|&(include, header)| {
                include.is_conditional
                    && (self.includes_hip(include)
                        || header
                            .is_some_and(|it| it.hip_includes().any(|own| !own.is_conditional)))
            });
            let branches =
                of_hip.filter_map(|(include, _)| self.syntax().branch_at(include.name.start));
            branches.filter_map(deciding_switch).collect()
        })
    }
}

fn by_definition(Definition { nvidia, amd, is_observed }: Definition) -> Option<Switch> {
    match (nvidia, amd) {
        (_, Truth::Yes) if is_observed => Some(Switch::SetForAmd),
        (Truth::No, Truth::Yes) => Some(Switch::Platform(Vendor::Amd)),
        (Truth::Yes, Truth::No) => Some(Switch::Platform(Vendor::Nvidia)),
        (_, Truth::No) => Some(Switch::Feature(Vendor::Nvidia)),
        _ => None,
    }
}

/// The one macro that decides whether this branch, which is AMD's, is taken.
fn deciding_switch(branch: Branch<'_>) -> Option<(String, Switch)> {
    let is_else = branch.directive().keyword() == "else";
    let tested =
        if is_else { branch.previous().filter(|b| b.previous().is_none())? } else { branch };
    let operands = tested.directive().operands();
    let mut names = operands.iter().filter(|token| token.is_identifier() && !token.is("defined"));
    let name = names.next().filter(|first| names.all(|other| other.is(first.text())))?.text();
    let holds = |state| condition::holds(tested.directive(), &mut |_| state);
    let when_set = holds(MacroState::Defined(Value::exactly(1)))?;
    let decides =
        holds(MacroState::Undefined)? != when_set && tested.guarded_definition().is_none();
    // `#ifndef CPU_ONLY` around HIP's header says nothing about NVIDIA.
    let vendor = match when_set != is_else {
        true => Vendor::Amd,
        false if name.contains("CUDA") || name.contains("NV") => Vendor::Nvidia,
        false => return None,
    };
    (decides && platform::find(name).is_none()).then(|| (name.to_owned(), Switch::Platform(vendor)))
}

/// The last word that matters, and all the words. A name with a negation has none.
fn words(name: &str) -> Option<(&str, impl Iterator<Item = &str>)> {
    let words = name.split('_').filter(|word| !word.is_empty());
    let last = words.clone().rfind(|word| !TRAILING_WORDS.contains(word))?;
    (!words.clone().any(|word| NEGATIONS.contains(&word))).then_some((last, words))
}

fn by_name(name: &str) -> Option<Switch> {
    let name = name.to_ascii_uppercase();
    let (last, words) = words(&name)?;
    let words: Vec<&str> = words.collect();
    let names_amd = words.iter().any(|word| platform::names_amd(word));
    if platform::names_nvidia(last) {
        Some(Switch::Platform(Vendor::Nvidia))
    } else if names_amd && words.contains(&"OR") {
        None
    } else if platform::names_amd(last) {
        Some(Switch::Platform(Vendor::Amd))
    } else if platform::names_other_platform(last) || name.starts_with("__SYCL") {
        Some(Switch::OtherPlatform)
    } else if names_amd {
        Some(Switch::Feature(Vendor::Amd))
    } else {
        let is_nvidias = words.iter().any(|word| platform::names_nvidia_library(word));
        is_nvidias.then_some(Switch::Feature(Vendor::Nvidia))
    }
}

/// `WITH_CUDA` often means any GPU. It means NVIDIA where there is also a `WITH_HIP`, or where
/// an `#elif` for AMD follows it.
fn by_amd_twin<'p>(name: &str, mut files: impl Iterator<Item = File<'p>>) -> Option<Switch> {
    let (last, mut words) = words(name)?;
    let (word, amd) = words.find_map(|word| Some((word, platform::amd_twins(word)?)))?;
    let switch = if last == "CUDA" { Switch::Platform } else { Switch::Feature };
    let twins = amd.map(|amd| name.replace(word, amd));
    let is_twin = |file: File<'_>, &span| twins.iter().any(|twin| *twin == file.text()[span]);
    let is_alternative = |file: File<'_>, pair: &[Span]| {
        let before = &file.text()[..pair[1].start as usize];
        let line = || before.rsplit('\n').next().unwrap_or(before);
        file.text()[pair[0]] == *name
            && last == "CUDA"
            && by_name(&file.text()[pair[1]]) == Some(Switch::Platform(Vendor::Amd))
            && line().trim_start_matches(['#', ' ', '\t']).starts_with("elif")
    };
    files
        .any(|file| {
            let tested = &file.skim().tested;
            tested.iter().any(|span| is_twin(file, span))
                || tested.windows(2).any(|pair| is_alternative(file, pair))
        })
        .then(|| switch(Vendor::Nvidia))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_can_show_a_switch() {
        let amd = Some(Switch::Platform(Vendor::Amd));
        for name in ["APP_USE_HIP", "WITH_ROCM", "APP_HIP_ENABLED", "__HIP_PLATFORM_AMD"] {
            assert_eq!(by_name(name), amd, "{name}");
        }
        assert_eq!(by_name("APP_HIP_GRAPHS"), Some(Switch::Feature(Vendor::Amd)));
        assert_eq!(by_name("WITH_CUDNN"), Some(Switch::Feature(Vendor::Nvidia)));
        assert_eq!(by_name("COMPILE_CUQUANTUM"), Some(Switch::Feature(Vendor::Nvidia)));
        assert_eq!(by_name("APP_USE_SYCL"), Some(Switch::OtherPlatform));
        for name in ["NO_HIP", "_M_AMD64", "SHIPPING", "APP_CUDA_OR_HIP", "WITH_CUDA"] {
            assert_eq!(by_name(name), None, "{name}");
        }
    }
}
