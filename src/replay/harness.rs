//! What a harness needs in order to be replayed: KLEE's library, which hands it a test's objects.

use std::ffi::CStr;
use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;

const LIBRARY: &[u8] = b"libkleeRuntest.so";

/// The folder of that library, if `binary` is linked with it. `klee` is the path of KLEE or of one of
/// its tools. A harness that was linked by hand seldom says where the library is, and without root
/// the loader does not know.
pub fn harness_library_folder(binary: &Path, klee: &Path) -> Option<PathBuf> {
    let bytes = fs::read(binary).ok()?;
    // The name goes on with a version.
    let name = CStr::from_bytes_until_nul(&bytes[memmem::find(&bytes, LIBRARY)?..]).ok()?;
    let name = name.to_str().ok()?;
    let real = klee.canonicalize().ok()?;
    let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    let prefixes = [&real, klee].map(|tool| tool.parent()?.parent());
    prefixes
        .into_iter()
        .flatten()
        .flat_map(|prefix| ["lib", "lib64", &multiarch].map(|lib| prefix.join(lib)))
        .find(|folder| folder.join(name).exists())
}
