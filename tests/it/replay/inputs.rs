//! What a replayed target finds around it.

use std::fs;
use std::mem::offset_of;

use super::{SUCCESS, Target, endings, report};

/// Exits with the line of the first expectation that fails.
const SOURCE: &str = include_str!("observer.c");

fn stat(mode: u32) -> Vec<u8> {
    let mut stat = vec![0; size_of::<libc::stat64>()];
    stat[offset_of!(libc::stat64, st_mode)..][..4].copy_from_slice(&mode.to_ne_bytes());
    stat[offset_of!(libc::stat64, st_mtime)..][..8].copy_from_slice(&1234_i64.to_ne_bytes());
    stat
}

/// Four tests, each of which ends in success if all is as it should be.
fn observer() -> Target {
    let mut target = Target::build(SOURCE);
    fs::write(target.path("rules"), "mine").unwrap();
    let regular = stat(libc::S_IFREG | 0o666);
    let words = "inputs -- --help --sym-arg 3 --sym-files 2 2 --sym-stdin 2 --sym-stdout";
    let objects: [(&str, &[u8]); 9] = [
        ("arg00", b"\xff;\0x"),
        ("A_data", b"aa"),
        ("A_data_stat", &regular),
        ("B_data", b"bb"),
        ("B_data_stat", &regular),
        ("stdin", b"ii"),
        ("stdin_stat", &regular),
        ("stdout", &[0; 1024]),
        ("stdout_stat", &stat(0)),
    ];
    target.add_symbolic(&Vec::from_iter(words.split(' ')), &objects);
    target.add(&["surroundings"]).add(&["surroundings"]);
    target.add_symbolic(
        &["harness", "--sym-arg", "1"],
        &[("arg00", b"a\0"), ("x", b"42")],
    );
    target
}

fn check_surroundings(options: &[&str]) {
    let target = observer();

    let mut command = target.command(options);
    command.args(["--json", "--each", "--file", "rules", "--env", "MINE=a=b"]);
    let output = command
        .envs([("TZ", "Asia/Seoul"), ("SECRET", "1")])
        .output();

    assert_eq!(endings(&report(output.unwrap())), [SUCCESS; 4]);
}

/// One test each for a pipe, a terminal, a directory and a link. Success means that it got one.
fn special_files() -> Target {
    let mut target = Target::build(SOURCE);
    for (mode, kind) in [("pipe", libc::S_IFIFO), ("terminal", libc::S_IFCHR)] {
        let objects: [(&str, &[u8]); 2] = [("stdin", b"ii"), ("stdin_stat", &stat(kind | 0o600))];
        target.add_symbolic(&[mode, "--sym-stdin", "2"], &objects);
    }
    let objects: [(&str, &[u8]); 2] = [("A_data", b"a"), ("A_data_stat", &stat(libc::S_IFDIR))];
    target.add_symbolic(&["directory", "--sym-files", "1", "1"], &objects);
    // klee-replay 3.2 cannot make a link.
    let objects: [(&str, &[u8]); 2] = [("A_data", b"a"), ("A_data_stat", &stat(libc::S_IFLNK))];
    target.add_symbolic(&["link", "--sym-files", "1", "1"], &objects);
    target
}

#[test]
fn a_target_gets_its_inputs_in_fixed_and_fresh_surroundings() {
    check_surroundings(&[]);
}

#[test]
fn a_pipe_a_terminal_a_directory_and_a_link_need_no_klee_replay() {
    let target = special_files();

    let mut command = target.command(&["--json", "--each"]);
    let report = report(command.env("PATH", target.path("out")).output().unwrap());

    assert_eq!(endings(&report), [SUCCESS; 4]);
    assert_eq!(report["approximated"], 0);
}

/// A test for each kind of file in each place. The target's status says what it found.
fn every_kind_in_every_place() -> Target {
    let mut target = Target::build(
        r#"#include <fcntl.h>
        #include <sys/stat.h>
        #include <unistd.h>
        int main(int count, char **words) {
          int file = *words[1] == 'A' ? open("A", O_RDWR | O_NOCTTY) : *words[1] - '0';
          struct stat status;
          if (fstat(file, &status)) return 0;
          int found = status.st_mode >> 12 | isatty(file) << 4;
          if (file == 1) return found | (write(1, "x", 1) == 1) << 5;
          char byte;
          while (read(file, &byte, 1) == 1) found += 32;
          return found;
        }"#,
    );
    for kind in [libc::S_IFREG, libc::S_IFIFO, libc::S_IFCHR, libc::S_IFDIR] {
        let stat = stat(kind | 0o700);
        target.add_symbolic(
            &["0", "--sym-stdin", "2"],
            &[("stdin", b"i\n"), ("stdin_stat", &stat)],
        );
        target.add_symbolic(
            &["1", "--sym-stdout"],
            &[("stdout", &[b'o'; 1024]), ("stdout_stat", &stat)],
        );
        target.add_symbolic(
            &["A", "--sym-files", "1", "2"],
            &[("A_data", b"a\n"), ("A_data_stat", &stat)],
        );
    }
    target
}

#[test]
fn a_pipe_or_terminal_delivers_more_than_it_holds_and_then_ends() {
    let mut target = Target::build(
        "#include <stdio.h>\nint main(void) { int n = 0; while (getchar() == 3) n++; return n != 100000; }",
    );
    for kind in [libc::S_IFIFO, libc::S_IFCHR] {
        let objects: [(&str, &[u8]); 2] =
            [("stdin", &vec![3; 100_000]), ("stdin_stat", &stat(kind))];
        target.add_symbolic(&["--sym-stdin", "100000"], &objects);
    }

    assert_eq!(endings(&target.measure(&[])), [SUCCESS; 2]);
}

mod needs_sandbox {
    #[test]
    #[ignore = "needs bubblewrap and Landlock"]
    fn neither_protection_changes_the_surroundings() {
        super::check_surroundings(&["--sandbox", "bubblewrap"]);
        super::check_surroundings(&["--sandbox", "landlock"]);
    }

    #[test]
    #[ignore = "needs bubblewrap and Landlock"]
    fn neither_protection_refuses_a_pipe_a_terminal_or_a_directory() {
        let target = super::special_files();
        for sandbox in ["bubblewrap", "landlock"] {
            let report = target.measure(&["--sandbox", sandbox]);

            assert_eq!(
                super::endings(&report),
                [super::SUCCESS; 4],
                "under {sandbox}"
            );
            assert_eq!(report["approximated"], 0);
        }
    }

    mod needs_klee {
        use super::super::*;

        #[test]
        #[ignore = "needs klee-replay, bubblewrap and Landlock"]
        fn klee_replay_gives_the_same_inputs_and_surroundings() {
            for sandbox in ["bubblewrap", "landlock", "none"] {
                check_surroundings(&["--replay", "klee-replay", "--sandbox", sandbox]);
            }
        }

        #[test]
        #[ignore = "needs klee-replay, bubblewrap and Landlock"]
        fn each_kind_of_file_is_what_klee_replay_makes_it() {
            let target = every_kind_in_every_place();
            let ours = target.measure(&[]);
            for sandbox in ["bubblewrap", "landlock"] {
                let theirs = target.measure(&[
                    "--replay",
                    "klee-replay",
                    "--timeout",
                    "3s",
                    "--sandbox",
                    sandbox,
                ]);

                assert_eq!(endings(&ours), endings(&theirs), "under {sandbox}");
            }
        }
    }
}
