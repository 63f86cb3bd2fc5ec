//! Setting up a [`World`] on this machine.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use crate::model::{World, WorldFile};

const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";
/// Without these, a KLEE or a target that was built without root would not start.
pub const INHERITED_VARIABLES: [&str; 2] = ["PATH", LIBRARY_PATH];

/// The files are copied for every test.
const MOST_BYTES: u64 = 64 << 20;
/// An empty file costs something too.
const BYTES_PER_ENTRY: u64 = 4096;

/// Why a world's files cannot be copied.
#[derive(Debug, thiserror::Error)]
pub enum WorldFilesError {
    #[error("cannot read the target's files: {}", with_cause(.0))]
    Unreadable(#[from] walkdir::Error),
    #[error(
        "with {}, the files to copy for each test hold over {} MiB; list fewer, or give the target \
         their absolute paths",
        .0.display(),
        MOST_BYTES >> 20
    )]
    TooLarge(PathBuf),
    #[error(
        "{} holds the data directory, which the target must not see; give the target a folder of \
         its own",
        .0.display()
    )]
    HoldsData(PathBuf),
}

/// The walk's own message leaves out what the system said.
fn with_cause(error: &walkdir::Error) -> String {
    match error.path().zip(error.io_error()) {
        Some((path, cause)) => format!("{}: {cause}", path.display()),
        None => error.to_string(),
    }
}

/// All the variables of a program that runs in `world`.
pub fn target_environment(world: &World) -> BTreeMap<String, String> {
    let inherited = INHERITED_VARIABLES
        .into_iter()
        .filter_map(|name| Some((name.to_owned(), env::var(name).ok()?)));
    let mut environment: BTreeMap<_, _> = inherited.chain(world.environment()).collect();
    if !world.library_folders.is_empty() {
        let path = environment.entry(LIBRARY_PATH.to_owned()).or_default();
        let folders = world.library_folders.iter().map(|it| it.to_string_lossy());
        let given = (!path.is_empty()).then(|| path.clone().into());
        *path = given.into_iter().chain(folders).join(":");
    }
    environment
}

/// The regular files and folders that make up `file`, each folder before its contents. Links count
/// as what they lead to.
pub fn entries_of(
    file: &WorldFile,
) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> + use<> {
    let walk = WalkDir::new(&file.source).follow_links(true);
    walk.sort_by_file_name()
        .into_iter()
        .filter(|entry| match entry {
            Ok(entry) => entry.file_type().is_file() || entry.file_type().is_dir(),
            Err(error) => {
                let leads_nowhere = error.io_error().map(io::Error::kind);
                error.depth() == 0 || leads_nowhere != Some(ErrorKind::NotFound)
            }
        })
}

/// Refuses files that would fill a replay's folder before any test had run.
pub fn check_files(world: &World) -> Result<(), WorldFilesError> {
    let mut bytes = 0;
    for file in &world.files {
        for entry in entries_of(file) {
            bytes += BYTES_PER_ENTRY + entry?.metadata()?.len();
            if bytes > MOST_BYTES {
                return Err(WorldFilesError::TooLarge(file.source.clone()));
            }
        }
    }
    Ok(())
}

/// Refuses files whose copies would show the target the data directory.
pub fn check_files_apart(world: &World, data_dir: &Path) -> Result<(), WorldFilesError> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut sources = world.files.iter().map(|file| &file.source);
    let holder = sources.find(|source| real(data_dir).starts_with(real(source)));
    holder.map_or(Ok(()), |it| Err(WorldFilesError::HoldsData(it.clone())))
}

/// Copies the world's files into `folder`, which it creates if need be. What is there already stays,
/// as a test's own file hides one of the same name under KLEE.
pub fn furnish(world: &World, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for file in world.files.iter().rev() {
        for entry in entries_of(file) {
            let entry = entry?;
            let below = entry.path().iter().skip(file.source.iter().count());
            for place in &file.places {
                let path = place.iter().chain(below.clone());
                copy_unless_taken(&entry, folder, &path.collect::<PathBuf>()).map_err(|error| {
                    let message = format!("cannot copy {}: {error}", entry.path().display());
                    io::Error::new(error.kind(), message)
                })?;
            }
        }
    }
    Ok(())
}

fn copy_unless_taken(entry: &DirEntry, folder: &Path, place: &Path) -> io::Result<()> {
    let mut copy = folder.to_owned();
    for (position, part) in place.iter().with_position() {
        copy.push(part);
        let is_the_file = position.is_last() && entry.file_type().is_file();
        match copy.symlink_metadata() {
            Ok(found) if found.is_dir() => {}
            Ok(_) => break,
            Err(_) if is_the_file => drop(fs::copy(entry.path(), &copy)?),
            Err(_) => fs::create_dir(&copy)?,
        }
    }
    Ok(())
}

/// Makes `link` lead to `program`, for a launcher that names a program by its path.
pub fn link_program(program: &Path, link: &Path) -> io::Result<()> {
    link.parent().map_or(Ok(()), fs::create_dir_all)?;
    symlink(program, link)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(root: &Path, files: &[(&str, &str)]) {
        for (path, text) in files {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        }
    }

    fn listing(root: &Path) -> Vec<String> {
        let entries = WalkDir::new(root).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| !entry.file_type().is_dir());
        let describe = |file: DirEntry| {
            let text = fs::read_to_string(file.path()).unwrap();
            format!(
                "{}={text}",
                file.path().strip_prefix(root).unwrap().display()
            )
        };
        files.map(describe).collect()
    }

    #[test]
    fn folders_merge_and_a_tests_own_files_and_later_entries_win() {
        let [from, to] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let sources = [
            ("home/A/inner", "hidden"),
            ("home/conf/other", "home"),
            ("home/conf/rules", "home"),
            ("conf/rules", "listed"),
        ];
        write(from.path(), &sources);
        symlink("conf/other", from.path().join("home/linked")).unwrap();
        symlink("nowhere", from.path().join("home/dangling")).unwrap();
        write(to.path(), &[("A", "the test's")]);
        let world = World {
            files: vec![
                WorldFile::working_folder(from.path().join("home")),
                WorldFile::written_as("conf/rules".as_ref(), from.path().join("conf/rules")),
            ],
            ..World::default()
        };

        furnish(&world, to.path()).unwrap();

        assert_eq!(
            listing(to.path()),
            [
                "A=the test's",
                "conf/other=home",
                "conf/rules=listed",
                "linked=home",
                "rules=listed"
            ]
        );
    }

    #[test]
    fn a_folder_that_is_too_large_or_holds_itself_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let world = World {
            files: vec![WorldFile::working_folder(folder.path().to_owned())],
            ..World::default()
        };
        let large = fs::File::create(folder.path().join("large")).unwrap();
        large.set_len(MOST_BYTES).unwrap();
        assert!(matches!(
            check_files(&world),
            Err(WorldFilesError::TooLarge(_))
        ));

        large.set_len(1).unwrap();
        check_files(&world).unwrap();

        symlink(".", folder.path().join("again")).unwrap();
        assert!(matches!(
            check_files(&world),
            Err(WorldFilesError::Unreadable(_))
        ));
    }
}
