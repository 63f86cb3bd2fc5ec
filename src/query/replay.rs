//! Running a kept test again.

use std::path::Path;

use super::{Queries, QueryError, Result};
use crate::campaign::Toolchain;
use crate::coverage::Meter;
use crate::model::TestId;
use crate::replay::{Replay, replay_one};
use crate::sandbox::{self, SandboxSpec};
use crate::settings::Settings;
use crate::threads::unblock;
use crate::toolchain::Engines;

impl Queries {
    /// Runs a kept test on the campaign's binary as it is now, so that a fix can be tried.
    pub async fn replay(&self, name: &str, id: TestId) -> Result<Replay> {
        let ktest = self.ktest(name, id).await?;
        let Some(setup) = self.campaign(name).await?.setup else {
            return Err(QueryError::NoTarget(name.to_owned()));
        };
        let hidden = self.host.data_dir.clone();
        let replay = unblock(move || replay_bytes(&setup.settings, &ktest, &hidden)).await;
        replay.map_err(QueryError::Replay)
    }
}

fn replay_bytes(settings: &Settings, ktest: &[u8], hidden: &Path) -> anyhow::Result<Replay> {
    let scratch = tempfile::tempdir()?;
    let (meter, test) = (
        scratch.path().join("meter"),
        scratch.path().join("test.ktest"),
    );
    Meter::for_binary(&settings.target.binary, settings.engine.gcov.as_deref())?.save(&meter)?;
    std::fs::write(&test, ktest)?;
    let spec = Toolchain::replay_spec(settings, Engines::of(settings).ok().as_ref(), &meter);
    let sandbox = SandboxSpec {
        protection: sandbox::choose(settings.engine.sandbox)?,
        hidden: vec![hidden.to_owned()],
    };
    Ok(replay_one(&spec, &sandbox, &test, scratch.path())?)
}
