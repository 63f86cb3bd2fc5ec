//! Reads and empties the folder that a target has written its counters in.
//!
//! The target may have left anything there. No link is followed, nothing but a regular file of a
//! plausible size is read, and whatever would be in the way of the next test is removed.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::fs::{
    AtFlags, CWD, FileType, Mode, OFlags, chmodat, fchmod, fstat, openat, renameat, statat,
    unlinkat,
};
use rustix::io::Errno;

const READING: OFlags = OFlags::RDONLY
    .union(OFlags::NOFOLLOW)
    .union(OFlags::NONBLOCK)
    .union(OFlags::NOCTTY)
    .union(OFlags::CLOEXEC);

pub struct Folder(OwnedFd);

impl Folder {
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
        let open = || openat(parent, name, READING | OFlags::DIRECTORY, Mode::empty());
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

    /// Fills `bytes` with a file's content, and says whether there was such a file.
    pub fn read(&self, path: &Path, limit: u64, bytes: &mut Vec<u8>) -> io::Result<bool> {
        let found = self.at(path, |folder, name| {
            let not_a_file = || io::Error::other("they are not a regular file");
            let file = match openat(folder, name, READING, Mode::empty()) {
                Err(Errno::NOENT) => return Ok(false),
                Err(Errno::LOOP | Errno::NXIO) => return Err(not_a_file()),
                opened => opened?,
            };
            let status = fstat(&file)?;
            if FileType::from_raw_mode(status.st_mode) != FileType::RegularFile {
                return Err(not_a_file());
            }
            if status.st_size.unsigned_abs() > limit {
                return Err(io::Error::other("they are far larger than their notes"));
            }
            bytes.resize(status.st_size as usize, 0);
            io::Read::read_exact(&mut fs::File::from(file), bytes)?;
            Ok(true)
        })?;
        Ok(found == Some(true))
    }

    pub fn remove(&self, path: &Path) -> io::Result<()> {
        let removed = self.at(path, |folder, name| {
            match unlinkat(folder, name, AtFlags::empty()) {
                Ok(()) | Err(Errno::NOENT) => Ok(()),
                // A tree can be made too deep to delete quickly, but is always quick to rename.
                Err(Errno::ISDIR) => {
                    let inode = statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?.st_ino;
                    Ok(renameat(folder, name, folder, format!("litter-{inode}"))?)
                }
                Err(error) => Err(error.into()),
            }
        });
        removed.map(drop)
    }

    /// Acts on the last name of a normal, relative path, unless a folder before it is missing.
    fn at<T>(
        &self,
        path: &Path,
        act: impl FnOnce(BorrowedFd, &OsStr) -> io::Result<T>,
    ) -> io::Result<Option<T>> {
        let mut names = path.iter();
        let first = names.next().unwrap_or_default();
        if names.as_path().as_os_str().is_empty() {
            return act(self.0.as_fd(), first).map(Some);
        }
        match Self::open_at(self.0.as_fd(), first)? {
            Some(inner) => inner.at(names.as_path(), act),
            None => Ok(None),
        }
    }
}
