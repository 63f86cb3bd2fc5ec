//! The hash by which a rebuilt target or tool is noticed.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use itertools::Itertools;
use sha2::{Digest, Sha256};

/// A file's SHA-256, as `sha256sum` prints it.
pub fn file_hash(path: &Path) -> io::Result<String> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hasher = Sha256::new();
    loop {
        let chunk = file.fill_buf()?;
        if chunk.is_empty() {
            break;
        }
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    let digest = hasher.finalize();
    Ok(format!("{:02x}", digest.iter().format("")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_million_letters_hash_as_in_fips_180() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, vec![b'a'; 1_000_000]).unwrap();
        assert_eq!(
            file_hash(file.path()).unwrap(),
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"
        );
    }
}
