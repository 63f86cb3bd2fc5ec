//! A folder of tests that runs without kleetune or KLEE.
//!
//! Its `run.sh` and its runner are the same in every export, and read all else as data. The runner
//! does for one test what `replay` does, and `tests/it/interchange/suite.rs` holds the two together.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::bundle::{FILES, TestBundle};
use super::{ExportedFile, Unavailable};
use crate::interchange::exported_file::ExportedKind;
use crate::interchange::typed::{TypedInput, escaped, kind_name};
use crate::model::{InputFile, InputFileKind, ReplayedTarget, TestInput};
use crate::replay::{ASAN_OPTIONS, FIXTURE_SOURCES, argument_zero, harness_ktest, input_of};
use crate::sandbox::INHERITED_VARIABLES;

const RUNNER: [(&str, &str); 5] = [
    ("confine.h", include_str!("confine.h")),
    ("runner.c", include_str!("runner.c")),
    ("description.h", include_str!("description.h")),
    ("files.h", include_str!("files.h")),
    ("watch.h", include_str!("watch.h")),
];
const OBJECTS: &str = "objects.ktest";

pub fn runnable_suite(bundle: &TestBundle) -> Result<Vec<ExportedFile>, Unavailable> {
    let script = ExportedFile {
        kind: ExportedKind::Executable,
        ..ExportedFile::new("run.sh", include_str!("run.sh"))
    };
    let mut files = vec![
        script,
        ExportedFile::new("target.txt", describe_target(bundle)),
    ];
    for (folder, sources) in [
        ("runner", &RUNNER[..]),
        ("runner/fixtures", &FIXTURE_SOURCES),
    ] {
        let file = |&(name, text)| ExportedFile::new(Path::new(folder).join::<&str>(name), text);
        files.extend(sources.iter().map(file));
    }
    let mut folders = Vec::new();
    for (id, ktest) in bundle.suite.ids().zip(&bundle.ktests) {
        let input = input_of(ktest).map_err(|_| Unavailable::Input(id))?;
        let folder = format!("tests/{:06}", id.0);
        files.extend(test_files(&input, &bundle.target, folder.as_ref()));
        folders.push(folder);
    }
    files.extend(bundle.shared_files(&folders, include_str!("README.txt")));
    Ok(files)
}

fn describe_target(TestBundle { target, files, .. }: &TestBundle) -> String {
    let mut environment = target.world.environment();
    environment
        .entry("ASAN_OPTIONS".into())
        .or_insert(ASAN_OPTIONS.into());
    let mut lines = vec![
        line("name", argument_zero(&target.world, &target.binary)),
        line("seconds", target.timeout.as_secs_f64().to_string()),
    ];
    let variables = environment.iter();
    lines.extend(variables.map(|(name, value)| line("variable", format!("{name}={value}"))));
    lines.extend(INHERITED_VARIABLES.map(|name| line("inherit", name)));
    let libraries = target.world.library_folders.iter();
    lines.extend(libraries.map(|folder| line("libraries", folder)));
    lines.extend(files.iter().map(|entry| {
        let kind = match entry.contents {
            Some(_) => InputFileKind::Regular,
            None => InputFileKind::Directory,
        };
        let (file, kind) = (line("file", &entry.path), kind_name(kind));
        format!("{file} {kind} mode={:03o}", entry.mode)
    }));
    lines.join("\n") + "\n"
}

fn test_files(input: &TestInput, target: &ReplayedTarget, folder: &Path) -> Vec<ExportedFile> {
    let typed = TypedInput::of(input, target, OBJECTS).script;
    let mut lines = vec!["# As it would be typed:".to_owned()];
    lines.extend(typed.lines().map(|line| format!("#   {line}")));
    lines.push(String::new());
    lines.extend(input.arguments.iter().map(|word| line("argument", word)));

    let mut files = Vec::new();
    let mut add = |key, name: &OsStr, file: &InputFile, home: &Path| {
        lines.push(format!("{} {}", line(key, name), status(file)));
        if file.kind != InputFileKind::Directory {
            files.push(ExportedFile::new(home.join(name), file.contents.as_slice()));
        }
    };
    for (name, file) in &input.files {
        add("file", name, file, &folder.join(FILES));
    }
    for (stream, file) in [("stdin", &input.stdin), ("stdout", &input.stdout)] {
        if let Some(file) = file {
            add(stream, stream.as_ref(), file, folder);
        }
    }
    if let Some(ktest) = harness_ktest(input) {
        lines.push(line("objects", OBJECTS));
        files.push(ExportedFile::new(folder.join(OBJECTS), ktest));
    }
    files.push(ExportedFile::new(
        folder.join("test.txt"),
        lines.join("\n") + "\n",
    ));
    files
}

fn line(key: &str, value: impl AsRef<OsStr>) -> String {
    format!("{key} \"{}\"", escaped(value.as_ref().as_bytes(), b'"'))
}

fn status(file: &InputFile) -> String {
    format!(
        "{} mode={:03o} links={} accessed={} modified={}",
        kind_name(file.kind),
        file.permissions,
        1 + u32::from(file.has_second_link),
        file.accessed,
        file.modified
    )
}
