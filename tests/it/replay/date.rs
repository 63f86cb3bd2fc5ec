//! A target sees one date under KLEE and in its replays.

use std::process::Command;

use super::Target;
use crate::support::{Project, succeed};

/// Its last branch is taken only by an argument that KLEE worked out from the date that it saw.
const SOURCE: &str = r#"#include <time.h>
int main(int count, char **words) {
  unsigned day = time(0) / 86400;
  unsigned char *given = (unsigned char *)words[1];
  if ((given[0] | given[1] << 8) == day) return 1;
  return 0;
}
"#;

#[test]
#[ignore = "needs KLEE, clang-14, bubblewrap and Landlock"]
fn needs_klee_a_test_that_depends_on_the_date_takes_the_same_branch_in_its_replay() {
    let target = Target::build(SOURCE);
    let mut clang = Command::new("clang-14");
    succeed(
        clang
            .args(["-g", "-emit-llvm", "-c", "target.c"])
            .current_dir(&target.root),
    );

    for sandbox in ["bubblewrap", "landlock", "none"] {
        let project = Project::new();
        let campaign = format!(
            "name = 'c'\n[target]\nbitcode = {:?}\nbinary = {:?}\n[engine]\nsandbox = '{sandbox}'\n\
             [tuner]\nkind = 'random'\n[budget]\ntrials_per_iteration = 1\niterations = 1\n\
             [space.fixed]\nposix-runtime = true\nlibc = 'uclibc'\n\
             [space.parameters]\nsym-arg = {{ values = [2], default = 2 }}",
            target.path("target.bc"),
            target.path("target"),
        );
        project.write("c.toml", &campaign);

        project.run();

        assert_eq!(
            project.json("status c")["acc"],
            2,
            "{}",
            project.text("trials c 1")
        );
    }
}
