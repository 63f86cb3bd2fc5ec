//! KLEE and the replays see one world. Each goal needs bytes that KLEE solves for only if it got there.

use std::fs;

use super::{built, campaign, describe, reaches_goal, write_below};
use crate::support::Project;

const BY_NAME: &str = r#"#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
  if (strcmp(strrchr(words[0], '/') + 1, NAME)) return 127;
  if (!strcmp(words[1], "--help")) return puts("  --loud  say more");
  if (words[1][0] == 'k' && words[1][1] == '7') return 1; // goal
  return 0;
}
"#;

const BY_SETTING: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
  FILE *table = fopen("etc/table", "r");
  char *mode = getenv("MODE");
  if (!table || !mode) return 2;
  int first = fgetc(table);
  if (words[1][0] == first && words[1][1] == mode[2]) return 1; // goal
  return 0;
}
"#;

#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_a_program_has_its_binarys_name_or_the_one_that_is_set() {
    for (name, setting) in [("tool", ""), ("un tool", "name = 'un tool'")] {
        let project = built(&BY_NAME.replace("NAME", &format!("{name:?}")), &[]);

        let status = campaign(&project, 1, setting);

        assert!(reaches_goal(&project), "{name}");
        assert!(status["notices"].to_string().contains("has the 1 option"));
    }
}

#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_variables_and_files_reach_klee_and_the_replays_however_they_are_given() {
    let project = built(BY_SETTING, &[]);
    write_below(&project, "home/etc/table", "t");
    write_below(&project, "etc/table", "u");
    project.write("test.env", "# for the tests\n  MODE=a=b \r\n");
    let (env_file, home) = (project.path("test.env"), project.path("home"));
    for setting in [
        "[space.fixed]\nenv-file = 'test.env'\nrun-in-dir = 'home'",
        &format!("[space.fixed]\nenv-file = {env_file:?}\nrun-in-dir = {home:?}"),
        "env.MODE = 'abc'\nfiles = ['home/etc']",
        "env.MODE = 'abc'\nfiles = ['etc/table']",
    ] {
        campaign(&project, 1, setting);

        assert!(reaches_goal(&project), "{setting}");
        project.text("delete c");
    }
}

#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_a_program_that_leaves_at_once_has_its_branches_counted() {
    let source = "#include <unistd.h>\nint main(int count, char **words) {\n\
                  if (words[1][0] == 'k') _exit(1); // goal\n_exit(0);\n}";
    let project = built(source, &[]);

    assert_eq!(campaign(&project, 1, "")["acc"], 2);
}

/// Only KLEE's own folder has a library of the name that the harness asks for.
#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_a_harness_that_was_linked_by_hand_finds_klees_library() {
    let source = "#include <klee/klee.h>\nint main(int count, char **words) {\n\
                  int level = klee_range(0, 100, \"level\");\n\
                  if (level == 42 && words[1][0] == 'k') return 1; // goal\nreturn 0;\n}";
    let project = built(source, &["-lkleeRuntest"]);
    let klee = which::which("klee").unwrap().canonicalize().unwrap();
    let installed = fs::read(klee.with_file_name("../lib/libkleeRuntest.so")).unwrap();
    let renamed = |mut bytes: Vec<u8>| {
        let at = memchr::memmem::find(&bytes, b"libkleeRuntest.so.1.0").unwrap();
        bytes[at + "libkleeRuntest.so.".len()] = b'7';
        bytes
    };
    let binary = renamed(fs::read(project.path("tool")).unwrap());
    fs::write(project.path("tool"), binary).unwrap();
    fs::create_dir_all(project.path("own/lib")).unwrap();
    let library = project.path("own/lib/libkleeRuntest.so.7.0");
    fs::write(library, renamed(installed)).unwrap();
    fs::create_dir(project.path("own/bin")).unwrap();
    std::os::unix::fs::symlink(klee, project.path("own/bin/klee")).unwrap();

    campaign(&project, 1, "[engine]\nklee = 'own/bin/klee'");

    assert!(reaches_goal(&project));
}

#[test]
fn a_world_that_cannot_be_set_up_is_refused_with_its_place_and_cause() {
    let project = Project::new();
    for file in ["tool.bc", "tool", "test.env"] {
        project.write(file, "\0");
    }
    for (setting, refusal) in [
        (
            "name = 'bin/ls'",
            "c.toml:9: \"bin/ls\" cannot be a program's name",
        ),
        (
            "[space.fixed]\nlink-llvm-lib = 'gone'",
            "c.toml:10: cannot read",
        ),
        (
            "[space.fixed]\nrun-in-dir = 'tool'",
            "as run-in-dir: Not a directory",
        ),
        (
            "[space.fixed]\nenv-file = 'test.env'",
            "as env-file: it is not UTF-8 text",
        ),
        (
            "[space.fixed]\nrun-in-dir = '.'",
            "holds the data directory",
        ),
        (
            "[space.parameters]\nenv-file.values = ['tool']",
            "c.toml:10: env-file sets what the target finds around it",
        ),
    ] {
        describe(&project, 1, setting);
        project.says("run c.toml --listen 127.0.0.1:0", 2, refusal);
    }
}

#[test]
fn a_campaigns_world_cannot_change_under_it() {
    let project = Project::with_campaign("[budget]\niterations = 1\ntrials_per_iteration = 1");
    let file = project.read("c.toml");
    let with = |entries: &str| file.replace("[target]", &format!("[target]\n{entries}"));
    write_below(&project, "etc/deep/table", "t");
    project.write("c.toml", &with("files = ['etc']"));
    project.run();

    project.says("refine c fix env-file /a.env", 2, "under [space.fixed]");
    project.says("refine c fix link-llvm-lib a.bc", 2, "an absolute path");
    project.says("refine c fix seed-dir /seeds", 2, "add --each FOLDER");
    project.write("c.toml", &with("files = ['etc']\nname = 'other'"));
    project.says("run c.toml --listen 127.0.0.1:0", 2, "the target's name");
    project.write("c.toml", &with("files = ['etc']"));
    project.write("etc/deep/table", "u");
    project.says("run c.toml --listen 127.0.0.1:0", 2, "etc/deep/table of");
}
