//! `kleetune prepare`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::{Project, succeed};

/// Each `if` is two of gcov's branches. An optimiser would leave none of the second.
const FILES: [(&str, &str); 3] = [
    (
        "main.c",
        "#include \"sign.h\"\nint main(int count, char **words) { if (!words[1]) return 0; return sign(count); }\n",
    ),
    (
        "lib/sign.c",
        "#include \"sign.h\"\nint sign(int number) { if (number < LIMIT) return 0; return 1; }\n",
    ),
    ("lib/sign.h", "int sign(int number);\n"),
];

fn project_with(further: &[(&str, &str)]) -> Project {
    let project = Project::new();
    fs::create_dir_all(project.path("tool/lib")).unwrap();
    for (name, text) in FILES.iter().chain(further) {
        project.write(&format!("tool/{name}"), text);
    }
    project
}

fn run(project: &Project, command: &str) -> String {
    let words = shlex::split(command).unwrap();
    let mut command = Command::new(&words[0]);
    String::from_utf8(succeed(
        command.args(&words[1..]).current_dir(project.path("")),
    ))
    .unwrap()
}

/// Checks that both forms of the one program are whole, and that the source is as it was.
#[track_caller]
fn check(project: &Project, source: &str, args: &str) {
    let listing = || run(project, "ls -lR --full-time tool");
    let before = listing();

    let prepared = project.json(&format!("prepare {source} --clang clang-14 -- {args}"));

    let [program] = prepared["programs"].as_array().unwrap().as_slice() else {
        panic!("{prepared}");
    };
    let (bitcode, binary) = (&program["bitcode"], &program["binary"]);
    let symbols = run(project, &format!("llvm-nm-14 {bitcode}"));
    assert!(
        symbols.contains("T main") && symbols.contains("T sign"),
        "{symbols}"
    );
    let written = project.json(&format!("init {bitcode} {binary}"));
    assert_eq!(written["total_branches"], 4);
    assert_eq!(listing(), before);
}

#[test]
#[ignore = "needs clang-14"]
fn needs_build_tools_c_files_are_built_from_a_folder_and_from_an_archive() {
    check(&project_with(&[]), "tool", "-DLIMIT=3");

    let project = project_with(&[]);
    run(&project, "tar -czf 'my tool-1.0.tar.gz' tool");
    check(&project, "'my tool-1.0.tar.gz'", "-DLIMIT=3");
}

#[test]
#[ignore = "needs clang-14"]
fn needs_build_tools_one_file_finds_the_headers_beside_it() {
    let project = project_with(&[("sign.h", FILES[1].1.split_once('\n').unwrap().1)]);

    project.says(
        "prepare tool --clang clang-14 --out tool/lib/out",
        2,
        "within one of the source's folders",
    );
    check(&project, "tool/main.c --out built", "-DLIMIT=3");
}

#[test]
#[ignore = "needs clang-14 and make"]
fn needs_build_tools_a_make_project_is_built_anew_whatever_its_flags() {
    let makefile = "CC = gcc\nCFLAGS = -O2 -Werror -Ilib -DLIMIT=$(LIMIT)\nLIMIT = 1\n\
                    tool: main.o libsign.a\n\t$(CC) -o $@ $^\n\
                    libsign.a: lib/sign.o\n\tar rcs $@ $^\n";
    let project = project_with(&[("Makefile", makefile)]);
    run(&project, "make -C tool");

    check(&project, "tool", "LIMIT=3");
}

#[test]
#[ignore = "needs clang-14 and cmake"]
fn needs_build_tools_a_cmake_project_is_built() {
    let lists = "cmake_minimum_required(VERSION 3.13)\nproject(tool C)\n\
                 include_directories(lib)\nadd_definitions(-DLIMIT=${LIMIT})\n\
                 add_library(sign lib/sign.c)\nadd_executable(tool main.c)\n\
                 target_link_libraries(tool sign)\n";
    let project = project_with(&[("CMakeLists.txt", lists)]);

    check(&project, "tool", "-DLIMIT=3 -DCMAKE_BUILD_TYPE=Release");
}

#[test]
#[ignore = "needs clang-14 and automake"]
fn needs_build_tools_an_autotools_checkout_is_built() {
    let project = project_with(&[
        (
            "configure.ac",
            "AC_INIT([tool], [1])\nAM_INIT_AUTOMAKE([foreign subdir-objects])\nAC_PROG_CC\n\
             AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
        ),
        (
            "Makefile.am",
            "bin_PROGRAMS = tool\ntool_SOURCES = main.c lib/sign.c\nAM_CPPFLAGS = -I$(srcdir)/lib\n",
        ),
    ]);

    check(&project, "tool", "CPPFLAGS=-DLIMIT=3");
}

#[test]
fn a_failure_names_its_cause_and_no_folder_of_the_users_is_replaced() {
    let project = project_with(&[]);
    project.write("clang", "#!/bin/sh\necho clang version 14.0.6\n");
    fs::set_permissions(project.path("clang"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir(project.path("mine")).unwrap();
    project.write("mine/notes", "kept");

    for (words, code, cause) in [
        ("tool", 1, "LIMIT"),
        // What a failed build left does not stand in the way of the next.
        ("tool", 1, "obj-gcov.log"),
        ("tool --out mine", 2, "it is not empty"),
        ("tool --out .", 2, "the source is in it"),
        (
            "mine",
            2,
            "no configure, CMakeLists.txt, meson.build, Makefile, C file or C++ file",
        ),
        (
            "mine/notes",
            2,
            "no folder, tar archive, C file or C++ file",
        ),
        ("nowhere", 2, "cannot read nowhere"),
    ] {
        project.says(&format!("prepare --clang ./clang {words}"), code, cause);
    }
    assert_eq!(project.read("mine/notes"), "kept");
}

#[test]
#[ignore = "needs clang-14"]
fn needs_build_tools_one_file_brings_what_it_includes_from_other_folders() {
    let project = project_with(&[]);
    fs::create_dir_all(project.path("tool/test/my parts")).unwrap();
    for (name, text) in [
        ("all.c", "#include \"all.h\"\n#include \"../main.c\"\n"),
        (
            "all.h",
            "#ifdef LIMIT\n#include \"my parts/one.h\"\n#endif\n",
        ),
        ("my parts/one.h", "#include \"../../lib/sign.c\"\n"),
    ] {
        project.write(&format!("tool/test/{name}"), text);
    }
    project.write("tool/sign.h", "");

    check(&project, "tool/test/all.c --out built", "-DLIMIT=3");
}
