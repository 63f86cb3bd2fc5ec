//! The source keeps the shape that `docs/architecture.md` describes.

mod source;

use std::collections::BTreeMap;
use std::fs;

use source::{ModulePath, Source};

fn source() -> Source {
    Source::read("src".as_ref())
}

/// The row of each module in the code map.
fn rows() -> BTreeMap<String, usize> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let cells = page.lines().filter_map(|line| line.strip_prefix("| `"));
    let names = cells.enumerate().flat_map(|(row, cell)| {
        let (names, _) = cell.split_once("` |").unwrap();
        names.split("`, `").map(move |name| (name.to_owned(), row))
    });
    names.collect()
}

#[track_caller]
fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn imports_where(is_fault: impl Fn(&ModulePath, &ModulePath) -> bool) -> Vec<String> {
    let source = source();
    let file = |module| source.0[module].file.display();
    source
        .imports()
        .into_iter()
        .filter(|(from, to)| !from.is_empty() && is_fault(from, to))
        .map(|(from, to)| format!("{} imports {}", file(from), file(to)))
        .collect()
}

fn mutual_imports(source: &Source) -> Vec<String> {
    let imports = source.imports();
    let file = |module| source.0[module].file.display();
    imports
        .iter()
        .filter(|(a, b)| a < b && imports.contains(&(b, a)))
        .map(|(a, b)| format!("{} and {}", file(*a), file(*b)))
        .collect()
}

#[test]
fn a_module_imports_only_from_the_rows_above_its_own() {
    let rows = rows();
    let row = |module: &ModulePath| match rows.get(&module[0]) {
        Some(row) => row,
        None => panic!("the code map lacks {}", module[0]),
    };
    let faults = imports_where(|from, to| from[0] != to[0] && row(from) <= row(to));
    assert_none(faults.into_iter());
}

#[test]
fn analytics_and_tuners_know_nothing_of_running_and_the_store_nothing_of_tuners() {
    let faults = imports_where(|from, to| match from[0].as_str() {
        "analytics" | "tuner" => {
            ["sandbox", "replay", "klee", "generator", "run"].contains(&to[0].as_str())
        }
        "executor" => ["replay", "klee", "generator"].contains(&to[0].as_str()),
        "store" => to[0] == "tuner",
        _ => false,
    });
    assert_none(faults.into_iter());
}

#[test]
fn no_two_files_import_each_other() {
    assert_none(mutual_imports(&source()).into_iter());
}

#[test]
fn a_mutual_import_is_found_through_a_re_export_and_not_in_tests() {
    let root = tempfile::tempdir().unwrap();
    for (file, code) in [
        ("lib.rs", "mod a; mod b; mod c; pub use b::B;"),
        ("a.rs", "use crate::{B, c}; pub struct A(B, c::C);"),
        ("b.rs", "pub struct B(Box<super::a::A>);"),
        ("c.rs", "pub struct C; #[cfg(test)] use crate::a::A;"),
    ] {
        fs::write(root.path().join(file), code).unwrap();
    }

    assert_eq!(
        mutual_imports(&Source::read(root.path())),
        ["a.rs and b.rs"]
    );
}

#[test]
fn no_two_types_share_a_name() {
    let source = source();
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for module in source.0.values() {
        for name in &module.types {
            files.entry(name).or_default().push(&module.file);
        }
    }
    let shared = files.iter().filter(|(_, files)| files.len() > 1);
    assert_none(shared.map(|(name, files)| format!("{name}: {files:?}")));
}

#[test]
fn no_error_is_a_bare_string() {
    let source = source();
    let faulty = source.0.values().filter(|it| it.has_prose_errors);
    assert_none(faulty.map(|it| format!("{} has a Result<_, String>", it.file.display())));
}
