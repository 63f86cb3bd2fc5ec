//! What a harness needs in order to be replayed: KLEE's library, which hands it a test's objects.

use std::ffi::CStr;
use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::model::TestInput;
use crate::model::ktest::KTest;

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

/// The file from which that library reads `input`, if it has objects. The library starts at the first
/// object, so the file has none of the POSIX runtime's.
pub fn harness_ktest(input: &TestInput) -> Option<Vec<u8>> {
    let test = KTest {
        arguments: vec![b"harness".into()],
        objects: input.objects.clone(),
    };
    (!test.objects.is_empty()).then(|| test.to_bytes())
}
