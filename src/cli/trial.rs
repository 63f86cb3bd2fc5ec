//! The hidden verb that executors start: one trial, in a process of its own.

use std::io;
use std::path::{self, PathBuf};

use crate::run::{RunFolder, carry_out};

#[derive(clap::Args)]
pub struct RunProcessArgs {
    /// The folder that holds the trial's spec
    folder: PathBuf,
}

pub fn run(args: &RunProcessArgs) -> io::Result<()> {
    // KLEE runs in another directory.
    let folder = RunFolder::new(path::absolute(&args.folder)?);
    carry_out(&folder).map_err(|error| {
        let message = format!(
            "cannot write a result in {}: {error}",
            folder.path().display()
        );
        io::Error::new(error.kind(), message)
    })
}
