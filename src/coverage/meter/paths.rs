//! Lexical work on paths: where counters land under a prefix, and what a source file is called.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::coverage::location::normalise;

/// Where `path` is now, if it has moved along with a folder that went from `old` to `new`.
pub fn moved_along(path: &Path, old: &Path, new: &Path) -> PathBuf {
    let mut base = new.to_owned();
    for ancestor in old.ancestors() {
        if let Ok(rest) = path.strip_prefix(ancestor) {
            return base.join(rest);
        }
        base.pop();
    }
    path.to_owned()
}

/// The largest `GCOV_PREFIX_STRIP` that keeps these counter files apart and inside the prefix, and
/// their paths under it. Fewer folders make the target's exit and our reading cheaper.
pub fn flattest_layout(counters: &[PathBuf]) -> Option<(usize, Vec<PathBuf>)> {
    let deepest = counters.iter().map(|path| parts(path).count()).max()?;
    (0..deepest).rev().find_map(|strip| {
        let stripped = counters.iter().map(|path| strip_folders(path, strip));
        let paths = stripped.collect_vec();
        let inside = paths.iter().all(|path| !path.starts_with(".."));
        (inside && paths.iter().all_unique()).then_some((strip, paths))
    })
}

/// The runtimes count slashes, so `.`, `..` and an empty name are each a folder to them.
fn parts(absolute: &Path) -> impl Iterator<Item = &OsStr> {
    let bytes = absolute.as_os_str().as_bytes();
    bytes
        .split(|&byte| byte == b'/')
        .skip(1)
        .map(OsStr::from_bytes)
}

fn strip_folders(path: &Path, strip: usize) -> PathBuf {
    let folders = parts(path).count().saturating_sub(1);
    normalise(&parts(path).skip(strip.min(folders)).collect::<PathBuf>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_layout(counters: &[&str], strip: usize, expected: &[&str]) {
        let paths = |texts: &[&str]| texts.iter().map(PathBuf::from).collect_vec();
        let layout = flattest_layout(&paths(counters));
        assert_eq!(layout, Some((strip, paths(expected))));
    }

    #[test]
    fn distinct_names_share_one_folder() {
        check_layout(&["/b/src/x.gcda", "/b/y.gcda"], 2, &["x.gcda", "y.gcda"]);
    }

    #[test]
    fn equal_names_keep_the_folders_that_tell_them_apart() {
        let expected = ["src/x.gcda", "lib/x.gcda"];
        check_layout(&["/b/src/x.gcda", "/b/lib/x.gcda"], 1, &expected);
    }

    #[test]
    fn counters_never_land_above_the_prefix() {
        let expected = ["src/x.gcda", "x.gcda"];
        check_layout(&["/b/src/x.gcda", "/b/src/../x.gcda"], 1, &expected);
        let above_root = ["/x.gcda".into(), "/../x.gcda".into()];
        assert_eq!(flattest_layout(&above_root), None);
    }

    #[test]
    fn a_source_beside_the_build_moves_with_it() {
        let [source, old, new] = ["/old/src/a.c", "/old/obj", "/a/new/obj"].map(Path::new);
        assert_eq!(moved_along(source, old, new), Path::new("/a/new/src/a.c"));
    }
}
