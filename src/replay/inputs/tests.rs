use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn inputs(words: &str, objects: &[(&str, &[u8])]) -> Result<Inputs, InputError> {
    let words = ["target.bc"].into_iter().chain(words.split_whitespace());
    let objects = objects.iter().map(|&(name, bytes)| Object {
        name: name.into(),
        bytes: bytes.into(),
    });
    Inputs::of(KTest {
        arguments: words.map(Into::into).collect(),
        objects: objects.collect(),
    })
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

    let (file, stdin) = (&inputs.files[0], inputs.stdin.unwrap());
    assert_eq!((&*file.contents, file.permissions), (&b"aa"[..], 0o600));
    assert_eq!(
        (&*stdin.contents, stdin.kind),
        (&b"iii"[..], FileKind::Pipe)
    );
    assert_eq!(inputs.harness[0].name, b"x");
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

    assert_eq!((two.files[0].permissions, two.harness.len()), (0, 0));
    assert_eq!(three.files[0].permissions, 0o644);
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

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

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
