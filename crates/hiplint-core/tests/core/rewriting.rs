//! Every fixture gives the same findings with other names, and with its functions in another order.

use std::collections::{BTreeMap, BTreeSet};

use hiplint_core::{FileKind, Project, Severity};
use hiplint_mappings::{lanes, names, platform};
use hiplint_semantic::lanes::Lanes;
use hiplint_syntax::{Item, ItemKind, SourceFile, Token, TokenKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::respelling::{Files, with_tokens};

/// Names that say nothing, and names that mislead.
const STEMS: [&str; 12] = [
    "a",
    "zz",
    "Q",
    "lane_id",
    "warp",
    "WARP_SIZE",
    "kWaveSize",
    "mask",
    "tile",
    "error",
    "status",
    "count",
];

fn project(files: &Files) -> Project {
    crate::project(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>())
}

/// For each finding its path, the code of its line as `spell` gives it, its rule and its severity.
fn findings(
    files: &Files,
    spell: impl Fn(&str) -> String,
) -> Vec<(String, String, &str, Severity)> {
    let project = project(files);
    let checked = hiplint_core::check(&project, project.paths(), None);
    assert_eq!(checked.panics, []);
    let summary = |finding: hiplint_core::Finding| {
        let (text, at) = (&files[&*finding.location.path], finding.location.span.start as usize);
        let line = text[text[..at].rfind('\n').map_or(0, |end| end + 1)..].lines().next();
        let line = SourceFile::new(line.unwrap_or_default().into());
        let words: Vec<_> = line.all_tokens().map(|token| spell(token.text())).collect();
        (finding.location.path.to_string(), words.join(" "), finding.rule.name, finding.severity)
    };
    let mut all: Vec<_> = checked.findings.into_iter().map(summary).collect();
    all.sort();
    all
}

/// A file's count of names stands at the first of them, and a clash at the later of its two sides.
fn apart_from_firsts(files: &Files) -> Vec<(String, String, &str, Severity)> {
    let mut all = findings(files, str::to_owned);
    for (_, line, rule, severity) in &mut all {
        if *rule == "error-code-clash"
            || (*rule, *severity) == ("untranslated-symbol", Severity::Info)
        {
            line.clear();
        }
    }
    all
}

fn differences<T: PartialEq + std::fmt::Debug>(before: &[T], after: &[T]) -> Vec<String> {
    let lost = before.iter().filter(|it| !after.contains(it)).map(|it| format!("lost {it:?}"));
    let new = after.iter().filter(|it| !before.contains(it)).map(|it| format!("new {it:?}"));
    lost.chain(new).collect()
}

/// What a fixture declares, other than what a vendor, a build, an `#if` or `##` may refer to.
fn own_names(files: &Files) -> BTreeSet<String> {
    let (mut own, mut fixed) = (BTreeSet::new(), BTreeSet::new());
    for (path, text) in files {
        if FileKind::of(path) != Some(FileKind::Source) || text.contains("##") {
            fixed.extend(text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned));
            continue;
        }
        let file = SourceFile::new(text.as_str().into());
        let items =
            file.items().filter(|it| it.kind() != ItemKind::Namespace).filter_map(Item::name);
        let variables = file.items().flat_map(Item::variables).map(|it| it.name());
        own.extend(items.chain(variables).map(|name| name.text().to_owned()));
        let tests = file.directives().filter(|it| it.keyword().contains("if"));
        let tested = tests.flat_map(|it| it.operands().iter());
        // A member or a qualified name may be a library's.
        let foreign =
            file.all_tokens().filter(|it| it.is_member() || it.follows("::") || it.precedes("::"));
        fixed.extend(tested.chain(foreign).map(|name| name.text().to_owned()));
    }
    let is_vendors = |name: &str| {
        names::cuda(name).is_some()
            || names::declared_by_hip(name).is_some()
            || platform::find(name).is_some()
            || lanes::names().any(|own| own == name)
            || name.starts_with("__")
            || matches!(name, "operator" | "main")
    };
    own.difference(&fixed).filter(|name| !is_vendors(name)).cloned().collect()
}

/// The same text with the functions that stand outside all branches and scopes in another order.
fn reordered(text: &str, keys: &[u32]) -> String {
    let file = SourceFile::new(text.into());
    let lines = |function: Item<'_>| {
        let range = function.tokens().span().range();
        let start = text[..range.start].rfind('\n').map_or(0, |end| end + 1);
        start..text[range.end..].find('\n').map_or(text.len(), |length| range.end + length)
    };
    let is_movable = |item: &Item<'_>| {
        let is_alone = |other: Item<'_>| {
            other == *item
                || lines(other).end <= lines(*item).start
                || lines(other).start >= lines(*item).end
        };
        item.kind() == ItemKind::Function
            && file.items().all(is_alone)
            && file.branch_at(item.tokens().span().start).is_none()
    };
    // A function stays between the same two directives and declarations.
    let items: Vec<Item<'_>> = file.items().collect();
    let are_neighbours = |a: &Item<'_>, b: &Item<'_>| {
        is_movable(a)
            && is_movable(b)
            && !text[lines(*a).end..lines(*b).start].contains(['#', '/', ';'])
    };
    let mut result = text.to_owned();
    for run in items.chunk_by(are_neighbours).filter(|run| run.len() > 1).rev() {
        let mut shuffled: Vec<_> = keys.iter().cycle().zip(run).collect();
        shuffled.sort_by_key(|&(key, _)| key);
        for (place, (_, function)) in run.iter().zip(shuffled).rev() {
            result.replace_range(lines(*place), &text[lines(*function)]);
        }
    }
    result
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3, rng_seed: RngSeed::Fixed(11), failure_persistence: None, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn names_do_not_matter(stems in Just(STEMS.to_vec()).prop_shuffle()) {
        let (mut faults, mut renamed) = (Vec::new(), 0);
        for files in crate::fixtures::all_files() {
            let numbered = stems.iter().cycle().zip(1..).map(|(stem, number)| format!("{stem}_{number}"));
            let names: BTreeMap<String, String> = own_names(&files).into_iter().zip(numbered).collect();
            let rename = |token: Token<'_>| names.get(token.text()).filter(|_| token.kind() == TokenKind::Identifier).cloned();
            let other: Files = files.iter().map(|(path, text)| (path.clone(), with_tokens(path, text, rename))).collect();
            let before = findings(&files, |word| names.get(word).map_or(word, |name| name).to_owned());
            faults.extend(differences(&before, &findings(&other, str::to_owned)));
            renamed += names.len();
        }
        prop_assert!(renamed > 1000, "only {} names", renamed);
        prop_assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    #[test]
    fn the_order_of_functions_does_not_matter(keys in prop::collection::vec(any::<u32>(), 16)) {
        let (mut faults, mut moved) = (Vec::new(), 0);
        for files in crate::fixtures::all_files() {
            let other: Files = files.iter().map(|(path, text)| {
                let is_source = FileKind::of(path) == Some(FileKind::Source);
                (path.clone(), if is_source { reordered(text, &keys) } else { text.clone() })
            }).collect();
            moved += usize::from(other != files);
            faults.extend(differences(&apart_from_firsts(&files), &apart_from_firsts(&other)));
        }
        prop_assert!(moved > 20, "only {} fixtures", moved);
        prop_assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

#[test]
fn the_lane_filters_skip_nothing() {
    crate::fixtures::all_files()
        .iter()
        .for_each(|files| assert_lane_filters_skip_nothing(&project(files)));
}

pub(crate) fn assert_lane_filters_skip_nothing(project: &Project) {
    for file in project.files_of_kind(FileKind::Source) {
        let (filtered, whole) = (Lanes::new(file), Lanes::unfiltered(file));
        let waiting = filtered.waiting_functions();
        for item in file.syntax().items() {
            let [some, all] = [&filtered, &whole]
                .map(|lanes| format!("{:?}", (lanes.faults(item), lanes.mask_faults(item))));
            assert_eq!(some, all, "{item:?} in {}", file.text());
            let may_be_skipped = item.kind() != ItemKind::Function || whole.waits(item).is_empty();
            assert!(may_be_skipped || waiting.contains(&item), "{item:?} in {}", file.text());
        }
    }
}
