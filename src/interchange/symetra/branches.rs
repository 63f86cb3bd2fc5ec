//! `branches.json`: each branch id with its place, as `File:lib/dfa.c Line:2527`.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserializer;
use serde::de::{Error, MapAccess, Visitor};

use super::coverage::parse_id;
use crate::coverage::{Branch, BranchId, BranchSet, BranchTable};
use crate::interchange::error::ImportFault;
use crate::interchange::wording::quoted;
use crate::interchange::{Archive, limits};
use crate::model::FinishedTrial;

/// The branches by the ids that the other files use. Their indices are not yet set.
pub(super) struct BranchPlaces(BTreeMap<BranchId, Branch>);

impl BranchPlaces {
    pub(super) fn parse(text: &str) -> Result<Self, ImportFault> {
        let mut json = serde_json::Deserializer::from_str(text);
        let places = json.deserialize_map(PlacesVisitor);
        places
            .and_then(|places| json.end().map(|()| places))
            .map_err(|error| ImportFault::of_json(text, error))
    }

    /// Builds the table, and gives the trials' branches their ids in it.
    pub(super) fn renumber(
        mut self,
        trials: &mut [FinishedTrial],
        notices: &mut Vec<String>,
    ) -> BranchTable {
        if self.0.is_empty() {
            return BranchTable::default();
        }
        let covered =
            BranchSet::union_of(trials.iter().filter_map(|trial| trial.branches.as_ref()));
        let unknown = Branch {
            file: Archive::UNKNOWN_FILE.into(),
            line: 0,
            function: "".into(),
            index: 0,
        };
        // Symetra's own files have such gaps, so they are no contradiction.
        let unplaced: Vec<BranchId> = covered
            .iter()
            .filter(|id| !self.0.contains_key(id))
            .collect();
        if let Some(BranchId(first)) = unplaced.first() {
            notices.push(format!(
                "the branches file has no place for {} of the {} covered branches, such as {first}; \
                 they count, under the file {}",
                unplaced.len(),
                covered.len(),
 Archive::UNKNOWN_FILE
            ));
        }
        self.0
            .extend(unplaced.into_iter().map(|id| (id, unknown.clone())));

        let mut seen: HashMap<Branch, u32> = HashMap::new();
        for branch in self.0.values_mut() {
            let earlier = seen.entry(branch.clone()).or_default();
            branch.index = *earlier;
            *earlier += 1;
        }
        let table: BranchTable = self.0.values().cloned().collect();
        let last = self.0.last_key_value().map_or(0, |(id, _)| id.0);
        let mut new_ids = vec![None; last as usize + 1];
        for (id, branch) in &self.0 {
            new_ids[id.0 as usize] = table.id_of(branch);
        }
        let sets = trials
            .par_iter_mut()
            .filter_map(|trial| trial.branches.as_mut());
        sets.for_each(|set| {
            let mut ids: Vec<BranchId> =
                set.iter().filter_map(|id| new_ids[id.0 as usize]).collect();
            ids.sort_unstable();
            *set = ids.into_iter().collect();
        });
        table
    }
}

/// A visitor, because a map would let an id that is given twice pass in silence.
struct PlacesVisitor;

impl<'de> Visitor<'de> for PlacesVisitor {
    type Value = BranchPlaces;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object such as {"1": "File:src/main.c Line:12"}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<BranchPlaces, A::Error> {
        let mut places = BTreeMap::new();
        while let Some(key) = entries.next_key::<String>()? {
            let id = parse_id(key.trim().as_bytes()).ok_or_else(|| {
                let most = limits::BRANCH_ID;
                A::Error::custom(format!(
                    "{} is not a branch id from 0 to {most}",
                    quoted(&key)
                ))
            })?;
            let Some(place) = entries.next_value::<Option<String>>()? else {
                continue;
            };
            let branch = parse_place(&place).ok_or_else(|| {
                A::Error::custom(format!(
                    "branch {key} has the place {}, which is not like \"File:src/main.c Line:12\"",
                    quoted(&place)
                ))
            })?;
            ImportFault::limit(places.len() + 1, limits::BRANCHES, "branches")
                .map_err(A::Error::custom)?;
            if places
                .insert(id, branch.clone())
                .is_some_and(|first| first != branch)
            {
                return Err(A::Error::custom(format!("branch {key} has a second place")));
            }
        }
        Ok(BranchPlaces(places))
    }
}

fn parse_place(place: &str) -> Option<Branch> {
    let (file, rest) = place.trim().strip_prefix("File:")?.rsplit_once(" Line:")?;
    let (line, function) = rest.split_once(" Function:").unwrap_or((rest, ""));
    Some(Branch {
        file: Arc::from(file.trim()),
        line: line.trim().parse().ok()?,
        function: function.into(),
        index: 0,
    })
}

/// Symetra reads a place up to its line, so the function may follow.
pub(super) fn write(table: &BranchTable) -> String {
    let entries = table.iter().map(|(id, branch)| {
        let mut place = format!("File:{} Line:{}", branch.file, branch.line);
        if !branch.function.is_empty() {
            place = format!("{place} Function:{}", branch.function);
        }
        format!("  \"{}\": {}", id.0, serde_json::json!(place))
    });
    format!("{{\n{}\n}}\n", itertools::join(entries, ",\n"))
}
