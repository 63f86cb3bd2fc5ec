//! Each kind of program, from its source through `prepare`, `init` and `run` to its suite, on real KLEE.

use std::process::Command;

use serde_json::Value;

use super::projects::project_of;
use crate::support::{Project, succeed, taken_by_gcov};

/// Writes `c.toml`: what `init` writes for the one program of `source`, cut to one trial.
fn prepare(project: &Project, source: &str) {
    let prepared = project.json(&format!("prepare --out built {source}"));
    let [program] = prepared["programs"].as_array().unwrap().as_slice() else {
        panic!("{prepared}");
    };
    project.text(&format!(
        "init {} {} --name c",
        program["bitcode"], program["binary"]
    ));
    let file = project.read("c.toml").replace("= 100", "= 1");
    project.write("c.toml", &file.replace("iterations = 3", "iterations = 1"));
}

fn prepared(source: &str, files: &[(&str, &str)]) -> Project {
    let project = project_of(files);
    prepare(&project, source);
    project
}

fn one_file(name: &str, text: &str) -> Project {
    prepared(&format!("p/{name}"), &[(name, text)])
}

#[track_caller]
fn check_covers(project: &Project, covered: u32, total: u32) {
    project.run();
    let status = project.json("status c");
    assert_eq!(
        [&status["acc"], &status["total_branches"]],
        [covered, total]
    );

    project.json("export c --format suite --out suite");
    let plan = &status["plan"];
    let mut suite = Command::new(project.path("suite/run.sh"));
    suite.arg("--sandbox");
    succeed(suite.args([&plan["protection"], &plan["binary"]].map(|it| it.as_str().unwrap())));
    assert_eq!(taken_by_gcov(&project.path("built")), covered as usize);
}

fn doctors_report(project: &Project) -> String {
    let output = project.command("doctor c.toml").output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn check_refused(project: &Project, words: &str) {
    project.says("run c.toml --listen 127.0.0.1:0", 2, words);
    assert_eq!(project.list("status"), [Value::Null; 0]);
    let report = doctors_report(project);
    assert!(
        report.contains("problem target") && report.contains(words),
        "{report}"
    );
}

#[test]
#[ignore = "needs KLEE"]
fn a_harness_may_use_what_klees_own_library_lacks() {
    let harness = r#"#include <klee/klee.h>
        #include "unit.c"
        int main(void) {
          int fixed = klee_range(3, 4, "fixed"), speed = klee_int("speed");
          char gear;
          klee_make_symbolic(&gear, sizeof gear, "gear");
          klee_warning("made");
          return shift(speed + fixed, gear);
        }"#;
    let unit = "int shift(int speed, char gear) { if (speed == 9000) return 1; if (gear == 'R') return 2; return 0; }";

    check_covers(
        &prepared("p/harness.c", &[("harness.c", harness), ("unit.c", unit)]),
        4,
        4,
    );
}

#[test]
#[ignore = "needs KLEE"]
fn a_fuzz_entry_point_gets_data_of_every_size_in_a_block_of_that_size() {
    let entry = "#include <stddef.h>
        static int ready;
        int LLVMFuzzerInitialize(int *argc, char ***argv) { return ready = 1; }
        int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
          if (size == 0) return 0;
          if (size == 4 + ready) if (data[4] == 0xfe) return data[5];
          return 0;
        }";
    let project = one_file("entry.c", entry);

    check_covers(&project, 6, 6);

    let bugs = project.list("bugs c");
    assert_eq!(bugs.len(), 1, "{bugs:?}");
    assert!(bugs[0].to_string().contains("out of bound"), "{bugs:?}");
}

#[test]
#[ignore = "needs KLEE"]
fn a_verification_tasks_error_is_a_bug_with_its_values_and_a_failed_assumption_is_none() {
    let task = "extern void abort(void), reach_error(void), __VERIFIER_assume(int);
        extern unsigned __VERIFIER_nondet_uint();
        extern _Bool __VERIFIER_nondet_bool(void);
        void assume_abort_if_not(int holds) { if (!holds) abort(); }
        int main(void) {
          unsigned width = __VERIFIER_nondet_uint();
          __VERIFIER_assume(width < 5000);
          assume_abort_if_not(width != 7);
          if (__VERIFIER_nondet_bool()) if (width * 3 == 1236)
            reach_error();
          return 0;
        }";
    let project = one_file("task.c", task);

    project.run();

    let bugs = project.text("bugs c");
    assert_eq!(project.list("bugs c").len(), 1, "{bugs}");
    assert!(bugs.contains("task.c:10"), "{bugs}");
}

#[test]
#[ignore = "needs KLEE"]
fn cxx_runs_unless_it_needs_the_library_that_klee_lacks() {
    let shapes = "#include <iostream>
        #include <set>
        #include <string>
        struct Shape { virtual int sides() noexcept { return 0; } };
        struct Square : Shape { int sides() noexcept override { return side > 0 ? 4 : 0; } int side = 1; };
        int main(int argc, char **argv) {
          std::set<int> seen{argc}; Shape round; Square square; Shape *shape = &round;
          if (std::string(argv[1]) == \"box\") shape = &square;
          if (shape->sides() == 4) return 1;
          return 0;
        }";
    let project = one_file("shapes.cpp", shapes);
    project.run();
    let of_square = project.list("tests c --reach shapes.cpp:5");
    assert!(!of_square[0]["test"].is_null(), "{of_square:?}");

    let streams =
        "#include <iostream>\nint main() { int n; std::cin >> n; return n == 5 ? 1 : 0; }";
    check_refused(
        &one_file("streams.cpp", streams),
        "C++ library that this KLEE lacks",
    );
}

#[test]
#[ignore = "needs KLEE"]
fn a_shared_library_is_explored_and_measured() {
    let makefile = "tool: libkind.so\n\t$(CC) tool.c -L. -lkind -o $@\n\
                    libkind.so:\n\t$(CC) -shared -fPIC kind.c -o $@\n";
    let kind = "int kind(char *s) { if (s[0] == '#') return s[1] == '!' ? 7 : 3; return 0; }";
    let tool = "int kind(char *);\nint main(int argc, char **argv) { return kind(argv[1]); }";
    let files = [("Makefile", makefile), ("kind.c", kind), ("tool.c", tool)];

    check_covers(&prepared("p", &files), 4, 4);
}

#[test]
#[ignore = "needs KLEE"]
fn a_variable_of_an_installed_library_stops_only_a_bitcode_that_was_built_by_hand() {
    let tool = "extern int width;\nint main(int argc, char **argv) { if (*argv[1] == 'w') return width; return 0; }";
    let project = project_of(&[("tool.c", tool), ("width.c", "int width = 80;")]);
    let run = |program, words: &str| {
        let mut command = Command::new(program);
        succeed(
            command
                .args(words.split(' '))
                .current_dir(project.path("p")),
        );
    };
    run("cc", "-shared -fPIC width.c -o libwidth.so");
    let folder = project.path("p").display().to_string();
    prepare(
        &project,
        &format!("p/tool.c -- -L{folder} -lwidth -Wl,-rpath,{folder}"),
    );

    run("mv", "../built/obj-llvm/tool.bc prepared.bc");
    run(
        "clang-14",
        "-g -c -emit-llvm tool.c -o ../built/obj-llvm/tool.bc",
    );
    check_refused(&project, "the variable `width`");

    run("mv", "prepared.bc ../built/obj-llvm/tool.bc");
    check_covers(&project, 2, 2);
}

#[test]
#[ignore = "needs KLEE"]
fn a_function_that_uclibc_has_too_is_named() {
    // uClibc has both in one file.
    let source = "int inet_pton(int, const char *, void *);
        char *inet_ntop(void) { return 0; }
        int main(int argc, char **argv) { return argc > 1 ? inet_pton(2, argv[1], &argc) : 0; }";

    check_refused(&one_file("address.c", source), "both define `inet_ntop`");
}

#[test]
#[ignore = "needs KLEE"]
fn a_sanitizers_bitcode_and_another_programs_are_refused() {
    let source = "int main(int argc, char **argv) { return argv[0][0] == 'a' ? 1 : 0; }";
    let project = one_file("first.c", source);
    project.write("p/second.c", "int main(void) { return 0; }");

    for (words, cause) in [
        (
            "-fsanitize=address first.c",
            "build the bitcode without the sanitizer",
        ),
        ("second.c", "are not the same program"),
    ] {
        let words = format!("-g -c -emit-llvm -o ../built/obj-llvm/first.bc {words}");
        let mut clang = Command::new("clang-14");
        succeed(clang.args(words.split(' ')).current_dir(project.path("p")));

        check_refused(&project, cause);
    }
}

#[test]
#[ignore = "needs KLEE"]
fn doctor_says_that_klee_cannot_run_threads() {
    let source = "#include <pthread.h>
        static void *idle(void *it) { return it; }
        int main(int argc, char **argv) {
          pthread_t thread;
          if (argv[1][0] == 't') return pthread_create(&thread, 0, idle, 0) || pthread_join(thread, 0);
          return 0;
        }";

    let report = doctors_report(&one_file("idle.c", source));

    assert!(report.contains("because it cannot run threads"), "{report}");
    assert!(!report.contains("ac_cv_func"), "{report}");
}

#[test]
#[ignore = "needs KLEE"]
fn nested_conditions_on_locals_each_fork() {
    let harness = r#"#include <klee/klee.h>
        #include <stdio.h>
        int main(void) {
          int a = klee_int("a"), b = klee_int("b"), c = klee_int("c"), d = klee_int("d");
          if (a == 9) { if (b == 2) if (c == 5) puts("deep"); }
          if (a == 7 && b == 3 && c == 4) puts("all");
          int both = d == 77 && c == 78;
          if (d == 1234) both = 5;
          return both;
        }"#;

    check_covers(&one_file("nest.c", harness), 18, 18);
}

#[test]
#[ignore = "needs KLEE"]
fn a_dynamic_cast_needs_the_library_that_klee_lacks() {
    let cast = "struct Base { virtual ~Base() {} }; struct Derived : Base {};
        int main() { Derived it; Base *base = &it; return !dynamic_cast<Derived *>(base); }";

    check_refused(&one_file("cast.cpp", cast), "lacks, for `__dynamic_cast`");
}

#[test]
#[ignore = "needs KLEE"]
fn a_fuzz_entry_points_data_grows_until_it_is_long_enough() {
    let entry = "int LLVMFuzzerTestOneInput(const unsigned char *data, unsigned long size) {
          if (size < 100) return 0;
          if (data[99] == 'Z') return 1;
          return 0;
        }";
    let project = one_file("long.c", entry);
    let file = project.read("c.toml");
    project.write(
        "c.toml",
        &file.replace("iteration = 1", "iteration = 4\nworkers = 1"),
    );

    check_covers(&project, 4, 4);
}
