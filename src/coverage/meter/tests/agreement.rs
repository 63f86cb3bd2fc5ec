//! The meter against the real gcov of each compiler.

use std::fs;

use itertools::Itertools;

use super::{C_SOURCES, Project, assert_fails};
use crate::coverage::{BranchSet, Meter};

const CPP_SOURCES: &[&str] = &["catcher.cpp", "risky.cpp"];

/// `collect_with_gcov` fails unless gcov lists as many branches on every line.
fn check(compiler: &str, gcov: Option<&[String]>, flags: &[&str], sources: &[&str]) {
    let project = Project::built(compiler, flags, sources);
    let context = format!("{compiler} {flags:?} {sources:?}");
    let meter = Meter::for_binary(&project.binary(), gcov).expect(&context);
    assert_eq!(meter.notice(), None, "{context}");
    let main = project.path("project/src").join(sources[0]);
    assert!(
        meter.sources().contains(&main.to_str().unwrap().into()),
        "{context}"
    );

    let sets = [0, 2, 3, 4, 5, 7, 8].map(|argument| {
        project.run(&meter, argument);
        let expected = meter
            .collect_with_gcov(&project.counters())
            .expect(&context);
        let measured = meter.collect(&project.counters()).expect(&context);
        assert_eq!(measured, expected, "{context} with {argument}");
        measured.expect(&context).to_bytes()
    });
    assert!(sets.iter().unique().count() >= 4, "{context}");
}

#[test]
fn agrees_with_gcov_through_exit_longjmp_and_fork() {
    check("gcc", None, &["-O0"], C_SOURCES);
    check("gcc", None, &["-O2"], C_SOURCES);
}

#[test]
fn a_test_covers_the_side_of_each_condition_that_it_took() {
    let project = Project::built("gcc", &[], &["sign.c"]);
    let meter = project.meter();
    let places = |set: BranchSet| {
        let branches = set.iter().map(|id| meter.table().get(id).unwrap());
        branches.map(|at| (at.line, at.index)).collect_vec()
    };
    assert_eq!(meter.table().len(), 4);
    for (_, branch) in meter.table().iter() {
        assert_eq!(
            *branch.file,
            *project.path("project/src/sign.c").to_string_lossy()
        );
        assert_eq!(&*branch.function, "main");
    }
    assert_eq!(places(project.measure(&meter, -1)), [(6, 1), (8, 0)]);
    assert_eq!(places(project.measure(&meter, 1)), [(6, 1), (8, 1)]);
}

#[test]
fn a_header_function_counts_once_however_many_objects_hold_it() {
    let meter = Project::built("gcc", &[], C_SOURCES).meter();
    let in_clamp = meter
        .table()
        .iter()
        .filter(|(_, at)| &*at.function == "clamp");
    assert_eq!(in_clamp.count(), 2);
}

fn shell(script: &str) -> Vec<String> {
    ["sh", "-c", script, "gcov"].map(String::from).to_vec()
}

#[test]
fn the_cross_check_shows_a_gcov_that_disagrees() {
    let project = Project::built("gcc", &[], &["sign.c"]);
    let through = |script| {
        let meter = Meter::for_binary(&project.binary(), Some(&shell(script))).unwrap();
        meter.collect_with_gcov(&project.counters())
    };
    let honest = project.measure(&project.meter(), 1);
    project.run(&project.meter(), 1);
    assert_eq!(through(r#"gcov "$@""#).unwrap(), Some(honest.clone()));
    assert_ne!(
        through(r#"rm object.gcda; gcov "$@""#).unwrap(),
        Some(honest)
    );
    assert_fails(through(r#"echo '{"files": []}'"#), "sign.c:6");
    assert_fails(through("echo broken >&2; exit 1"), "broken");
}

#[test]
fn an_unknown_format_is_measured_by_gcov_with_a_notice() {
    let project = Project::built("gcc", &[], &["sign.c"]);
    let native = project.meter();
    let expected = project.measure(&native, -1);

    // The files claim to come from GCC 39, whose gcov is ours after putting the version back.
    let pretend = |name| {
        let mut bytes = fs::read(project.path(name)).unwrap();
        let version = bytes[4..8].to_vec();
        bytes[4..8].copy_from_slice(&u32::from_be_bytes(*b"D91*").to_ne_bytes());
        fs::write(project.path(name), bytes).unwrap();
        String::from_utf8(version).unwrap()
    };
    let version = pretend("project/obj/sign.c.gcno");
    let gcov = shell(&format!(
        r#"for file in object.*; do printf '{version}' | dd of=$file bs=1 seek=4 conv=notrunc; done
           gcov "$@""#
    ));
    assert_fails(Meter::for_binary(&project.binary(), None), "gcov of GCC 39");
    let meter = Meter::for_binary(&project.binary(), Some(&gcov)).unwrap();
    assert!(meter.notice().unwrap().contains("GCC 39"));
    assert_eq!(meter.table(), native.table());

    project.run(&meter, -1);
    pretend("counters/sign.c.gcda");
    assert_eq!(meter.collect(&project.counters()).unwrap(), Some(expected));
    assert_eq!(meter.collect(&project.counters()).unwrap(), None);
}

mod needs_compilers {
    use std::path::Path;

    use super::*;

    fn check_both_languages(c: &str, cpp: &str, gcov: Option<&[String]>) {
        for level in ["-O0", "-O2"] {
            check(c, gcov, &[level], C_SOURCES);
            check(cpp, gcov, &[level, "-std=c++14"], CPP_SOURCES);
        }
    }

    #[test]
    #[ignore = "needs gcc-11 and g++"]
    fn agrees_with_gcc_11_and_the_default_gpp() {
        check_both_languages("gcc-11", "g++", None);
    }

    #[test]
    #[ignore = "needs clang-14, its profile runtime and llvm-cov-14"]
    fn agrees_with_llvm_cov() {
        check_both_languages("clang-14", "clang++-14", None);
        let as_newer_clang_writes = ["-Xclang", "-coverage-version=B11*"];
        check("clang-14", None, &as_newer_clang_writes, C_SOURCES);
    }

    #[test]
    #[ignore = "needs $KLEETUNE_COMPILERS: paths of gcc or clang, with their tools beside them"]
    fn agrees_with_each_extra_compiler() {
        let compilers = std::env::var("KLEETUNE_COMPILERS").expect("$KLEETUNE_COMPILERS");
        for c in compilers.split(':').map(Path::new) {
            let name = c.file_name().unwrap().to_str().unwrap();
            let beside = |old, new| {
                c.with_file_name(name.replace(old, new))
                    .display()
                    .to_string()
            };
            let (cpp, gcov) = if name.contains("clang") {
                (
                    beside("clang", "clang++"),
                    vec![beside("clang", "llvm-cov"), "gcov".into()],
                )
            } else {
                (beside("gcc", "g++"), vec![beside("gcc", "gcov")])
            };
            check_both_languages(c.to_str().unwrap(), &cpp, Some(&gcov));
        }
    }
}

mod needs_targets {
    use std::path::PathBuf;

    use super::super::run;
    use crate::coverage::Meter;

    #[test]
    #[ignore = "needs $KLEETUNE_TARGETS"]
    fn agrees_with_gcov_on_real_programs() {
        let targets = std::env::var_os("KLEETUNE_TARGETS").expect("$KLEETUNE_TARGETS");
        let text = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
        let runs: [(&str, [&[&str]; 2]); 3] = [
            (
                "gcal-4.1/obj-gcov/src/gcal",
                [&["-n", "-qDE_BY", "2001"], &["--wrong"]],
            ),
            (
                "grep-3.8/obj-gcov/src/grep",
                [&["-Ein", r"(e|r)+.*\1", text], &["["]],
            ),
            (
                "sed-4.9/obj-gcov/sed/sed",
                [&["-E", r"s/(e+)/\U\1/g;3,5d", text], &["{"]],
            ),
        ];
        for (binary, argument_lists) in runs {
            let binary = PathBuf::from(&targets).join(binary);
            let meter = Meter::for_binary(&binary, None).unwrap();
            let counters = tempfile::tempdir().unwrap();
            for arguments in argument_lists {
                run(&meter, &binary, arguments, counters.path());
                let expected = meter.collect_with_gcov(counters.path()).unwrap().unwrap();
                assert!(!expected.is_empty());
                assert_eq!(meter.collect(counters.path()).unwrap(), Some(expected));
            }
        }
    }
}
