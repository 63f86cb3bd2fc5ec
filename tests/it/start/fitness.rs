//! Which pairs of a bitcode and a binary pass for one program.

use std::process::Command;

use itertools::Itertools;
use kleetune::toolchain::check_same_program;

use super::projects::project_of;
use crate::support::{Project, succeed};

const COUNT: &str = r#"#include <assert.h>
#include <stdio.h>
#include <string.h>
static int count(const char *word) { return strlen(word); }
int twice(int number);
int main(int argc, char **argv) {
  char label[] = "letters";
  assert(argc < 100);
  if (argc < 2)
    return printf("name a word\n");
  printf("%s %d", label, twice(count(argv[1])));
  return 0;
}
"#;
const TWICE: &str = "int twice(int number) { return number > 9 ? 0 : 2 * number; }\n";
const SPARE: &str = r#"#include <stdio.h>
void first(void) { puts("the first spare"); }
void second(void) { puts("the second spare"); }
void third(void) { puts("the third spare"); }
void fourth(void) { puts("the fourth spare"); }
"#;
/// With no text and no function by which to know it.
const BARE: &str =
    "int main(int argc, char **argv) {\n  if (argc > 2)\n    return 1;\n  return 0;\n}\n";

fn shell(project: &Project, script: &str) {
    let mut shell = Command::new("sh");
    succeed(shell.args(["-ec", script]).current_dir(project.path("p")));
}

fn verdict(project: &Project, bitcode: &str, binary: &str) -> Option<String> {
    let [bitcode, binary] = [bitcode, binary].map(|it| project.path("p").join(it));
    assert!(bitcode.is_file() && binary.is_file());
    check_same_program(&bitcode, &binary)
        .err()
        .map(|it| it.to_string())
}

#[test]
#[ignore = "needs clang-14"]
fn needs_build_tools_builds_of_one_program_pass_however_they_were_made() {
    let patch = "void klee_make_symbolic(void *, long, char *);\n\n\n\n\n\n\n\n\n\n\
                 void choose(int *it) { klee_make_symbolic(it, 4, \"chosen\"); }\n";
    let project = project_of(&[
        ("count.c", COUNT),
        ("renamed.c", COUNT),
        ("patched/count.c", &format!("{patch}{COUNT}")),
        ("shifted/count.c", &format!("{}{COUNT}", "\n".repeat(20))),
        ("twice.c", TWICE),
        ("spare.c", SPARE),
        ("bare.c", BARE),
        ("copy.c", BARE),
    ]);
    shell(
        &project,
        "bc() { out=$1; shift; clang-14 -c -emit-llvm -o $out.bc \"$@\"; }
         bc debug -g count.c; bc plain count.c; bc fast -O2 count.c; bc fast-debug -O2 -g count.c
         bc renamed -g renamed.c; bc patched -g patched/count.c; bc shifted -g shifted/count.c
         bc twice -g twice.c; bc spare -g spare.c; bc copy -g copy.c
         llvm-link-14 debug.bc twice.bc spare.bc -o more.bc
         llvm-link-14 plain.bc -o nameless.bc
         gcc -g --coverage count.c twice.c -o gcc
         gcc -O2 -s -DNDEBUG --coverage $PWD/count.c twice.c spare.c -o stripped
         clang-14 --coverage count.c twice.c -o clang
         gcc -shared -fPIC twice.c -o libtwice.so; gcc --coverage count.c -L. -ltwice -o dynamic
         gcc --coverage bare.c -o bare",
    );

    let bitcodes = "debug plain fast fast-debug renamed patched shifted more nameless".split(' ');
    let pairs = bitcodes.cartesian_product(["gcc", "stripped", "clang", "dynamic"]);
    let refusals = pairs.chain([("copy", "bare")]);
    let refusals =
        refusals.filter_map(|(bc, binary)| verdict(&project, &format!("{bc}.bc"), binary));

    assert_eq!(refusals.collect_vec(), [""; 0]);
}

#[test]
#[ignore = "needs clang-14"]
fn needs_build_tools_any_two_programs_are_told_apart_even_in_files_of_one_name() {
    let whole = format!("{COUNT}{TWICE}");
    let spare = format!("{SPARE}int main(int argc, char **argv) {{ first(); return argc > 1; }}\n");
    let greet = "int puts(const char *);\nint main(int argc, char **argv) {\n  \
                 if (argc > 1) puts(\"good morning\");\n  else puts(\"farewell\");\n}\n";
    let weather = greet
        .replace("good morning", "sunshine")
        .replace("farewell", "thunder");
    let sources = [
        ("a/main.c", &*whole),
        ("b/main.c", &spare),
        ("c/main.c", greet),
        ("d/main.c", &weather),
        ("e/bare.c", BARE),
        (
            "f/short.c",
            "int main(int argc, char **argv) { return argc > 1 ? 3 : 4; }\n",
        ),
    ];
    let project = project_of(&sources);
    shell(
        &project,
        "for it in ?; do (cd $it; clang-14 -g -c -emit-llvm *.c -o x.bc; gcc --coverage *.c -o x); done",
    );

    let folders = sources.map(|(file, _)| &file[..1]);
    let passed = folders
        .into_iter()
        .cartesian_product(folders)
        .filter(|(one, other)| {
            verdict(&project, &format!("{one}/x.bc"), &format!("{other}/x")).is_none()
        });

    assert_eq!(passed.collect_vec(), folders.map(|it| (it, it)));
}
