//! The commands that change something. The dashboard and the CLI both come here.

mod adopt;
mod backup;
mod clone;
mod control;
mod creation;
mod data_dir;
mod demo;
mod error;
mod examples;
mod experiment;
mod folders;
mod gaps;
mod groups;
mod import;
mod lifetime;
mod map;
mod refine;
mod searches;
mod series;
mod studies;
mod submit;

pub use backup::Backup;
pub use clone::CloneRequest;
pub use control::{CampaignReply, NextRequest};
pub use creation::{CampaignCheck, CampaignText, CheckRequest, OwnSpace, OwnSpaceRequest};
pub use data_dir::{DaemonAddress, DaemonLock, DataDir, DataDirAccess, DataDirError, Right};
pub use demo::Demo;
pub use error::ServiceError;
pub use examples::{ExampleRemoval, ExamplesReply};
pub use experiment::ExperimentRequest;
pub use folders::{FolderListing, FolderRequest};
pub use gaps::{GapActionReply, GapActionRequest};
pub use groups::{ClusterRequest, GroupRequest, MergeRequest, RenameRequest};
pub use import::{ImportOrigin, ImportRequest, KleeOutputs};
pub use lifetime::Service;
pub use refine::{BatchesRequest, ReasonRequest, RefineRequest, UndoRequest};
pub use searches::SearchRequest;
pub use series::SeriesChange;
pub use studies::StudyReply;
pub use submit::SubmitRequest;

use error::Result;
