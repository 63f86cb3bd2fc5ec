//! Making an input smaller while it still does what is wanted of it.

use std::os::unix::ffi::OsStrExt;

use itertools::Itertools;

use super::parts::{argument_of, free_arguments};
use crate::model::TestInput;

/// Drops arguments and files, and then ever shorter stretches of what is left. To end early, `holds`
/// only needs to refuse everything.
pub(super) fn shrink(
    mut input: TestInput,
    fixed: &[String],
    mut holds: impl FnMut(&TestInput) -> bool,
) -> TestInput {
    let mut attempt = |input: &mut TestInput, change: &dyn Fn(&mut TestInput)| {
        let mut smaller = input.clone();
        change(&mut smaller);
        let is_kept = smaller != *input && holds(&smaller);
        if is_kept {
            *input = smaller;
        }
        is_kept
    };
    for index in free_arguments(&input, fixed).into_iter().rev() {
        attempt(&mut input, &|it| drop(it.arguments.remove(index)));
    }
    for name in input.files.keys().cloned().collect_vec() {
        attempt(&mut input, &|it| drop(it.files.remove(&name)));
    }
    attempt(&mut input, &|it| it.stdin = None);

    for index in free_arguments(&input, fixed) {
        cut(input.arguments[index].as_bytes().into(), |bytes| {
            attempt(&mut input, &|it| {
                it.arguments[index] = argument_of(bytes.into());
            })
        });
    }
    let contents = input
        .all_files()
        .map(|it| it.contents.clone())
        .collect_vec();
    for (position, contents) in contents.into_iter().enumerate() {
        cut(contents, |bytes| {
            attempt(&mut input, &|it| {
                let file = it.files.values_mut().chain(&mut it.stdin).nth(position);
                file.into_iter()
                    .for_each(|file| file.contents = bytes.into());
            })
        });
    }
    input
}

fn cut(mut bytes: Vec<u8>, mut accepts: impl FnMut(&[u8]) -> bool) {
    /// Of one length, so that a large input is not tried byte by byte.
    const MOST_CUTS: usize = 64;
    let mut length = bytes.len().next_power_of_two();
    while length > 0 && bytes.len() / length <= MOST_CUTS {
        let mut start = 0;
        while start < bytes.len() {
            let shorter = [&bytes[..start], &bytes[bytes.len().min(start + length)..]].concat();
            match accepts(&shorter) {
                true => bytes = shorter,
                false => start += length,
            }
        }
        length /= 2;
    }
}
