//! What build files say about the sources. They are read for their gist, and never run.

mod cmake;
mod consulted;
mod gate;
mod make;
mod pattern;
mod python;

use rustc_hash::FxHashMap;

pub(super) use self::consulted::{Consulted, Shelf};
pub(super) use self::gate::Gate;
use self::gate::Nesting;
use self::pattern::Pattern;
pub(super) use self::pattern::Precision;
pub(super) use self::python::{Lexeme, lex as lex_python};
use crate::{File, FileKind};

/// A longer value of a variable is taken to be unknown, so that doubling one gets nowhere.
const MAX_VALUE_BYTES: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    CMake,
    /// Makefiles, and shell scripts, which are read alike.
    Make,
    Python,
}

#[derive(Debug, Default)]
pub(super) struct Script {
    /// It runs hipify-perl or hipify-clang.
    pub(super) runs_hipify: bool,
    /// It runs something that has hipify in its name.
    pub(super) translates: bool,
    pub(super) mentions_torch: bool,
    pub(super) mentions_cuda: bool,
    pub(super) is_torch_extension: bool,
    /// It looks for HIP, or links to it.
    pub(super) uses_hip: bool,
    /// It hands sources to the HIP compiler whatever they are called.
    pub(super) compiles_as_hip: bool,
    /// The macros that it defines for the compiler.
    pub(super) definitions: Vec<(String, Gate)>,
    /// The headers that it has the compiler include in every source.
    pub(super) forced_includes: Vec<String>,
    /// An extension's `include_dirs`, from the root. `None` if any of them is not known.
    pub(super) include_dirs: Option<Vec<String>>,
    /// Mentions by the file name that they fit. Those with a wildcard there are under `""`.
    mentions: FxHashMap<String, Vec<(Pattern, Mention)>>,
    /// From the root.
    subfolders: Vec<(String, Gate)>,
    /// The ends of the paths of the build files that it includes.
    modules: Vec<(String, Gate)>,
}

/// A place where a build file names a source.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mention {
    pub(super) gate: Gate,
    pub(super) precision: Precision,
    /// It takes the source out of a list.
    pub(super) removes: bool,
}

impl Script {
    pub(super) fn mentions_of(&self, path: &str) -> Vec<Mention> {
        let parts: Vec<&str> = path.split('/').collect();
        let keys = [parts[parts.len() - 1], ""];
        let candidates = keys.into_iter().filter_map(|key| self.mentions.get(key)).flatten();
        candidates.filter(|(pattern, _)| pattern.fits(&parts)).map(|&(_, found)| found).collect()
    }

    /// Whether it lists sources, and each of them by name.
    pub(super) fn lists_all_sources(&self) -> bool {
        !self.mentions.is_empty() && !self.mentions.contains_key("")
    }
}

impl<'p> File<'p> {
    pub(super) fn file_name(self) -> &'p str {
        self.path().rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn language(self) -> Language {
        if self.has_extension(&["py"]) {
            Language::Python
        } else if self.has_extension(&["cmake", "txt"]) {
            Language::CMake
        } else {
            Language::Make
        }
    }

    pub(super) fn script(self) -> &'p Script {
        self.layout().script.get_or_init(|| {
            let reader = Reader::read(self, true);
            let cuda_means_any_gpu = reader.nesting.is_contradictory;
            Box::new(if cuda_means_any_gpu { Reader::read(self, false) } else { reader }.script)
        })
    }
}

/// Gathers a [`Script`] from the words that a language's reader hands it.
struct Reader<'p> {
    file: File<'p>,
    script: Script,
    nesting: Nesting,
    /// Whether a test of CUDA rules AMD out.
    cuda_means_nvidia: bool,
    /// The variables that hold one known word.
    variables: FxHashMap<&'p str, String>,
    last_word: String,
}

impl<'p> Reader<'p> {
    fn read(file: File<'p>, cuda_means_nvidia: bool) -> Self {
        let (script, nesting, variables, last_word) = Default::default();
        let mut reader = Self { file, script, nesting, cuda_means_nvidia, variables, last_word };
        match file.language() {
            Language::CMake => cmake::read(&mut reader),
            Language::Make => make::read(&mut reader),
            Language::Python => python::read(&mut reader),
        }
        reader
    }

    fn condition(&self, tokens: &[&str]) -> Gate {
        Gate::of(tokens, &|_| self.cuda_means_nvidia)
    }

    fn expand(&self, word: &str) -> String {
        pattern::expand(word, |name| self.variables.get(name).map(String::as_str))
    }

    /// A variable that is set twice, or to a list, has no known value.
    fn assign(&mut self, name: &'p str, value: Option<String>) {
        let is_first = !self.variables.contains_key(name);
        let value = value.filter(|value| is_first && value.len() <= MAX_VALUE_BYTES);
        self.variables.insert(name, value.unwrap_or_else(|| pattern::UNKNOWN.into()));
    }

    /// Notes the tools and flags that a word names.
    fn note_tools(&mut self, word: &str) {
        let lower = word.to_ascii_lowercase();
        let has = |parts: &[&str]| parts.iter().any(|part| lower.contains(part));
        let script = &mut self.script;
        if lower.contains("hip") {
            script.translates |= has(&["hipify", "hipconvertinplace"]);
            script.runs_hipify |=
                has(&["hipify-perl", "hipify_perl", "hipify-clang", "hipify_clang", "hipconvert"]);
            script.compiles_as_hip |= has(&["hipcc", "-xhip", "hip::device", "hip_add_"])
                || (lower == "hip" && matches!(&*self.last_word, "-x" | "LANGUAGE"));
            script.uses_hip |= script.compiles_as_hip || has(&["hip::", "hip_platform_amd"]);
        }
        script.mentions_torch |= lower.contains("torch");
        script.mentions_cuda |= has(&["cuda", "nvcc"]);
        if let Some((_, definition)) = word
            .split_once("-D")
            .filter(|(before, _)| !before.ends_with(|c: char| c.is_ascii_alphanumeric()))
        {
            self.note_definition(definition);
        }
        let forced = word.strip_prefix("-include").filter(|header| !header.is_empty());
        let forced = forced.or(self.last_word.ends_with("-include").then_some(word));
        let forced = forced.and_then(|path| path.rsplit(['/', '=']).next());
        self.script.forced_includes.extend(forced.map(|name| name.trim_end_matches('>').into()));
        word.clone_into(&mut self.last_word);
    }

    fn note_definition(&mut self, definition: &str) {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        let name = name.trim_end_matches('>');
        if !name.is_empty() && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_') {
            // One that may be defined as 0 says nothing about the vendor.
            let may_be_off = value == "0" || value.contains(['$', '{', pattern::UNKNOWN]);
            let gate = if may_be_off { Gate::UNKNOWN } else { self.nesting.gate() };
            self.script.definitions.push((name.to_owned(), gate));
        }
    }

    /// Notes `word`, which has no variables left in it, if it names sources.
    fn note_source(&mut self, word: &str, removes: bool) {
        if FileKind::of(word) != Some(FileKind::Source)
            || word.starts_with(['-', '.']) && !word.contains('/')
        {
            return;
        }
        let exists = |path: &str| self.file.project().file(path).is_some();
        let pattern = Pattern::new(self.file.home(), word, &exists);
        let mention = Mention { gate: self.nesting.gate(), precision: pattern.precision, removes };
        let key = pattern.file_name().unwrap_or_default().to_owned();
        self.script.mentions.entry(key).or_default().push((pattern, mention));
    }

    fn note_module(&mut self, word: &str) {
        let known = word.rsplit(pattern::UNKNOWN).next().unwrap_or(word);
        let end = known.rsplit_once("./").map_or(known, |(_, end)| end).trim_start_matches('/');
        self.script.modules.push((end.to_owned(), self.nesting.gate()));
    }
}
