//! `kleetune measure`, and through it the replayer and the sandbox.

mod date;
mod exits;
mod home;
mod hostile;
mod inputs;
mod time_out;
mod verb;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{KLEETUNE, succeed};

/// A C program built for coverage, and a folder of tests for it.
struct Target {
    root: TempDir,
    tests: usize,
}

impl Target {
    fn build(source: &str) -> Self {
        Self::build_with(source, "gcc", &[])
    }

    fn build_with(source: &str, compiler: &str, flags: &[&str]) -> Self {
        // Spaces and colons are what `#!` and `LD_PRELOAD` cannot carry.
        let root = TempDir::with_prefix("a b:").unwrap();
        fs::write(root.path().join("target.c"), source).unwrap();
        fs::create_dir(root.path().join("out")).unwrap();
        for step in ["-w -g -O0 -c target.c", "target.o -o target"] {
            let mut cc = Command::new(compiler);
            cc.arg("--coverage").args(step.split(' ')).args(flags);
            succeed(cc.current_dir(&root));
        }
        Self { root, tests: 0 }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// Adds a test with concrete arguments only.
    fn add(&mut self, words: &[&str]) -> &mut Self {
        self.add_symbolic(words, &[])
    }

    fn add_symbolic(&mut self, words: &[&str], objects: &[(&str, &[u8])]) -> &mut Self {
        self.add_file(&ktest(words, objects))
    }

    fn add_file(&mut self, bytes: &[u8]) -> &mut Self {
        self.tests += 1;
        fs::write(
            self.path(&format!("out/test{:06}.ktest", self.tests)),
            bytes,
        )
        .unwrap();
        self
    }

    /// Later options win over the defaults here: no sandbox, and a cap that load cannot reach.
    fn command(&self, options: &[&str]) -> Command {
        let mut command = Command::new(KLEETUNE);
        command
            .current_dir(&self.root)
            .env("TMPDIR", self.root.path());
        command.args(["measure", "target", "out"]).args(options);
        for default in [["--sandbox", "none"], ["--timeout", "5m"]] {
            if !options.contains(&default[0]) {
                command.args(default);
            }
        }
        command
    }

    fn measure(&self, options: &[&str]) -> Value {
        report(
            self.command(options)
                .args(["--json", "--each"])
                .output()
                .unwrap(),
        )
    }
}

fn ktest(words: &[&str], objects: &[(&str, &[u8])]) -> Vec<u8> {
    let number = |number: usize| (number as u32).to_be_bytes().to_vec();
    let sized = |bytes: &[u8]| [number(bytes.len()), bytes.to_vec()].concat();
    let mut file = [b"KTEST".to_vec(), number(3), number(words.len() + 1)].concat();
    for word in ["target.bc"].iter().chain(words) {
        file.extend(sized(word.as_bytes()));
    }
    file.extend([number(0), number(0), number(objects.len())].concat());
    for (name, bytes) in objects {
        file.extend([sized(name.as_bytes()), sized(bytes)].concat());
    }
    file
}

fn report(output: Output) -> Value {
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

fn endings(report: &Value) -> Vec<&str> {
    let tests = report["listed"].as_array().unwrap().iter();
    tests.map(|test| test["ending"].as_str().unwrap()).collect()
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

const SUCCESS: &str = "exited with status 0";
const FAILURE: &str = "exited with status 1";
