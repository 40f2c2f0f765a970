//! What a build gets from outside: options, the environment and the machine.
//!
//! The build for a vendor is the one on a machine with that vendor's platform alone, with the
//! options for it turned on and those for the other turned off. All else keeps its default.

use hiplint_mappings::vendors::Product;

use super::tree::Name;
use super::value::{HOLE, Value, Word};
use super::{Dialect, Machine};
use crate::build::Truth;
use crate::build::model::Place;
use crate::build::names::{self, Meaning, Subject};
use crate::{Vendor, paths};

impl<D: Dialect> Machine<'_, D> {
    /// Whether the machine has this vendor's platform.
    pub fn has(&self, vendor: Vendor) -> bool {
        vendor == self.config.vendor || self.config.cuda_is_any_gpu
    }

    /// Notes that the build knows of the vendor that `text` names, and returns that vendor.
    pub fn notice(&mut self, text: &str) -> Option<Vendor> {
        let vendor = names::vendor_in(text)?;
        let named = match vendor {
            Vendor::Nvidia => &mut self.model.names_nvidia,
            Vendor::Amd if names::names_rocm(text) => &mut self.model.names_amd,
            Vendor::Amd => return Some(vendor),
        };
        // The project's own word counts before that of code which it carries.
        let is_foreign = |place: &Place| paths::is_foreign(paths::folder_of(&place.path), "");
        if named.as_ref().is_none_or(|known| is_foreign(known) && !is_foreign(&self.site.place)) {
            *named = Some(self.site.place.clone());
        }
        let is_whole = |name: &str| names::vendor_in(name).is_some() && !names::is_detail(name);
        self.model.names_platform |=
            vendor == Vendor::Amd && text.split([' ', '/', '.']).any(is_whole);
        Some(vendor)
    }

    /// Whether a search for the package, program or path that `text` names succeeds.
    pub fn probe(&mut self, text: &str) -> Truth {
        self.model.uses_torch |= text.eq_ignore_ascii_case("torch");
        let vendor = self.notice(text);
        self.model.seeks_amd |= vendor == Some(Vendor::Amd) && self.has(Vendor::Amd);
        vendor.map_or(Truth::Maybe, |vendor| self.has(vendor).into())
    }

    /// What a name alone says of a switch. `is_declared` says that it has a default to fall back on.
    fn decided(&mut self, name: &str, is_declared: bool) -> Option<Truth> {
        let Meaning { subject, is_negated, is_location } = self.context.meaning(name)?;
        let is_on = match subject {
            Subject::Whole(Product::Platform(Vendor::Nvidia)) | Subject::Detail(Vendor::Nvidia)
                if D::CUDA_IS_ANY_GPU && !is_location && !self.has_amd_twin(name) =>
            {
                return None;
            }
            Subject::Whole(product) => {
                self.notice(name);
                self.has(product.vendor())
            }
            // Builds for AMD share the options of the CUDA code that they compile.
            Subject::Detail(vendor) if !self.has(vendor) && !is_declared && !is_negated => false,
            Subject::OtherPlatform if !is_declared => false,
            _ => return None,
        };
        Some((is_on != is_negated).into())
    }

    fn has_amd_twin(&self, name: &str) -> bool {
        let twins = [("cuda", "rocm"), ("cuda", "hip"), ("CUDA", "ROCM"), ("CUDA", "HIP")];
        let mut twins = twins.into_iter().map(|(cuda, amd)| name.replace(cuda, amd));
        let text = self.script.text.as_bytes();
        twins.any(|twin| twin != name && memchr::memmem::find(text, twin.as_bytes()).is_some())
    }

    /// The value of something that cannot be worked out, as far as its name gives it away.
    pub fn by_name(&mut self, name: &str) -> Value {
        self.setting(&name.into(), Value::unknown(), false)
    }

    /// The value of a variable that nothing sets, unless the user does.
    pub fn unset_input(&mut self, name: &Name) -> Value {
        self.setting(name, Value::unknown().only_if(Truth::OffByDefault), false)
    }

    /// The value of an option.
    pub fn input(&mut self, name: &Name, default: Value) -> Value {
        if default.words.is_empty() {
            return self.unset_input(name);
        }
        let is_flag =
            |word: &Word| word.flag().is_some() || word.is_hole() || &*word.text == "auto";
        if !default.words.iter().all(is_flag) {
            let word = |word: Word| match names::vendor_in(&word.text) {
                // `BACKEND=cuda` is a choice, and `NVCC=nvcc` or `HOME=/opt/cuda` is none.
                Some(Vendor::Nvidia)
                    if !self.has(Vendor::Nvidia) && word.text.eq_ignore_ascii_case("cuda") =>
                {
                    word.with_text(if &*word.text == "cuda" { "hip" } else { "HIP" })
                }
                _ => word,
            };
            let is_choice = default.words.len() == 1;
            let default =
                if is_choice { default.words.into_iter().map(word).collect() } else { default };
            return if is_choice { self.chosen(name, default) } else { default };
        }
        let is_on = default.any(|word| word.flag().map_or(Truth::Maybe, Truth::from));
        self.setting(name, Value::switch(name, is_on.by_default()), true)
    }

    fn setting(&mut self, name: &Name, default: Value, is_declared: bool) -> Value {
        match self.decided(name, is_declared) {
            // `HIP_PLATFORM` is on, and is a choice too.
            Some(is_on) if !self.config.choices.contains_key(name) => {
                self.chosen(name, Value::switch(name, is_on))
            }
            _ => self.chosen(name, default),
        }
    }

    /// The value that chooses this vendor, if the setting has one, and else its default.
    fn chosen(&mut self, name: &Name, default: Value) -> Value {
        let value = self.config.choices.get(name).map_or(default, |choice| Value::text(choice));
        value.words.into_iter().map(|word| Word { input: Some(name.clone()), ..word }).collect()
    }

    /// Whether the setting that `word` came from is `choice`, if that names a vendor.
    pub fn chooses(&mut self, word: &Word, choice: &Word) -> Option<Truth> {
        let input = word.input.as_ref().filter(|_| choice.is_known() && choice.input.is_none())?;
        let Subject::Whole(Product::Platform(vendor)) = self.context.meaning(&choice.text)?.subject
        else {
            return None;
        };
        // HCC is the compiler that HIP once had, which builds test for in order to refuse it.
        if choice.text.eq_ignore_ascii_case("hcc") {
            return Some(Truth::No);
        }
        self.notice(&format!("{input} {}", choice.text));
        if word.switch().is_none() && !word.text.eq_ignore_ascii_case(&choice.text) {
            self.choices.entry((vendor, input.clone())).or_insert_with(|| choice.text.clone());
        }
        Some((vendor == self.config.vendor).into())
    }

    /// Whether the two have a word in common, or are both empty.
    pub fn equals(&mut self, left: &Value, right: &Value) -> Truth {
        if !self.spend(left.words.len() * right.words.len()) {
            return Truth::Maybe;
        }
        let mut found = (!left.is_there()).and(!right.is_there());
        for (own, other) in left.words.iter().flat_map(|l| right.words.iter().map(move |r| (l, r)))
        {
            match self.chooses(own, other).or_else(|| self.chooses(other, own)) {
                Some(Truth::Yes) if left.words.len().min(right.words.len()) == 1 => {
                    let literal = if own.input.is_some() { other } else { own };
                    found = found.or(literal.when);
                }
                chosen => {
                    let same = chosen.unwrap_or_else(|| self.same(own, other));
                    found = found.or(own.when.and(other.when).and(same));
                }
            }
        }
        found
    }

    fn same(&self, left: &Word, right: &Word) -> Truth {
        if let (Some(own), Some(other)) = (left.flag(), right.flag()) {
            return (own == other).into();
        }
        if left.switch() == Some(false) || right.switch() == Some(false) {
            return if left.is_hole() || right.is_hole() { Truth::Maybe } else { Truth::No };
        }
        if !left.is_known() || !right.is_known() {
            let start =
                |word: &Word| word.text.split(|c: char| c.is_control()).next().map(str::len);
            let known = start(left).min(start(right)).unwrap_or(0);
            let may_match = left.text.as_bytes()[..known] == right.text.as_bytes()[..known];
            let is_flag = |a: &Word, b: &Word| a.flag() == Some(false) && !b.text.contains(HOLE);
            return Truth::Maybe
                .and((may_match && !is_flag(left, right) && !is_flag(right, left)).into());
        }
        let is_free = |word: &Word| {
            word.input.as_ref().is_some_and(|name| !self.config.choices.contains_key(name))
        };
        let same = Truth::from(left.text == right.text);
        if is_free(left) || is_free(right) { same.by_default() } else { same }
    }

    /// Whether a word of `value` holds `part`, by a test that is put to known text.
    pub fn matches(&mut self, value: &Value, part: &str, test: impl Fn(&str) -> bool) -> Truth {
        let choices: Vec<Word> =
            part.split(|c: char| !c.is_ascii_alphanumeric()).map(Word::new).collect();
        Truth::any(value.words.iter().map(|word| {
            let chosen = choices.iter().filter_map(|choice| self.chooses(word, choice)).max();
            let by_text = || match test(&word.text) {
                holds if word.is_known() && word.input.is_some() => Truth::from(holds).by_default(),
                holds if word.is_known() || word.switch() == Some(false) => {
                    (holds && word.is_known()).into()
                }
                // The output of a tool, say, which names the platform that it belongs to.
                _ => names::vendor_in(part).map_or(Truth::Maybe, |vendor| self.has(vendor).into()),
            };
            chosen.unwrap_or_else(|| word.when.and(by_text()))
        }))
    }
}
