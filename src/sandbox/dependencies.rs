//! The files that a program needs in order to run, so that only those are shown of a hidden folder.
//!
//! Without root, KLEE and its libraries are often installed under `~/.local` or `~/.conda`, beside
//! the user's keys, and started through a script.

use std::collections::BTreeSet;
use std::env;
use std::ffi::{CStr, OsStr, OsString, c_int, c_void};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use indexmap::IndexSet;
use itertools::Itertools;

use super::Launch;
use super::folder::entries;

/// A wrapper is short, and names few programs.
const MOST_SCRIPT_BYTES: u64 = 16 << 10;
const MOST_PROGRAMS: usize = 64;

/// All that `launch` must be able to read, if it runs `programs`: its own, and the reaper.
///
/// Only programs, libraries and KLEE's runtime are inferred. A file is never shown merely because a
/// variable or a script names it.
pub(super) fn of_launch(programs @ [_, kleetune]: [&Path; 2], launch: &Launch) -> Vec<PathBuf> {
    let listed_in = |variable| {
        let list = launch.environment.get(variable).into_iter();
        list.flat_map(env::split_paths)
            .filter(|path| path.is_absolute())
    };
    let mut needed = launch.readable.clone();
    needed.extend(listed_in("LD_LIBRARY_PATH").chain(listed_in("LD_PRELOAD")));

    let mut search = ProgramSearch {
        path: listed_in("PATH").collect(),
        folders: needed
            .iter()
            .filter(|path| path.is_dir())
            .cloned()
            .collect(),
        programs: programs.map(PathBuf::from).into(),
    };
    search
        .programs
        .extend(needed.iter().filter(|path| is_program(path)).cloned());
    // A command such as `nice klee` names a program too.
    search.add_programs_named(launch.command.iter().skip(1).map(Path::new), &[]);
    search.follow_scripts();

    let real = search
        .programs
        .iter()
        .flat_map(|program| program.canonicalize());
    let real = real.unique().collect_vec();
    let kleetune = kleetune.canonicalize().ok();
    let others = real.iter().filter(|it| Some(*it) != kleetune.as_ref());
    needed.extend(shared_libraries(
        &others.cloned().collect_vec(),
        &search.folders,
    ));
    needed.extend(own_libraries());
    let installed = real
        .iter()
        .flat_map(|program| runtime_folders_beside(program));
    for folder in installed.chain(search.folders).collect::<BTreeSet<_>>() {
        needed.extend(klee_runtime_in(&folder));
    }
    needed.extend(search.programs);
    needed
}

/// The programs that a command may come to run.
struct ProgramSearch {
    path: Vec<PathBuf>,
    /// Those that the launch and its scripts name, which may hold programs or libraries.
    folders: IndexSet<PathBuf>,
    programs: IndexSet<PathBuf>,
}

impl ProgramSearch {
    /// A script's variables are not worked out. Each word is tried in each folder that it names.
    fn follow_scripts(&mut self) {
        for index in 0..MOST_PROGRAMS {
            let Some(program) = self.programs.get_index(index) else {
                return;
            };
            let Some(text) = script_text(program) else {
                continue;
            };
            let is_separator =
                |byte: &u8| byte.is_ascii_whitespace() || b"\"'`=:;!$(){}".contains(byte);
            let words = text.split(is_separator).filter(|word| !word.is_empty());
            let words = words
                .map(|word| Path::new(OsStr::from_bytes(word)))
                .unique()
                .collect_vec();

            let named = words
                .iter()
                .filter(|word| word.is_absolute() && word.is_dir());
            let mut folders = named.map(PathBuf::from).collect_vec();
            self.folders.extend(folders.iter().cloned());
            folders.extend(
                program
                    .canonicalize()
                    .map(|script| script.with_file_name("")),
            );
            self.add_programs_named(words, &folders);
        }
    }

    fn add_programs_named<'a>(
        &mut self,
        words: impl IntoIterator<Item = &'a Path>,
        folders: &[PathBuf],
    ) {
        for word in words {
            let is_bare = word.components().count() == 1;
            let on_path = self.path.iter().filter(|_| is_bare);
            let relative = word.strip_prefix("/").unwrap_or(word);
            let in_folders = folders
                .iter()
                .chain(on_path)
                .map(|folder| folder.join(relative));
            let candidates = in_folders.chain(word.is_absolute().then(|| word.to_owned()));
            self.programs
                .extend(candidates.filter(|path| is_program(path)));
        }
    }
}

/// The mode alone does not tell, since some file systems make every file executable.
fn is_program(path: &Path) -> bool {
    let is_executable = path
        .metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    is_executable
        && matches!(
            start_of(path, 4)[..],
            [0x7f, b'E', b'L', b'F'] | [b'#', b'!', ..]
        )
}

fn script_text(program: &Path) -> Option<Vec<u8>> {
    Some(start_of(program, MOST_SCRIPT_BYTES)).filter(|text| text.starts_with(b"#!"))
}

/// Empty if the file cannot be read.
fn start_of(path: &Path, most_bytes: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(most_bytes).read_to_end(&mut bytes));
    bytes
}

/// The shared libraries that the loader finds for `program` by itself.
pub fn libraries_of(program: &Path) -> Vec<PathBuf> {
    shared_libraries(&[program.to_owned()], &IndexSet::new())
}

/// What the loader would load for `programs`. `ldd` runs none of their code.
fn shared_libraries(programs: &[PathBuf], folders: &IndexSet<PathBuf>) -> Vec<PathBuf> {
    if programs.is_empty() {
        return Vec::new();
    }
    let library_path: OsString = env::join_paths(
        folders
            .iter()
            .filter(|folder| !folder.as_os_str().as_bytes().contains(&b':')),
    )
    .unwrap_or_default();
    let listing = Command::new("ldd")
        .args(programs)
        .env("LD_LIBRARY_PATH", library_path)
        .stdin(Stdio::null())
        .output()
        .map(|answer| answer.stdout);
    // Each line is `NAME => PATH (ADDRESS)`, or `PATH (ADDRESS)`.
    String::from_utf8_lossy(&listing.unwrap_or_default())
        .lines()
        .filter_map(|line| line.trim_start().rsplit_once(" (0x"))
        .flat_map(|(paths, _)| paths.split(" => "))
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .unique()
        .collect()
}

/// Those of this process, by the paths that the loader took. That spares each sandbox a run of `ldd`.
fn own_libraries() -> Vec<PathBuf> {
    unsafe extern "C" fn note(
        object: *mut libc::dl_phdr_info,
        _: usize,
        paths: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes an object with a name, and `paths` is the vector below.
        let (name, paths) = unsafe {
            (
                CStr::from_ptr((*object).dlpi_name),
                &mut *paths.cast::<Vec<PathBuf>>(),
            )
        };
        paths.push(OsStr::from_bytes(name.to_bytes()).into());
        0
    }
    let mut paths = Vec::<PathBuf>::new();
    // SAFETY: `note` is called only until this returns, and is the vector's only user.
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut paths).cast()) };
    paths.retain(|path| path.is_absolute());
    paths
}

/// Where KLEE's runtime would be if `program` were KLEE, installed or in its build folder.
fn runtime_folders_beside(program: &Path) -> Vec<PathBuf> {
    let bin = program.parent().filter(|folder| folder.ends_with("bin"));
    let Some(prefix) = bin.and_then(Path::parent) else {
        return Vec::new();
    };
    let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
    let installed = ["lib", "lib64", &multiarch].map(|lib| prefix.join(lib).join("klee/runtime"));
    // It is `runtime/lib` since KLEE 2.2, and was named after the kind of build before.
    let built = [
        "runtime",
        "Debug",
        "Debug+Asserts",
        "Release",
        "Release+Asserts",
        "Release+Debug",
        "Release+Debug+Asserts",
    ]
    .map(|folder| prefix.join(folder).join("lib"));
    built.into_iter().chain(installed).collect()
}

/// If `folder` is KLEE's runtime: the folder, and its links. That to uClibc leads out of it.
fn klee_runtime_in(folder: &Path) -> Vec<PathBuf> {
    let is_archive = |file: PathBuf| file.extension().is_some_and(|extension| extension == "bca");
    if !entries(folder).any(is_archive) {
        return Vec::new();
    }
    let links = entries(folder).filter(|file| file.is_symlink());
    links.chain([folder.to_owned()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_process_has_the_libraries_that_ldd_lists_for_it() {
        let (listed, own) = (libraries_of(&env::current_exe().unwrap()), own_libraries());
        assert!(!listed.is_empty());
        assert!(
            listed.iter().all(|it| own.contains(it)),
            "{listed:?} {own:?}"
        );
    }
}
