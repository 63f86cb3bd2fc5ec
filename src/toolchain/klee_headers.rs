//! Finding the header that a harness includes.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::find_program;

/// Where a script or a snap that runs KLEE may have left them.
const USUAL_PREFIXES: [&str; 3] = ["/usr/local", "/usr", "/snap/klee/current/usr/local"];

/// The folder with the `klee/klee.h` of the KLEE that `command` runs, installed or in its build.
pub fn klee_headers(command: &[String]) -> Option<PathBuf> {
    // The last word is KLEE itself, under a wrapper too.
    let klee = command.last().and_then(find_program);
    let places = klee
        .into_iter()
        .flat_map(|it| [it.canonicalize().ok(), Some(it)]);
    let prefixes = places.filter_map(|klee| Some(klee?.parent()?.parent()?.to_owned()));
    prefixes
        .flat_map(|prefix| [source_of_build(&prefix), Some(prefix)])
        .flatten()
        .chain(USUAL_PREFIXES.map(PathBuf::from))
        .map(|prefix| prefix.join("include"))
        .find(|folder| folder.join("klee/klee.h").is_file())
}

fn source_of_build(folder: &Path) -> Option<PathBuf> {
    let cache = fs::read_to_string(folder.join("CMakeCache.txt")).ok()?;
    let mut lines = cache.lines();
    let source = lines.find_map(|line| line.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL="));
    source.map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_to_a_klee_in_its_build_folder_leads_to_the_headers_in_its_source() {
        let home = tempfile::tempdir().unwrap();
        let path = |name| home.path().join(name);
        let cache = format!("CMAKE_HOME_DIRECTORY:INTERNAL={}\n", path("src").display());
        for file in [
            "build/bin/klee",
            "build/CMakeCache.txt",
            "src/include/klee/klee.h",
        ] {
            fs::create_dir_all(path(file).parent().unwrap()).unwrap();
            fs::write(path(file), &cache).unwrap();
        }
        fs::set_permissions(path("build/bin/klee"), fs::Permissions::from_mode(0o755)).unwrap();
        symlink("build/bin/klee", path("klee")).unwrap();

        let headers = klee_headers(&["nice".into(), path("klee").display().to_string()]);

        assert_eq!(headers, Some(path("src/include")));
    }
}
