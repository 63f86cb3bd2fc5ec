use itertools::Itertools;

use super::*;

/// Arguments are separated by spaces, and `-` stands for no standard input.
fn seed(arguments: &str, files: &[(&str, &str)], stdin: &str) -> TestInput {
    let file = |&(name, text): &(&str, &str)| (name.into(), InputFile::regular(text));
    TestInput {
        arguments: arguments.split_whitespace().map(Into::into).collect(),
        files: files.iter().map(file).collect(),
        stdin: (stdin != "-").then(|| InputFile::regular(stdin)),
        ..TestInput::default()
    }
}

fn plan(part: SeedPart, position: f64, replaces: usize, adds: usize) -> WindowPlan {
    WindowPlan {
        choice: WindowChoice {
            part,
            allowed: vec![SeedPart::Argument, SeedPart::File, SeedPart::Stdin],
            position,
            replaces,
            adds,
        },
        options: Vec::new(),
        fixed: vec!["--posix".to_owned()],
    }
}

fn outline(seed: TestInput, plan: &WindowPlan) -> String {
    WindowedInput::open(seed, plan)
        .outline()
        .join("; ")
        .replace('"', "'")
}

#[test]
fn the_position_chooses_an_argument_that_is_not_fixed_and_a_place_in_it() {
    let at = |position| {
        let plan = plan(SeedPart::Argument, position, 1, 2);
        outline(seed("--posix abc xyz", &[], "-"), &plan)
    };
    assert_eq!(at(0.0), "arguments: '--posix' '???bc' 'xyz'");
    assert_eq!(at(0.2), "arguments: '--posix' 'a???c' 'xyz'");
    assert_eq!(at(0.49), "arguments: '--posix' 'ab???' 'xyz'");
    assert_eq!(at(1.0), "arguments: '--posix' 'abc' 'xy???'");
}

#[test]
fn an_argument_with_text_is_chosen_before_an_option_and_never_a_files_name() {
    let last_of = |arguments| {
        outline(
            seed(arguments, &[("A", "")], "-"),
            &plan(SeedPart::Argument, 1.0, 0, 1),
        )
    };
    assert_eq!(
        last_of("s/a -n --debug A"),
        "arguments: 's/a?' '-n' '--debug' 'A'"
    );
    assert_eq!(last_of("--width=1 -n"), "arguments: '--width=1?' '-n'");
    assert_eq!(last_of("-n A"), "arguments: '-n?' 'A'");
    assert_eq!(last_of("p --file=A"), "arguments: 'p?' '--file=A'");
}

#[test]
fn a_part_that_the_seed_lacks_is_added() {
    let with = |part| outline(seed("--posix", &[], "-"), &plan(part, 0.0, 1, 1));
    assert_eq!(with(SeedPart::Argument), "arguments: '--posix' '??'");
    assert_eq!(with(SeedPart::NewArgument), "arguments: '--posix' '??'");
    assert_eq!(
        with(SeedPart::File),
        "arguments: '--posix' 'A'; file A, from byte 0: '??'"
    );
    assert_eq!(
        with(SeedPart::Stdin),
        "arguments: '--posix'; standard input, from byte 0: '??'"
    );
}

#[test]
fn options_go_between_the_fixed_arguments_and_the_seeds_own() {
    let plan = WindowPlan {
        options: ["-n", "-m ?2", "-f A"].map(String::from).into(),
        ..plan(SeedPart::Argument, 1.0, 0, 1)
    };
    assert_eq!(
        outline(seed("--posix -n p", &[], "-"), &plan),
        "arguments: '--posix' '-m' '??' '-f' 'A' '-n' 'p?'"
    );
}

#[test]
fn only_the_file_that_gets_a_window_is_renamed() {
    let files = [("in/a.txt", "one"), ("b.txt", "two"), ("unnamed", "three")];
    let seed = seed("--file=in/a.txt ./in/a.txt b.txt subb.txt", &files, "-");

    let windowed = WindowedInput::open(seed, &plan(SeedPart::File, 1.0, 0, 1));

    assert_eq!(
        windowed.outline(),
        [
            r#"arguments: "--file=A" "A" "b.txt" "subb.txt""#,
            r#"file A, from byte 3: "one?""#
        ]
    );
    let real = windowed.real_files().map(|(name, _)| name).collect_vec();
    assert_eq!(real, ["b.txt", "unnamed"]);
}

#[test]
fn the_whole_seed_keeps_its_shape_and_a_large_part_stays_mostly_concrete() {
    let large = "x".repeat(1 << 20);
    let seed = seed("--posix -n A", &[("A", "text")], &large);
    let mut plan = plan(SeedPart::All, 0.0, 9, 9);

    let windowed = WindowedInput::open(seed.clone(), &plan);

    assert_eq!(*windowed.input(), seed);
    let windows = |it: &WindowedInput| it.windows().iter().map(|it| it.bytes.clone()).collect_vec();
    assert_eq!(windows(&windowed), [0..2, 0..4, 0..64]);
    for with_mark in [false, true] {
        let objects = windowed.to_seed(with_mark).objects;
        assert_eq!(objects[0].name == b"model_version", with_mark);
        assert_eq!(windowed.filled_with(objects), seed);
    }

    plan.choice.allowed = vec![SeedPart::File];
    let windowed = WindowedInput::open(seed, &plan);
    assert_eq!(
        windowed.windows().iter().map(|it| &it.part).collect_vec(),
        [&InputPart::File("A".into())]
    );
}

#[test]
fn klees_values_fill_the_windows_and_a_zero_ends_an_argument() {
    let plan = WindowPlan {
        options: vec!["-m ?2".to_owned()],
        ..plan(SeedPart::Stdin, 0.4, 1, 1)
    };
    let windowed = WindowedInput::open(seed("p", &[], "abc"), &plan);
    let object = |name: &[u8], bytes: &[u8]| SymbolicObject {
        name: name.into(),
        bytes: bytes.into(),
    };

    let filled = windowed.filled_with(vec![
        object(OBJECT_NAME, b"7\0"),
        object(OBJECT_NAME, b"\0!"),
        object(b"own", b"1"),
    ]);

    let expected = TestInput {
        objects: vec![object(b"own", b"1")],
        ..seed("-m 7 p", &[], "a\0!c")
    };
    assert_eq!(filled, expected);
}
