//! A small stored campaign, for tests.

use tempfile::TempDir;

use super::{CampaignId, NewCampaign, State, Store};
use crate::model::{FinishedTrial, IterationNumber, KeptTest, Outcome, TrialId};
use crate::space::{Configuration, Space};

pub async fn campaign_in_new_store() -> (TempDir, Store, CampaignId) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder.path().join("kleetune.db"))
        .await
        .unwrap();
    let campaign = NewCampaign {
        name: "c",
        series: None,
        seed: 0,
        setup: None,
        state: State::Running,
        source_dir: None,
        notices: &[],
    };
    let mut writer = store.create_campaign(campaign).await.unwrap();
    writer
        .add_iteration(IterationNumber(1), &Space::default(), 0.0)
        .await
        .unwrap();
    let campaign = writer.commit().await.unwrap();
    (folder, store, campaign)
}

pub async fn add_trial(store: &Store, campaign: CampaignId, id: u32) {
    add_trial_with(store, campaign, id, Vec::new()).await;
}

pub async fn add_trial_with(store: &Store, campaign: CampaignId, id: u32, tests: Vec<KeptTest>) {
    let trial = FinishedTrial {
        id: TrialId(id),
        iteration: IterationNumber(1),
        baseline: false,
        configuration: Configuration::default(),
        outcome: Outcome::Finished,
        coverage: 1,
        branches: None,
        stated_acc: None,
        inherited: Default::default(),
        time: None,
        seed: None,
        finished_after: None,
        seconds: None,
        exploring: None,
        times: None,
        solver: None,
    };
    let mut writer = store.write(campaign).await.unwrap();
    writer.finish_trial(&trial, None, tests).await.unwrap();
    writer.commit().await.unwrap();
}
