//! What the C and C++ libraries, and a few that are as common, do with the strings they are given.

/// What a function or a method does to a string.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The string becomes the value, or something unknown if there is none.
    Set,
    /// It becomes a text that holds the values.
    Format,
    /// It is changed in place, and the values are added to it.
    Amend,
}

/// What a C function does to its first argument.
pub fn effect_of_function(name: &str) -> Option<Effect> {
    match name.trim_end_matches("_s") {
        "strcpy" | "strncpy" | "strlcpy" | "memcpy" => Some(Effect::Set),
        "sprintf" | "snprintf" | "vsnprintf" | "fgets" | "memset" => Some(Effect::Format),
        "strcat" | "strncat" | "strlcat" | "to_lower" | "to_upper" => Some(Effect::Amend),
        _ => None,
    }
}

/// What a method does to its string.
pub fn effect_of_method(name: &str) -> Option<Effect> {
    match name {
        "assign" | "clear" | "swap" => Some(Effect::Set),
        "append" | "insert" | "replace" | "erase" | "resize" | "push_back" | "pop_back"
        | "remove_prefix" | "remove_suffix" | "begin" => Some(Effect::Amend),
        _ => None,
    }
}

/// Whether a function or constructor gives back the text of its first argument.
pub fn copies_argument(name: &str) -> bool {
    matches!(
        name,
        "string"
            | "string_view"
            | "basic_string"
            | "String"
            | "StringRef"
            | "QString"
            | "fromUtf8"
            | "move"
            | "strdup"
            | "regex"
            | "RE2"
    )
}

pub fn copies_receiver(method: &str) -> bool {
    matches!(method, "c_str" | "data" | "str" | "toStdString")
}

/// Whether a function or method changes nothing that a program can read back.
pub fn only_reads(name: &str) -> bool {
    (copies_argument(name) && name != "move")
        || (copies_receiver(name) && name != "data")
        || search(name).is_some()
        || matches!(
            name,
            "strlen" | "size" | "length" | "empty" | "substr" | "to_string" | "assert"
        )
}

/// Whether `std::name` takes its arguments in order to change them, now or later.
pub fn takes_reference(name: &str) -> bool {
    matches!(name, "swap" | "exchange" | "tie" | "ref" | "addressof")
}

/// Whether a function only writes its arguments out.
pub fn prints(name: &str) -> bool {
    matches!(name, "printf" | "fprintf" | "puts" | "fputs" | "perror" | "syslog")
}

/// How much of a text a pattern has to cover.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    Whole,
    Start,
    End,
    Anywhere,
}

/// How a function tells of a match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    True,
    False,
    Zero,
    Pointer,
    Position,
    /// A test framework's macro, which gives no value.
    Nothing,
}

/// A way to test one string against another.
#[derive(Debug, Clone, Copy)]
pub struct Form {
    pub extent: Extent,
    pub answer: Answer,
    pub ignores_case: bool,
    pub is_regex: bool,
}

/// The search that a function or method does. Boost, Abseil, LLVM and Qt have the same ones, and
/// differ in letter case and underscores.
pub fn search(name: &str) -> Option<Form> {
    use Answer::*;
    use Extent::*;
    const LONGEST: usize = 24;
    if name.len() > LONGEST {
        return None;
    }
    let name = name.replace('_', "").to_ascii_lowercase();
    let plain = ["ignorecase", "insensitive", "nocase"].iter().find_map(|s| name.strip_suffix(s));
    let (extent, answer) = match plain.unwrap_or(&name) {
        "strcmp" | "strcasecmp" | "stricmp" | "strcmpi" | "compare" => (Whole, Zero),
        "strncmp" | "strncasecmp" | "strnicmp" | "memcmp" => (Start, Zero),
        "strstr" | "strcasestr" | "strnstr" => (Anywhere, Pointer),
        "find" | "rfind" | "indexof" => (Anywhere, Position),
        "equals" | "iequals" | "streq" | "strequal" | "strequals" => (Whole, True),
        "contains" | "icontains" | "strcontains" | "hassubstr" | "hassubstring" => (Anywhere, True),
        "startswith" | "istartswith" | "strstartswith" | "hasprefix" => (Start, True),
        "endswith" | "iendswith" | "strendswith" | "hassuffix" => (End, True),
        "regexsearch" | "partialmatch" => (Anywhere, True),
        "regexmatch" | "fullmatch" => (Whole, True),
        "expectstreq" | "assertstreq" | "expectstrne" | "assertstrne" | "expecteq" | "asserteq"
        | "expectne" | "assertne" | "checkeq" | "checkne" => (Whole, Nothing),
        _ => return None,
    };
    let ignores_case = plain.is_some()
        || name.contains("case")
        || name.contains("icmp")
        || name == "strcmpi"
        || (name.starts_with('i') && name != "indexof");
    let is_regex = name.starts_with("regex") || name.ends_with("match");
    Some(Form { extent, answer, ignores_case, is_regex })
}
