//! A run of KLEE that a user made by hand goes on as it was given.

use std::process::Command;

use super::{built, campaign, reaches_goal, write_below};
use crate::support::succeed;

/// In the manner of KLEE's experiments on coreutils.
const OPTIONS: &str = "--libc=uclibc --posix-runtime --env-file=test.env --run-in-dir=box \
    --max-solver-time=30s --max-time=60min --search=random-path --search=nurs:covnew";
const INPUTS: &str =
    "--sym-args 0 1 10 --sym-args 0 2 2 --sym-files 1 8 --sym-stdin 8 --sym-stdout";

/// It only reads, so it needs no sandbox.
const SOURCE: &str = r#"#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words) {
  if (!getenv("MODE") || access("table", R_OK) || count < 4) return 2;
  if (words[1][0] == 'k') return 1; // goal
  return 0;
}
"#;

#[test]
#[ignore = "needs KLEE and clang-14"]
fn needs_klee_an_imported_command_is_the_baseline_with_its_inputs_searches_and_world() {
    let project = built(SOURCE, &[]);
    project.write("test.env", "MODE=1\n");
    write_below(&project, "box/table", "");
    let words = format!("{OPTIONS} ./tool.bc {INPUTS}");
    let mut klee = Command::new("klee");
    succeed(klee.args(words.split(' ')).current_dir(project.path("")));

    project.text("import c --klee-out klee-out-0 --binary tool");
    assert!(reaches_goal(&project));
    campaign(&project, 1, "");

    let trials = project.list("trials c");
    assert_eq!(trials[1]["coverage"], trials[0]["coverage"]);
    let baseline = project.text("trials c 2");
    for given in [
        "--max-solver-time=30s",
        "--search=random-path --search=nurs:covnew",
    ] {
        assert!(baseline.contains(given), "{baseline}");
    }
    assert!(
        baseline.contains(&format!("/tool {INPUTS}\n")),
        "{baseline}"
    );
    // The file alone does not have the world, and still resumes the campaign.
    project.run();
}
