use std::ffi::OsStr;
use std::mem::offset_of;

use libc::stat64;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::{InputFile, InputFileKind, SymbolicObject, TestInput, TestInputError};

fn inputs(words: &str, objects: &[(&str, &[u8])]) -> Result<TestInput, KTestDecodeError> {
    let words = ["target.bc"].into_iter().chain(words.split_whitespace());
    let objects = objects.iter().map(|&(name, bytes)| SymbolicObject {
        name: name.into(),
        bytes: bytes.into(),
    });
    KTest {
        arguments: words.map(Into::into).collect(),
        objects: objects.collect(),
    }
    .decode()
}

fn stat(mode: u32) -> Vec<u8> {
    let mut stat = vec![0; size_of::<stat64>()];
    stat[offset_of!(stat64, st_mode)..][..4].copy_from_slice(&mode.to_ne_bytes());
    stat
}

#[test]
fn symbolic_arguments_take_the_place_of_their_options() {
    let objects: [(&str, &[u8]); 5] = [
        ("arg00", b"-x\0junk"),
        ("n_args", &2_u32.to_ne_bytes()),
        ("arg01", b"abc"),
        ("arg02", b"Az\0"),
        ("arg03", b"\0\0"),
    ];

    let words = "-n --sym-arg 6 -sym-args 0 3 2 last --sym-args 1 1 1";
    let arguments = inputs(words, &objects).unwrap().arguments;

    assert_eq!(arguments, ["-n", "-x", "ab", "A", "last", ""]);
}

#[test]
fn files_come_before_standard_input_whatever_the_order_of_the_options() {
    let (regular, untyped) = (stat(libc::S_IFREG | 0o600), stat(0o644));
    let objects: [(&str, &[u8]); 5] = [
        ("A_data", b"aa"),
        ("A_data_stat", &regular),
        ("stdin", b"iii"),
        ("stdin_stat", &untyped),
        ("x", b"1"),
    ];

    let inputs = inputs("--sym-stdin 3 --sym-files 1 2", &objects).unwrap();

    let (file, stdin) = (&inputs.files[OsStr::new("A")], inputs.stdin.unwrap());
    assert_eq!((&*file.contents, file.permissions), (&b"aa"[..], 0o600));
    assert_eq!(
        (&*stdin.contents, stdin.kind),
        (&b"iii"[..], InputFileKind::Pipe)
    );
    assert_eq!(inputs.objects[0].name, b"x");
}

#[test]
fn a_mode_of_zero_stands_in_klee_2_and_means_644_in_klee_3() {
    let stat = stat(libc::S_IFREG);
    let version = 1_u32.to_ne_bytes();
    let two: [(&str, &[u8]); 3] = [
        ("A-data", b"a"),
        ("A-data-stat", &stat),
        ("model_version", &version),
    ];
    let three: [(&str, &[u8]); 2] = [("A_data", b"a"), ("A_data_stat", &stat)];

    let two = inputs("--sym-files 1 1", &two).unwrap();
    let three = inputs("--sym-files 1 1", &three).unwrap();

    assert_eq!(
        (two.files[OsStr::new("A")].permissions, two.objects.len()),
        (0, 0)
    );
    assert_eq!(three.files[OsStr::new("A")].permissions, 0o644);
}

#[test]
fn names_what_an_incomplete_test_lacks() {
    let error = |words, objects| inputs(words, objects).unwrap_err().to_string();

    assert_eq!(
        error("--sym-arg 2", &[]),
        "it has no object for an argument"
    );
    assert_eq!(
        error("--sym-arg 2", &[("arg00", b"a")]),
        "its object for an argument has 1 bytes, not 3"
    );
    assert_eq!(
        error("--sym-files 0 4", &[]),
        "its --sym-files is one that KLEE's runtime refuses"
    );
}

fn regular(contents: &[u8]) -> InputFile {
    InputFile::regular(contents)
}

#[test]
fn an_encoded_test_has_the_words_and_object_names_of_klee_3() {
    let input = TestInput {
        arguments: ["-n", "--sym-stdout", "A"].map(Into::into).into(),
        files: [("A".into(), regular(b"aa"))].into(),
        stdin: Some(regular(b"iii")),
        ..TestInput::default()
    };

    let test = KTest::encode(&input).unwrap();

    assert_eq!(
        test.arguments[1..].join(&b' '),
        b"-n --sym-arg 12 A --sym-files 1 2 --sym-stdin 3"
    );
    let names = Vec::from_iter(test.objects.into_iter().map(|object| object.name));
    assert_eq!(
        names.join(&b' '),
        b"arg00 A_data A_data_stat stdin stdin_stat"
    );
}

#[test]
fn only_what_klee_has_no_form_for_gets_reserved_names() {
    let input = TestInput {
        arguments: vec!["A1".into()],
        files: [("in/notes.txt".into(), regular(b""))].into(),
        stdin: Some(regular(b"iii")),
        ..TestInput::default()
    };

    let test = KTest::encode(&input).unwrap();

    assert_eq!(test.arguments[1..].join(&b' '), b"A1 --sym-stdin 3");
    let names = Vec::from_iter(test.objects.into_iter().map(|object| object.name));
    assert_eq!(
        names.join(&b' '),
        b"stdin stdin_stat kleetune_whole_arguments kleetune_file:in/notes.txt"
    );
    assert!(!fits_klee_replay(&input));
}

#[test]
fn a_file_outside_the_working_folder_is_neither_written_nor_read() {
    let stat = stat(libc::S_IFREG | 0o644);
    for name in ["../a", "/etc/a", "a/../../b", "", ".", "a//b", "a/", "a\0b"] {
        let input = TestInput {
            files: [(name.into(), regular(b"x"))].into(),
            ..TestInput::default()
        };
        let refusal = || TestInputError::FileName(name.into());

        assert_eq!(KTest::encode(&input), Err(refusal().into()));
        let object = format!("kleetune_file:{name}");
        assert_eq!(inputs("", &[(&object, &stat)]), Err(refusal().into()));
    }
    let through_a_link = [("kleetune_file:a", &stat[..]), ("kleetune_file:a/b", &stat)];
    assert_eq!(
        inputs("", &through_a_link),
        Err(TestInputError::FileAsFolder("a".into()).into())
    );
}

prop_compose! {
    fn any_file(size: usize)(
        byte in any::<u8>(),
        kind in prop::sample::select(&[
            InputFileKind::Regular, InputFileKind::Link, InputFileKind::Directory,
            InputFileKind::Terminal, InputFileKind::Pipe,
        ]),
        permissions in prop_oneof![Just(0), 0..=0o777_u32],
        (has_second_link, accessed, modified) in any::<(bool, i64, i64)>(),
    ) -> InputFile {
        let contents = (byte..=u8::MAX).cycle().take(size).collect();
        InputFile { contents, kind, permissions, has_second_link, accessed, modified }
    }
}

prop_compose! {
    fn any_input()(
        arguments in prop::collection::vec(prop::sample::select(&[
            "", "A", "A1", "Abc", "-n", "3", "é", "--help", "--sym-arg", "-sym-files", "--bout-file",
        ]), 0..5),
        names in prop::sample::select(&[["A", "B", "C"], ["A", "C", "in/a b.txt"]]),
        files in prop::collection::vec((0..3_usize).prop_flat_map(any_file), 0..4),
        stdin in prop::option::of((0..5_usize).prop_flat_map(any_file)),
        stdout in prop::option::of(prop_oneof![any_file(1024), any_file(3)]),
        objects in prop::collection::vec(
            (prop::sample::select(&["x", "stdin", "model_version"]), prop::collection::vec(any::<u8>(), 0..5)),
            0..3,
        ),
    ) -> TestInput {
        let object = |(name, bytes): (&str, _)| SymbolicObject { name: name.into(), bytes };
        TestInput {
            arguments: arguments.into_iter().map(Into::into).collect(),
            files: names.map(Into::into).into_iter().zip(files).collect(),
            stdin,
            stdout,
            objects: objects.into_iter().map(object).collect(),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_input_survives_being_written_as_a_ktest_and_read_again(input in any_input()) {
        let file = KTest::encode(&input).unwrap().to_bytes();

        prop_assert_eq!(KTest::parse(&file).unwrap().decode().unwrap(), input);
    }

    #[test]
    fn any_words_and_objects_give_an_error_or_arguments_that_can_be_passed(
        words in prop::collection::vec(prop::sample::select(&[
            "--sym-arg", "--sym-args", "--sym-files", "--sym-stdin", "--sym-stdout", "--max-fail",
            "--bout-file", "0", "1", "3", "4", "4294967295", "-1", "a\0b",
        ]), 0..6),
        objects in prop::collection::vec(prop::collection::vec(0..3_u8, 0..6), 0..5),
    ) {
        let objects: Vec<_> = objects.iter().map(|bytes| ("x", &bytes[..])).collect();
        if let Ok(inputs) = inputs(&words.join(" "), &objects) {
            prop_assert!(inputs.arguments.len() <= words.len() + objects.len());
            prop_assert!(inputs.arguments.iter().all(|word| !word.as_encoded_bytes().contains(&0)));
        }
    }
}
