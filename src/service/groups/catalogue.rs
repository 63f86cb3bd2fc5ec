//! A campaign's groups, built in and saved, and the rules for their names.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::groups::GroupRule;
use crate::service::{Result, ServiceError};
use crate::store::{SavedGroup, SavedGroupId};

/// The matrix of groups has a cell for every pair.
const MOST_GROUPS: usize = 100;
const LONGEST_NAME: usize = 80;

const BUILT_IN: [(&str, &str, GroupRule); 4] = [
    ("all", "All", GroupRule::All),
    ("top", "Top 10%", GroupRule::Top { percent: 10 }),
    ("bottom", "Bottom 10%", GroupRule::Bottom { percent: 10 }),
    ("failed", "Failed", GroupRule::Failed),
];

/// `all`, `top`, `bottom` or `failed`, or the number of a saved group.
#[derive(
    Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, derive_more::Display,
)]
pub struct GroupId(pub String);

#[derive(Clone, Debug)]
pub struct Entry {
    pub id: GroupId,
    /// Absent for a built-in group.
    pub saved: Option<SavedGroupId>,
    pub name: String,
    pub rule: GroupRule,
}

impl From<SavedGroup> for Entry {
    fn from(SavedGroup { id, name, rule }: SavedGroup) -> Self {
        Self {
            id: GroupId(id.to_string()),
            saved: Some(id),
            name,
            rule,
        }
    }
}

pub struct Catalogue(Vec<Entry>);

impl Catalogue {
    pub fn new(saved: Vec<SavedGroup>) -> Self {
        let built_in = BUILT_IN.map(|(id, name, rule)| Entry {
            id: GroupId(id.to_owned()),
            saved: None,
            name: name.to_owned(),
            rule,
        });
        Self(itertools::chain(built_in, saved.into_iter().map(Entry::from)).collect())
    }

    pub fn into_entries(self) -> Vec<Entry> {
        self.0
    }

    pub fn find(&self, id: &GroupId) -> Result<&Entry> {
        self.0.iter().find(|entry| entry.id == *id).ok_or_else(|| {
            ServiceError::NotFound(format!("there is no group {id}; it may have been deleted"))
        })
    }

    /// Takes a group out, to change or delete it.
    pub fn take_saved(&mut self, id: &GroupId) -> Result<SavedGroup> {
        let Entry {
            saved, name, rule, ..
        } = self.find(id)?.clone();
        let saved = saved.ok_or_else(|| {
            ServiceError::Invalid(format!(
                "{name} is built in, and cannot be renamed or deleted"
            ))
        })?;
        self.0.retain(|entry| entry.id != *id);
        Ok(SavedGroup {
            id: saved,
            name,
            rule,
        })
    }

    pub fn check_room(&self) -> Result<()> {
        if self.0.len() >= MOST_GROUPS {
            return Err(ServiceError::Conflict(format!(
                "a campaign has at most {MOST_GROUPS} groups; delete some first"
            )));
        }
        Ok(())
    }

    /// The name as it is stored, if a group may take it.
    pub fn check_name(&self, name: &str) -> Result<String> {
        let name = name.trim();
        let complaint = if !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            format!("a group's name has 1 to {LONGEST_NAME} characters")
        } else if name.contains(char::is_control) {
            "a group's name is one line of text".to_owned()
        } else if name.chars().all(|letter| letter.is_ascii_digit()) {
            format!("the name {name} would be taken for a group's id; add a word to it")
        } else if self.is_taken(name) {
            format!("there is a group named {name} already")
        } else {
            return Ok(name.to_owned());
        };
        Err(ServiceError::Invalid(complaint))
    }

    /// `stem`, cut to fit, and with a number if it needs one.
    pub fn free_name(&self, stem: &str) -> String {
        const ROOM_FOR_NUMBER: usize = 4;
        let letters = stem.chars().filter(|letter| !letter.is_control());
        let stem: String = letters.take(LONGEST_NAME - ROOM_FOR_NUMBER).collect();
        self.check_name(&stem)
            .unwrap_or_else(|_| self.first_free(&stem, 2))
    }

    pub fn numbered_name(&self, stem: &str) -> String {
        self.first_free(stem, 1)
    }

    fn first_free(&self, stem: &str, mut number: u32) -> String {
        loop {
            let name = format!("{stem} {number}");
            if !self.is_taken(&name) {
                return name;
            }
            number += 1;
        }
    }

    /// The command line takes an id or a name in any case, so no two of them may look alike.
    fn is_taken(&self, name: &str) -> bool {
        let mut words = self.0.iter().flat_map(|entry| [&entry.name, &entry.id.0]);
        words.any(|word| word.eq_ignore_ascii_case(name))
    }
}
