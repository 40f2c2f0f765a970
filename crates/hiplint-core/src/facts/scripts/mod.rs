//! What build files say about the sources. They are read for their gist, and never run.

mod cmake;
mod consulted;
mod gate;
mod lists;
mod make;
mod pattern;
mod python;

use rustc_hash::FxHashMap;

pub(super) use self::consulted::{Consulted, Shelf};
pub(super) use self::gate::Gate;
use self::gate::Nesting;
use self::lists::Lists;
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
    pub(super) finds_torch: bool,
    pub(super) mentions_cuda: bool,
    pub(super) is_torch_extension: bool,
    /// It looks for HIP, or links to it.
    pub(super) uses_hip: bool,
    /// It hands sources to the HIP compiler, and which ones cannot be told.
    pub(super) compiles_as_hip: bool,
    /// The macros that it defines for the compiler.
    pub(super) definitions: Vec<(String, Gate)>,
    /// The headers that it has the compiler include in every source.
    pub(super) forced_includes: Vec<String>,
    /// An extension's `include_dirs`, from the root. `None` if any of them is not known.
    pub(super) include_dirs: Option<Vec<String>>,
    /// Mentions by the file name that they fit. Those with a wildcard there are under `""`.
    mentions: FxHashMap<String, Vec<Listed>>,
    lists: Lists,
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
    /// It hands the source, or a list with it, to the HIP compiler.
    pub(super) as_hip: bool,
}

#[derive(Debug)]
struct Listed {
    pattern: Pattern,
    mention: Mention,
    /// The variable that it is put in.
    list: Option<String>,
}

impl Script {
    /// `others` are the other build files that the HIP build reads. They may use this one's lists.
    pub(super) fn mentions_of<'s>(
        &self,
        path: &str,
        others: impl Iterator<Item = &'s Self> + Clone,
    ) -> Vec<Mention> {
        let parts: Vec<&str> = path.split('/').collect();
        let keys = [parts[parts.len() - 1], ""];
        let candidates = keys.into_iter().filter_map(|key| self.mentions.get(key)).flatten();
        let is_read_elsewhere = |list: &str| others.clone().any(|other| other.lists.reads(list));
        let followed = |&Listed { mut mention, ref list, .. }: &Listed| {
            let Some(list) = list else { return mention };
            let users = self.lists.users(list, &is_read_elsewhere);
            if users.only().is_some() && mention.gate.only().is_none() {
                mention.gate = mention.gate.and(users);
            }
            mention.as_hip |= self.lists.goes_to_hip(list)
                || others.clone().any(|other| other.lists.goes_to_hip(list));
            mention
        };
        candidates.filter(|listed| listed.pattern.fits(&parts)).map(followed).collect()
    }

    pub(super) fn names_sources(&self) -> bool {
        !self.mentions.is_empty()
    }

    /// Whether it lists sources, and each of them by name.
    pub(super) fn lists_all_sources(&self) -> bool {
        self.names_sources() && !self.mentions.contains_key("")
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
    /// The variable that the present statement adds to.
    list: Option<&'p str>,
    /// The present statement hands its sources to the HIP compiler.
    as_hip: bool,
    last_word: String,
}

impl<'p> Reader<'p> {
    fn read(file: File<'p>, cuda_means_nvidia: bool) -> Self {
        let (script, nesting, variables, list, as_hip, last_word) = Default::default();
        let mut reader =
            Self { file, script, nesting, cuda_means_nvidia, variables, list, as_hip, last_word };
        reader.script.mentions_cuda =
            ["cuda", "CUDA", "nvcc", "NVCC"].iter().any(|word| file.text().contains(word));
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
            script.uses_hip |= has(&["hipcc", "-xhip", "hip::", "hip_add_", "hip_platform_amd"])
                || (lower == "hip" && matches!(&*self.last_word, "-x" | "LANGUAGE"));
        }
        script.mentions_torch |= lower.contains("torch");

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
        // A module's paths start wherever it is used, so a vague one says nothing.
        let is_module = self.file.has_extension(&["cmake"]);
        let is_adrift = is_module && word.starts_with(['*', '.']);
        let word = if is_adrift { &format!("{}/{word}", pattern::UNKNOWN) } else { word };
        let pattern = Pattern::new(self.file.home(), word, &exists);
        if is_module && pattern.precision == Precision::Vague {
            return;
        }
        let mention = Mention {
            gate: self.nesting.gate(),
            precision: pattern.precision,
            removes,
            as_hip: self.as_hip,
        };
        let key = pattern.file_name().unwrap_or_default().to_owned();
        self.script.mentions.entry(key).or_default().push(Listed {
            pattern,
            mention,
            list: self.list.map(str::to_owned),
        });
    }

    fn note_module(&mut self, word: &str) {
        let known = word.rsplit(pattern::UNKNOWN).next().unwrap_or(word);
        let end = known.rsplit_once("./").map_or(known, |(_, end)| end).trim_start_matches('/');
        self.script.modules.push((end.to_owned(), self.nesting.gate()));
    }
}
