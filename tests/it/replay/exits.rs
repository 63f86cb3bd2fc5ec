//! A target that leaves without running its destructors still covers the branches that it took.

use serde_json::Value;

use super::Target;

/// Each line that ends in `// taken` has a condition that the test `b` evaluates. It takes one
/// branch of each, and none elsewhere.
const SOURCE: &str = r#"#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static int status;
static void handler(void) { if (status) status++; }
__attribute__((destructor)) static void destructor(void) { if (status) status++; }
int main(int argc, char **argv) {
  atexit(handler);
  if (argv[1][0] == 'a') status = 1; // taken
  if (argv[1][0] == 'b') status = 2; // taken
  LEAVE(status);
}
"#;

/// The lines of the first test's branches.
fn lines_taken(report: &Value) -> Vec<u64> {
    let branches = report["listed"][0]["branches"].as_array().unwrap().iter();
    let line = |id: &Value| report["branches"][id.as_u64().unwrap() as usize]["line"].as_u64();
    branches.map(|id| line(id).unwrap()).collect()
}

fn check(compiler: &str, flags: &[&str]) {
    let marked = (1..)
        .zip(SOURCE.lines())
        .filter(|(_, line)| line.ends_with("// taken"));
    let expected: Vec<u64> = marked.map(|(number, _)| number).collect();
    for function in ["_exit", "_Exit", "quick_exit"] {
        let mut target = Target::build_with(&SOURCE.replace("LEAVE", function), compiler, flags);
        target.add(&["b"]);

        let report = target.measure(&[]);

        assert_eq!(
            super::endings(&report),
            ["exited with status 2"],
            "{function}"
        );
        assert_eq!(lines_taken(&report), expected, "{function}");
    }
}

#[test]
fn leaving_at_once_counts_the_branches_taken_and_runs_no_handler() {
    check("gcc", &[]);
}

#[test]
fn leaving_a_stripped_executable_at_once_counts_the_branches_taken() {
    check("gcc", &["-s", "-no-pie"]);
}

#[test]
#[ignore = "needs clang-14 and AddressSanitizer"]
fn needs_compilers_leaving_at_once_counts_with_clang_and_with_a_sanitizer() {
    check("clang-14", &[]);
    check("clang-14", &["-s"]);
    check("gcc", &["-fsanitize=address"]);
}

#[test]
fn a_child_that_leaves_at_once_adds_its_branches_and_costs_the_parent_none() {
    let mut target = Target::build(
        "#include <sys/wait.h>\n#include <unistd.h>\n\
         static void work(int count) { if (count > 1) count++; }\n\
         static void try_to_run(void) { if (vfork() == 0) _exit(127); }\n\
         int main(int count, char **words) {\n\
           try_to_run();\n\
           if (fork() == 0) { work(count); _exit(0); }\n\
           while (wait(0) > 0) {}\n\
           if (count > 5) return 1;\n\
         }\n",
    );
    target.add(&["x"]);

    let lines = lines_taken(&target.measure(&[]));

    assert!(lines.contains(&3) && lines.contains(&9), "{lines:?}");
}

#[test]
fn a_crash_covers_nothing_even_if_its_handler_leaves_at_once() {
    let mut target = Target::build(
        "#include <signal.h>\n#include <unistd.h>\n\
         int main(int count, char **words) {\n\
           signal(SIGSEGV, _exit);\n\
           if (*words[1] == 'c') *(volatile int *)0 = 1;\n\
           sigset_t all;\n\
           sigfillset(&all), signal(SIGSEGV, SIG_DFL), sigprocmask(SIG_BLOCK, &all, 0);\n\
           _exit(0);\n\
         }\n",
    );
    target.add(&["c"]).add(&["blocks its signals"]);

    let report = target.measure(&[]);

    assert_eq!(
        super::endings(&report),
        [
            "exited with status 11, but wrote no counters",
            super::SUCCESS
        ]
    );
}
