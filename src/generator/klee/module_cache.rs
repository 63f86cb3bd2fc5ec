//! The folder in which a campaign's trials share prepared modules, across a cluster's nodes too.
//!
//! ```text
//! KEY.bc        a module, which appears whole
//! KEY.claim     a trial is preparing it
//! KEY.refused   why KLEE cannot run on it
//! STAMP.hash    the hash of a large input, by its path, size and times
//! ```
//!
//! Nothing here is locked or waited for. The worst that a race costs is a trial's slow start.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use itertools::Itertools;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::generator::GeneratorFolders;
use crate::klee::{KleeSpec, ModuleIngredient, SharedModules};

const MOST_BYTES: u64 = 256 << 20;
/// What a file is counted as at least, which bounds their number.
const LEAST_FILE_BYTES: u64 = 256 << 10;

/// The place of the module that one bitcode file and one set of options make.
pub(super) struct CacheEntry {
    folder: PathBuf,
    key: String,
}

impl CacheEntry {
    pub fn of(spec: &KleeSpec, shared: &SharedModules, run: &GeneratorFolders) -> io::Result<Self> {
        let folder = shared.folder.clone();
        fs::create_dir_all(&folder)?;
        // No later trial would ask for the hash of this one's own files.
        let content_hash = |path: &Path| match path.starts_with(&run.writable) {
            true => Ok(hash(&fs::read(path)?)),
            false => noted_hash(path, &folder),
        };
        let mut parts = vec![shared.klee.clone(), content_hash(&spec.bitcode)?];
        parts.extend_from_slice(&spec.command);
        for ingredient in spec.arguments.module_ingredients() {
            parts.push(match ingredient {
                ModuleIngredient::Text(word) => word.to_owned(),
                ModuleIngredient::LinkedFile(path) => content_hash(&run.working.join(path))?,
            });
        }
        let key = hash(parts.join("\0").as_bytes());
        Ok(Self { folder, key })
    }

    /// The module, if it is there. It then counts as the one last used.
    pub fn module(&self) -> Option<PathBuf> {
        let path = self.file("bc");
        touch(&path).ok().map(|()| path)
    }

    /// Whether the caller is to prepare the module. A claim lapses after `longest_preparation`.
    pub fn claim(&self, longest_preparation: Duration) -> bool {
        let claim = self.file("claim");
        let has_lapsed = || {
            let made = claim.metadata().and_then(|file| file.modified());
            made.is_ok_and(|made| made.elapsed().is_ok_and(|age| age > longest_preparation))
        };
        !self.file("refused").exists()
            && (File::create_new(&claim).is_ok() || has_lapsed() && touch(&claim).is_ok())
    }

    pub fn release(&self) {
        // One that stays will lapse.
        let _ = fs::remove_file(self.file("claim"));
    }

    pub fn store(&self, module: &Path) -> io::Result<()> {
        let bytes = fs::read(module)?;
        make_room(&self.folder, MOST_BYTES.saturating_sub(bytes.len() as u64))?;
        publish(&bytes, &self.file("bc"))
    }

    /// Has later trials start on the plain bitcode.
    pub fn refuse(&self, reason: &str) -> io::Result<()> {
        fs::write(self.file("refused"), reason)?;
        let _ = fs::remove_file(self.file("bc"));
        make_room(&self.folder, MOST_BYTES)
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(&self.key).with_extension(extension)
    }
}

/// Deletes the files that were used longest ago, until the others have at most `bytes`.
fn make_room(folder: &Path, bytes: u64) -> io::Result<()> {
    let files = fs::read_dir(folder)?.filter_map(|entry| {
        let path = entry.ok()?.path();
        let file = path.metadata().ok()?;
        Some((Reverse(file.modified().ok()?), file.len(), path))
    });
    let mut total = 0;
    for (_, length, path) in files.sorted() {
        total += length.max(LEAST_FILE_BYTES);
        if total > bytes {
            // Another trial may have been quicker.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

/// A large file is read only if it has been written since its hash was noted in `folder`.
fn noted_hash(path: &Path, folder: &Path) -> io::Result<String> {
    let file = path.metadata()?;
    if file.len() < LEAST_FILE_BYTES {
        return Ok(hash(&fs::read(path)?));
    }
    let stamp = (file.ino(), file.len(), file.ctime(), file.ctime_nsec());
    let stamp = [path.as_os_str().as_bytes(), format!("{stamp:?}").as_bytes()].concat();
    let note = folder.join(hash(&stamp)).with_extension("hash");
    fs::read_to_string(&note).or_else(|_| {
        let hash = hash(&fs::read(path)?);
        make_room(folder, MOST_BYTES - LEAST_FILE_BYTES)?;
        publish(hash.as_bytes(), &note)?;
        Ok(hash)
    })
}

fn hash(bytes: &[u8]) -> String {
    format!("{:02x}", Sha256::digest(bytes).iter().format(""))
}

/// A reader finds all of the bytes at `path` or no file, after a power cut too.
fn publish(bytes: &[u8], path: &Path) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(path.with_file_name(""))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

fn touch(path: &Path) -> io::Result<()> {
    File::open(path)?.set_modified(SystemTime::now())
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    /// The entry for `bitcode` in `home`, where an `@` in the options stands for `home`.
    fn entry(home: &Path, bitcode: &str, options: &str) -> CacheEntry {
        let mut spec = KleeSpec {
            bitcode: home.join(bitcode),
            ..KleeSpec::default()
        };
        let options = options.replace('@', home.to_str().unwrap());
        spec.arguments.options = options.split_whitespace().map(String::from).collect();
        let shared = SharedModules {
            folder: home.join("modules"),
            klee: "KLEE 3.2".to_owned(),
        };
        let run = GeneratorFolders {
            writable: home.join("klee"),
            tests: home.join("klee/out"),
            working: home.join("klee/work"),
            log: home.join("klee.log"),
        };
        CacheEntry::of(&spec, &shared, &run).unwrap()
    }

    fn home_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let home = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(home.path().join(name), text).unwrap();
        }
        home
    }

    #[test]
    fn a_module_is_known_by_the_contents_and_options_that_shape_it() {
        let large = "x".repeat(LEAST_FILE_BYTES as usize);
        let home = home_with(&[
            ("a.bc", &large),
            ("copy.bc", &large),
            ("one.ll", "1"),
            ("same.ll", "1"),
            ("two.ll", "2"),
        ]);
        let key = |bitcode, options| entry(home.path(), bitcode, options).key;
        let first = key("a.bc", "--libc=uclibc --link-llvm-lib=@/one.ll");

        let same = "--search=dfs --libc=uclibc --switch-type=llvm --link-llvm-lib=@/same.ll";
        assert_eq!(key("copy.bc", same), first);
        for other in [
            "--libc=uclibc --link-llvm-lib=@/two.ll",
            "--libc=klee --link-llvm-lib=@/one.ll",
            "--libc=uclibc --link-llvm-lib=@/one.ll --optimize",
            "--libc=uclibc --link-llvm-lib=@/one.ll -check-div-zero=false",
        ] {
            assert_ne!(key("a.bc", other), first, "{other}");
        }
        fs::write(home.path().join("copy.bc"), large.clone() + "y").unwrap();
        assert_ne!(key("copy.bc", same), first);
    }

    #[test]
    fn one_trial_prepares_a_module_unless_it_has_died_or_klee_has_refused() {
        let home = home_with(&[("a.bc", "a")]);
        let entry = entry(home.path(), "a.bc", "");
        assert_eq!([entry.claim(HOUR), entry.claim(HOUR)], [true, false]);

        let claim = File::open(entry.file("claim")).unwrap();
        claim.set_modified(SystemTime::now() - 2 * HOUR).unwrap();
        assert_eq!([entry.claim(HOUR), entry.claim(HOUR)], [true, false]);

        entry.release();
        entry.refuse("no").unwrap();
        assert!(!entry.claim(HOUR));
    }

    #[test]
    fn the_module_that_was_used_longest_ago_makes_room() {
        let home = home_with(&[("a.bc", "a"), ("b.bc", "b"), ("c.bc", "c"), ("d.bc", "d")]);
        let entries = ["a.bc", "b.bc", "c.bc", "d.bc"].map(|name| entry(home.path(), name, ""));
        for (entry, age) in entries.iter().zip([3, 2, 1]) {
            let file = File::create(entry.file("bc")).unwrap();
            file.set_len(MOST_BYTES * 2 / 5).unwrap();
            file.set_modified(SystemTime::now() - age * HOUR).unwrap();
        }

        entries[0].module().unwrap();
        entries[3].store(&home.path().join("d.bc")).unwrap();

        let present = entries.map(|entry| entry.module().is_some());
        assert_eq!(present, [true, false, true, true]);
    }
}
