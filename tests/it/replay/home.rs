//! The dot-entries of the user's home are hidden, but for what a target or KLEE needs of them.
//!
//! Each test makes up a home in a temporary folder.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{FAILURE, SUCCESS, endings, ktest, report, text};
use crate::support::{
    KLEETUNE, Project, sample_binary, sample_bitcode, scratch, stand_in, succeed,
};

const SANDBOXES: [&str; 2] = ["bubblewrap", "landlock"];

/// Each holds the word `secret`. `.netrc` is a link to the last.
const SECRETS: [&str; 7] = [
    ".token",
    ".ssh/id",
    ".local/share/keyrings/login",
    ".local/lib/notes",
    ".cache/history",
    ".netrc",
    "dotfiles/netrc",
];

struct Home(tempfile::TempDir);

impl Home {
    fn made_in(folder: tempfile::TempDir) -> Self {
        let home = Self(folder);
        symlink("dotfiles/netrc", home.path(".netrc")).unwrap();
        symlink("/dev/null", home.path(".history")).unwrap();
        for secret in SECRETS.iter().rev() {
            home.write(secret, "secret");
        }
        home.write("papers/draft", "public");
        symlink("papers", home.path("work")).unwrap();
        home
    }

    /// Its folder is made if need be.
    fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn write_script(&self, name: &str, lines: &str) {
        self.write(name, &format!("#!/bin/sh\n{lines}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn compile(&self, folder: &str, source: &str, arguments: &str) {
        self.write(&format!("{folder}/source.c"), source);
        let mut cc = Command::new("cc");
        cc.args(["-w", "source.c"]).args(arguments.split(' '));
        succeed(cc.current_dir(self.path(folder)));
    }

    fn kleetune(&self) -> Command {
        let mut command = Command::new(KLEETUNE);
        command
            .env("HOME", self.0.path())
            .env_remove("XDG_DATA_HOME");
        command.current_dir(&self.0);
        command
    }
}

/// It reads the file in its argument, through a library.
fn build_target_in_dot_folders(home: &Home) {
    let library = "#include <stdio.h>\n\
        int fails(char *path) { FILE *file = fopen(path, \"r\"); return !file || getc(file) < 0; }";
    home.compile(".local/opt/lib", library, "-shared -fPIC -o libread.so.1");
    symlink(
        "../opt/lib/libread.so.1",
        home.path(".local/lib/libread.so"),
    )
    .unwrap();
    home.compile(
        ".cache/build",
        "int main(int count, char **words) { return count < 2 || fails(words[1]); }",
        "--coverage -o target -L../../.local/lib -lread -Wl,-rpath,$ORIGIN/../../.local/lib",
    );
}

fn check_what_a_replay_can_read(home: &Home) {
    build_target_in_dot_folders(home);
    home.write(".config/rules", "declared");
    let mut subjects = Vec::from(["work/draft", ".config/rules"].map(|name| home.path(name)));
    subjects.push("rules".into());
    subjects.extend(SECRETS.map(|name| home.path(name)));
    for (number, subject) in subjects.iter().enumerate() {
        let test = home.path(&format!(".cache/{number:02}.ktest"));
        fs::write(test, ktest(&[text(subject)], &[])).unwrap();
    }
    let measure = |sandbox| {
        let mut command = home.kleetune();
        command.args([
            "measure",
            ".cache/build/target",
            ".cache",
            "--file",
            ".config/rules",
        ]);
        command.args(["--json", "--each", "--cross-check", "--sandbox", sandbox]);
        report(command.output().unwrap())
    };

    for sandbox in SANDBOXES {
        let report = measure(sandbox);
        assert_eq!(endings(&report)[..3], [SUCCESS; 3], "under {sandbox}");
        assert_eq!(endings(&report)[3..], [FAILURE; 7], "under {sandbox}");
        assert_eq!(report["cross_checked"], 10);
    }
    assert_eq!(endings(&measure("none")), [SUCCESS; 10]);
}

/// Runs one trial with `klee`, and returns all that is stored of it.
fn trial_with(home: &Home, klee: &str, sandbox: &str, target: [&Path; 2]) -> serde_json::Value {
    let [bitcode, binary] = target;
    let project = Project::new();
    project.write(
        "c.toml",
        &format!(
            "name = 'c'\n[target]\nbitcode = {bitcode:?}\nbinary = {binary:?}\n\
             [engine]\nklee = {:?}\nsandbox = '{sandbox}'\n\
             [budget]\ntrials_per_iteration = 1\niterations = 1\n\
             [tuner]\nkind = 'random'\n[space.parameters]\nsearch = {{ values = ['dfs'], default = 'dfs' }}",
            home.path(klee)
        ),
    );
    let mut run = project.command("run c.toml --listen 127.0.0.1:0");
    succeed(run.env("HOME", home.0.path()).env("ACCESS_TOKEN", "secret"));
    project.json("trials c 1")
}

mod needs_sandbox {
    use super::*;

    #[test]
    #[ignore = "needs bubblewrap and Landlock"]
    fn a_replay_reads_only_its_own_files_among_the_dot_entries() {
        check_what_a_replay_can_read(&Home::made_in(scratch()));
    }

    #[test]
    #[ignore = "needs bubblewrap and Landlock"]
    fn the_dot_entries_of_a_home_under_tmp_are_hidden() {
        check_what_a_replay_can_read(&Home::made_in(tempfile::tempdir_in("/tmp").unwrap()));
    }

    #[test]
    #[ignore = "needs bubblewrap and Landlock"]
    fn the_dot_entries_of_a_home_with_thousands_of_files_are_hidden() {
        let home = Home::made_in(scratch());
        for job in 0..4000 {
            home.write(&format!("slurm-{job}.out"), "");
        }
        check_what_a_replay_can_read(&home);
    }

    #[test]
    #[ignore = "needs bubblewrap and Landlock"]
    fn a_klee_in_a_dot_folder_gets_its_runtime_and_no_secret_reaches_its_log() {
        let home = Home::made_in(scratch());
        fs::copy(stand_in(), home.path(".klee/bin/klee")).unwrap();
        home.write(".cache/uclibc/libc.a", "the runtime");
        let runtime = home.path(".klee/lib/klee/runtime/klee-uclibc.bca");
        symlink(home.path(".cache/uclibc/libc.a"), &runtime).unwrap();
        let secrets = SECRETS
            .map(|name| format!("{:?}", home.path(name)))
            .join(" ");
        home.write_script(
            ".local/bin/klee",
            &format!(
                "cat {runtime:?} {secrets} 2>&-\n\
                 grep -aho TOKEN=sec... /proc/$PPID/environ 2>&-\n\
                 echo; exec \"$(dirname \"$0\")/../../.klee/bin/klee\" \"$@\""
            ),
        );
        let stored_under = |sandbox| {
            trial_with(
                &home,
                ".local/bin/klee",
                sandbox,
                [&sample_bitcode(), &sample_binary()],
            )
        };

        for sandbox in SANDBOXES {
            let trial = stored_under(sandbox).to_string();
            assert!(
                trial.contains("the runtime") && trial.contains("KLEE: done"),
                "{trial}"
            );
            assert!(!trial.contains("secret"), "{trial}");
        }
        assert_eq!(
            stored_under("none").to_string().matches("secret").count(),
            SECRETS.len()
        );
    }
}
