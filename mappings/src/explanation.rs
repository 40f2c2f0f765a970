//! What each error code means, from `data/explanations.txt`.

/// Prose about one error, in whole sentences with code in backticks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Explanation {
    pub meaning: &'static str,
    pub causes: &'static str,
    pub remedy: &'static str,
    /// What is different on AMD GPUs.
    pub on_hip: Option<&'static str>,
    /// On CUDA, every later call fails too, until the process ends.
    pub is_fatal: bool,
}

/// The entry whose heading lists the code `name`.
pub(crate) fn find(name: &str) -> Option<Explanation> {
    let lists_name = |line: &str| {
        let names = line.strip_prefix('[').and_then(|line| line.strip_suffix(']'));
        names.is_some_and(|names| names.split(' ').any(|listed| listed == name))
    };
    let mut lines = include_str!("../data/explanations.txt").lines();
    lines.find(|line| lists_name(line))?;
    let mut entry = Explanation::default();
    for line in lines.take_while(|line| !line.is_empty()) {
        match line.split_once(": ").unwrap_or((line, "")) {
            ("means", text) => entry.meaning = text,
            ("causes", text) => entry.causes = text,
            ("try", text) => entry.remedy = text,
            ("hip", text) => entry.on_hip = Some(text),
            ("fatal", _) => entry.is_fatal = true,
            _ => panic!("bad line `{line}` in mappings/data/explanations.txt"),
        }
    }
    Some(entry)
}
