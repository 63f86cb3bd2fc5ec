//! The tests as `.ktest` files, named as KLEE names them.

use std::os::unix::ffi::OsStrExt;

use itertools::Itertools;

use super::ExportedFile;
use super::bundle::{FILES, TestBundle};
use crate::interchange::typed::bash_word;
use crate::model::ktest::fits_klee_replay;
use crate::replay::input_of;
use crate::settings::{Engine, Span};

/// The folder of the tests that klee-replay would run wrongly.
const BEYOND_KLEE: &str = "kleetune-only/";

pub fn ktests(bundle: &TestBundle) -> Vec<ExportedFile> {
    let members = bundle.suite.0.iter().zip(&bundle.ktests);
    let paths = (1..).zip(members).map(|(number, (member, ktest))| {
        let folder = match input_of(ktest) {
            Ok(input) if !fits_klee_replay(&input) => BEYOND_KLEE,
            _ if member.gain == 0 => "bugs/",
            _ => "",
        };
        format!("{folder}test{number:06}.ktest")
    });
    let paths = paths.collect_vec();
    let is_beyond_klee = paths.iter().any(|path| path.starts_with(BEYOND_KLEE));
    let mut manual = format!(
        "Every test expects in its working folder what {FILES}/ holds, if there is such a folder.\n\
         To measure them as the campaign did, run this here, in bash:\n\n    {}\n",
        measure_command(bundle, is_beyond_klee)
    );
    if is_beyond_klee {
        manual += &format!(
            "\nThe tests in {BEYOND_KLEE} have files or arguments that KLEE has no form for, such as a file\n\
             with a name of its own. klee-replay would run them without those. `kleetune replay` and\n\
             `kleetune measure` read them whole, and `kleetune export --format suite` needs neither tool.\n"
        );
    }
    let tests = paths.iter().zip(&bundle.ktests);
    tests
        .map(|(path, ktest)| ExportedFile::new(path, ktest.as_slice()))
        .chain(bundle.shared_files(&paths, &manual))
        .collect()
}

fn measure_command(bundle: &TestBundle, is_beyond_klee: bool) -> String {
    let TestBundle { target, scope, .. } = bundle;
    let flag = |name, value: &str| format!("--{name}={}", bash_word(value.as_bytes()));
    let mut words = vec!["kleetune measure BINARY .".to_owned()];
    words.extend(is_beyond_klee.then(|| BEYOND_KLEE.to_owned()));
    words.extend(target.world.name.iter().map(|it| flag("program-name", it)));
    let variables = target.world.variables.iter();
    words.extend(variables.map(|(name, value)| flag("env", &format!("{name}={value}"))));
    let outermost = bundle.files.iter().filter(|it| it.path.iter().count() == 1);
    // A relative path would also give the target a folder of that name.
    words.extend(outermost.map(|entry| {
        let name = bash_word(entry.path.as_os_str().as_bytes());
        format!("--file=\"$PWD\"/{FILES}/{name}")
    }));
    if target.timeout != Engine::DEFAULT_REPLAY_TIMEOUT.0 {
        words.push(flag("timeout", &Span(target.timeout).to_string()));
    }
    words.extend(scope.include.iter().map(|it| flag("include", it)));
    words.extend(scope.exclude.iter().map(|it| flag("exclude", it)));
    words.join(" ")
}
