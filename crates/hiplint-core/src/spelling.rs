//! Guesses what a misspelt name was meant to be.

/// Below this similarity, from 0 to 1, a suggestion would be a guess.
const NEAR_ENOUGH: f64 = 0.85;

/// The one of the `known` names, which are in kebab case, that `name` nearly spells.
pub fn near_miss<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let spelling = name.to_lowercase().replace('_', "-");
    let scored = known.map(|known| (strsim::jaro_winkler(&spelling, known), known));
    let (score, nearest) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= NEAR_ENOUGH).then_some(nearest)
}
