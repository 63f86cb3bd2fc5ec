//! Commands as text that can be pasted into a shell.

use itertools::Itertools;

pub fn shell_words(words: &[impl AsRef<str>]) -> String {
    words.iter().map(|word| shell_word(word.as_ref())).join(" ")
}

pub fn shell_word(word: &str) -> String {
    let quoted = |word: &str| {
        let quoter = shlex::Quoter::new().allow_nul(true);
        quoter.quote(word).unwrap_or_default().into_owned()
    };
    // shlex quotes any word with `=`, which in an option cannot be an assignment.
    match word.split_once('=') {
        Some((option, value)) if option.starts_with("--") => {
            format!("{}={}", quoted(option), quoted(value))
        }
        _ => quoted(word),
    }
}
