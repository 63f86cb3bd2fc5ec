//! The graph of a small program, built by GCC and clang, against runs of that program.

use std::fs;
use std::process::Command;

use itertools::Itertools;
use kleetune::coverage::{BranchSet, FunctionFlow, Meter};
use kleetune::program::bitcode::BitcodeFile;
use kleetune::program::{FlowGap, GapEntrance, GapMap, ProgramGraph, Requirement};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

use crate::support::{scratch, succeed};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/gaps");

struct Built {
    folder: tempfile::TempDir,
    meter: Meter,
    graph: ProgramGraph,
}

impl Built {
    fn of(sources: &[&str], clang_flags: &str) -> Self {
        let folder = scratch();
        let run = |words: String| {
            let mut words = words.split_whitespace();
            succeed(
                Command::new(words.next().unwrap())
                    .args(words)
                    .current_dir(&folder),
            );
        };
        for entry in fs::read_dir(SOURCES).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
        let with_ending = |ending| sources.iter().map(|it| format!("{it}.{ending}")).join(" ");
        run(format!(
            "cc -g -O0 --coverage {} -o program",
            with_ending("c")
        ));
        run(format!(
            "clang-14 -g {clang_flags} -emit-llvm -c {}",
            with_ending("c")
        ));
        run(format!("llvm-link-14 {} -o program.bc", with_ending("bc")));

        let binary = folder.path().join("program");
        let meter = Meter::for_binary(&binary, None).unwrap();
        let flows = FunctionFlow::all_in(&binary, meter.table())
            .unwrap()
            .unwrap();
        let code = BitcodeFile::read(&binary.with_extension("bc"))
            .unwrap()
            .code()
            .unwrap();
        let graph = ProgramGraph::new(&flows, &code);
        Self {
            folder,
            meter,
            graph,
        }
    }

    /// What it prints, and what it covers.
    fn run(&self, arguments: &[&str]) -> (Vec<u8>, BranchSet) {
        let counters = self.folder.path().join("counters");
        let mut command = Command::new(self.folder.path().join("program"));
        let output = command
            .args(arguments)
            .envs(self.meter.environment(&counters))
            .output();
        (
            output.unwrap().stdout,
            self.meter.collect(&counters).unwrap().unwrap(),
        )
    }

    /// The branches of each path through a program that decides as `choices.h` says.
    fn every_path(&self) -> Vec<BranchSet> {
        let (mut paths, mut digits) = (Vec::new(), Vec::new());
        loop {
            digits.resize(32, b'0');
            let (ways, branches) = self.run(&[str::from_utf8(&digits).unwrap()]);
            paths.push(branches);
            let Some(last) = (0..ways.len()).rfind(|&at| digits[at] + 1 < ways[at]) else {
                return paths;
            };
            digits[last] += 1;
            digits.truncate(last + 1);
        }
    }
}

#[test]
#[ignore = "needs clang-14"]
fn what_lies_behind_a_gap_is_what_no_run_covers_without_passing_it() {
    for flags in ["-O0", "-O1 -Xclang -disable-llvm-passes"] {
        let built = Built::of(&["choices", "elsewhere"], flags);
        let (paths, table) = (built.every_path(), built.meter.table());
        let all = BranchSet::union_of(&paths);
        assert_eq!(all.len() as usize, table.len());
        let names = |set: &BranchSet| set.iter().map(|it| table.get(it).unwrap()).collect_vec();

        let mut random = Pcg64::seed_from_u64(1);
        let pairs =
            (0..100).map(|round| BranchSet::union_of(paths.sample(&mut random, 2 + round % 5)));
        let (mut calls, mut largest) = (0, 0);
        for covered in paths.iter().cloned().chain(pairs) {
            let map = GapMap::new(&built.graph, &covered);
            assert_eq!(map.gaps.is_empty(), covered == all);
            let promise = map.promise();
            for (gap, shared) in map.gaps.iter().zip(map.counts_shared()) {
                assert!(gap.behind.len() as u32 + shared <= map.count_beyond(gap));
                assert!(
                    gap.beside
                        .iter()
                        .all(|it| promise[it] as usize >= gap.all_branches().count())
                );
                let entrance = match gap.entrance {
                    GapEntrance::Ways(_) => gap.branches.iter().copied().collect(),
                    GapEntrance::Pointer { .. } => {
                        calls += 1;
                        table.at(
                            &built.graph.functions[built.graph.blocks[gap.target].function].name,
                        )
                    }
                };
                let avoiding = paths.iter().filter(|path| (*path & &entrance).is_empty());
                let expected = &all - &BranchSet::union_of(avoiding);
                let found = gap.all_branches().collect();
                assert_eq!(
                    names(&found),
                    names(&expected),
                    "behind {:?}",
                    names(&entrance)
                );
                assert!(
                    gap.beside.iter().all(|&it| covered.contains(it)) && !gap.beside.is_empty()
                );
                largest = largest.max(gap.behind.len());
            }
        }
        assert!(calls > 0 && largest >= 7, "{calls} {largest}");
    }
}

#[test]
#[ignore = "needs clang-14"]
fn a_gap_says_what_its_condition_requires() {
    let built = Built::of(&["needs"], "-O1 -Xclang -disable-llvm-passes");
    let covered = built.run(&["-q", "plain"]).1;
    let map = GapMap::new(&built.graph, &covered);
    let line_of = |mark: &str| {
        let mut lines = (1..).zip(include_str!("needs.c").lines());
        lines
            .find(|(_, text)| text.ends_with(&format!("/* {mark} */")))
            .unwrap()
            .0
    };
    let gap_at = |mark| {
        let line = |gap: &FlowGap| built.meter.table().get(gap.id().unwrap()).unwrap().line;
        map.gaps
            .iter()
            .position(|gap| line(gap) == line_of(mark))
            .unwrap()
    };
    let option = |names: &[&str], takes_value| Requirement::Option {
        names: names.iter().map(|&it| it.to_owned()).collect(),
        takes_value,
    };

    for (mark, expected) in [
        ("verbose", option(&["-v", "--verbose"], false)),
        ("style", option(&["--style"], true)),
        ("wide", option(&["-w"], true)),
        (
            "tracing",
            Requirement::Constant {
                variable: "tracing".to_owned(),
            },
        ),
        ("home", Requirement::Environment("NEEDS_HOME".to_owned())),
        ("memory", Requirement::Failure("malloc".to_owned())),
        ("word", Requirement::Text("open sesame".to_owned())),
        ("length", Requirement::Length(40)),
        ("count", Requirement::Arguments(7)),
        ("check", Requirement::FailedCheck),
    ] {
        assert_eq!(map.requirement(gap_at(mark)), Some(expected), "{mark}");
    }
    assert_eq!(map.requirement(gap_at("arithmetic")), None);
    assert_eq!(map.requirement(gap_at("spare")), None);
    let Some(Requirement::Assignment { line, gap, .. }) = map.requirement(gap_at("magic")) else {
        panic!("the flag's assignment is not named");
    };
    assert_eq!(
        (line.line, gap),
        (line_of("arithmetic") + 1, Some(gap_at("arithmetic")))
    );
}
