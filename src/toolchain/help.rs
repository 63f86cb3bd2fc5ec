//! The options that a program's help text lists, as values of the parameter `option`.

use itertools::Itertools;

/// Options with one of these words in their name print something and exit.
const INFORMATIVE: [&str; 5] = ["help", "usage", "version", "license", "copyright"];
/// Those among them that may list further options.
const HELPFUL: [&str; 2] = ["help", "usage"];
/// Placeholders that stand for a number, which a short symbolic argument can spell.
const NUMERIC: [&str; 9] = [
    "n", "num", "number", "int", "count", "size", "cols", "width", "level",
];
/// More words than this before a description are the start of it.
const MOST_VALUES: usize = 4;
/// What parts an option from its description.
const GAP: &str = "  ";
const NUMBER: &str = "?2";
const TEXT: &str = "?4";
/// The first of KLEE's symbolic files.
const FILE: &str = "A";

/// One option, with all its spellings.
#[derive(Debug, Default)]
pub struct HelpEntry {
    names: Vec<String>,
    /// What stands for each of its values, as `FILE` does.
    placeholders: Vec<String>,
    is_value_optional: bool,
    description: String,
}

/// An entry begins on each line that begins with an option, and goes on until an empty one.
pub fn entries(help: &str) -> Vec<HelpEntry> {
    let mut entries: Vec<HelpEntry> = Vec::new();
    let mut is_open = false;
    let column = description_column(help);
    for (line, next) in help.lines().chain([""]).tuple_windows() {
        let (entry, line) = (HelpEntry::read(&with_gap(line, next, column)), line.trim());
        if let Some(entry) = entry {
            entries.push(entry);
            is_open = true;
        } else if let Some(entry) = entries.last_mut().filter(|_| is_open) {
            entry.description.extend([" ", line]);
            is_open = !line.is_empty();
        }
    }
    entries
}

/// The column in which most descriptions begin.
fn description_column(help: &str) -> Option<usize> {
    let columns = help.lines().filter_map(|line| {
        split_name(line.trim_start())?;
        let (_, description) = line.trim_start().split_once(GAP)?;
        Some(line.len() - description.trim_start().len())
    });
    let counts = columns.counts().into_iter();
    let commonest = counts.max_by_key(|&(column, count)| (count, column));
    commonest.map(|(column, _)| column)
}

/// The line, trimmed, with a gap where only the layout shows that the description begins: in the
/// usual column after a long option, or on the next line.
fn with_gap(line: &str, next: &str, column: Option<usize>) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let text = line.trim().replace('\t', GAP);
    if text.contains(GAP) {
        return text;
    }
    let is_continued = indent(next) > indent(line) && !next.trim_start().starts_with('-');
    match column.and_then(|column| line.split_at_checked(column)) {
        Some((option, description)) if option.ends_with(' ') && description.contains(' ') => {
            format!("{}{GAP}{}", option.trim(), description.trim())
        }
        _ if is_continued => text + GAP,
        _ => text,
    }
}

/// Each option once, in the order of the help.
pub fn values(entries: &[HelpEntry]) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let new = entries.iter().filter(|entry| {
        let unseen = entry.names.iter().filter(|name| seen.insert(*name)).count();
        unseen == entry.names.len() && !entry.is_named(&INFORMATIVE)
    });
    new.flat_map(HelpEntry::values).collect()
}

impl HelpEntry {
    fn read(mut line: &str) -> Option<Self> {
        let mut entry = Self::default();
        while let Some((name, rest)) = split_name(line) {
            entry.names.push(name.to_owned());
            let (placeholders, rest) = split_placeholders(rest);
            if let Some(first) = placeholders.first() {
                entry.is_value_optional |= first.starts_with('[');
                let bare = |word: &&str| word.trim_matches(|it| "[]<>{}=".contains(it)).to_owned();
                entry.placeholders = placeholders.iter().map(bare).collect();
            }
            line = rest.trim_start_matches([',', '|', ' ', '\t']);
        }
        entry.description = line.to_owned();
        (!entry.names.is_empty()).then_some(entry)
    }

    /// The option to run for more help, if it is one.
    pub fn further_help(&self) -> Option<&str> {
        self.is_named(&HELPFUL).then(|| self.longest_name())
    }

    fn is_named(&self, words: &[&str]) -> bool {
        let mut parts = self.names.iter().flat_map(|name| name.split('-'));
        parts.any(|part| words.contains(&part))
    }

    fn longest_name(&self) -> &str {
        let longest = self.names.iter().max_by_key(|name| name.len());
        longest.map_or("", String::as_str)
    }

    fn values(&self) -> Vec<String> {
        let long = self.longest_name();
        let choices = match &self.placeholders[..] {
            [] => return vec![long.to_owned()],
            [only] => self.choices(only),
            _ => Vec::new(),
        };
        let joint = if long.starts_with("--") { '=' } else { ' ' };
        if choices.len() > 1 {
            return choices
                .iter()
                .map(|word| format!("{long}{joint}{word}"))
                .collect();
        }
        // A symbolic value is a word of its own, and an optional value cannot be.
        if self.is_value_optional {
            return vec![long.to_owned()];
        }
        let value_for = |placeholder: &String| match placeholder.to_lowercase() {
            word if word.contains("file") || word == "f" => FILE,
            word if NUMERIC.contains(&word.as_str()) => NUMBER,
            _ => TEXT,
        };
        let value = self.placeholders.iter().map(value_for).join(" ");
        // Many a parser takes a separate value only after the short name.
        let short = self.names.iter().min_by_key(|name| name.len());
        vec![format!("{} {value}", short.map_or(long, String::as_str))]
    }

    /// The words of a placeholder such as `{a,b}`, or else those that the description quotes.
    fn choices<'a>(&'a self, placeholder: &'a str) -> Vec<&'a str> {
        let is_word = |word: &&str| {
            word.starts_with(|first: char| first.is_ascii_lowercase())
                && word
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || letter == '-')
        };
        if placeholder.contains([',', '|']) {
            return placeholder.split([',', '|']).filter(is_word).collect();
        }
        let quoted = self.description.split_whitespace().filter_map(|word| {
            let word = word.trim_end_matches([',', '.', ';', ')']);
            word.strip_prefix(['\'', '`', '"'])?
                .strip_suffix(['\'', '"'])
        });
        quoted.filter(is_word).unique().collect()
    }
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let is_inside = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    let (name, rest) = text.split_at(text.find(|letter| !is_inside(letter)).unwrap_or(text.len()));
    let bare = name.strip_prefix("--").or(name.strip_prefix('-'))?;
    // `-NUM` stands for `-3`.
    let is_pattern = bare.len() > 1 && !bare.contains(|letter: char| letter.is_ascii_lowercase());
    let is_name = bare.starts_with(|first: char| first.is_ascii_alphanumeric()) && !is_pattern;
    is_name.then_some((name, rest))
}

/// Splits what follows a name into its placeholders and the rest.
fn split_placeholders(text: &str) -> (Vec<&str>, &str) {
    if let Some(several) = split_several(text) {
        return several;
    }
    match split_placeholder(text) {
        ("", rest) => (Vec::new(), rest),
        (only, rest) => (vec![only], rest),
    }
}

/// Reads `NAME VALUE`, `name value` or `<name> <value>`, where that is not the start of a sentence.
fn split_several(text: &str) -> Option<(Vec<&str>, &str)> {
    let text = text.strip_prefix(' ')?;
    let is_bracketed = |word: &&str| word.starts_with('<') && word.ends_with('>');
    let is_plain = |word: &&str| {
        word.starts_with(|first: char| first.is_ascii_alphabetic())
            && word
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
    };
    let end = [GAP, ", -"].iter().filter_map(|it| text.find(it)).min();
    let mut words = text[..end.unwrap_or(text.len())].split(' ').collect_vec();
    let is_upper = |word: &&str| word.to_uppercase() == *word;
    let is_lower = |word: &&str| word.to_lowercase() == *word;
    let stand_apart = words.iter().all(is_plain)
        && (words.iter().all(is_upper) || end.is_some() && words.iter().all(is_lower));
    if !stand_apart {
        words = words.into_iter().take_while(is_bracketed).collect();
    }
    let length = words.join(" ").len();
    (2..=MOST_VALUES)
        .contains(&words.len())
        .then(|| (words, &text[length..]))
}

/// Splits what follows a name into its one placeholder, which may be empty, and the rest.
fn split_placeholder(text: &str) -> (&str, &str) {
    let spaced = text.strip_prefix(' ');
    let start = spaced.unwrap_or(text);
    let word = start.split([' ', '\t']).next().unwrap_or_default();
    let rest = &start[word.len()..];
    let is_placeholder = match spaced {
        None => word.starts_with(['=', '[', '<']),
        // After one space, a lower-case word may also be the start of the description.
        Some(_) => {
            let stands_apart = word.ends_with(',') || rest.is_empty() || rest.starts_with("  ");
            let is_marked = word.starts_with(['<', '{', '[']) || word.to_uppercase() == word;
            !word.is_empty() && !word.starts_with('-') && (is_marked || stands_apart)
        }
    };
    if is_placeholder {
        (word.trim_end_matches(','), rest)
    } else {
        ("", text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(help: &str, expected: &[&str]) {
        assert_eq!(values(&entries(help)), expected);
    }

    #[test]
    fn getopt_style_lists_give_one_value_for_each_option() {
        check(
            "Usage: tool [OPTION]... FILE
               -q, --quiet, --mute   say less
               -w, --width=NUM       wrap lines
               -p prog, --program=prog
                                     run prog, as with
               -p again
               -b[SUFFIX], --backup[=SUFFIX]  keep a copy
                   --rules=FILE      read rules
               -NUM                  the same as --width=NUM
               -x do more
               --                    ends the options
               - a list item
               -h, --help            this text
               -V, --version         the version",
            &["--quiet", "-w ?2", "-p ?4", "--backup", "--rules A", "-x"],
        );
    }

    #[test]
    fn listed_and_quoted_words_become_values_of_their_own() {
        check(
            "  --mode {fast,slow}  how
               --tint[=WHEN]       paint; it's WHEN
                                   that is 'always' or 'never'.

             Call it 'twice'.
               -t <a|b>            which",
            &[
                "--mode=fast",
                "--mode=slow",
                "--tint=always",
                "--tint=never",
                "-t a",
                "-t b",
            ],
        );
    }

    #[test]
    fn an_option_with_several_values_gets_a_word_for_each() {
        check(
            "  --set key text      give the key a text;
  --load k f          read <k> from <f>;
  --include name file take the name from the file
  --limit NAME COUNT  at most so many
  -p X Y, --point X Y
                      where to start
  --swap <a> <b> changes places
  --rename old new
        gives another name
  --out FILE JSON goes there
  -k keeps all.  Slow.",
            &[
                "--set ?4 ?4",
                "--load ?4 A",
                "--include ?4 A",
                "--limit ?4 ?2",
                "-p ?4 ?4",
                "--swap ?4 ?4",
                "--rename ?4 ?4",
                "--out A",
                "-k",
            ],
        );
    }

    #[test]
    fn a_short_help_names_the_longer_one() {
        let entries = entries("-h,  this\n-H, --help-all[=TOPIC]  more\n--fast  quick");
        let further = entries.iter().filter_map(HelpEntry::further_help);
        assert_eq!(further.collect_vec(), ["--help-all"]);
    }
}
