//! The two small libraries that are preloaded into the target, which `build.rs` compiles.
//!
//! They are held in sealed memory and named through `/proc`. A file would need a path without
//! spaces or colons, on a file system that allows execution, where no test can overwrite it.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::process;

use nix::fcntl::{FcntlArg, SealFlag, fcntl};
use nix::sys::memfd::{MFdFlags, memfd_create};

/// A library that lasts as long as this value.
pub(super) struct PreloadLibrary(File);

impl PreloadLibrary {
    /// Makes the date and the temporary files the same in every replay, and has `_exit` write the
    /// counters.
    pub fn fixtures() -> io::Result<Self> {
        Self::holding(include_bytes!(concat!(env!("OUT_DIR"), "/fixtures.so")))
    }

    /// Records the stack of a crash.
    pub fn backtrace() -> io::Result<Self> {
        Self::holding(include_bytes!(concat!(env!("OUT_DIR"), "/backtrace.so")))
    }

    fn holding(bytes: &[u8]) -> io::Result<Self> {
        let flags = MFdFlags::MFD_CLOEXEC | MFdFlags::MFD_ALLOW_SEALING;
        let mut file = File::from(memfd_create("kleetune-preload", flags)?);
        file.write_all(bytes)?;
        let seals = SealFlag::F_SEAL_WRITE | SealFlag::F_SEAL_SHRINK | SealFlag::F_SEAL_GROW;
        fcntl(&file, FcntlArg::F_ADD_SEALS(seals))?;
        Ok(Self(file))
    }

    /// Its entry for `LD_PRELOAD`.
    pub fn path(&self) -> String {
        format!("/proc/{}/fd/{}", process::id(), self.0.as_raw_fd())
    }
}
