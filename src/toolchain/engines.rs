//! A campaign's KLEEs: those that work, and why the others do not.

use std::collections::BTreeMap;
use std::path::PathBuf;

use itertools::Itertools;

use super::klee::{Klee, KleeProbeError};
use crate::program::bitcode::BitcodeError;
use crate::sandbox::find_program;
use crate::settings::{EngineBuild, Settings};
use crate::space::{Configuration, Space};

/// A KLEE that answered, with bitcode that it can read.
#[derive(Clone, Debug)]
pub struct WorkingEngine {
    /// Absent where the campaign file names no builds.
    pub name: Option<String>,
    pub klee: Klee,
    pub bitcode: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Engines {
    /// Never empty.
    working: Vec<WorkingEngine>,
    /// Why each of the others is out, by its name.
    broken: BTreeMap<String, String>,
}

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error(transparent)]
    Klee(#[from] KleeProbeError),
    #[error(transparent)]
    Bitcode(#[from] BitcodeError),
    #[error("no engine works:{}", .0.iter().map(|(name, cause)| format!("\n{name}: {cause}")).join(""))]
    AllBroken(BTreeMap<String, String>),
}

impl From<WorkingEngine> for Engines {
    fn from(only: WorkingEngine) -> Self {
        Self {
            working: vec![only],
            broken: BTreeMap::new(),
        }
    }
}

impl Engines {
    /// Blocks while it asks each KLEE what it is.
    pub fn of(Settings { target, engine, .. }: &Settings) -> Result<Self, EngineError> {
        let checked = |name, klee: Klee, bitcode: &PathBuf| {
            klee.check_bitcode(bitcode)?;
            Ok::<_, EngineError>(WorkingEngine {
                name,
                klee,
                bitcode: bitcode.clone(),
            })
        };
        if engine.builds.is_empty() {
            return Ok(checked(None, Klee::of(engine)?, &target.bitcode)?.into());
        }
        let (working, broken): (Vec<_>, _) = engine
            .builds
            .iter()
            .map(|build| {
                let klee = Klee::probe(&with_full_path(build).command()).map_err(EngineError::from);
                let bitcode = build.bitcode.as_ref().unwrap_or(&target.bitcode);
                klee.and_then(|klee| checked(Some(build.name.clone()), klee, bitcode))
                    .map_err(|cause| (build.name.clone(), build.concealed_in(cause.to_string())))
            })
            .partition_result();
        match working.is_empty() {
            true => Err(EngineError::AllBroken(broken)),
            false => Ok(Self { working, broken }),
        }
    }

    pub fn working(&self) -> &[WorkingEngine] {
        &self.working
    }

    pub fn broken(&self) -> &BTreeMap<String, String> {
        &self.broken
    }

    /// For work that any will do.
    pub fn first(&self) -> &WorkingEngine {
        &self.working[0]
    }

    pub fn named(&self, name: &str) -> Option<&WorkingEngine> {
        self.working
            .iter()
            .find(|it| it.name.as_deref() == Some(name))
    }

    /// The one that runs the configuration, unless that is out.
    pub fn running(&self, configuration: &Configuration) -> Option<&WorkingEngine> {
        configuration
            .engine()
            .map_or(Some(self.first()), |name| self.named(&name))
    }

    /// Those that the space's trials may have.
    pub fn used_by(&self, space: &Space) -> Vec<&WorkingEngine> {
        match &space.engines()[..] {
            _ if self.first().name.is_none() => vec![self.first()],
            [] => vec![self.first()],
            names => names.iter().filter_map(|name| self.named(name)).collect(),
        }
    }

    /// Returns whether it did. The last that the space uses has to stay.
    pub fn take_out(&mut self, name: &str, cause: impl ToString, space: &Space) -> bool {
        let is_other = |it: &WorkingEngine| it.name.as_deref() != Some(name);
        let can_go = self.used_by(space).into_iter().any(is_other) && self.named(name).is_some();
        if can_go {
            self.working.retain(is_other);
            self.broken.insert(name.to_owned(), cause.to_string());
        }
        can_go
    }

    /// The space without the engines that are out, or that the campaign file no longer has.
    pub fn narrow(&self, space: &Space) -> Result<Space, EngineError> {
        let out = self.out_of(space);
        let narrowed = out
            .keys()
            .try_fold(space.clone(), |space, name| space.without_engine(name));
        narrowed.ok_or(EngineError::AllBroken(out))
    }

    /// Why each engine of the space that does not run is out.
    pub fn out_of(&self, space: &Space) -> BTreeMap<String, String> {
        let missing = space
            .engines()
            .into_iter()
            .filter(|it| self.first().name.is_some() && self.named(it).is_none());
        let cause = |name: &str| {
            self.broken
                .get(name)
                .cloned()
                .unwrap_or(format!("there is no [engine.builds.{name}]"))
        };
        missing.map(|name| (name.clone(), cause(&name))).collect()
    }
}

/// A trial has a `PATH` of its own, and a later daemon may have another.
pub fn with_full_path(build: &EngineBuild) -> EngineBuild {
    let mut build = build.clone();
    if let Some(program) = build.klee.first_mut()
        && let Some(path) = find_program(&*program)
    {
        *program = path.display().to_string();
    }
    build
}
