//! `kleetune prepare` on projects that are more than one executable.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use kleetune::toolchain::check_same_program;
use serde_json::Value;

use crate::support::{Project, succeed};

/// Two branches here, and four in the library.
const TOOL: (&str, &str) = (
    "tool.c",
    "int grade(int);\nint main(int count, char **words) { if (count > 5) return 9; return grade(count); }\n",
);
const GRADE: (&str, &str) = (
    "grade.c",
    "int half(int);\nint grade(int n) { if (half(n) > 0) return 7; return 3; }\n",
);
const HALF: (&str, &str) = (
    "half.c",
    "int half(int n) { if (n < 0) return 0; return n / 2; }\n",
);

pub fn project_of(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    for (name, text) in files {
        let name = format!("p/{name}");
        fs::create_dir_all(project.path(&name).parent().unwrap()).unwrap();
        project.write(&name, text);
    }
    project
}

/// The programs that it offers, and what it says.
#[track_caller]
fn prepare(project: &Project) -> (Vec<Value>, String) {
    let mut command = project.command("--json prepare p --clang clang-14");
    let output = command.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    let mut prepared: Value = serde_json::from_slice(&output.stdout).unwrap();
    (
        serde_json::from_value(prepared["programs"].take()).unwrap(),
        said,
    )
}

fn path<'a>(program: &'a Value, form: &str) -> &'a Path {
    program[form].as_str().unwrap().as_ref()
}

fn names(programs: &[Value]) -> String {
    let names = programs
        .iter()
        .map(|it| path(it, "binary").file_name().unwrap());
    names.map(|name| name.display()).join(" ")
}

/// Checks that both forms have `GRADE` and `HALF`, and two branches more.
#[track_caller]
fn check_has_library(project: &Project, program: &Value) {
    let symbols = succeed(Command::new("llvm-nm-14").arg(path(program, "bitcode")));
    let symbols = String::from_utf8(symbols).unwrap();
    for name in ["T main", "T grade", "T half"] {
        assert!(symbols.contains(name), "{symbols}");
    }
    let written = project.json(&format!(
        "init {} {}",
        program["bitcode"], program["binary"]
    ));
    assert_eq!(written["total_branches"], 6);
}

#[test]
#[ignore = "needs clang-14 and make"]
fn needs_build_tools_shared_libraries_become_part_of_the_program() {
    // One is made of a source and one of an object, and the tool names only the first, too early.
    let makefile = "tool: tool.c libgrade.so\n\tgcc -s -L. -lgrade tool.c -o $@\n\tstrip $@\n\
        libgrade.so: grade.c libhalf.so\n\
        \t$(CC) -fPIC -shared -Wl,-soname,$@.1 grade.c -o $@.1 -L. -lhalf\n\tln -s $@.1 $@\n\
        libhalf.so: half.o\n\t$(CC) -shared $^ -o $@\n";
    let project = project_of(&[TOOL, GRADE, HALF, ("Makefile", makefile)]);

    let (programs, _) = prepare(&project);

    assert_eq!(names(&programs), "tool");
    check_has_library(&project, &programs[0]);
    let status = Command::new(path(&programs[0], "binary")).arg("x").status();
    assert_eq!(status.unwrap().code(), Some(7));
}

#[test]
#[ignore = "needs clang-14 and make"]
fn needs_build_tools_of_two_definitions_the_bitcode_has_the_one_that_the_binary_runs() {
    let makefile = "tool: tool.c libgrade.so\n\t$(CC) tool.c own.c -L. -lgrade -o $@\n\
                    libgrade.so: grade.c\n\t$(CC) -fPIC -shared $^ -o $@\n";
    let library = format!("{}{}", GRADE.1, HALF.1);
    let project = project_of(&[
        TOOL,
        ("own.c", "int half(int n) { return 1234567; }\n"),
        ("grade.c", &library),
        ("Makefile", makefile),
    ]);

    let (programs, _) = prepare(&project);

    let mut listing = Command::new("llvm-dis-14");
    let listing = succeed(listing.arg(path(&programs[0], "bitcode")).args(["-o", "-"]));
    assert!(
        String::from_utf8(listing)
            .unwrap()
            .contains("ret i32 1234567")
    );
    let status = Command::new(path(&programs[0], "binary")).status();
    assert_eq!(status.unwrap().code(), Some(7));
}

#[test]
#[ignore = "needs clang-14 and meson"]
fn needs_build_tools_a_meson_project_is_built_with_its_shared_library() {
    let meson = "project('tool', 'c', default_options: ['buildtype=release', 'werror=true'])\n\
                 grade = shared_library('grade', 'grade.c', 'half.c', version: '1.2.3')\n\
                 executable('tool', 'tool.c', link_with: grade)\n";
    let project = project_of(&[TOOL, GRADE, HALF, ("meson.build", meson)]);

    let (programs, _) = prepare(&project);

    assert_eq!(names(&programs), "tool");
    check_has_library(&project, &programs[0]);
}

#[test]
#[ignore = "needs clang-14, g++ and cmake"]
fn needs_build_tools_an_entry_point_that_the_project_leaves_out_is_linked_with_its_library() {
    let lists = "cmake_minimum_required(VERSION 3.13)\nproject(grade C)\n\
                 configure_file(limit.h.in made/limit.h)\nadd_definitions(-DSTEP=1)\n\
                 include_directories(${CMAKE_BINARY_DIR}/made)\n\
                 add_library(grade SHARED grade.c half.c)\n";
    let entry = "#include <stddef.h>\n#include <limit.h>\nextern \"C\" int grade(int) noexcept, pad(int) noexcept;\n\
                 extern \"C\" int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {\n\
                 if (size > LIMIT) return 0; return grade(pad(size) + STEP); }\n";
    let project = project_of(&[
        GRADE,
        HALF,
        ("limit.h.in", "#define LIMIT 9\n"),
        ("fuzz/grade_fuzzer.cc", entry),
        (
            "fuzz/broken.c",
            "int LLVMFuzzerTestOneInput(void) { return unknown; }\n",
        ),
        ("fuzz/pad.c", "int pad(int size) { return size + 1; }\n"),
        ("CMakeLists.txt", lists),
    ]);

    let (programs, said) = prepare(&project);

    assert_eq!(names(&programs), "grade_fuzzer");
    check_has_library(&project, &programs[0]);
    assert!(
        said.contains("one program is left out") && said.contains("broken.c"),
        "{said}"
    );
}

#[test]
#[ignore = "needs clang-14 and make"]
fn needs_build_tools_an_entry_point_that_the_project_links_with_libfuzzer_gets_the_driver() {
    let entry = "int grade(int);\nint LLVMFuzzerTestOneInput(const char *data, unsigned long size) \
                 { if (size > 9) return 0; return grade(size); }\n";
    let makefile = "fuzzer:\n\tclang -fsanitize=fuzzer,address entry.c grade.c half.c -o $@\n";
    let project = project_of(&[GRADE, HALF, ("entry.c", entry), ("Makefile", makefile)]);

    let (programs, _) = prepare(&project);

    assert_eq!(names(&programs), "fuzzer");
    check_has_library(&project, &programs[0]);
}

#[test]
#[ignore = "needs clang-14"]
fn needs_build_tools_each_main_of_a_folder_is_a_program() {
    let project = project_of(&[TOOL, ("more/other.c", TOOL.1), GRADE, HALF]);

    let (programs, _) = prepare(&project);

    assert_eq!(names(&programs), "other tool");
    for program in &programs {
        check_has_library(&project, program);
    }
}

#[test]
#[ignore = "needs clang-14 and make"]
fn needs_build_tools_two_programs_that_differ_by_a_macro_are_told_apart() {
    let makefile = "all: 1 2\n1 2:\n\t$(CC) -DCODE=$@ code.c -o $@\n";
    let source = "int main(void) { return CODE; }\n";
    let project = project_of(&[("code.c", source), ("Makefile", makefile)]);

    let (programs, _) = prepare(&project);

    let passes = |bitcode: usize, binary: usize| {
        check_same_program(
            path(&programs[bitcode], "bitcode"),
            path(&programs[binary], "binary"),
        )
        .is_ok()
    };
    assert!(passes(0, 0) && passes(1, 1) && !passes(0, 1) && !passes(1, 0));
}

#[test]
#[ignore = "needs clang-14 and make"]
fn needs_build_tools_a_manual_that_fails_first_costs_only_a_warning() {
    let makefile = ".NOTPARALLEL:\nall: manual tool\nmanual:\n\tno-such-typesetter\n\
                    tool: tool.o grade.o half.o\n";
    let project = project_of(&[TOOL, GRADE, HALF, ("Makefile", makefile)]);

    let (programs, said) = prepare(&project);

    assert_eq!(names(&programs), "tool");
    assert!(
        said.contains("warning") && said.contains("no-such-typesetter"),
        "{said}"
    );
}

#[test]
#[ignore = "needs clang-14 and make"]
fn needs_build_tools_a_failed_build_ends_the_other() {
    for failing in ["obj-gcov", "obj-llvm"] {
        // The other would wait for ever.
        let makefile = format!(
            "tool:\n\tcase $(CURDIR) in */{failing}) echo no $(notdir $(CURDIR)); exit 1;; \
             *) tail -f $(CURDIR)/Makefile;; esac\n"
        );
        let project = project_of(&[TOOL, ("Makefile", &makefile)]);

        project.says("prepare p --clang clang-14", 1, &format!("\nno {failing}"));
    }
}

#[test]
#[ignore = "needs clang-14"]
fn needs_build_tools_that_are_missing_are_all_named_before_the_build() {
    let project = project_of(&[TOOL, ("meson.build", "")]);
    fs::create_dir(project.path("bin")).unwrap();
    for tool in ["ar", "chmod", "clang-14", "cp", "gcc", "objcopy"] {
        let installed = kleetune::sandbox::find_program(tool).unwrap();
        symlink(installed, project.path("bin").join(tool)).unwrap();
    }

    let mut command = project.command("prepare p --clang clang-14");
    let output = command.env("PATH", project.path("bin")).output().unwrap();

    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        said.contains("needs meson, ninja, which PATH lacks"),
        "{said}"
    );
}

#[test]
#[ignore = "needs clang-14 and make"]
fn needs_build_tools_a_build_reads_through_links_and_writes_through_none() {
    let makefile = "all:\n\t$(CC) tool.c grade.c half.c -o build/tool\n\
                    \techo new > inner/note\n\techo new > later\n\techo new > build/back\n";
    let project = project_of(&[
        TOOL,
        GRADE,
        ("Makefile", makefile),
        ("notes/note", "mine"),
        ("../common/half.c", HALF.1),
        ("../scratch/tool", "mine"),
    ]);
    for (target, link) in [
        ("../common/half.c".into(), "p/half.c"),
        (project.path("scratch"), "p/build"),
        (project.path("p/notes"), "p/inner"),
        (project.path("absent"), "p/later"),
        (project.path("p/notes/note"), "scratch/back"),
    ] {
        symlink(target, project.path(link)).unwrap();
    }

    let (programs, _) = prepare(&project);

    check_has_library(&project, &programs[0]);
    assert_eq!(project.read("scratch/tool"), "mine");
    assert_eq!(project.read("p/notes/note"), "mine");
    assert_eq!(project.read("p-kleetune/obj-gcov/notes/note"), "new\n");
    assert!(!project.path("absent").exists());
}

#[test]
#[ignore = "needs clang-14"]
fn needs_build_tools_a_link_that_no_copy_can_replace_is_named() {
    for (target, cause) in [("..", "are in it"), ("../large", "more than 256 MiB")] {
        let project = project_of(&[TOOL]);
        let large = fs::File::create(project.path("large")).unwrap();
        large.set_len(257 << 20).unwrap();
        symlink(target, project.path("p/away")).unwrap();

        for words in ["p/away: this link", cause] {
            project.says("prepare p --clang clang-14", 2, words);
        }
    }
}

#[test]
#[ignore = "needs clang-14 and make"]
fn needs_build_tools_each_constructor_of_a_shared_library_runs_once() {
    let makefile = "tool: liba.so libb.so\n\t$(CC) tool.c -L. -la -lb -la -o $@\n\
                    liba.so:\n\t$(CC) -shared -fPIC count.c one.c -o $@\n\
                    libb.so: liba.so\n\t$(CC) -shared -fPIC ten.c -L. -la -o $@\n";
    let adding = |n| {
        format!(
            "extern int count; __attribute__((constructor)) static void add{n}(void) {{ count += {n}; }}"
        )
    };
    let project = project_of(&[
        (
            "tool.c",
            "extern int count; int main(void) { return count; }",
        ),
        ("count.c", "int count;"),
        ("one.c", &adding(1)),
        ("ten.c", &adding(10)),
        ("Makefile", makefile),
    ]);

    let (programs, said) = prepare(&project);

    let status = Command::new(path(&programs[0], "binary")).status();
    assert_eq!(status.unwrap().code(), Some(11));
    let symbols = succeed(Command::new("llvm-nm-14").arg(path(&programs[0], "bitcode")));
    assert_eq!(
        String::from_utf8(symbols)
            .unwrap()
            .matches("t add1")
            .count(),
        2
    );
    assert!(!said.contains("several definitions"), "{said}");
}

#[test]
#[ignore = "needs clang-14 and make"]
fn needs_build_tools_names_that_two_libraries_hide_are_warned_of() {
    let makefile = "tool: liba.so libb.so\n\t$(CC) tool.c -L. -la -lb -o $@\n\
                    lib%.so:\n\t$(CC) -shared -fPIC -fvisibility=hidden -DOWN=own_$* part.c -o $@\n";
    let part = "int state, OWN; int helper(void) { return state; }\n\
                __attribute__((visibility(\"default\"))) int offered(void) { return helper(); }";
    let project = project_of(&[
        (
            "tool.c",
            "int offered(void); int main(void) { return offered(); }",
        ),
        ("part.c", part),
        ("Makefile", makefile),
    ]);

    let (_, said) = prepare(&project);

    assert!(
        said.contains("definitions of `helper`, `state`, though"),
        "{said}"
    );
}
