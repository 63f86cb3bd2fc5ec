//! Which KLEE it is, from its answer to `--version`.

/// What a KLEE says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KleeBuild {
    /// As in `3.2` or `2.3-pre`.
    pub version: String,
    /// As in `14.0.6`.
    pub llvm_version: String,
    pub revision: Option<String>,
}

impl KleeBuild {
    pub fn parse(answer: &str) -> Option<Self> {
        Some(Self {
            version: version_after(answer, "KLEE ")?.to_owned(),
            llvm_version: version_after(answer, "LLVM version ")?.to_owned(),
            revision: words_after(answer, "Build revision: ")
                .find(|&revision| revision != "unknown")
                .map(str::to_owned),
        })
    }
}

fn words_after<'a>(text: &'a str, label: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(label)
        .skip(1)
        .filter_map(|rest| rest.lines().next()?.split_whitespace().next())
}

/// A wrapper may print a banner of its own first, so the label alone is not enough.
pub fn version_after<'a>(text: &'a str, label: &'a str) -> Option<&'a str> {
    words_after(text, label).find(|word| major(word).is_some())
}

pub fn major(version: &str) -> Option<u32> {
    version.split_once('.')?.0.parse().ok()
}

/// Whether `version` has all that this release has. `2.3-pre` comes before `2.3`.
pub(super) fn is_at_least(version: &str, release: (u32, u32)) -> bool {
    let mut parts = version.split(['.', '-']).map(|part| part.parse().ok());
    let numbers = parts.next().flatten().zip(parts.next().flatten());
    numbers > Some(release) || numbers == Some(release) && !version.ends_with("-pre")
}
