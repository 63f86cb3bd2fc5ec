//! Trials that go on from an example, and keep concrete what the solver could not pass.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{built, describe};
use crate::support::{KLEETUNE, succeed};

/// It crashes on the right password, if its file has the right start and ends in `ok`.
const GUARDED: &str = r#"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
static unsigned hash(const char *text, int length) {
  unsigned sum = 7;
  while (length--) sum = sum * sum % 1000003 + *text++;
  return sum;
}
int main(int count, char **words) {
  char start[9], end[2];
  if (count != 3 || hash(words[1], strlen(words[1])) != hash("open-sesame", 11)) return 1;
  int file = open(words[2], O_RDONLY);
  if (read(file, start, 9) != 9 || hash(start, 9) != hash("signature", 9)) return 2;
  if (lseek(file, -2, SEEK_END) != 500007 || read(file, end, 2) != 2) return 3;
  if (end[0] == 'o' && end[1] == 'k') return *(volatile int *)0;
  return 0;
}
"#;

#[test]
#[ignore = "needs KLEE"]
fn needs_klee_a_window_at_the_end_of_a_large_example_leaves_its_checks_passed() {
    let project = built(GUARDED, &[]);
    let example = format!("signature{}", "x".repeat(500_000));
    project.write("large.txt", &example);
    let rest = "[[examples]]\nargs = ['open-sesame', 'large.txt']\n[space.fixed]\nseed-file = 'random'\n\
        seed-part = 'file'\nwindow-position = 1\nwindow-replaces = 2\nwindow-adds = 0\noptimize = false";
    describe(&project, 4, rest);

    project.run();

    let bug = &project.list("bugs c")[0];
    assert_eq!(
        (&bug["function"], &bug["line"]),
        (&"main".into(), &16.into()),
        "{bug}"
    );
    assert_eq!(bug["reproduces"], true);
    // Two sides each of `== 'o'` and `== 'k'`, less the example's and the one that crashes.
    assert_eq!(project.json("status c")["acc_by_origin"]["klee"], 2);
    let input = &project.json("trials c 1")["input"];
    assert_eq!(input[0], r#"arguments: "open-sesame" "A""#);
    assert!(input[1].as_str().unwrap().ends_with(r#"xx??""#), "{input}");

    // The later trials' tests are patches on patches.
    project.text("export c --format suite --out suite");
    let mut find = Command::new("find");
    find.args([
        "suite", "-size", "500009c", "-exec", "tail", "-qc3", "{}", "+",
    ]);
    let ends = String::from_utf8(succeed(find.current_dir(project.path("")))).unwrap();
    assert!(ends.contains("xok") && ends.contains("xxx"), "{ends}");
    let stored = fs::metadata(project.path("data/kleetune.db"))
        .unwrap()
        .len();
    assert!(stored < 3 * example.len() as u64, "{stored} bytes");
}

#[test]
#[ignore = "needs KLEE"]
fn needs_klee_a_trial_has_the_shape_of_an_example_and_can_be_run_by_hand() {
    let source = r#"
        #include <stdio.h>
        #include <string.h>
        int main(int count, char **words) {
          char line[32] = "";
          if (count != 3 || strcmp(words[1], "--mode") || !fgets(line, 32, stdin)) return 1;
          if (!strcmp(line, "second line\n") && !strcmp(words[2], "slow")) return 1 / (count - 3);
          return 0;
        }"#;
    let project = built(source, &[]);
    project.write("line.txt", "first  line\n");
    let rest = "[[examples]]\nargs = ['--mode', 'fast']\nstdin = 'line.txt'\n[tuner]\nkind = 'random'\n\
        [space.parameters]\nsearch.values = ['bfs']\n[space.fixed]\nseed-file = 1\nsym-arg = 1\nsym-stdin = 1";
    describe(&project, 1, rest);

    project.run();

    assert_eq!(project.list("bugs c")[0]["kind"], "div");
    let trial = project.json("trials c 1");
    assert_eq!(trial["input"][0], r#"arguments: "??????" "????""#);
    let folder = Path::new(KLEETUNE).parent().unwrap().display();
    let script = format!(
        "PATH='{folder}':$PATH\n{} 2>&1",
        trial["rerun"].as_str().unwrap()
    );
    let mut shell = Command::new("sh");
    let printed = String::from_utf8(succeed(
        shell.args(["-c", &script]).env("TMPDIR", project.path("")),
    ))
    .unwrap();
    assert!(printed.contains("divide by zero"), "{printed}");
}
