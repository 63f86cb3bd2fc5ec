//! Hints for mistyped names.

/// No name is this long, and comparing two words takes the product of their lengths in memory.
const LONGEST_NAME: usize = 100;

/// A clause that names the known word closest to a mistyped one, or nothing if none is close.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    known
        .into_iter()
        .filter_map(|candidate| Some((slips_between(word, candidate)?, candidate)))
        .filter(|(slips, _)| *slips <= (word.len() / 4).clamp(1, 3))
        .min()
        .map(|(_, candidate)| format!(" (did you mean {candidate}?)"))
        .unwrap_or_default()
}

/// How many letters are wrong, missing, extra or swapped, unless a word is too long for a name.
pub fn slips_between(word: &str, other: &str) -> Option<usize> {
    (word.len().max(other.len()) <= LONGEST_NAME).then(|| strsim::damerau_levenshtein(word, other))
}
