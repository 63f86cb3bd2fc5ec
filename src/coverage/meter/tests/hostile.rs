//! What a target may leave in its folder of counters.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use rustix::fs::{CWD, Mode, mkfifoat};

use super::{C_SOURCES, Project, assert_fails};

#[test]
fn a_test_that_writes_no_counters_gives_none() {
    let project = Project::built("gcc", &[], &["sign.c"]);
    let meter = project.meter();
    project.measure(&meter, 1);
    project.run(&meter, 99);
    assert_eq!(meter.collect_with_gcov(&project.counters()).unwrap(), None);
    assert_eq!(meter.collect(&project.counters()).unwrap(), None);
    assert_eq!(meter.collect(&project.path("absent")).unwrap(), None);
}

#[test]
fn each_mischief_is_named_and_spares_the_next_test() {
    let project = Project::built("gcc", &[], C_SOURCES);
    let meter = project.meter();
    let expected = project.measure(&meter, 2);
    let (file, outside) = (
        project.path("counters/classify.c.gcda"),
        project.path("outside"),
    );
    let resize = |size| File::create(&file).unwrap().set_len(size).unwrap();

    let mischiefs: [(&dyn Fn(), &str); 6] = [
        (&|| (), "are missing"),
        (&|| resize(3), "cut short"),
        (&|| resize(1 << 32), "far larger"),
        (&|| symlink(&outside, &file).unwrap(), "not a regular file"),
        (
            &|| mkfifoat(CWD, &file, Mode::RWXU).unwrap(),
            "not a regular file",
        ),
        (
            &|| fs::create_dir_all(file.join("deep")).unwrap(),
            "not a regular file",
        ),
    ];
    for (mischief, words) in mischiefs {
        project.run(&meter, 7);
        fs::rename(&file, &outside).unwrap();
        let before = fs::read(&outside).unwrap();
        mischief();
        assert_fails(meter.collect_with_gcov(&project.counters()), words);
        assert_fails(meter.collect(&project.counters()), words);
        assert_eq!(fs::read(&outside).unwrap(), before);
        assert_eq!(project.measure(&meter, 2), expected, "after {words}");
    }
}

#[test]
fn a_file_with_another_link_is_not_emptied() {
    let project = Project::built("gcc", &[], &["sign.c"]);
    let meter = project.meter();
    project.run(&meter, 1);
    let outside = project.path("outside");
    fs::hard_link(project.path("counters/sign.c.gcda"), &outside).unwrap();
    let before = fs::read(&outside).unwrap();
    meter.collect(&project.counters()).unwrap().unwrap();
    assert_eq!(project.measure(&meter, -1).len(), 2);
    assert_eq!(fs::read(&outside).unwrap(), before);
}

#[test]
fn a_link_in_place_of_a_folder_is_not_followed() {
    let project = Project::new();
    fs::create_dir(project.path("project/obj/lib")).unwrap();
    project.compile("gcc", &[], "control.c", "same.o");
    project.compile("gcc", &[], "classify.c", "lib/same.o");
    project.link("gcc", &["same.o", "lib/same.o"]);
    let meter = project.meter();
    let expected = project.measure(&meter, 2);

    for (folder, outside) in [("counters/lib", "inner"), ("counters", "outer")] {
        let (folder, outside) = (project.path(folder), project.path(outside));
        project.run(&meter, 7);
        fs::rename(&folder, &outside).unwrap();
        symlink(&outside, &folder).unwrap();
        let entries = || fs::read_dir(&outside).unwrap().count();
        let before = entries();
        assert_fails(meter.collect(&project.counters()), "replaced their folder");
        assert_eq!(entries(), before);
        assert_eq!(project.measure(&meter, 2), expected);
    }
}

#[test]
fn locked_counters_are_read_and_do_not_lock_out_the_next_test() {
    let project = Project::built("gcc", &[], &["sign.c"]);
    let meter = project.meter();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o700;
    for locked in [0o000, 0o500] {
        project.run(&meter, 1);
        let file = project.path("counters/sign.c.gcda");
        fs::set_permissions(&file, Permissions::from_mode(0o400)).unwrap();
        fs::set_permissions(project.counters(), Permissions::from_mode(locked)).unwrap();
        assert_eq!(
            meter.collect(&project.counters()).unwrap().unwrap().len(),
            2
        );
        assert_eq!(mode(&project.counters()), 0o700);
        assert!(!file.exists());
    }
}

#[test]
fn counters_of_a_rebuilt_target_are_refused() {
    let project = Project::built("gcc", &[], &["sign.c"]);
    let meter = project.meter();
    project.compile("gcc", &[], "sign.c", "sign.c.o");
    project.link("gcc", &["sign.c.o"]);
    project.run(&meter, 1);
    assert_fails(
        meter.collect_with_gcov(&project.counters()),
        "another build",
    );
    assert_fails(meter.collect(&project.counters()), "another build");
}
