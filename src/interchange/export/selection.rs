//! A few tests that together cover all that the campaign's tests cover.

use super::Unavailable;
use crate::coverage::greedy_cover;
use crate::model::{TestId, TestRecord};

/// The tests to export, chosen before their bytes are fetched.
pub struct TestSuite(pub(super) Vec<SuiteMember>);

pub(super) struct SuiteMember {
    pub test: TestRecord,
    /// The branches that it adds to the members before it.
    pub gain: u32,
}

impl TestSuite {
    /// The greedy cover in its order, then the test of each bug.
    pub fn choose(tests: &[TestRecord]) -> Result<Self, Unavailable> {
        let picks = greedy_cover(tests.iter().map(|test| &test.branches));
        let cover = picks.iter().map(|pick| SuiteMember {
            test: tests[pick.index].clone(),
            gain: pick.gain,
        });
        let bugs = tests
            .iter()
            .enumerate()
            .filter(|(index, test)| test.found_bug && picks.iter().all(|pick| pick.index != *index))
            .map(|(_, test)| SuiteMember {
                test: test.clone(),
                gain: 0,
            });
        let members: Vec<SuiteMember> = cover.chain(bugs).collect();
        if members.is_empty() {
            Err(Unavailable::Tests)
        } else {
            Ok(Self(members))
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = TestId> {
        self.0.iter().map(|member| member.test.id)
    }

    /// How many branches they cover together.
    pub fn acc(&self) -> u32 {
        self.0.iter().map(|member| member.gain).sum()
    }

    /// A table of the tests. `paths` follows [`Self::ids`].
    pub(super) fn index<'a>(&self, paths: impl IntoIterator<Item = &'a String>) -> String {
        let mut index = "File,Trial,Coverage,Added,Accumulated Coverage,Bug\n".to_owned();
        let mut acc = 0;
        for (SuiteMember { test, gain }, path) in self.0.iter().zip(paths) {
            acc += gain;
            let trial = test
                .trial
                .map_or(test.origin.test_noun().to_owned(), |it| it.to_string());
            let (coverage, bug) = (test.branches.len(), test.found_bug);
            index += &format!("{path},{trial},{coverage},{gain},{acc},{bug}\n");
        }
        index
    }
}
