//! The campaign file, parsed and validated.

mod budget;
mod campaign;
mod campaign_file;
mod engine;
mod error;
mod examples;
mod executor;
mod loaded_space;
mod name;
mod notify;
mod review;
mod schedule;
mod schedule_change;
mod source;
mod space_file;
mod starter;
mod symtuner_file;
mod syntax;
#[cfg(test)]
mod tests;
mod text_file;
mod tuner;
mod units;
mod world_options;

pub use budget::Budget;
pub use campaign::{Settings, Target};
pub use campaign_file::{CampaignFile, Places};
pub use engine::{Engine, EngineBuild, Playback};
pub use error::{Place, ScheduleError, SettingsError};
pub use examples::{DeclaredExamples, EACH_FILE, ExampleSource};
pub use executor::{ExecutorSettings, SlurmSettings};
pub use loaded_space::{LoadedSpace, Origin, Preset};
pub use name::{NameError, check_name, repeat_name};
pub use notify::{Hook, Notify, Occasion};
pub use review::{Fallback, Review, ReviewMode};
pub use schedule::{Crontab, Opening, Schedule, Window};
pub use schedule_change::{ScheduleChange, ScheduleEntry};
pub use source::with_home;
pub use starter::{FUZZ_SPACE, starter_file};
pub use syntax::StrayText;
pub use text_file::{TextFile, TextFileError};
pub use tuner::{DefaultSpace, TunerChoice, TunerEntries, TunerReader, TunerSettings};
pub use units::{AmountError, Memory, Span};
pub use world_options::{WorldOptionError, WorldOptions};
