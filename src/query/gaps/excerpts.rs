//! A few lines of the source around a place.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::view::ExcerptLine;
use crate::coverage::SourceLine;
use crate::query::code::source;
use crate::store::StoredCampaign;

/// A generated file may have a table on one line.
const MOST_LETTERS: usize = 200;

/// Reads each file once.
pub(super) struct Excerpts<'a> {
    campaign: &'a StoredCampaign,
    files: HashMap<Arc<str>, Vec<String>>,
}

impl<'a> Excerpts<'a> {
    pub fn new(campaign: &'a StoredCampaign) -> Self {
        Self {
            campaign,
            files: HashMap::new(),
        }
    }

    /// `offsets` are from the line. A file that cannot be read has no lines.
    pub fn around(&mut self, at: &SourceLine, offsets: RangeInclusive<i32>) -> Vec<ExcerptLine> {
        let lines = self.files.entry(Arc::clone(&at.file)).or_insert_with(|| {
            let text = source::read(self.campaign, &at.file, 0).map(|it| it.text);
            text.unwrap_or_default()
                .lines()
                .map(str::to_owned)
                .collect()
        });
        let excerpt = offsets.filter_map(|offset| {
            let line = at.line.checked_add_signed(offset)?;
            let text = lines.get(line.checked_sub(1)? as usize)?;
            let text = text.trim_end().chars().take(MOST_LETTERS).collect();
            Some(ExcerptLine { line, text })
        });
        excerpt.collect()
    }
}
