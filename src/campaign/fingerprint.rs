//! What a campaign's numbers were measured with, and whether that has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::DirEntry;

use crate::model::{Protection, RunningExecutable, World};
use crate::sandbox::{entries_of, find_program};
use crate::settings::{Settings, Target};
use crate::store::{Fingerprint, KleeFingerprint};
use crate::toolchain::{Engines, Klee, WorkingEngine, file_hash};

/// By their places in the working folder.
type FileHashes = BTreeMap<String, String>;

/// Why new trials could not be counted together with a campaign's earlier ones.
#[derive(Debug, thiserror::Error)]
pub enum Discontinuity {
    #[error(
        "{} is not the build that the campaign began with, so its branches may differ; \
         put that build back, or start a campaign with another name",
        .0.display()
    )]
    Rebuilt(PathBuf),
    #[error(
        "{0} of the target's `files` is not as it was when the campaign began, so its tests may \
         cover other branches; put it back, or start a campaign with another name"
    )]
    OtherFile(String),
    #[error(
        "KLEE has changed from {old} to {new}; to go on with it, \
         give the campaign file to `run` or `submit` with --accept-new-klee"
    )]
    NewKlee { old: String, new: String },
}

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct UnreadableFile {
    path: PathBuf,
    cause: io::Error,
}

/// Reads the target and each KLEE.
pub(super) fn take(
    settings: &Settings,
    engines: &Engines,
    protection: Protection,
) -> Result<Fingerprint, UnreadableFile> {
    let mut fingerprint = Fingerprint {
        bitcode_hash: hash(&settings.target.bitcode)?,
        binary_hash: hash(&settings.target.binary)?,
        protection,
        files: Some(file_hashes(&settings.target.world)?),
        sole: KleeFingerprint::default(),
        builds: BTreeMap::new(),
        engines_out: BTreeMap::new(),
        machines: BTreeSet::new(),
    };
    for WorkingEngine {
        name,
        klee,
        bitcode,
    } in engines.working()
    {
        // An executable may be unreadable.
        let wrapped = wrapped_programs(klee).filter_map(|path| file_hash(&path).ok());
        *fingerprint.engine_mut(name.as_deref()) = KleeFingerprint {
            klee: klee.identity(),
            own_bitcode_hash: name.as_ref().map(|_| hash(bitcode)).transpose()?,
            wrapped_hashes: Some(wrapped.collect()),
            ..KleeFingerprint::default()
        };
    }
    Ok(fingerprint)
}

fn file_hashes(world: &World) -> Result<FileHashes, UnreadableFile> {
    let mut files = BTreeMap::new();
    for file in world.files.iter().rev() {
        // The target sees only the places, so the source may move.
        let mut places = file.places.iter();
        let free = places.find(|place| !files.contains_key(&name_of(place)));
        let Some(place) = free.or(file.places.first()) else {
            continue;
        };
        for entry in entries_of(file).flatten() {
            let below = entry.path().iter().skip(file.source.iter().count());
            let name = name_of(&place.iter().chain(below).collect::<PathBuf>());
            let hash = match entry.file_type().is_dir() {
                true => String::new(),
                false => hash(entry.path())?,
            };
            files.entry(name).or_insert(hash);
        }
    }
    Ok(files)
}

/// One of the target's files that is no longer as `known` has it.
pub fn changed_file(known: &Fingerprint, world: &World) -> Option<String> {
    first_difference(known.files.as_ref()?, &file_hashes(world).ok()?)
}

fn first_difference(old: &FileHashes, new: &FileHashes) -> Option<String> {
    let mut names = old.keys().chain(new.keys());
    names.find(|name| old.get(*name) != new.get(*name)).cloned()
}

/// Checks that trials on `new` can be counted together with those on `old`, as far as the target goes.
pub(super) fn check_target(
    old: &Fingerprint,
    new: &Fingerprint,
    settings: &Settings,
) -> Result<(), Discontinuity> {
    if old.bitcode_hash != new.bitcode_hash {
        return Err(Discontinuity::Rebuilt(settings.target.bitcode.clone()));
    }
    if old.binary_hash != new.binary_hash {
        return Err(Discontinuity::Rebuilt(settings.target.binary.clone()));
    }
    let files = old.files.as_ref().zip(new.files.as_ref());
    let changed = files.and_then(|(old, new)| first_difference(old, new));
    changed.map_or(Ok(()), |name| Err(Discontinuity::OtherFile(name)))
}

/// The same for each KLEE, of which `new` takes over all that `old` knows. Returns the builds that have changed.
pub(super) fn check_klees(
    old: &Fingerprint,
    new: &mut Fingerprint,
) -> Result<Vec<(String, Discontinuity)>, Discontinuity> {
    if old.builds.is_empty() != new.builds.is_empty() {
        return Err(Discontinuity::NewKlee {
            old: old.klees(),
            new: new.klees(),
        });
    }
    check_klee(&old.sole, &mut new.sole)?;
    let mut changed = Vec::new();
    for (name, old) in &old.builds {
        let new = new
            .builds
            .entry(name.clone())
            .or_insert_with(|| old.clone());
        if let Err(change) = check_klee(old, new) {
            changed.push((name.clone(), change));
            new.clone_from(old);
        }
    }
    new.engines_out.clone_from(&old.engines_out);
    Ok(changed)
}

fn check_klee(old: &KleeFingerprint, new: &mut KleeFingerprint) -> Result<(), Discontinuity> {
    let changed = |new: &str| {
        Err(Discontinuity::NewKlee {
            old: old.klee.clone(),
            new: new.to_owned(),
        })
    };
    if old.klee != new.klee {
        return changed(&new.klee);
    }
    if old.wrapped_hashes.is_some() && old.wrapped_hashes != new.wrapped_hashes {
        return changed("another build of that version");
    }
    if old.own_bitcode_hash != new.own_bitcode_hash {
        return changed("the same on other bitcode");
    }
    new.running_klees.clone_from(&old.running_klees);
    new.refused_klee.clone_from(&old.refused_klee);
    Ok(())
}

/// Lets each KLEE that was last refused run beside the others, as on a cluster whose nodes have builds
/// of their own. Where none was, the next trial's KLEE becomes the campaign's.
pub(super) fn accept_klees(old: &Fingerprint, new: &mut Fingerprint) {
    let builds = new
        .builds
        .iter_mut()
        .filter_map(|(name, new)| Some((old.builds.get(name)?, new)));
    for (old, new) in builds.chain([(&old.sole, &mut new.sole)]) {
        if let Some(refused) = &old.refused_klee {
            new.running_klees = [&old.running_klees[..], std::slice::from_ref(refused)].concat();
        }
    }
}

/// Checks the executable that a trial found running as KLEE. The first is taken on trust.
pub(super) fn check_running_klee(
    fingerprint: &mut KleeFingerprint,
    seen: &RunningExecutable,
) -> Result<(), Discontinuity> {
    let known = &mut fingerprint.running_klees;
    match known.last() {
        None => known.push(seen.clone()),
        Some(_) if known.iter().any(|it| it.checksum == seen.checksum) => {}
        Some(last) => {
            fingerprint.refused_klee = Some(seen.clone());
            return Err(Discontinuity::NewKlee {
                old: last.to_string(),
                new: seen.to_string(),
            });
        }
    }
    Ok(())
}

/// When each file behind a fingerprint was last written. Looking again is cheap.
pub(super) struct WriteTimes(BTreeMap<PathBuf, Option<SystemTime>>);

impl WriteTimes {
    pub fn of_target(target: &Target) -> Self {
        let files = target.world.files.iter().flat_map(entries_of).flatten();
        let builds = [target.bitcode.clone(), target.binary.clone()];
        Self::of(files.map(DirEntry::into_path).chain(builds))
    }

    pub fn of_engine(WorkingEngine { klee, bitcode, .. }: &WorkingEngine) -> Self {
        let program = klee.command().map(|command| PathBuf::from(&command[0]));
        Self::of(
            wrapped_programs(klee)
                .chain(program)
                .chain([bitcode.clone()]),
        )
    }

    fn of(paths: impl Iterator<Item = PathBuf>) -> Self {
        Self(paths.map(|path| (path.clone(), modified(&path))).collect())
    }

    /// A file that has been written or removed since.
    pub fn touched_file(&self) -> Option<&Path> {
        let touched = self.0.iter().find(|(path, time)| modified(path) != **time);
        touched.map(|(path, _)| path.as_path())
    }
}

/// The executables that a wrapper is given by their paths, as KLEE is in `env X=1 /opt/klee`.
fn wrapped_programs(klee: &Klee) -> impl Iterator<Item = PathBuf> {
    let arguments = klee.command().into_iter().flatten().skip(1);
    let paths = arguments.filter(|word| Path::new(word).is_absolute());
    paths.filter_map(find_program)
}

fn name_of(place: &Path) -> String {
    place.display().to_string()
}

fn hash(path: &Path) -> Result<String, UnreadableFile> {
    file_hash(path).map_err(|cause| UnreadableFile {
        path: path.to_owned(),
        cause,
    })
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
