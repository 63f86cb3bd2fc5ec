//! `status` says why a campaign covers little.

use super::{built, campaign, write_below};
use crate::support::Project;

#[track_caller]
fn check(project: &Project, rest: &str, kind: &str, words: &[&str]) {
    let diagnosis = campaign(project, 1, rest)["diagnosis"].take();

    assert_eq!(diagnosis["cause"]["kind"], kind, "{diagnosis}");
    for said in [project.text("status c"), project.text("status")] {
        assert!(words.iter().all(|it| said.contains(it)), "{said}");
    }
}

#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_status_names_the_thread_at_which_paths_end() {
    let source = "#include <pthread.h>\n\
        static void *work(void *text) { return *(char *)text == 'k' ? text : 0; }\n\
        int main(int count, char **words) {\n\
          pthread_t thread;\n\
          pthread_create(&thread, 0, work, words[1]);\n\
          return pthread_join(thread, 0);\n}";
    let words = ["ends each path at pthread_create", "cannot run threads"];
    check(&built(source, &["-pthread"]), "", "dead_end", &words);
}

#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_status_names_a_function_that_only_the_binary_has() {
    let source = "int prepare(void);\n\
        int main(int count, char **words) { prepare(); if (*words[1] == 'k') return 1; }";
    let library = Project::new();
    library.write("prepare.c", "int prepare(void) { return 0; }");
    let project = built(source, &[library.path("prepare.c").to_str().unwrap()]);
    check(&project, "", "dead_end", &["at prepare (tool.c:2)"]);
}

#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_status_quotes_a_target_that_stops_before_it_reads_its_input() {
    let source = "#include <stdio.h>\nint main(int count, char **words) {\n\
        if (!fopen(\"table\", \"r\")) { puts(\"no table\"); return 3; }\n\
        if (*words[1] == 'k') return 1;\nif (count > 9) return 2;\n}";
    let project = built(source, &[]);
    let words = ["printed `no table` and exited with status 3"];
    check(&project, "", "one_path", &words);

    project.text("delete c");
    write_below(&project, "table", "");
    assert!(campaign(&project, 1, "files = ['table']")["diagnosis"].is_null());
}

#[test]
fn status_quotes_replays_that_cannot_start() {
    let project = Project::with_campaign("[budget]\niterations = 1\ntrials_per_iteration = 2");
    let mut binary = std::fs::read(crate::support::sample_binary()).unwrap();
    let library = memchr::memmem::find(&binary, b"libc.so.6").unwrap();
    binary[library + "lib".len()] = b'Q';
    std::fs::copy(crate::support::sample_binary(), project.path("sample")).unwrap();
    std::fs::write(project.path("sample"), binary).unwrap();
    let original = format!("{:?}\n[engine]", crate::support::sample_binary());
    let file = project.read("c.toml");
    project.write("c.toml", &file.replace(&original, "'sample'\n[engine]"));

    let said = project.run();

    assert!(
        said.contains("replays leave no coverage counters"),
        "{said}"
    );
    assert!(said.contains("libQ.so.6"), "{said}");
}
