//! Reading a campaign file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use toml::de::DeTable;

use super::engine::EngineTable;
use super::error::SettingsFault;
use super::executor::ExecutorTable;
use super::layers::table_at;
use super::name::{check_name, repeat_name};
use super::schedule::ScheduleTable;
use super::single_run::SingleRunTable;
use super::source::Source;
use super::space_file::{Fixed, Forbid, Parameters, SpaceTables};
use super::tuner::{DefaultSpace, TunerReader, TunerTable};
use super::{
    Budget, DeclaredExamples, Engine, ExampleSource, Hook, LoadedSpace, Notify, Occasion, Origin,
    Place, Preset, Review, Settings, SettingsError, Target, WorldOptions,
};
use crate::coverage::CoverageScope;
use crate::model::{World, WorldFile};
use crate::space::{MutationShare, TARGET_OPTION, Value};

/// Papers use 10 to 30, so more is a slip that would fill the list of campaigns.
pub(super) const MOST_REPEATS: u32 = 100;

/// A campaign file that is sound as far as can be told without running a tool.
#[derive(Clone, Debug)]
pub struct CampaignFile {
    pub name: String,
    /// How many campaigns it stands for, each with the next seed. Without it, one of its own name.
    pub repeats: Option<u32>,
    pub settings: Settings,
    pub space: LoadedSpace,
    pub examples: Vec<DeclaredExamples>,
    pub places: Places,
}

/// Where the file names what later checks may find fault with.
#[derive(Clone, Debug)]
pub struct Places {
    pub file: Place,
    pub name: Place,
    pub bitcode: Place,
    pub binary: Place,
    pub klee: Place,
    pub executor: Place,
    /// Those of `[coverage]`, by their text.
    pub patterns: BTreeMap<String, Place>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CampaignTables {
    name: Spanned<String>,
    #[serde(default, deserialize_with = "super::units::optional_count")]
    repeats: Option<u32>,
    target: TargetTable,
    #[serde(default)]
    examples: Vec<Spanned<ExampleSource>>,
    #[serde(default)]
    coverage: CoverageTable,
    #[serde(default)]
    engine: EngineTable,
    #[serde(default)]
    space: SpaceTable,
    mutation: Option<MutationTable>,
    single_run: Option<Spanned<SingleRunTable>>,
    #[serde(default)]
    tuner: TunerTable,
    #[serde(default)]
    budget: Budget,
    #[serde(default)]
    review: Review,
    #[serde(default)]
    schedule: ScheduleTable,
    #[serde(default)]
    notify: NotifyTable,
    #[serde(default)]
    executor: ExecutorTable,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TargetTable {
    bitcode: Spanned<PathBuf>,
    binary: Spanned<PathBuf>,
    name: Option<Spanned<String>>,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    files: Vec<Spanned<PathBuf>>,
    #[serde(default)]
    env: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CoverageTable {
    include: Vec<Spanned<String>>,
    exclude: Vec<Spanned<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SpaceTable {
    preset: Option<Preset>,
    file: Option<Spanned<PathBuf>>,
    drop_unknown_options: bool,
    target_options: Option<bool>,
    focus: Vec<String>,
    fixed: Fixed,
    parameters: Parameters,
    forbid: Forbid,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MutationTable {
    share: Option<MutationShare>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct NotifyTable {
    webhook: Option<Spanned<String>>,
    command: Option<Spanned<Value>>,
    on: Option<Vec<Occasion>>,
}

impl CampaignFile {
    pub fn load(path: &Path, read_tuner: TunerReader) -> Result<Self, SettingsError> {
        let source = Source::read(path)?;
        Self::of_tables(&source, source.table()?, read_tuner)
    }

    pub(super) fn of_tables(
        source: &Source,
        file: DeTable,
        read_tuner: TunerReader,
    ) -> Result<Self, SettingsError> {
        let tuner_entries = table_at(&file, "tuner").cloned().unwrap_or_default();
        let tables: CampaignTables = source.read_table(file)?;
        let name = tables.name.get_ref();
        if tables.repeats.is_some_and(|repeats| repeats > MOST_REPEATS) {
            return Err(source
                .at(None)
                .error(SettingsFault::TooManyRepeats { most: MOST_REPEATS }));
        }
        check_name(
            &tables
                .repeats
                .map_or(name.clone(), |last| repeat_name(name, last)),
        )
        .map_err(|cause| source.place_of(&tables.name).error(cause))?;
        let places = Places {
            file: source.at(None),
            name: source.place_of(&tables.name),
            bitcode: source.place_of(&tables.target.bitcode),
            binary: source.place_of(&tables.target.binary),
            klee: source.at(tables.engine.klee.as_ref().map(|klee| klee.span().start)),
            executor: source.at(source.text.find("[executor]")),
            patterns: tables.coverage.places(source),
        };
        let (tuner, mut default_space) = tables.tuner.resolve(source, tuner_entries, read_tuner)?;
        let single_run = tables
            .single_run
            .map(|it| SingleRunTable::resolve(&it, source))
            .transpose()?;
        if single_run.is_some() {
            default_space = DefaultSpace {
                preset: Preset::Coreutils,
                has_target_options: false,
            };
        }
        let mut settings = Settings {
            target: tables.target.resolve(source)?,
            coverage: tables.coverage.resolve(),
            engine: tables.engine.resolve(source)?,
            tuner,
            budget: tables.budget,
            review: tables.review,
            schedule: tables.schedule.resolve(source, tables.repeats.is_some())?,
            notify: tables.notify.resolve(source)?,
            executor: tables.executor.resolve(source)?,
            single_run,
        };
        settings.set_budget(tables.budget);
        let declare = |table| DeclaredExamples::of(table, source);
        let mut examples = Vec::from_iter(tables.examples.into_iter().map(declare));
        let mut space =
            tables
                .space
                .load(source, default_space, &settings.engine, &mut examples)?;
        if let Some(MutationTable { share }) = tables.mutation {
            space.space.mutation = share.unwrap_or(MutationShare::Auto);
        }
        if settings.single_run.is_some() {
            space.space.mutation = MutationShare::default();
        }
        space.move_world_options(&mut settings.target.world, source)?;
        Ok(Self {
            name: tables.name.into_inner(),
            repeats: tables.repeats,
            settings,
            space,
            examples,
            places,
        })
    }
}

fn existing(source: &Source, path: &Spanned<PathBuf>) -> Result<PathBuf, SettingsError> {
    let resolved = source.resolve(path.get_ref());
    resolved.canonicalize().map_err(|cause| {
        source.place_of(path).error(SettingsFault::MissingFile {
            path: resolved,
            cause,
        })
    })
}

fn existing_file(source: &Source, path: &Spanned<PathBuf>) -> Result<PathBuf, SettingsError> {
    let real = existing(source, path)?;
    if real.is_file() {
        return Ok(real);
    }
    let cause = SettingsFault::NotAFile(source.resolve(path.get_ref()));
    Err(source.place_of(path).error(cause))
}

impl TargetTable {
    fn resolve(self, source: &Source) -> Result<Target, SettingsError> {
        let bitcode = existing_file(source, &self.bitcode)?;
        let binary = existing_file(source, &self.binary)?;
        let name = match &self.name {
            Some(name) => World::parse_name(name.get_ref())
                .map(Some)
                .map_err(|cause| source.place_of(name).error(cause))?,
            // A link's name counts, as in a shell.
            None => self
                .binary
                .get_ref()
                .file_name()
                .map(|name| name.display().to_string()),
        };
        let files = self.files.iter().map(|file| {
            let written = file.get_ref();
            existing(source, file).map(|_| WorldFile::written_as(written, source.resolve(written)))
        });
        let world = World {
            name: name.filter(|name| binary.file_name() != Some(name.as_ref())),
            files: files.collect::<Result<_, _>>()?,
            variables: self.env,
            library_folders: Vec::new(),
        };
        Ok(Target {
            bitcode,
            binary,
            args: self.args,
            world,
            imported: WorldOptions::default(),
        })
    }
}

impl CoverageTable {
    fn places(&self, source: &Source) -> BTreeMap<String, Place> {
        let patterns = self.include.iter().chain(&self.exclude);
        patterns
            .map(|pattern| (pattern.get_ref().clone(), source.place_of(pattern)))
            .collect()
    }

    fn resolve(self) -> CoverageScope {
        CoverageScope {
            include: self.include.into_iter().map(Spanned::into_inner).collect(),
            exclude: self.exclude.into_iter().map(Spanned::into_inner).collect(),
        }
    }
}

impl NotifyTable {
    fn resolve(self, source: &Source) -> Result<Notify, SettingsError> {
        use Occasion::{Bug, Finished, Paused, Review};
        let is_address = |text: &str| {
            (text.starts_with("https://") || text.starts_with("http://"))
                && !text.contains(char::is_whitespace)
        };
        if let Some(webhook) = self.webhook.as_ref().filter(|it| !is_address(it.get_ref())) {
            return Err(source.place_of(webhook).error(SettingsFault::BadWebhook));
        }
        let words = self.command.map(|it| source.command(&it)).transpose()?;
        Ok(Notify {
            webhook: self.webhook.map(Spanned::into_inner),
            command: words.map(|words| Hook {
                words,
                directory: source.resolve(Path::new(".")),
            }),
            on: self
                .on
                .unwrap_or_else(|| vec![Review, Finished, Paused, Bug]),
        })
    }
}

impl SpaceTable {
    fn load(
        self,
        source: &Source,
        default: DefaultSpace,
        engine: &Engine,
        examples: &mut Vec<DeclaredExamples>,
    ) -> Result<LoadedSpace, SettingsError> {
        let from_preset =
            self.preset.is_some() || (self.file.is_none() && self.parameters.is_empty());
        let preset = self.preset.unwrap_or(default.preset);
        let mut space = match (self.preset, &self.file) {
            (Some(_), Some(file)) => {
                return Err(source.place_of(file).error(SettingsFault::PresetAndFile));
            }
            (None, Some(file)) => LoadedSpace::read(&existing_file(source, file)?)?,
            (_, None) if from_preset => {
                LoadedSpace::preset(preset).insisting_on_fork(preset, source)
            }
            (_, None) => LoadedSpace::default(),
        };
        space.offer_engines(engine);
        let additions = SpaceTables {
            fixed: self.fixed,
            parameters: self.parameters,
            forbid: self.forbid,
            focus: self.focus,
        };
        additions.add_to(&mut space, source, Origin::User)?;
        space.check_engines(engine, source)?;
        if from_preset && preset == Preset::Learch && !space.origins.contains_key("model-path") {
            return Err(source.at(None).error(SettingsFault::NoLearchModel));
        }
        examples.extend(space.take_seed_folders());
        space.resolve_paths(source)?;
        space.drop_unknown_options = self.drop_unknown_options;
        space.wants_target_options = self
            .target_options
            .unwrap_or(default.has_target_options && from_preset)
            && !space.origins.contains_key(TARGET_OPTION);
        space.finish(source)
    }
}
