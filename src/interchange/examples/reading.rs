//! Reading the files that an [`ExampleSource`] names.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use super::error::{
    ExampleError, MOST_EXAMPLE_BYTES, MOST_EXAMPLES_AT_ONCE, MOST_FILES_OF_AN_EXAMPLE,
    MOST_UPLOAD_BYTES,
};
use super::upload::{ExampleUpload, UploadedFile, free_name, leave_out};
use crate::model::TestInput;
use crate::settings::{ExampleSource, with_home};

/// The source with its bytes. Its relative paths start from `folder`. `expected` are the files that
/// its arguments may have brought before, without which it would be another input.
pub fn read_examples(
    source: &ExampleSource,
    folder: &Path,
    expected: &[String],
    notices: &mut Vec<String>,
) -> Result<ExampleUpload, ExampleError> {
    let mut reader = ExampleReader {
        folder,
        expected,
        bytes: 0,
        files: Vec::new(),
        notices,
    };
    let args = source.args.iter().map(|word| reader.argument(word));
    let args = args.try_collect()?;
    let stdin = source.stdin.as_ref().map(|path| reader.read(path));
    let stdin = stdin.transpose()?;
    let each = reader.read_all(source.each.as_slice(), "file", |_| true)?;
    let is_ktest = |path: &Path| path.extension().is_some_and(|it| it == "ktest");
    let ktests = reader.read_all(&source.ktest, ".ktest file", is_ktest)?;
    Ok(ExampleUpload {
        args,
        args_line: None,
        files: reader.files,
        stdin,
        each,
        ktests,
    })
}

struct ExampleReader<'a> {
    folder: &'a Path,
    expected: &'a [String],
    bytes: usize,
    /// Those that the arguments have brought along.
    files: Vec<UploadedFile>,
    notices: &'a mut Vec<String>,
}

impl ExampleReader<'_> {
    /// The word that the target gets. It changes only if its file lies outside the working folder.
    fn argument(&mut self, word: &str) -> Result<String, ExampleError> {
        let (option, value) = match word.split_once('=') {
            Some((option, value)) if !self.folder.join(word).exists() => {
                (&word[..=option.len()], value)
            }
            _ => ("", word),
        };
        let (written, found) = (Path::new(value), self.locate(value.as_ref()));
        let is_absent = !found.exists();
        let name = match leading_down(written) {
            ref name if is_absent && self.is_expected(written, name.as_deref()) => {
                let (path, cause) = (
                    written.to_owned(),
                    io::Error::from_raw_os_error(libc::ENOENT),
                );
                return Err(ExampleError::Unreadable { path, cause });
            }
            Some(name) if found.is_dir() => {
                self.bring_folder(&name)?;
                return Ok(word.to_owned());
            }
            // `/dev/stdout` is a file if this process prints to one.
            _ if !found.is_file() || written.starts_with("/dev") => {
                if looks_like_a_file(value) {
                    let notice =
                        format!("there is no file {value}, so the target gets only its name");
                    self.notices.push(notice);
                }
                return Ok(word.to_owned());
            }
            Some(name) => name,
            None => {
                let taken = self.files.iter().map(|file| file.name.as_str());
                let name = free_name(value, &taken.collect());
                self.bring(written, name.clone())?;
                return Ok(format!("{option}{name}"));
            }
        };
        self.bring(written, name)?;
        Ok(word.to_owned())
    }

    fn is_expected(&self, written: &Path, name: Option<&str>) -> bool {
        let name = name.map(OsStr::new).or(written.file_name());
        name.is_some_and(|name| {
            self.expected
                .iter()
                .any(|it| Path::new(it).starts_with(name))
        })
    }

    fn bring(&mut self, path: &Path, name: String) -> Result<(), ExampleError> {
        let file = UploadedFile {
            name,
            ..self.read(path)?
        };
        // An argument may come twice. Two files of one name are refused later.
        if !self.files.contains(&file) {
            self.files.push(file);
        }
        Ok(())
    }

    fn bring_folder(&mut self, name: &str) -> Result<(), ExampleError> {
        let paths = self.files_below(name.as_ref(), MOST_FILES_OF_AN_EXAMPLE, |_| true)?;
        if paths.len() > MOST_FILES_OF_AN_EXAMPLE {
            return Err(ExampleError::TooManyFiles(name.to_owned()));
        }
        paths
            .iter()
            .try_for_each(|path| self.bring(path, path.display().to_string()))
    }

    /// Each of `paths` that is a file, and the wanted files in each that is a folder.
    fn read_all(
        &mut self,
        paths: &[PathBuf],
        what: &'static str,
        is_wanted: fn(&Path) -> bool,
    ) -> Result<Vec<UploadedFile>, ExampleError> {
        let (mut files, mut refusals) = (Vec::new(), Vec::new());
        for path in paths {
            if !self.locate(path).is_dir() {
                files.push(self.read(path)?);
                continue;
            }
            let found = self.files_below(path, MOST_EXAMPLES_AT_ONCE, is_wanted)?;
            if found.is_empty() {
                let path = path.clone();
                return Err(ExampleError::EmptyFolder { path, what });
            }
            if files.len() + found.len() > MOST_EXAMPLES_AT_ONCE {
                return Err(ExampleError::TooMuchAtOnce);
            }
            for path in found {
                match self.read(&path) {
                    Ok(file) => files.push(file),
                    Err(error @ ExampleError::TooMuchAtOnce) => return Err(error),
                    Err(refusal) => refusals.push(refusal),
                }
            }
        }
        leave_out(refusals, files.is_empty(), self.notices)?;
        Ok(files)
    }

    /// Up to one more than `most`, as paths that start like `written`. Hidden ones are passed over,
    /// since fuzzers, editors and file managers keep their own state in those.
    fn files_below(
        &self,
        written: &Path,
        most: usize,
        is_wanted: fn(&Path) -> bool,
    ) -> Result<Vec<PathBuf>, ExampleError> {
        let root = self.locate(written);
        let is_shown = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let walk = WalkDir::new(&root).sort_by_file_name().into_iter();
        walk.filter_entry(is_shown)
            .filter_ok(|entry| is_wanted(entry.path()) && entry.path().is_file())
            .map_ok(|entry| written.join(entry.path().strip_prefix(&root).unwrap_or(entry.path())))
            .take(most + 1)
            .try_collect()
            .map_err(|error: walkdir::Error| ExampleError::Unreadable {
                path: error.path().unwrap_or(written).to_owned(),
                cause: error.into(),
            })
    }

    fn read(&mut self, written: &Path) -> Result<UploadedFile, ExampleError> {
        let name = written.display().to_string();
        let contents = contents_of(&self.locate(written)).map_err(|cause| {
            let path = written.to_owned();
            ExampleError::Unreadable { path, cause }
        })?;
        let contents = contents.ok_or_else(|| ExampleError::TooLarge(name.clone()))?;
        self.bytes += contents.len();
        if self.bytes > MOST_UPLOAD_BYTES {
            return Err(ExampleError::TooMuchAtOnce);
        }
        Ok(UploadedFile { name, contents })
    }

    fn locate(&self, written: &Path) -> PathBuf {
        self.folder.join(with_home(written))
    }
}

/// `None` if it is too large. It may be a pipe, which does not say how much it holds.
fn contents_of(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MOST_EXAMPLE_BYTES as u64 {
        return Ok(None);
    }
    let mut contents = Vec::new();
    file.take(MOST_EXAMPLE_BYTES as u64 + 1)
        .read_to_end(&mut contents)?;
    Ok((contents.len() <= MOST_EXAMPLE_BYTES).then_some(contents))
}

/// The path in its plainest form, if a file can have it in the working folder.
fn leading_down(path: &Path) -> Option<String> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let plain: PathBuf = parts.collect();
    (!plain.starts_with("~") && TestInput::is_file_name(plain.as_os_str()))
        .then(|| plain.display().to_string())
}

/// Like `notes.txt` or `in/a.c`, and unlike a number, an option or most patterns.
fn looks_like_a_file(word: &str) -> bool {
    let is_plain = |it: char| it.is_alphanumeric() || "._-/".contains(it);
    let ending = Path::new(word).extension().and_then(|it| it.to_str());
    let is_ending = |it: &str| it.len() <= 5 && it.starts_with(char::is_alphabetic);
    !word.starts_with(['-', '.']) && word.chars().all(is_plain) && ending.is_some_and(is_ending)
}
