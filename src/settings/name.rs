//! The names of campaigns, and of their repeats.

/// A text that cannot name a campaign.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} cannot name a campaign; use up to 64 letters, digits, '-', '_' and '.', \
     starting with a letter or digit"
)]
pub struct NameError(String);

/// A name serves in paths, addresses and commands, so it needs no quoting in any of them.
pub fn check_name(name: &str) -> Result<(), NameError> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    if name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(is_plain)
    {
        Ok(())
    } else {
        Err(NameError(name.to_owned()))
    }
}

/// The name of one of a campaign's repeats, from 1.
pub fn repeat_name(series: &str, number: u32) -> String {
    format!("{series}.{number}")
}
