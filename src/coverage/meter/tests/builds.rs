//! Finding a build's notes, and saving what was found.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::{C_SOURCES, Project, assert_fails, run};
use crate::coverage::Meter;

fn source_names(meter: &Meter) -> Vec<&str> {
    let names = meter.sources().iter().map(|path| path.rsplit('/').next());
    names.map(Option::unwrap).collect()
}

/// Two objects called `same.o`, one of them spelt with a `..`.
fn with_equal_names() -> Project {
    let project = Project::new();
    fs::create_dir(project.path("project/lib")).unwrap();
    project.compile("gcc", &[], "control.c", "same.o");
    project.compile("gcc", &[], "classify.c", "../lib/same.o");
    project.link("gcc", &["same.o", "../lib/same.o"]);
    project
}

#[test]
fn only_linked_objects_count_and_sources_need_no_branch() {
    let project = Project::new();
    fs::write(
        project.path("project/src/plain.c"),
        "int one(void) { return 1; }",
    )
    .unwrap();
    for name in ["sign", "plain", "classify"] {
        project.compile("gcc", &[], &format!("{name}.c"), &format!("{name}.o"));
    }
    project.link("gcc", &["sign.o", "plain.o"]);
    assert_eq!(source_names(&project.meter()), ["plain.c", "sign.c"]);
}

#[test]
fn objects_with_equal_names_are_kept_apart_and_out_of_the_build() {
    let (project, plain) = (with_equal_names(), Project::built("gcc", &[], C_SOURCES));
    for argument in [2, 7] {
        let expected = plain.measure(&plain.meter(), argument);
        assert_eq!(project.measure(&project.meter(), argument), expected);
    }
    for stray in ["project/obj/same.gcda", "project/lib/same.gcda", "lib"] {
        assert!(!project.path(stray).exists(), "{stray}");
    }
}

#[test]
fn a_moved_build_is_measured_where_it_is_now() {
    let project = with_equal_names();
    let expected = project.measure(&project.meter(), 2);
    fs::rename(project.path("project"), project.path("moved")).unwrap();

    let binary = project.path("moved/obj/program");
    let meter = Meter::for_binary(&binary, None).unwrap();
    let main = project.path("moved/src/control.c");
    assert!(
        meter
            .sources()
            .iter()
            .any(|path| Path::new(&**path) == main)
    );
    run(&meter, &binary, &["2"], &project.counters());
    let by_gcov = meter
        .collect_with_gcov(&project.counters())
        .unwrap()
        .unwrap();
    let measured = meter.collect(&project.counters()).unwrap().unwrap();
    assert_eq!(measured, by_gcov);
    assert_eq!(measured.len(), expected.len());
}

#[test]
fn a_copy_uses_its_own_notes_once_the_original_is_rebuilt() {
    let project = Project::built("gcc", &[], &["sign.c"]);
    project.in_build("cp", &["-r", ".", "../copy"]);
    project.compile("gcc", &[], "classify.c", "sign.c.o");
    let copy = Meter::for_binary(&project.path("project/copy/program"), None).unwrap();
    assert_eq!(source_names(&copy), ["sign.c"]);
    assert_fails(
        Meter::for_binary(&project.binary(), None),
        "another compilation",
    );
}

#[test]
fn an_unfit_build_is_refused_with_the_way_out() {
    let project = Project::built("gcc", &[], &["sign.c"]);
    let meter = |name| Meter::for_binary(&project.path("project/obj").join(name), None);
    assert_fails(meter("absent"), "cannot find");

    project.in_build("gcc", &["../src/sign.c", "-o", "bare"]);
    assert_fails(meter("bare"), "--coverage");

    fs::write(project.path("project/obj/wrapper"), "#! /bin/sh\n").unwrap();
    assert_fails(meter("wrapper"), "--disable-shared");

    let notes = project.path("project/obj/sign.c.gcno");
    let bytes = fs::read(&notes).unwrap();
    fs::write(&notes, &bytes[..bytes.len() - 2]).unwrap();
    assert_fails(meter("program"), "cut short; rebuild");

    fs::remove_file(&notes).unwrap();
    assert_fails(meter("program"), "sign.c.gcno, which are neither there");
}

#[test]
fn a_saved_meter_measures_the_same_without_the_notes() {
    let mut project = Project::built("gcc", &[], C_SOURCES);
    let not_utf8 = project.root.join(OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&not_utf8).unwrap();
    fs::rename(project.path("project"), not_utf8.join("project")).unwrap();
    project.root = not_utf8;

    let meter = project.meter();
    meter.save(&project.path("meter")).unwrap();
    project.in_build("rm", &["control.c.gcno", "classify.c.gcno"]);
    let loaded = Meter::load(&project.path("meter")).unwrap();
    assert_eq!(loaded.table(), meter.table());
    assert_eq!(loaded.sources(), meter.sources());
    assert_eq!(project.measure(&loaded, 4), project.measure(&meter, 4));
}

#[test]
fn a_damaged_save_is_refused() {
    let project = Project::built("gcc", &[], &["sign.c"]);
    let path = project.path("meter");
    project.meter().save(&path).unwrap();
    let saved = fs::read(&path).unwrap();
    for position in (0..saved.len()).step_by(5) {
        let mut flipped = saved.clone();
        flipped[position] ^= 1;
        for damaged in [&flipped, &saved[..position]] {
            fs::write(&path, damaged).unwrap();
            assert_fails(Meter::load(&path), "delete it");
        }
    }
}
