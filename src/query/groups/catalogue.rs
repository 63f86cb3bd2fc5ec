//! A campaign's groups, built in and saved, and the rules for their names.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::groups::GroupRule;
use crate::model::ErrorClass;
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

type Result<T> = std::result::Result<T, GroupError>;

#[derive(Debug, thiserror::Error)]
pub enum GroupError {
    #[error("there is no group {0}; it may have been deleted")]
    Unknown(GroupId),
    #[error("{0} is built in, and cannot be renamed or deleted")]
    BuiltIn(String),
    #[error("a campaign has at most {MOST_GROUPS} groups; delete some first")]
    TooMany,
    #[error("a merge takes two or more different groups")]
    TooFewToMerge,
    #[error("a group's name has 1 to {LONGEST_NAME} characters")]
    NameLength,
    #[error("a group's name is one line of text")]
    NameNotOneLine,
    #[error("the name {0} would be taken for a group's id; add a word to it")]
    NameIsANumber(String),
    #[error("there is a group named {0} already")]
    NameTaken(String),
}

impl GroupError {
    pub fn class(&self) -> ErrorClass {
        match self {
            Self::Unknown(_) => ErrorClass::NotFound,
            Self::TooMany => ErrorClass::Conflict,
            _ => ErrorClass::Invalid,
        }
    }
}

#[derive(Clone, Debug)]
pub struct CatalogueEntry {
    pub id: GroupId,
    /// Absent for a built-in group.
    pub saved: Option<SavedGroupId>,
    pub name: String,
    pub rule: GroupRule,
}

impl From<SavedGroup> for CatalogueEntry {
    fn from(SavedGroup { id, name, rule }: SavedGroup) -> Self {
        Self {
            id: GroupId(id.to_string()),
            saved: Some(id),
            name,
            rule,
        }
    }
}

pub struct Catalogue(Vec<CatalogueEntry>);

impl Catalogue {
    pub fn new(saved: Vec<SavedGroup>) -> Self {
        let built_in = BUILT_IN.map(|(id, name, rule)| CatalogueEntry {
            id: GroupId(id.to_owned()),
            saved: None,
            name: name.to_owned(),
            rule,
        });
        Self(itertools::chain(built_in, saved.into_iter().map(CatalogueEntry::from)).collect())
    }

    pub fn into_entries(self) -> Vec<CatalogueEntry> {
        self.0
    }

    pub fn find(&self, id: &GroupId) -> Result<&CatalogueEntry> {
        self.0
            .iter()
            .find(|entry| entry.id == *id)
            .ok_or_else(|| GroupError::Unknown(id.clone()))
    }

    /// Takes a group out, to change or delete it.
    pub fn take_saved(&mut self, id: &GroupId) -> Result<SavedGroup> {
        let CatalogueEntry {
            saved, name, rule, ..
        } = self.find(id)?.clone();
        let saved = saved.ok_or_else(|| GroupError::BuiltIn(name.clone()))?;
        self.0.retain(|entry| entry.id != *id);
        Ok(SavedGroup {
            id: saved,
            name,
            rule,
        })
    }

    pub fn check_room(&self) -> Result<()> {
        if self.0.len() >= MOST_GROUPS {
            return Err(GroupError::TooMany);
        }
        Ok(())
    }

    /// The name as it is stored, if a group may take it.
    pub fn check_name(&self, name: &str) -> Result<String> {
        let name = name.trim();
        if !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            Err(GroupError::NameLength)
        } else if name.contains(char::is_control) {
            Err(GroupError::NameNotOneLine)
        } else if name.chars().all(|letter| letter.is_ascii_digit()) {
            Err(GroupError::NameIsANumber(name.to_owned()))
        } else if self.is_taken(name) {
            Err(GroupError::NameTaken(name.to_owned()))
        } else {
            Ok(name.to_owned())
        }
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
