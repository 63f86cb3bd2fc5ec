//! Laying a study's tables over each other. Every entry keeps its place in the file.

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::TunerEntries;

pub(super) type TomlEntry<'a> = (Spanned<DeString<'a>>, Spanned<DeValue<'a>>);

/// Adds `upper` to `lower`, and where both have an entry takes that of `upper`.
pub(super) fn overlay<'a>(lower: &mut DeTable<'a>, upper: impl IntoIterator<Item = TomlEntry<'a>>) {
    for (key, value) in upper {
        let (name, span) = (key.get_ref().as_ref(), value.span());
        let old = lower.remove(name).map(Spanned::into_inner);
        let merged = match (name, old, value.into_inner()) {
            // Half of one definition and half of another would be neither.
            ("parameters", Some(DeValue::Table(mut old)), DeValue::Table(new)) => {
                old.extend(new);
                DeValue::Table(old)
            }
            (_, Some(DeValue::Table(mut old)), DeValue::Table(new)) => {
                old = without(old, |key| gives_way(name, key, &new));
                overlay(&mut old, new);
                DeValue::Table(old)
            }
            ("examples", Some(DeValue::Array(mut old)), DeValue::Array(new)) => {
                new.into_iter().for_each(|it| old.push(it));
                DeValue::Array(old)
            }
            (_, _, new) => new,
        };
        lower.insert(key, Spanned::new(span, merged));
    }
}

/// Whether an entry of a lower table belongs to a choice that `upper` makes otherwise.
fn gives_way(table: &str, key: &str, upper: &DeTable) -> bool {
    match (table, key) {
        ("tuner", _) => upper.contains_key("kind") && !TunerEntries::COMMON_KEYS.contains(&key),
        ("space", "preset") => upper.contains_key("file"),
        ("space", "file") => upper.contains_key("preset"),
        _ => false,
    }
}

pub(super) fn without<'a>(table: DeTable<'a>, is_unwanted: impl Fn(&str) -> bool) -> DeTable<'a> {
    let entries = table.into_iter();
    entries
        .filter(|(key, _)| !is_unwanted(key.get_ref()))
        .collect()
}

pub(super) fn table_at<'t, 'a>(table: &'t DeTable<'a>, key: &str) -> Option<&'t DeTable<'a>> {
    table.get(key)?.get_ref().as_table()
}

/// A table of this name with these entries, as if it were written at `span`.
pub(super) fn named_table<'a>(
    name: &'static str,
    span: std::ops::Range<usize>,
    entries: impl IntoIterator<Item = TomlEntry<'a>>,
) -> TomlEntry<'a> {
    let table = DeValue::Table(entries.into_iter().collect());
    (
        Spanned::new(span.clone(), name.into()),
        Spanned::new(span, table),
    )
}
