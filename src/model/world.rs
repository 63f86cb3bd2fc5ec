//! What the target finds around it, whatever its input and whoever runs it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The same on every machine and for every user.
const FIXED_VARIABLES: [(&str, &str); 6] = [
    ("HOME", "/nonexistent"),
    ("LC_ALL", "C"),
    ("TERM", "dumb"),
    ("TMPDIR", "."),
    ("TZ", "UTC0"),
    ("USER", "kleetune"),
];

/// The target's name, variables, working folder and date. A generator and the replays are given
/// this one description, so that a test takes the path for which it was made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct World {
    /// The name that the target is started under, if not that of its binary.
    pub name: Option<String>,
    /// The user's variables. [`Self::environment`] has the others too.
    #[serde(rename = "env", alias = "environment")]
    pub variables: BTreeMap<String, String>,
    /// What the working folder holds at the start. Of two in one place, the later counts.
    pub files: Vec<WorldFile>,
    /// Folders with shared libraries that the binary needs, and does not know the place of.
    pub library_folders: Vec<PathBuf>,
}

impl World {
    /// Wednesday 18 June 2025, 12:00 UTC, in seconds since 1970. Changing it changes coverage figures.
    pub const DATE: i64 = 1_750_248_000;

    /// The last part of the target's `argv[0]`.
    pub fn name_of<'a>(&'a self, binary: &'a Path) -> &'a OsStr {
        let own = || binary.file_name().unwrap_or_default();
        self.name.as_deref().map_or_else(own, OsStr::new)
    }

    /// The variables that do not depend on the machine. The preloaded clock reads the date in them.
    pub fn environment(&self) -> BTreeMap<String, String> {
        let fixed = FIXED_VARIABLES.map(|(name, value)| (name.to_owned(), value.to_owned()));
        let date = ("KLEETUNE_DATE".to_owned(), Self::DATE.to_string());
        fixed
            .into_iter()
            .chain([date])
            .chain(self.variables.clone())
            .collect()
    }

    /// The text as a name for the target. It has to serve as a file's name too.
    pub fn parse_name(text: &str) -> Result<String, ProgramNameError> {
        let is_file_name = Path::new(text).file_name() == Some(text.as_ref());
        if is_file_name && !text.contains('\0') && text.len() <= 255 {
            Ok(text.to_owned())
        } else {
            Err(ProgramNameError(text.to_owned()))
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} cannot be a program's name; write one such as \"gunzip\", with no folder")]
pub struct ProgramNameError(String);

/// A file or a whole folder that is copied into the working folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredWorldFile")]
pub struct WorldFile {
    pub source: PathBuf,
    /// Where the copies go, from the working folder. The empty path is that folder itself.
    pub places: Vec<PathBuf>,
}

impl WorldFile {
    /// The file at `source`, which the user wrote as `written`. The target finds it under its own
    /// name and, if `written` leads down through folders, under that path too.
    pub fn written_as(written: &Path, source: PathBuf) -> Self {
        let parts = written.components();
        let path: PathBuf = parts.filter(|part| *part != Component::CurDir).collect();
        let leads_down = !path.starts_with("~")
            && path
                .components()
                .all(|part| matches!(part, Component::Normal(_)));
        let mut places = vec![PathBuf::from(path.file_name().unwrap_or_default())];
        places.extend(leads_down.then_some(path));
        places.dedup();
        Self { source, places }
    }

    /// The folder at `source` as the working folder.
    pub fn working_folder(source: PathBuf) -> Self {
        Self {
            source,
            places: vec![PathBuf::new()],
        }
    }
}

/// kleetune 0.1.0 stored only the path.
#[derive(Deserialize)]
#[serde(untagged)]
enum StoredWorldFile {
    Path(PathBuf),
    Placed {
        source: PathBuf,
        places: Vec<PathBuf>,
    },
}

impl From<StoredWorldFile> for WorldFile {
    fn from(stored: StoredWorldFile) -> Self {
        match stored {
            StoredWorldFile::Path(path) => Self::written_as(&path.clone(), path),
            StoredWorldFile::Placed { source, places } => Self { source, places },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_found_under_its_name_and_under_a_path_that_leads_down() {
        for (written, places) in [
            ("rules", &["rules"][..]),
            ("./conf/rules", &["rules", "conf/rules"]),
            ("work/conf/", &["conf", "work/conf"]),
            ("../conf/rules", &["rules"]),
            ("conf/../../rules", &["rules"]),
            ("/etc/rules", &["rules"]),
            ("~/conf/rules", &["rules"]),
            (".", &[""]),
        ] {
            let file = WorldFile::written_as(written.as_ref(), PathBuf::new());
            let places: Vec<_> = places.iter().map(PathBuf::from).collect();
            assert_eq!(file.places, places, "{written}");
        }
    }

    #[test]
    fn what_the_first_release_stored_is_read() {
        for variables in ["env", "environment"] {
            let stored = format!(r#"{{"files": ["/a/rules"], "{variables}": {{"A": "1"}}}}"#);

            let world: World = serde_json::from_str(&stored).unwrap();

            assert_eq!(world.files[0].places, [Path::new("rules")]);
            assert_eq!(world.environment()["A"], "1");
            assert_eq!(world.name_of("/bin/tool".as_ref()), "tool");
        }
    }

    #[test]
    fn a_name_cannot_lead_to_another_folder() {
        for name in ["", ".", "..", "a/b", "/a", "a/", "a\0"] {
            assert!(World::parse_name(name).is_err(), "{name:?}");
        }
        assert!(World::parse_name("[").is_ok() && World::parse_name("-sh").is_ok());
    }
}
