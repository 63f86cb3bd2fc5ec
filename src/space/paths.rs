//! KLEE's options that name a file or a folder.
//!
//! KLEE runs in a folder of its own, so a stored space has absolute paths.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Condition, Domain, Exclusion, Parameter, Space, SpaceError, Value, option_of};

pub const ENV_FILE: &str = "env-file";
pub const RUN_IN_DIR: &str = "run-in-dir";
pub const SEED_DIR: &str = "seed-dir";
/// These describe the target's world, which the replays must share.
const WORLD_OPTIONS: [&str; 2] = [ENV_FILE, RUN_IN_DIR];
const OTHER_PATH_OPTIONS: [&str; 7] = [
    "link-llvm-lib",
    // Learch's and ParaDySE's.
    "model-path",
    "weight",
    "replay-ktest-dir",
    "replay-ktest-file",
    "replay-path",
    SEED_DIR,
];

pub fn takes_path(name: &str) -> bool {
    let option = option_of(name);
    WORLD_OPTIONS.contains(&option) || OTHER_PATH_OPTIONS.contains(&option)
}

impl Space {
    /// Replaces each path by what `resolve` makes of it and of its entry's name.
    pub fn resolve_paths<E>(
        &mut self,
        mut resolve: impl FnMut(&str, &Path) -> Result<PathBuf, E>,
    ) -> Result<(), E> {
        for (name, value) in self.path_values() {
            let items = match value {
                Value::Unset => &mut [],
                Value::List(items) => &mut items[..],
                single => std::slice::from_mut(single),
            };
            for item in items {
                let path = resolve(&name, item.to_string().as_ref())?;
                *item = Value::Text(path.to_string_lossy().into_owned());
            }
        }
        Ok(())
    }

    /// Takes out an option that names paths, and returns each of them once.
    pub fn take_paths(&mut self, option: &str) -> Vec<PathBuf> {
        let values = self.path_values().into_iter();
        let values = values.filter(|(name, _)| name == option);
        let items = values.flat_map(|(_, value)| value.items().to_vec());
        let paths = items
            .map(|it| PathBuf::from(it.to_string()))
            .unique()
            .collect();
        self.drop_option(option);
        paths
    }

    /// The entries that a campaign file would have made sense of, and that a trial cannot.
    pub fn unusable_paths(&self) -> Vec<SpaceError> {
        let in_world = self.names().filter(|name| WORLD_OPTIONS.contains(name));
        let mut faults: Vec<_> = in_world
            .map(|name| SpaceError::PartOfWorld(name.to_owned()))
            .collect();
        let seed_folder = self.names().find(|name| *name == SEED_DIR);
        faults.extend(seed_folder.map(|name| SpaceError::SeedFolder(name.to_owned())));
        for (name, value) in self.clone().path_values() {
            let paths = value.items().iter().map(|item| item.to_string().into());
            let relative = paths.filter(|path: &PathBuf| path.is_relative());
            faults.extend(relative.map(|path| SpaceError::RelativePath {
                name: name.clone(),
                path,
            }));
        }
        faults
    }

    fn path_values(&mut self) -> Vec<(String, &mut Value)> {
        let tuned = self
            .parameters
            .iter_mut()
            .flat_map(Parameter::named_values_mut);
        let conditions = self.forbidden.iter_mut().flat_map(|rule| &mut rule.0);
        let forbidden = conditions.filter_map(|(name, condition)| match condition {
            Condition::Is(value) => Some((name, value)),
            Condition::Between { .. } => None,
        });
        let others = self.fixed.iter_mut().chain(forbidden);
        others
            .map(|(name, value)| (name.clone(), value))
            .chain(tuned)
            .filter(|(name, _)| takes_path(name))
            .collect()
    }
}

impl Parameter {
    /// Its own values, and those of its conditions.
    fn named_values_mut(&mut self) -> impl Iterator<Item = (String, &mut Value)> {
        let conditions = self.when.0.iter_mut().flat_map(|(name, any)| {
            any.iter_mut().filter_map(|condition| match condition {
                Condition::Is(value) => Some((name.clone(), value)),
                Condition::Between { .. } => None,
            })
        });
        let listed = match &mut self.domain {
            Domain::Values { values } => &mut values[..],
            Domain::Range { .. } => &mut [],
        };
        let held = match &mut self.excluded {
            Some(Exclusion::Value { value }) => Some(value),
            Some(Exclusion::Default) | None => None,
        };
        let others = self.removed.iter_mut().chain(held);
        let own = listed.iter_mut().chain([&mut self.default]).chain(others);
        own.map(|it| (self.name.clone(), it)).chain(conditions)
    }
}
