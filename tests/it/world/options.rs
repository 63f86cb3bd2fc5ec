//! Inputs and seeds under the default tuner.

use std::fs;

use super::{built, campaign, reaches_goal};
use crate::support::Project;

#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_inputs_grow_when_klee_runs_out_of_paths() {
    let source = "#include <string.h>\nint main(int count, char **words) {\n\
                  if (count != 2 || strlen(words[1]) != 15) return 1;\n\
                  if (words[1][14] == '}') return 2; // goal\nreturn 0;\n}";
    let project = built(source, &[]);

    let status = campaign(&project, 3, "");

    assert_eq!(status["acc"], 6, "{}", project.text("trials c"));
}

#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_an_option_with_two_values_gets_both() {
    let source = r#"#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
  if (count == 2 && !strcmp(words[1], "--help")) return puts("  --let name value  set it");
  if (count < 5 || strcmp(words[1], "--let")) return 1;
  if (words[2][0] == 'k' && words[3][0] == 'v') return 2; // goal
  return 0;
}"#;
    let project = built(source, &[]);

    campaign(
        &project,
        3,
        "[space.fixed]\nsym-arg = 1\nsym-files = 'unset'\nsym-stdin = 'unset'",
    );

    assert!(reaches_goal(&project), "{}", project.text("trials c"));
}

#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_a_folder_of_seeds_is_relative_to_the_campaign_file() {
    let source = "int main(int count, char **words) {\n\
                  if (words[1][0] == 'k') return 1; // goal\nreturn 0;\n}";
    let project = built(source, &[]);
    campaign(&project, 1, "");
    project.text("tests c --out seeds");
    assert_eq!(fs::read_dir(project.path("seeds")).unwrap().count(), 2);
    project.text("delete c");

    campaign(&project, 1, "[space.fixed]\nseed-dir = 'seeds'");

    assert!(reaches_goal(&project));
    assert_eq!(project.list("examples c").len(), 2);
    assert_eq!(project.json("status c")["acc_by_origin"]["klee"], 0);
}

#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_a_trial_starts_from_the_test_of_a_bug() {
    let source = "int main(int count, char **words) { return 9 / (words[1][0] - 'k') ? 1 : 0; }";
    let project = built(source, &[]);

    campaign(
        &project,
        2,
        "[space.fixed]\nseed-file = 'bug'\nseed-part = 'all'",
    );

    let (bugs, trials) = (project.list("bugs c"), project.list("trials c"));
    assert_eq!(trials[1]["seed"]["test"], bugs[0]["test"]);
    assert!(project.text("trials c 2").contains("using 1 seeds"));
}

#[test]
fn the_default_spaces_seed_can_be_held_at_a_word() {
    let project = Project::with_campaign(
        "[budget]\niterations = 1\ntrials_per_iteration = 1\n[review]\nmode = 'continue'",
    );
    project.run();

    project.text("refine c default seed-file bug");
    project.text("refine c exclude seed-file random");
    project.text("budget c --iterations 2");
    project.run();

    assert!(project.list("trials c")[1]["seed"]["test"].is_u64());
}
