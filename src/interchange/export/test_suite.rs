//! A few tests that together cover all that the campaign's tests cover.

use super::{ExportedFile, Unavailable};
use crate::coverage::greedy_cover;
use crate::model::{TestId, TestRecord};

/// The tests to export, chosen before their bytes are fetched.
pub struct TestSuite(Vec<Member>);

struct Member {
    test: TestRecord,
    /// The branches that it adds to the members before it.
    gain: u32,
}

impl TestSuite {
    /// The greedy cover in its order, then the first test of each bug.
    pub fn choose(tests: &[TestRecord]) -> Result<Self, Unavailable> {
        let picks = greedy_cover(tests.iter().map(|test| &test.branches));
        let cover = picks.iter().map(|pick| Member {
            test: tests[pick.index].clone(),
            gain: pick.gain,
        });
        let bugs = tests
            .iter()
            .enumerate()
            .filter(|(index, test)| test.found_bug && picks.iter().all(|pick| pick.index != *index))
            .map(|(_, test)| Member {
                test: test.clone(),
                gain: 0,
            });
        let members: Vec<Member> = cover.chain(bugs).collect();
        if members.is_empty() {
            Err(Unavailable::Tests)
        } else {
            Ok(Self(members))
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = TestId> {
        self.0.iter().map(|member| member.test.id)
    }

    /// The tests, named as KLEE names them, and their index. `ktests` follows [`Self::ids`].
    pub fn files(&self, ktests: Vec<Vec<u8>>) -> Vec<ExportedFile> {
        let mut index = "File,Trial,Coverage,Added,Accumulated Coverage,Bug\n".to_owned();
        let mut files = Vec::new();
        let mut acc = 0;
        for ((number, Member { test, gain }), ktest) in (1..).zip(&self.0).zip(ktests) {
            let folder = if *gain == 0 { "bugs/" } else { "" };
            let name = format!("{folder}test{number:06}.ktest");
            acc += gain;
            let (trial, coverage) = (test.trial, test.branches.len());
            index += &format!(
                "{name},{trial},{coverage},{gain},{acc},{}\n",
                test.found_bug
            );
            files.push(ExportedFile::new(name, ktest));
        }
        files.push(ExportedFile::new("index.csv", index));
        files
    }
}
