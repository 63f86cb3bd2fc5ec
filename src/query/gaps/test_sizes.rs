//! The sizes of the inputs that a gap's cause is judged by, each read once.

use std::collections::HashMap;
use std::sync::Arc;

use crate::analytics::gaps::{InputSizes, NearestTests};
use crate::history::History;
use crate::model::TestId;
use crate::query::cache::DataVersion;
use crate::query::{Queries, Result, Scope};
use crate::replay::input_of;
use crate::store::StoredCampaign;

#[derive(Clone, Default)]
pub(super) struct TestSizes {
    /// Of all the examples together.
    pub examples: InputSizes,
    each: HashMap<TestId, InputSizes>,
}

impl TestSizes {
    pub fn of(&self, test: Option<TestId>) -> InputSizes {
        let known = test.and_then(|test| self.each.get(&test));
        known.copied().unwrap_or_default()
    }
}

impl Queries {
    /// Of the examples and the nearest tests.
    pub(super) async fn test_sizes(
        &self,
        campaign: &StoredCampaign,
        history: &History,
        nearest: &NearestTests,
    ) -> Result<Arc<TestSizes>> {
        let version = DataVersion::of_generation(history.generation);
        let slot = self
            .analyses
            .slot::<TestSizes>(campaign.id, Scope::default(), String::new());
        let mut slot = slot.lock_owned().await;
        let known = slot.clone().filter(|(cached, _)| *cached == version);
        let known = known.and_then(|(_, sizes)| sizes.downcast::<TestSizes>().ok());
        let mut sizes = known.map(Arc::unwrap_or_clone).unwrap_or_default();

        let examples = self.store().examples(campaign.id).await?;
        let mut wanted: Vec<_> = nearest.all().collect();
        wanted.extend(examples.iter().map(|it| it.test));
        for id in wanted {
            if !sizes.each.contains_key(&id)
                && let Some(test) = self.store().test(campaign.id, id).await?
            {
                let size = input_of(&test.ktest).map(|it| InputSizes::of_test(&it));
                sizes.each.insert(id, size.unwrap_or_default());
            }
        }
        let each = examples.iter().map(|it| sizes.of(Some(it.test)));
        sizes.examples = each.fold(InputSizes::default(), InputSizes::with);

        let sizes = Arc::new(sizes);
        *slot = Some((version, sizes.clone()));
        Ok(sizes)
    }
}
