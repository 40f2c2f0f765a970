//! Which vendors' builds get past a condition in a build file.

use hiplint_mappings::platform;

use crate::Vendor;
use crate::facts::switches::TRAILING_WORDS;

const MAX_NESTING: u32 = 16;

/// Yes, no or maybe, for each vendor's build.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::facts) struct Gate {
    pub(in crate::facts) nvidia: Option<bool>,
    pub(in crate::facts) amd: Option<bool>,
}

impl Gate {
    pub(super) const OPEN: Self = Self { nvidia: Some(true), amd: Some(true) };
    pub(super) const UNKNOWN: Self = Self { nvidia: None, amd: None };
    pub(super) const NVIDIA: Self = Self { nvidia: Some(true), amd: Some(false) };
    pub(super) const AMD: Self = Self { nvidia: Some(false), amd: Some(true) };

    /// The one vendor whose build may get past it.
    pub(in crate::facts) fn only(self) -> Option<Vendor> {
        match (self.nvidia == Some(false), self.amd == Some(false)) {
            (false, true) => Some(Vendor::Nvidia),
            (true, false) => Some(Vendor::Amd),
            _ => None,
        }
    }

    pub(in crate::facts) fn admits_amd(self) -> bool {
        self.amd != Some(false)
    }

    pub(super) fn not(self) -> Self {
        Self { nvidia: self.nvidia.map(|holds| !holds), amd: self.amd.map(|holds| !holds) }
    }

    pub(in crate::facts) fn and(self, other: Self) -> Self {
        let both = |a, b| match (a, b) {
            (Some(false), _) | (_, Some(false)) => Some(false),
            (a, b) => a.and(b),
        };
        Self { nvidia: both(self.nvidia, other.nvidia), amd: both(self.amd, other.amd) }
    }

    pub(in crate::facts) fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    /// Reads the tokens of a condition. `means_nvidia` says whether a token that names CUDA rules
    /// AMD out: to many authors `WITH_CUDA` means any GPU.
    pub(super) fn of(tokens: &[&str], means_nvidia: &dyn Fn(&str) -> bool) -> Self {
        read(tokens, means_nvidia, MAX_NESTING)
    }
}

fn read(tokens: &[&str], means_nvidia: &dyn Fn(&str) -> bool, depth: u32) -> Gate {
    let Some(depth) = depth.checked_sub(1) else { return Gate::UNKNOWN };
    let inner = |tokens| read(tokens, means_nvidia, depth);
    for (operator, join) in [("or", Gate::or as fn(_, _) -> _), ("and", Gate::and)] {
        let mut nesting = 0;
        let operands: Vec<_> = tokens
            .split(|token| {
                nesting += i32::from(*token == "(") - i32::from(*token == ")");
                nesting == 0 && token.eq_ignore_ascii_case(operator)
            })
            .collect();
        if operands.len() > 1 {
            return operands.into_iter().map(inner).reduce(join).unwrap_or(Gate::UNKNOWN);
        }
    }
    match tokens {
        [not, rest @ ..] if not.eq_ignore_ascii_case("not") => inner(rest).not(),
        ["(", inside @ .., ")"] => inner(inside),
        _ => comparison(tokens, means_nvidia),
    }
}

/// A variable, a call, or a comparison of one with a value.
fn comparison(tokens: &[&str], means_nvidia: &dyn Fn(&str) -> bool) -> Gate {
    let mut gates = tokens
        .iter()
        .filter(|token| !token.contains('/'))
        .filter_map(|token| named_by(token, means_nvidia));
    let Some(first) = gates.next() else { return Gate::UNKNOWN };
    let gate = gates.fold(first, Gate::or);
    let has = |words: &[&str]| {
        let is_one = |token: &&str| words.iter().any(|word| word.eq_ignore_ascii_case(token));
        tokens.iter().any(is_one)
    };
    let is_ordering = |token: &&str| {
        token.contains("LESS") || token.contains("GREATER") || token.starts_with(['<', '>'])
    };
    if gate.only().is_none() {
        Gate::UNKNOWN
    } else if tokens.iter().any(is_ordering) {
        gate.and(Gate::UNKNOWN)
    } else if tokens.contains(&"(") && !has(&["==", "!=", "is"]) {
        gate
    } else if has(&["!=", "not"]) != tokens.last().is_some_and(|value| is_off(value)) {
        gate.not()
    } else {
        gate
    }
}

fn is_off(value: &str) -> bool {
    let value = value.trim_matches(['"', '\'']);
    ["", "0", "off", "false", "no", "none"].iter().any(|off| off.eq_ignore_ascii_case(value))
}

/// The words of a name in capitals: `Lib_USE_HIP`, `torch.version.hip`.
pub(super) fn words(name: &str) -> Vec<String> {
    let parts = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    parts.map(str::to_ascii_uppercase).collect()
}

/// What it says about the vendor that this variable is set, or that this value is chosen.
fn named_by(token: &str, means_nvidia: &dyn Fn(&str) -> bool) -> Option<Gate> {
    let words = words(token);
    let has = |test: &dyn Fn(&str) -> bool| words.iter().any(|word| test(word));
    let is_cuda = |word: &str| matches!(word, "CUDA" | "CUDATOOLKIT");
    let is_nvidia = |word: &str| is_cuda(word) || platform::names_nvidia(word);
    let last = words.iter().rfind(|word| !TRAILING_WORDS.contains(&word.as_str()))?;
    let is_last = platform::names_amd(last) || is_nvidia(last) || last == "PYTORCH";
    let holds = is_last.then_some(true);
    let is_toolkit = |word: &str| matches!(word, "VERSION" | "ARCHS" | "ARCHITECTURES");
    let gate = match (has(&platform::names_amd), has(&is_nvidia)) {
        (false, false) => return None,
        (true, false) => Gate { nvidia: Some(false), amd: holds },
        (false, true) if (is_last || has(&is_toolkit)) && means_nvidia(token) => {
            Gate { nvidia: holds, amd: Some(false) }
        }
        _ => Gate::UNKNOWN,
    };
    let is_negated = has(&|word| matches!(word, "NO" | "WITHOUT" | "DISABLE" | "SKIP"));
    Some(if is_negated { Gate::UNKNOWN } else { gate })
}

/// The conditionals around a line of a build file.
#[derive(Default)]
pub(super) struct Nesting {
    /// For each, who is in its present branch, and who goes on to the next.
    open: Vec<(Gate, Gate)>,
    /// Who has not left the file by an early return.
    remaining: Option<Gate>,
    /// How many conditionals are around a test for AMD that stands inside one for CUDA.
    clash: Option<usize>,
    /// Something is built for AMD under a test for CUDA, so that test means any GPU.
    pub(super) is_contradictory: bool,
}

impl Nesting {
    pub(super) fn gate(&self) -> Gate {
        let inner = self.open.last().map_or(Gate::OPEN, |&(taken, _)| taken);
        inner.and(self.remaining.unwrap_or(Gate::OPEN))
    }

    pub(super) fn enter(&mut self, condition: Gate) {
        let around = self.gate();
        if around.only() == Some(Vendor::Nvidia) && condition == Gate::AMD {
            self.clash = Some(self.open.len());
        }
        self.open.push((around.and(condition), around.and(condition.not())));
    }

    pub(super) fn otherwise(&mut self, condition: Gate) {
        if let Some((taken, passed)) = self.open.last_mut() {
            (*taken, *passed) = (passed.and(condition), passed.and(condition.not()));
        }
    }

    pub(super) fn leave(&mut self) {
        self.open.pop();
        self.clash.take_if(|depth| *depth >= self.open.len());
    }

    /// Something other than an error message stands here.
    pub(super) fn note_command(&mut self) {
        self.is_contradictory |= self.clash.is_some();
    }

    pub(super) fn return_early(&mut self) {
        // A return that only an option decides is taken to be the exception.
        if self.gate().only().is_some() {
            self.remaining = Some(self.remaining.unwrap_or(Gate::OPEN).and(self.gate().not()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_can_single_out_a_vendor() {
        let only = |text: &str| Gate::of(&text.split(' ').collect::<Vec<_>>(), &|_| true).only();
        for text in [
            "APP_ENABLE_CUDA",
            "USE_CUDA_TOOLKIT",
            "NOT USE_ROCM",
            "BACKEND STREQUAL CUDA AND WITH_TESTS",
            "torch.version.hip is None",
            "$(USE_HIP) == 0",
            "not ( is_rocm ( ) or cpu_only )",
            "CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12",
        ] {
            assert_eq!(only(text), Some(Vendor::Nvidia), "{text}");
        }
        for text in ["APP_AMD", "torch.version.hip is not None", "backend != 'cuda'"] {
            assert_eq!(only(text), Some(Vendor::Amd), "{text}");
        }
        for text in ["USE_CUDA OR USE_HIP", "GPU MATCHES CUDA|HIP", "APP_CUDA_GRAPHS", "NO_CUDA"] {
            assert_eq!(only(text), None, "{text}");
        }
    }
}
