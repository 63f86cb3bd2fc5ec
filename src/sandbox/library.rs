//! A shared library for `LD_PRELOAD` that is no file.
//!
//! It is held in sealed memory and named through `/proc`. A file would need a path without spaces
//! or colons, on a file system that allows execution, where no test can overwrite it.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::process;

use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};
use rustix::io::{FdFlags, fcntl_dupfd_cloexec, fcntl_setfd};

/// Above the descriptors that a wrapper script may redirect.
const LEAST_DESCRIPTOR: i32 = 100;

/// A library that lasts as long as this value.
pub struct PreloadLibrary(OwnedFd);

impl PreloadLibrary {
    pub fn holding(bytes: &[u8]) -> io::Result<Self> {
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let mut file = File::from(memfd_create("kleetune-preload", flags)?);
        file.write_all(bytes)?;
        fcntl_add_seals(
            &file,
            SealFlags::WRITE | SealFlags::SHRINK | SealFlags::GROW,
        )?;
        Ok(Self(fcntl_dupfd_cloexec(file, LEAST_DESCRIPTOR)?))
    }

    /// Its entry in `LD_PRELOAD`, for a program that may look into this process.
    pub fn path(&self) -> String {
        format!("/proc/{}/fd/{}", process::id(), self.0.as_raw_fd())
    }

    /// Its entry for a program that may not. That program inherits the descriptor.
    pub(super) fn inherited_path(&self) -> io::Result<String> {
        fcntl_setfd(&self.0, FdFlags::empty())?;
        Ok(format!("/proc/self/fd/{}", self.0.as_raw_fd()))
    }
}
