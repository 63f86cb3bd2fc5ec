//! Programs whose input is not their arguments, from their source and under the default tuner.

use serde_json::Value;

use super::{campaign, reaches_goal};
use crate::support::Project;

/// Runs one trial, and returns the symbolic inputs that the campaign tunes.
fn inputs_of(source: &str) -> (Project, Vec<String>) {
    let project = Project::new();
    project.write("tool.c", source);
    project.text("prepare tool.c --out built");
    for (built, link) in [("obj-llvm/tool.bc", "tool.bc"), ("obj-gcov/tool", "tool")] {
        std::os::unix::fs::symlink(format!("built/{built}"), project.path(link)).unwrap();
    }
    campaign(&project, 1, "");
    let Value::Object(configuration) = project.list("trials c")[0]["configuration"].take() else {
        panic!("a trial has a configuration");
    };
    let names = configuration.into_iter().map(|(name, _)| name);
    let inputs = names.filter(|name| name.starts_with("sym-")).collect();
    (project, inputs)
}

#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_a_target_gets_only_the_inputs_that_it_can_read() {
    let task = "int __VERIFIER_nondet_int(void);\nint main(void) {\n\
        if (__VERIFIER_nondet_int() == 31) return 1; // goal\nreturn 0;\n}";
    let entry = "int LLVMFuzzerTestOneInput(const char *data, unsigned long size) {\n\
        if (size == 2 && data[1] == 'k') return 1; // goal\nreturn 0;\n}";
    let harness = "#include <stdio.h>\n#include <klee/klee.h>\nint main() {\n\
        if (klee_int(\"n\") == 7 && fgetc(fopen(\"A\", \"r\")) == 'k') return 1; // goal\nreturn 0;\n}";
    for (source, expected) in [
        (task, &[][..]),
        (entry, &["sym-stdin"]),
        (harness, &["sym-files"]),
    ] {
        let (project, inputs) = inputs_of(source);

        assert_eq!(inputs, expected);
        assert!(reaches_goal(&project), "{source}");
    }
}
