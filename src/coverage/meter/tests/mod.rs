//! Builds the small programs in `programs/` for the meter's tests.

mod agreement;
mod builds;
mod damage;
mod hostile;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::coverage::{BranchSet, Meter};

const PROGRAMS: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/src/coverage/meter/tests/programs"
);
const C_SOURCES: &[&str] = &["control.c", "classify.c"];

/// Sources in `project/src`, built in `project/obj` to `project/obj/program`.
struct Project {
    root: PathBuf,
    _folder: TempDir,
}

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Self {
            root: folder.path().canonicalize().unwrap(),
            _folder: folder,
        };
        for folder in ["project/src", "project/obj", "counters"] {
            fs::create_dir_all(project.path(folder)).unwrap();
        }
        for entry in fs::read_dir(PROGRAMS).unwrap().map(Result::unwrap) {
            fs::copy(
                entry.path(),
                project.path("project/src").join(entry.file_name()),
            )
            .unwrap();
        }
        project
    }

    fn built(compiler: &str, flags: &[&str], sources: &[&str]) -> Self {
        let project = Self::new();
        let objects: Vec<_> = sources.iter().map(|name| format!("{name}.o")).collect();
        for (source, object) in sources.iter().zip(&objects) {
            project.compile(compiler, flags, source, object);
        }
        project.link(compiler, &objects);
        project
    }

    fn compile(&self, compiler: &str, flags: &[&str], source: &str, object: &str) {
        let source = format!("../src/{source}");
        let arguments = [flags, &["--coverage", "-c", &source, "-o", object]].concat();
        self.in_build(compiler, &arguments);
    }

    fn link(&self, compiler: &str, objects: &[impl AsRef<str>]) {
        let mut arguments = vec!["--coverage", "-o", "program"];
        arguments.extend(objects.iter().map(AsRef::as_ref));
        self.in_build(compiler, &arguments);
    }

    fn in_build(&self, program: &str, arguments: &[&str]) {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(self.path("project/obj"));
        let output = command.output().expect(program);
        assert!(output.status.success(), "{command:?}: {output:?}");
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    fn binary(&self) -> PathBuf {
        self.path("project/obj/program")
    }

    fn counters(&self) -> PathBuf {
        self.path("counters")
    }

    fn meter(&self) -> Meter {
        Meter::for_binary(&self.binary(), None).unwrap()
    }

    fn run(&self, meter: &Meter, argument: i32) {
        run(
            meter,
            &self.binary(),
            &[&argument.to_string()],
            &self.counters(),
        );
    }

    fn measure(&self, meter: &Meter, argument: i32) -> BranchSet {
        self.run(meter, argument);
        meter.collect(&self.counters()).unwrap().unwrap()
    }
}

fn run(meter: &Meter, binary: &Path, arguments: &[&str], counters: &Path) {
    let mut command = Command::new(binary);
    command.args(arguments).envs(meter.environment(counters));
    command.stdin(Stdio::null()).output().unwrap();
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T, impl ToString>, words: &str) {
    let message = result.map_err(|error| error.to_string()).unwrap_err();
    assert!(message.contains(words), "{message}");
}
