//! The options of one KLEE build, read from its `--help-hidden`.
//!
//! The layout is LLVM's. Up to LLVM 8 an option has one dash and a choice has no `=<value>`.

use std::collections::BTreeMap;

/// Every option that one KLEE accepts, by its name without dashes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KleeOptions(BTreeMap<String, KleeOption>);

/// One of KLEE's options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KleeOption {
    pub kind: OptionKind,
}

/// What an option takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OptionKind {
    /// `true`, `false` or nothing.
    Flag,
    Integer,
    Float,
    /// A duration, a path, or a value whose type the help does not tell.
    Text,
    /// One of these values.
    Choice(Vec<String>),
}

impl KleeOptions {
    pub fn parse(help: &str) -> Self {
        let mut options: Vec<(String, KleeOption)> = Vec::new();
        // An entry is indented a little, and the later lines of a description a lot.
        let entries = help
            .lines()
            .filter(|line| line.starts_with("  ") && !line.starts_with("        "));
        for entry in entries {
            let entry = entry.trim();
            let usage = entry.split_once(" -").map_or(entry, |(usage, _)| usage);
            let usage = usage.trim_end();
            if let Some(value) = usage.strip_prefix('=') {
                if let Some((_, option)) = options.last_mut() {
                    option.add_choice(value);
                }
            } else if usage.starts_with('-') {
                let (name, kind) = name_and_kind(usage.trim_start_matches('-'));
                options.push((name.to_owned(), KleeOption { kind }));
            }
        }
        Self(options.into_iter().collect())
    }

    /// Options of which only the names are known.
    pub fn taking_any_text<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let kind = OptionKind::Text;
        Self(
            names
                .map(|name| (name.to_owned(), KleeOption { kind: kind.clone() }))
                .collect(),
        )
    }

    /// The names, in alphabetical order.
    pub fn option_names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The option of this name, if this KLEE has it.
    pub fn get(&self, name: &str) -> Option<&KleeOption> {
        self.0.get(name)
    }
}

impl KleeOption {
    fn add_choice(&mut self, value: &str) {
        match &mut self.kind {
            OptionKind::Choice(values) => values.push(value.to_owned()),
            kind => *kind = OptionKind::Choice(vec![value.to_owned()]),
        }
    }
}

fn name_and_kind(usage: &str) -> (&str, OptionKind) {
    let end = usage.find(['=', '[', ' ']).unwrap_or(usage.len());
    let (name, placeholder) = usage.split_at(end);
    let kind = match placeholder {
        "" => OptionKind::Flag,
        "=<int>" | "=<uint>" | "=<long>" | "=<ulong>" => OptionKind::Integer,
        "=<number>" => OptionKind::Float,
        _ => OptionKind::Text,
    };
    (name, kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(help: &str) -> Vec<(String, OptionKind)> {
        let options = KleeOptions::parse(help).0.into_iter();
        options.map(|(name, option)| (name, option.kind)).collect()
    }

    fn choice(values: &[&str]) -> OptionKind {
        OptionKind::Choice(values.iter().map(|&value| value.to_owned()).collect())
    }

    #[test]
    fn the_layout_of_a_recent_llvm_is_read() {
        let help = "\
USAGE: klee [options] <input bytecode> <program arguments>...

Some options:
  --array-value-ratio=<Unique Values / Array Size> - A ratio
  --max-memory=<uint>      - A cap - in MB
                             - and a second line
  --max-static-fork-pct=<number> -
  --search=<value>         - The searcher
    =dfs                   -   Deep
    =nurs:covnew           -   Weighted
  A group of flags
      --grouped            - In the group
  --print[=<string>]       - Optional value
  --watchdog               - Needs --max-time
Time format
    1. Seconds, but not '-4.5s'
";
        assert_eq!(
            kinds(help),
            [
                ("array-value-ratio".into(), OptionKind::Text),
                ("grouped".into(), OptionKind::Flag),
                ("max-memory".into(), OptionKind::Integer),
                ("max-static-fork-pct".into(), OptionKind::Float),
                ("print".into(), OptionKind::Text),
                ("search".into(), choice(&["dfs", "nurs:covnew"])),
                ("watchdog".into(), OptionKind::Flag),
            ]
        );
    }

    #[test]
    fn the_layout_of_llvm_6_is_read() {
        let help = "  -libc     - Which libc\n    =none   -   None\n    =uclibc -   uClibc\n  \
                    -max-time=<string> - A limit\n  -optimize - Optimise\n";
        assert_eq!(
            kinds(help),
            [
                ("libc".into(), choice(&["none", "uclibc"])),
                ("max-time".into(), OptionKind::Text),
                ("optimize".into(), OptionKind::Flag),
            ]
        );
    }
}
