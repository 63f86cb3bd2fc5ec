//! Reads and empties the folder that a target has written its counters in.
//!
//! The target may have left anything there. No link is followed, nothing but a regular file of a
//! plausible size is read, and whatever would be in the way of the next test is removed.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::fs::{
    AtFlags, CWD, FileType, Mode, OFlags, Stat, chmodat, fchmod, fstat, openat, renameat, statat,
    unlinkat,
};
use rustix::io::Errno;

const WARILY: OFlags = OFlags::NOFOLLOW
    .union(OFlags::NONBLOCK)
    .union(OFlags::NOCTTY)
    .union(OFlags::CLOEXEC);

pub struct CounterFolder(OwnedFd);

/// What becomes of a file that has been read. To the target's runtime, empty is as good as absent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AfterReading {
    Keep,
    Empty,
}

impl CounterFolder {
    /// `None` if there is no such folder: the target's runtime creates it when it must.
    pub fn open(path: &Path) -> io::Result<Option<Self>> {
        // A trailing slash would make the kernel follow a link.
        let path = path.components().as_path();
        Self::open_at(CWD, path.as_os_str()).inspect_err(|_| {
            // Fails, harmlessly, unless an impostor has just been removed.
            let _ = fs::create_dir(path);
        })
    }

    /// Restores the folder's permissions, and removes anything else that has taken its name.
    fn open_at(parent: BorrowedFd, name: &OsStr) -> io::Result<Option<Self>> {
        let open = || openat(parent, name, WARILY | OFlags::DIRECTORY, Mode::empty());
        let folder = match open() {
            Err(Errno::NOENT) => return Ok(None),
            Err(Errno::NOTDIR | Errno::LOOP) => {
                unlinkat(parent, name, AtFlags::empty())?;
                return Err(io::Error::other("the target has replaced their folder"));
            }
            Err(Errno::ACCESS) => {
                chmodat(parent, name, Mode::RWXU, AtFlags::empty())?;
                open()?
            }
            opened => opened?,
        };
        if !Mode::from_raw_mode(fstat(&folder)?.st_mode).contains(Mode::RWXU) {
            fchmod(&folder, Mode::RWXU)?;
        }
        Ok(Some(Self(folder)))
    }

    /// Fills `bytes` with a file's content, and says whether there was any.
    pub fn read(
        &self,
        path: &Path,
        limit: u64,
        after_reading: AfterReading,
        bytes: &mut Vec<u8>,
    ) -> io::Result<bool> {
        bytes.clear();
        self.at(path, |folder, name| {
            let Some((mut file, status)) = open_file(folder, name)? else {
                return Ok(());
            };
            if status.st_size.unsigned_abs() > limit {
                return Err(io::Error::other("they are far larger than their notes"));
            }
            bytes.resize(status.st_size as usize, 0);
            file.read_exact(bytes)?;
            if after_reading == AfterReading::Empty {
                // Reusing the file is cheaper for us and for the target, but another link to it
                // may be anybody's file, and the target must be able to open it again.
                let mode = Mode::from_raw_mode(status.st_mode);
                let reusable = status.st_nlink == 1 && mode.contains(Mode::RUSR | Mode::WUSR);
                if !reusable || file.set_len(0).is_err() {
                    unlinkat(folder, name, AtFlags::empty())?;
                }
            }
            Ok(())
        })?;
        Ok(!bytes.is_empty())
    }

    /// Clears a name of whatever has it.
    pub fn remove(&self, path: &Path) -> io::Result<()> {
        self.at(path, |folder, name| {
            match unlinkat(folder, name, AtFlags::empty()) {
                Ok(()) | Err(Errno::NOENT) => Ok(()),
                // A tree can be made too deep to delete quickly, but is always quick to rename.
                Err(Errno::ISDIR) => {
                    let inode = statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?.st_ino;
                    Ok(renameat(folder, name, folder, format!("litter-{inode}"))?)
                }
                Err(error) => Err(error.into()),
            }
        })
    }

    /// Acts on the last name of a normal, relative path, unless a folder before it is missing.
    fn at(
        &self,
        path: &Path,
        act: impl FnOnce(BorrowedFd, &OsStr) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut names = path.iter();
        let first = names.next().unwrap_or_default();
        if names.as_path().as_os_str().is_empty() {
            return act(self.0.as_fd(), first);
        }
        match Self::open_at(self.0.as_fd(), first)? {
            Some(inner) => inner.at(names.as_path(), act),
            None => Ok(()),
        }
    }
}

fn open_file(folder: BorrowedFd, name: &OsStr) -> io::Result<Option<(File, Stat)>> {
    let not_a_file = || io::Error::other("they are not a regular file");
    let open = |access| openat(folder, name, WARILY | access, Mode::empty());
    let file = match open(OFlags::RDWR) {
        Err(Errno::NOENT) => return Ok(None),
        Err(Errno::LOOP | Errno::NXIO | Errno::ISDIR) => return Err(not_a_file()),
        Err(Errno::ACCESS) => open(OFlags::RDONLY)?,
        opened => opened?,
    };
    let status = fstat(&file)?;
    match FileType::from_raw_mode(status.st_mode) {
        FileType::RegularFile => Ok(Some((file.into(), status))),
        _ => Err(not_a_file()),
    }
}
