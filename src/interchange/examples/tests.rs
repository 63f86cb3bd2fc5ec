use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::*;
use crate::replay::input_of;
use crate::settings::ExampleSource;

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// Each example as `ARGUMENTS | NAME=CONTENTS... | STDIN`, and then each notice.
fn taken(folder: &Path, table: &str) -> Result<Vec<String>, ExampleError> {
    let source: ExampleSource = toml::from_str(table).unwrap();
    let mut notices = Vec::new();
    let upload = read_examples(&source, folder, &[], &mut notices)?;
    let examples = upload.into_examples(&[], &mut notices)?;
    Ok(examples.iter().map(shown).chain(notices).collect())
}

fn shown(example: &NewExample) -> String {
    let input = input_of(&example.ktest).unwrap();
    let arguments = input.arguments.iter().map(|it| it.display()).join(" ");
    let files = input.files.iter();
    let mut files =
        files.map(|(name, it)| format!("{}={}", name.display(), it.contents.escape_ascii()));
    let stdin = input
        .stdin
        .iter()
        .map(|it| it.contents.escape_ascii())
        .join("");
    format!("{arguments} | {} | {stdin}", files.join(" "))
}

#[test]
fn an_argument_brings_its_file_along_and_keeps_it_inside_the_working_folder() {
    let folder = folder_with(&[
        ("here/in/a.txt", "a"),
        ("here/b", "b"),
        ("here/tree/c", "c"),
        ("b", "outer"),
    ]);

    let table = "args = ['s/a/b/', './in/a.txt', 'b', '--from=../b', 'b', '.', 'tree', 'gone.txt']";

    assert_eq!(
        taken(&folder.path().join("here"), table).unwrap(),
        [
            "s/a/b/ ./in/a.txt b --from=_b b . tree gone.txt | _b=outer b=b in/a.txt=a tree/c=c | ",
            "there is no file gone.txt, so the target gets only its name"
        ]
    );
}

#[test]
fn a_corpus_gives_one_example_for_each_file_that_is_not_hidden() {
    let folder = folder_with(&[("q/-x.c", "1"), ("q/.state/id", "2"), ("q/more/id:0,a", "")]);

    assert_eq!(
        taken(folder.path(), "each = 'q'\nargs = ['--in=@@']").unwrap(),
        ["--in=_-x.c | _-x.c=1 | ", "--in=id:0,a | id:0,a= | "]
    );
    assert_eq!(
        taken(folder.path(), "each = 'q'").unwrap(),
        [" |  | 1", " |  | "]
    );
}

#[test]
fn a_file_past_the_limit_is_refused_alone_and_left_out_of_a_folder() {
    let folder = folder_with(&[("q/small", "s")]);
    let large = fs::File::create(folder.path().join("q/large")).unwrap();
    large.set_len((16 << 20) + 1).unwrap();
    let refusal = "q/large has over 16 MiB, the limit for one example";

    let alone = taken(folder.path(), "stdin = 'q/large'").unwrap_err();

    assert_eq!(alone.to_string(), refusal);
    assert_eq!(
        taken(folder.path(), "each = 'q'").unwrap(),
        [" |  | s".to_owned(), format!("left out: {refusal}")]
    );
}

#[test]
fn a_source_that_makes_no_sense_says_why() {
    let folder = folder_with(&[("q/a", "text")]);
    for (table, words) in [
        ("stdin = 'gone'", "cannot read gone: No such file"),
        ("each = 'gone'", "cannot read gone: No such file"),
        ("ktest = 'q'", "q holds no .ktest file"),
        ("ktest = ['q/a']", "q/a is no test of KLEE's"),
        ("ktest = 'q/a'\nargs = ['-n']", "has its own arguments"),
        ("args = ['@@']", "no folder is given"),
        ("each = 'q'\nstdin = 'q/a'", "put @@ among the arguments"),
        ("args = [\"a\\u0000\"]", "has a zero byte"),
    ] {
        let refusal = taken(folder.path(), table).unwrap_err().to_string();
        assert!(refusal.contains(words), "{table}: {refusal}");
    }
}

#[test]
fn typed_arguments_follow_the_targets_own_and_lose_no_word() {
    for line in ["-v 'a b' #c", "'a b' #c"] {
        let upload = ExampleUpload {
            args_line: Some(line.into()),
            ..ExampleUpload::default()
        };

        let examples = upload.into_examples(&["-v".into()], &mut Vec::new());

        let input = input_of(&examples.unwrap()[0].ktest).unwrap();
        assert_eq!(input.arguments, ["-v", "a b", "#c"]);
    }
}
