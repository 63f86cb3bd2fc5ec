//! A new campaign from the text of its file, as the dashboard's form writes it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use utoipa::ToSchema;

use super::{CampaignReply, Result, Service, ServiceError, SubmitRequest};
use crate::doctor::{DoctorFinding, examine};
use crate::program::bitcode::BitcodeFile;
use crate::settings::{CampaignFile, FUZZ_SPACE, SettingsError, repeat_name, with_home};
use crate::threads::unblock;
use crate::toolchain::build::FUZZ_DRIVER_MARK;
use crate::tuner::read_tuner;

/// In the data directory.
const FOLDER: &str = "campaign-files";

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CampaignText {
    /// A campaign file. Its paths are absolute, or start with `~/`.
    pub text: String,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckRequest {
    /// The file of a new campaign. Without it, only the machine's tools are checked.
    pub text: Option<String>,
    /// Check only what can be told without running a tool.
    #[serde(default)]
    pub quick: bool,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct CampaignCheck {
    /// What keeps the campaign from starting. There are then no findings.
    #[schema(required)]
    pub fault: Option<TextFault>,
    pub findings: Vec<DoctorFinding>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TextFault {
    /// From 1. Null if it is in no one line of the text.
    #[schema(required)]
    pub line: Option<usize>,
    pub message: String,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnSpaceRequest {
    /// By its absolute path on the daemon's machine.
    #[schema(value_type = String)]
    pub bitcode: PathBuf,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct OwnSpace {
    /// What `kleetune init` writes under `[space]`. Null if the tuner's preset will do.
    #[schema(required)]
    pub tables: Option<&'static str>,
}

impl OwnSpaceRequest {
    /// What is wrong with a file that is no bitcode is for the check to say.
    pub async fn answer(self) -> OwnSpace {
        let is_fuzz_target = unblock(move || {
            let bitcode = with_home(&self.bitcode);
            bitcode.is_file()
                && BitcodeFile::read(&bitcode).is_ok_and(|it| it.has_symbol(FUZZ_DRIVER_MARK))
        })
        .await;
        OwnSpace {
            tables: is_fuzz_target.then_some(FUZZ_SPACE),
        }
    }
}

impl Service {
    /// What `doctor` says of the text. It takes as long as a short trial.
    pub async fn check(&self, request: CheckRequest) -> Result<CampaignCheck> {
        let file = request.text.map(|it| self.write_aside(&it)).transpose()?;
        let path = file.as_ref().map(NamedTempFile::path);
        let examined = async {
            if let Some(path) = path {
                self.new_name_in(path).await?;
            }
            if request.quick {
                return Ok(Vec::new());
            }
            Ok(examine(path, &self.host.data_dir).await?)
        };
        let (fault, findings) = match examined.await {
            Ok(findings) => (None, findings),
            Err(ServiceError::Settings(error)) => (Some(TextFault::of(&error, path)), Vec::new()),
            Err(error) => return Err(error),
        };
        Ok(CampaignCheck { fault, findings })
    }

    /// Keeps the text as a file, and starts its campaign. Unlike `submit`, it never resumes one.
    pub async fn create_from(&self, CampaignText { text }: CampaignText) -> Result<CampaignReply> {
        let _one_at_a_time = self.creating.lock().await;
        let aside = self.write_aside(&text)?;
        let in_text = |path: PathBuf| {
            move |error| match error {
                ServiceError::Settings(error) if error.place.file == path => {
                    ServiceError::CampaignText(error.cause)
                }
                other => other,
            }
        };
        let name = self.new_name_in(aside.path()).await;
        let name = name.map_err(in_text(aside.path().to_owned()))?;
        let file = aside.path().with_file_name(format!("{name}.toml"));
        aside
            .persist(&file)
            .map_err(|failure| unwritable(&file)(failure.error))?;
        let request = SubmitRequest {
            file: file.clone(),
            accept_new_klee: false,
        };
        let mut reply = self.submit(request).await.map_err(in_text(file.clone()))?;
        let kept = format!("its campaign file is {}", file.display());
        reply.messages.push(kept);
        Ok(reply)
    }

    /// A file that goes when it is dropped.
    fn write_aside(&self, text: &str) -> Result<NamedTempFile> {
        let folder = self.host.data_dir.join(FOLDER);
        let write = || {
            fs::create_dir_all(&folder)?;
            let mut file = NamedTempFile::with_suffix_in(".toml", &folder)?;
            file.write_all(text.as_bytes())?;
            Ok(file)
        };
        write().map_err(unwritable(&folder))
    }

    /// The name in a campaign file, which no campaign or series may have yet.
    async fn new_name_in(&self, path: &Path) -> Result<String> {
        let path = path.to_owned();
        let file = unblock(move || CampaignFile::load(&path, read_tuner)).await?;
        let known = self.store().campaigns().await?;
        let is_taken = |name: &String| {
            let mut known = known.iter();
            known.any(|it| it.name == *name || it.series.as_ref() == Some(name))
        };
        let repeats = (1..=file.repeats.unwrap_or(0)).map(|it| repeat_name(&file.name, it));
        match iter::once(file.name.clone()).chain(repeats).find(is_taken) {
            Some(name) => Err(file.places.name.error(NameInUse(name)).into()),
            None => Ok(file.name),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0} is the name of a campaign or of its repeats already; choose another")]
struct NameInUse(String);

impl TextFault {
    /// The text is in the file at `path`. A fault in any other, such as a space file, keeps its place.
    fn of(error: &SettingsError, path: Option<&Path>) -> Self {
        let (line, message) = if path == Some(&error.place.file) {
            (error.place.line, error.cause.to_string())
        } else {
            (None, error.to_string())
        };
        Self { line, message }
    }
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> ServiceError {
    move |cause| ServiceError::Unwritable {
        path: path.to_owned(),
        cause,
    }
}
