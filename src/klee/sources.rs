//! Matching the file names in KLEE's output with the target's own sources.
//!
//! The bitcode and the gcov binary come from two builds, in two folders or even two copies of the
//! tree, so their paths agree only at the end.

use std::cmp::Reverse;

/// Where KLEE's runtime libraries and its uClibc come from.
const RUNTIME_FOLDERS: [&str; 8] = [
    "runtime/POSIX/",
    "runtime/Intrinsic/",
    "runtime/Freestanding/",
    "runtime/FreeStanding/",
    "runtime/Fortify/",
    "runtime/Sanitizer/",
    "runtime/klee-libc/",
    "klee-uclibc",
];
/// uClibc is compiled from its root, so its paths often begin here.
const UCLIBC_FOLDERS: [&str; 2] = ["libc/", "libm/"];

/// Whether a file that KLEE names belongs to what KLEE linked in.
pub(super) fn is_runtime(file: &str) -> bool {
    RUNTIME_FOLDERS.iter().any(|folder| file.contains(folder))
        || UCLIBC_FOLDERS.iter().any(|folder| file.starts_with(folder))
}

/// The source that KLEE calls `file`, by the name it has in `sources`.
pub(super) fn own_source<'a>(file: &str, sources: &'a [impl AsRef<str>]) -> Option<&'a str> {
    let shared_ending = |source: &str| {
        let pairs = names_from_the_end(file).zip(names_from_the_end(source));
        pairs.take_while(|(ours, theirs)| ours == theirs).count()
    };
    // gnulib has a memchr.c as uClibc does, so there the file's name alone proves nothing.
    let needed = if is_runtime(file) {
        names_from_the_end(file).count()
    } else {
        1
    };
    sources
        .iter()
        .map(|source| (shared_ending(source.as_ref()), source.as_ref()))
        .filter(|&(shared, _)| shared >= needed)
        .min_by_key(|&(shared, source)| (Reverse(shared), source.len()))
        .map(|(_, source)| source)
}

/// The name that a function has in the source. KLEE renames `main` to put its runtime and uClibc
/// in front of it.
pub(super) fn source_function(name: &str) -> &str {
    match name {
        "__user_main" => "main",
        // With a window's entry in its place, it also gets a number.
        name if name.starts_with("__klee_posix_wrapped_main") => "main",
        name => name,
    }
}

fn names_from_the_end(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/')
        .filter(|name| !matches!(*name, "" | "." | ".."))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCES: [&str; 4] = ["lib/util.c", "src/util.c", "lib/memchr.c", "libc/own.c"];

    #[test]
    fn the_longest_shared_ending_decides() {
        assert_eq!(own_source("../../src/util.c", &SOURCES), Some("src/util.c"));
        assert_eq!(
            own_source("/copy/obj/../lib/util.c", &SOURCES),
            Some("lib/util.c")
        );
        assert_eq!(own_source("src/other.c", &SOURCES), None);
    }

    #[test]
    fn a_namesake_in_uclibc_is_not_the_targets() {
        assert_eq!(own_source("libc/string/memchr.c", &SOURCES), None);
        assert_eq!(
            own_source("/tmp/klee-uclibc-130/libc/string/memchr.c", &SOURCES),
            None
        );
        assert_eq!(own_source("libc/own.c", &SOURCES), Some("libc/own.c"));
    }
}
