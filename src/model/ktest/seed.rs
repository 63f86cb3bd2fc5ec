//! A test's objects, rearranged for a run of KLEE with other symbolic inputs.
//!
//! KLEE fills the objects of a run from a seed by position, so one more argument would get the bytes
//! of the first file. `--named-seed-matching` is no cure: an object whose name the seed lacks takes
//! the first unused one of its size.

use std::collections::VecDeque;

use super::KTest;
use super::encode::stat_of;
use super::runtime::{KLEE_2_MARK, RuntimeOption, STDOUT_BYTES, file_names, klee_2_mark};
use crate::model::{InputFile, InputFileKind, SymbolicObject};

const ARGUMENT_COUNT: &[u8] = b"n_args";
/// The runtime refuses more.
const MOST_ARGUMENTS: usize = 100;
const FAILURE_COUNTERS: [&str; 5] = [
    "read_fail",
    "write_fail",
    "close_fail",
    "ftruncate_fail",
    "getcwd_fail",
];

/// The `.ktest` file to give KLEE as the seed of a run with these words after the bitcode.
///
/// Each input gets the test's object for the same input, or zeros if it has none. Objects keep their
/// sizes, which KLEE extends or truncates. A file that is no test is left for KLEE to refuse.
/// `is_marked` says whether the run's KLEE makes KLEE 2's mark, since another may have written the test.
pub fn fit_seed(file: &[u8], words: &[String], is_marked: Option<bool>) -> Vec<u8> {
    let Ok(KTest { arguments, objects }) = KTest::parse(file) else {
        return file.to_vec();
    };
    let had_inputs = arguments
        .iter()
        .any(|it| RuntimeOption::parse(it).is_some());
    let mut sorted = SeedObjects::sort(objects, had_inputs);
    let has_mark = sorted
        .later
        .first()
        .is_some_and(|it| it.name == KLEE_2_MARK);
    match is_marked.filter(|it| had_inputs && *it != has_mark) {
        Some(true) => sorted.later.insert(0, klee_2_mark()),
        Some(false) => drop(sorted.later.remove(0)),
        None => {}
    }
    let objects = sorted.arrange(words);
    KTest { arguments, objects }.to_bytes()
}

/// A seed's objects by what they stand for, and those that have been given their place.
#[derive(Default)]
struct SeedObjects {
    counts: VecDeque<SymbolicObject>,
    arguments: VecDeque<SymbolicObject>,
    /// Those of files, streams and failures, which their names tell apart.
    named: Vec<SymbolicObject>,
    /// Those made after the runtime's, as by a harness.
    later: Vec<SymbolicObject>,
    placed: Vec<SymbolicObject>,
    placed_arguments: usize,
}

impl SeedObjects {
    fn sort(objects: Vec<SymbolicObject>, had_inputs: bool) -> Self {
        let mut sorted = Self::default();
        for object in objects {
            let name = &object.name[..];
            if !had_inputs || !sorted.later.is_empty() {
                sorted.later.push(object);
            } else if name == ARGUMENT_COUNT {
                sorted.counts.push_back(object);
            } else if is_argument(name) {
                sorted.arguments.push_back(object);
            } else if is_named_input(name) {
                sorted.named.push(object);
            } else {
                sorted.later.push(object);
            }
        }
        sorted
    }

    /// In the order in which the runtime makes them: arguments as they come, and then the rest.
    fn arrange(mut self, words: &[String]) -> Vec<SymbolicObject> {
        let (mut files, mut stdin_bytes, mut has_stdout, mut failures) = ([0, 0], 0, false, 0);
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let mut number = || words.next().and_then(|it| it.parse().ok()).unwrap_or(0);
            match RuntimeOption::parse(word.as_bytes()) {
                Some(RuntimeOption::SymArg) => self.place_argument(number()),
                Some(RuntimeOption::SymArgs) => {
                    let [least, most, length] = [number(), number(), number()];
                    for _ in 0..self.place_count(least, most).min(MOST_ARGUMENTS) {
                        self.place_argument(length);
                    }
                }
                Some(RuntimeOption::SymFiles) => files = [number(), number()],
                Some(RuntimeOption::SymStdin) => stdin_bytes = number(),
                Some(RuntimeOption::SymStdout) => has_stdout = true,
                Some(RuntimeOption::MaxFail) => failures = number(),
                Some(RuntimeOption::FdFail) => failures = 1,
                Some(RuntimeOption::SaveAllWrites | RuntimeOption::BoutFile) | None => {}
            }
        }
        for name in file_names().take(files[0]) {
            self.place_file(&[name.as_encoded_bytes(), b"_data"].concat(), files[1]);
        }
        if stdin_bytes > 0 {
            self.place_file(b"stdin", stdin_bytes);
        }
        if failures > 0 {
            for name in FAILURE_COUNTERS {
                self.place_named(name.as_bytes(), vec![0; size_of::<i32>()]);
            }
        }
        if has_stdout {
            self.place_file(b"stdout", STDOUT_BYTES);
        }
        self.placed.append(&mut self.later);
        self.placed
    }

    /// Returns how many arguments a `--sym-args` has: as many as in the seed, if its range allows.
    fn place_count(&mut self, least: usize, most: usize) -> usize {
        if least >= most {
            return least;
        }
        let own = self.counts.pop_front();
        let own = own.and_then(|object| Some(u32::from_ne_bytes(object.bytes.try_into().ok()?)));
        let count = own.map_or(self.arguments.len(), |count| count as usize);
        let count = count.clamp(least, most);
        self.place(ARGUMENT_COUNT.into(), (count as u32).to_ne_bytes().into());
        count
    }

    fn place_argument(&mut self, length: usize) {
        let name = format!("arg{:02}", self.placed_arguments).into_bytes();
        self.placed_arguments += 1;
        let Some(mut argument) = self.arguments.pop_front() else {
            return self.place(name, zeros(length + 1));
        };
        // The runtime wrote the terminator over the last byte, so the test may have anything there.
        if argument.bytes.len() <= length
            && let Some(last) = argument.bytes.last_mut()
        {
            *last = 0;
        }
        self.placed.push(argument);
    }

    fn place_file(&mut self, name: &[u8], size: usize) {
        let plain_file = InputFile {
            contents: Vec::new(),
            kind: InputFileKind::Regular,
            permissions: 0o644,
            has_second_link: false,
            accessed: 0,
            modified: 0,
        };
        self.place_named(name, zeros(size));
        self.place_named(&[name, b"_stat"].concat(), stat_of(&plain_file));
    }

    fn place_named(&mut self, name: &[u8], otherwise: Vec<u8>) {
        let is_wanted = |object: &SymbolicObject| as_in_klee_3(&object.name) == name;
        match self.named.iter().position(is_wanted) {
            Some(position) => self.placed.push(self.named.swap_remove(position)),
            None => self.place(name.into(), otherwise),
        }
    }

    fn place(&mut self, name: Vec<u8>, bytes: Vec<u8>) {
        self.placed.push(SymbolicObject { name, bytes });
    }
}

/// KLEE pads a longer object with zeros too, so a huge input needs no huge seed.
fn zeros(size: usize) -> Vec<u8> {
    vec![0; size.min(1 << 16)]
}

fn is_argument(name: &[u8]) -> bool {
    name.strip_prefix(b"arg")
        .is_some_and(|number| !number.is_empty() && number.iter().all(u8::is_ascii_digit))
}

fn is_named_input(name: &[u8]) -> bool {
    let name = as_in_klee_3(name);
    let file = name.strip_suffix(b"_stat").unwrap_or(&name);
    matches!(
        file,
        b"stdin" | b"stdout" | [_, b'_', b'd', b'a', b't', b'a']
    ) || FAILURE_COUNTERS.iter().any(|it| it.as_bytes() == name)
}

/// KLEE 2 has dashes in place of underscores.
fn as_in_klee_3(name: &[u8]) -> Vec<u8> {
    let underscore = |&byte: &u8| if byte == b'-' { b'_' } else { byte };
    name.iter().map(underscore).collect()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    /// Objects are written `name=bytes`, with `.` for a zero byte.
    fn test_file(words: &str, objects: &str) -> Vec<u8> {
        let object = |text: &str| {
            let (name, bytes) = text.split_once('=').unwrap();
            SymbolicObject {
                name: name.into(),
                bytes: bytes.replace('.', "\0").into(),
            }
        };
        let test = KTest {
            arguments: words.split(' ').map(Vec::from).collect(),
            objects: objects.split(' ').map(object).collect(),
        };
        test.to_bytes()
    }

    /// A whole `stat` is shown as `stat`.
    #[track_caller]
    fn check(made_with: &str, objects: &str, run_with: &str, expected: &str) {
        let words = run_with.split(' ').map(String::from).collect_vec();
        let fitted = fit_seed(&test_file(made_with, objects), &words, None);
        let show = |SymbolicObject { name, bytes }| {
            let bytes = match bytes.len() == size_of::<libc::stat64>() {
                true => "stat".to_owned(),
                false => String::from_utf8(bytes).unwrap().replace('\0', "."),
            };
            format!("{}={bytes}", String::from_utf8(name).unwrap())
        };
        let objects = KTest::parse(&fitted).unwrap().objects;
        assert_eq!(objects.into_iter().map(show).join(" "), expected);
    }

    #[test]
    fn a_seed_of_the_same_shape_is_unchanged() {
        let words =
            "-n --sym-arg 2 --sym-args 0 2 1 --sym-args 0 2 1 --sym-files 1 2 --sym-stdin 1";
        let objects = "arg00=xyz n_args=.... n_args=\x01... arg01=ab A_data=fi A_data_stat=s \
                       stdin=i stdin_stat=t own=1";
        check(words, objects, words, objects);
    }

    #[test]
    fn an_added_argument_is_empty_and_moves_no_other_input() {
        check(
            "--sym-arg 2 --sym-stdin 4",
            "arg00=xyz stdin=klee stdin_stat=s",
            "--sym-arg 2 --sym-arg 3 --sym-stdin 4",
            "arg00=xyz arg01=.... stdin=klee stdin_stat=s",
        );
    }

    #[test]
    fn a_longer_argument_ends_where_it_did() {
        check("--sym-arg 2", "arg00=xyz", "--sym-arg 4", "arg00=xy.");
    }

    #[test]
    fn inputs_that_the_run_lacks_are_dropped_and_new_files_are_blank() {
        check(
            "--sym-arg 1 --sym-arg 1 --sym-files 1 2 --sym-stdin 1",
            "arg00=a. arg01=b. A-data=fi A-data-stat=s stdin=i stdin-stat=t model_version=1",
            "--sym-arg 1 --sym-files 2 2",
            "arg00=a. A-data=fi A-data-stat=s B_data=.. B_data_stat=stat model_version=1",
        );
    }

    #[test]
    fn a_seed_from_another_engine_gains_or_loses_klee_2s_mark() {
        let names = |objects, is_marked| {
            let words = ["--sym-arg", "1"].map(String::from);
            let fitted = fit_seed(&test_file("--sym-arg 1", objects), &words, Some(is_marked));
            let objects = KTest::parse(&fitted).unwrap().objects.into_iter();
            objects
                .map(|it| String::from_utf8(it.name).unwrap())
                .join(" ")
        };

        for objects in ["arg00=a. x=1", "arg00=a. model_version=1 x=1"] {
            assert_eq!(names(objects, true), "arg00 model_version x");
            assert_eq!(names(objects, false), "arg00 x");
        }
    }

    #[test]
    fn a_range_of_arguments_takes_as_many_of_the_seeds_as_it_may() {
        check(
            "--sym-arg 1 --sym-arg 1 --sym-arg 1",
            "arg00=a. arg01=b. arg02=c.",
            "--sym-args 0 2 1",
            "n_args=\x02... arg00=a. arg01=b.",
        );
    }

    #[test]
    fn a_harnesss_objects_stay_its_own_whatever_their_names() {
        check(
            "a.bc",
            "arg0=1 stdin=2",
            "--sym-arg 1",
            "arg00=.. arg0=1 stdin=2",
        );
    }
}
