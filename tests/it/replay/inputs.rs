//! What a replayed target finds around it.

use std::fs;
use std::mem::offset_of;

use super::{FAILURE, SUCCESS, Target, endings, report};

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
fn without_klee_replay_a_pipe_or_terminal_is_approximated_and_counted() {
    let target = special_files();

    let mut command = target.command(&["--json", "--each"]);
    let report = report(command.env("PATH", target.path("out")).output().unwrap());

    assert_eq!(endings(&report), [FAILURE, FAILURE, SUCCESS, SUCCESS]);
    assert_eq!(report["approximated"], 2);
}

mod needs_sandbox {
    #[test]
    #[ignore = "needs bubblewrap and Landlock"]
    fn neither_protection_changes_the_surroundings() {
        super::check_surroundings(&["--sandbox", "bubblewrap"]);
        super::check_surroundings(&["--sandbox", "landlock"]);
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
        fn a_pipe_a_terminal_and_a_directory_are_handed_to_klee_replay() {
            let target = special_files();
            for sandbox in ["bubblewrap", "landlock"] {
                let report = target.measure(&["--sandbox", sandbox]);

                assert_eq!(endings(&report), [SUCCESS; 4], "under {sandbox}");
                assert_eq!(report["approximated"], 0);
            }
        }
    }
}
