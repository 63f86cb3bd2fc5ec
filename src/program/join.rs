//! Finds, for what the bitcode does, the function and the block of the native build that do it.
//!
//! The two builds come from different compilers, and share only names and lines. Where a line has
//! several blocks, the order of its calls and conditions tells them apart.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::bitcode::code::{Callee, CodePlace, CodeStep, Deed, ModuleCode};
use super::blocks::StraightBlock;
use crate::coverage::SourceLine;

fn file_name(line: &SourceLine) -> &str {
    line.file.rsplit('/').next().unwrap_or_default()
}

pub(super) fn is_same_line(place: &CodePlace, line: &SourceLine) -> bool {
    place.line == line.line && *place.file == *file_name(line)
}

/// One function of the native build, by its lines.
pub(super) struct FunctionLines<'a> {
    pub name: &'a str,
    files: HashMap<&'a str, BTreeMap<u32, LineBlocks<'a>>>,
}

/// Blocks are given by their positions in the function, in order.
struct LineBlocks<'a> {
    line: &'a SourceLine,
    all: Vec<usize>,
    /// One for each call that the notes show.
    calling: Vec<usize>,
    branching: Vec<usize>,
}

/// Where a step is.
#[derive(Clone)]
pub(super) struct StepPlace<'a> {
    /// It is in one of these. A condition that cannot be told from its neighbours has none.
    pub blocks: Vec<usize>,
    pub line: Option<&'a SourceLine>,
}

impl<'a> FunctionLines<'a> {
    pub fn new(name: &'a str, blocks: &'a [StraightBlock]) -> Self {
        let mut files = HashMap::<_, BTreeMap<_, _>>::new();
        for (position, block) in blocks.iter().enumerate() {
            for line in block.lines.iter().unique() {
                let lines = files.entry(file_name(line)).or_default();
                let on_line = lines.entry(line.line).or_insert_with(|| LineBlocks {
                    line,
                    all: Vec::new(),
                    calling: Vec::new(),
                    branching: Vec::new(),
                });
                on_line.all.push(position);
                let calls = block.calls.iter().filter(|call| *call == line);
                on_line.calling.extend(calls.map(|_| position));
                if block.exits.len() > 1 && block.lines.last() == Some(line) {
                    on_line.branching.push(position);
                }
            }
        }
        Self { name, files }
    }

    /// GCC gives a call within the arguments of another that one's line, which is an earlier one.
    fn at_or_before(&self, place: &CodePlace) -> Option<&LineBlocks<'a>> {
        let lines = self.files.get(&*place.file)?;
        lines.range(..=place.line).next_back().map(|it| it.1)
    }

    /// The place of each step. One without a known line is at the entry.
    /// `is_shown` says whether the notes are sure to show a call of this callee.
    pub fn place(
        &self,
        steps: &[CodeStep],
        is_shown: impl Fn(Callee) -> bool,
    ) -> Vec<StepPlace<'a>> {
        let at_entry = |step: &CodeStep| StepPlace {
            blocks: if matches!(step.deed, Deed::Branch(_)) {
                Vec::new()
            } else {
                vec![0]
            },
            line: None,
        };
        let mut places = steps.iter().map(at_entry).collect_vec();
        let written = steps.iter().enumerate();
        let written = written.filter_map(|(at, step)| Some((step.place.as_ref()?, at)));
        for (place, positions) in written.into_group_map() {
            let Some(on_line) = self.at_or_before(place) else {
                continue;
            };
            let deeds = positions.iter().map(|&at| &steps[at].deed).collect_vec();
            let blocks = on_line.share_out(&deeds, on_line.line.line == place.line, &is_shown);
            for (at, blocks) in positions.into_iter().zip(blocks) {
                let line = Some(on_line.line);
                places[at] = StepPlace { blocks, line };
            }
        }
        places
    }
}

impl LineBlocks<'_> {
    /// The blocks that each of a line's deeds may be in.
    fn share_out(
        &self,
        deeds: &[&Deed],
        is_own_line: bool,
        is_shown: impl Fn(Callee) -> bool,
    ) -> Vec<Vec<usize>> {
        let conditions = deeds
            .iter()
            .filter(|it| matches!(it, Deed::Branch(_)))
            .count();
        let calls = deeds.iter().filter_map(|deed| match deed {
            Deed::Call { callee, .. } => Some(is_shown(*callee)),
            _ => None,
        });
        let calls = calls.collect_vec();
        let conditions_agree = is_own_line && conditions == self.branching.len();
        let (mut conditions_before, mut calls_before) = (0, 0);
        let mut shares = Vec::new();
        for deed in deeds {
            let by_conditions = match conditions_before {
                _ if !conditions_agree || conditions == 0 => self.all.clone(),
                0 => self
                    .all
                    .iter()
                    .copied()
                    .filter(|&it| it <= self.branching[0])
                    .collect(),
                count => self
                    .all
                    .iter()
                    .copied()
                    .filter(|&it| it > self.branching[count - 1])
                    .collect(),
            };
            let by_conditions = if by_conditions.is_empty() {
                self.all.clone()
            } else {
                by_conditions
            };
            shares.push(match deed {
                Deed::Branch(_) => {
                    conditions_before += 1;
                    let own = self.branching.get(conditions_before - 1);
                    own.filter(|_| conditions_agree)
                        .copied()
                        .into_iter()
                        .collect()
                }
                Deed::Call { .. } => {
                    calls_before += 1;
                    let by_calls = self.of_call(&calls, calls_before - 1);
                    by_calls.filter(|_| is_own_line).unwrap_or(by_conditions)
                }
                _ => by_conditions,
            });
        }
        shares
    }

    /// The blocks that one of the line's calls may be in, given which of them the notes must show.
    fn of_call(&self, calls: &[bool], position: usize) -> Option<Vec<usize>> {
        let (before, after) = (&calls[..position], &calls[position + 1..]);
        let shown = |calls: &[bool]| calls.iter().filter(|&&is_shown| is_shown).count();
        let last = self.calling.len().checked_sub(1)?;
        if !calls[position] && calls.len() != self.calling.len() {
            return None;
        }
        let earliest = shown(before).max(last.saturating_sub(after.len()));
        let latest = before.len().min(last.checked_sub(shown(after))?);
        let blocks = self
            .calling
            .get(earliest..=latest)
            .filter(|it| !it.is_empty())?;
        Some(blocks.iter().copied().dedup().collect())
    }
}

/// For each symbol of the bitcode, the position of the native function that it is.
///
/// Linking renames a static function whose name is taken to `NAME.NUMBER`, so the lines decide.
pub(super) fn counterparts(code: &ModuleCode, native: &[FunctionLines]) -> Vec<Option<usize>> {
    let numbered = native.iter().enumerate();
    let by_name: HashMap<_, Vec<_>> = numbered.map(|(at, it)| (it.name, at)).into_group_map();
    let counterpart = |name: &str, steps: &[CodeStep]| {
        let namesakes = by_name
            .get(name)
            .or_else(|| by_name.get(name.split('.').next()?))?;
        let shared_lines = |&candidate: &usize| {
            let places = steps.iter().filter_map(|step| step.place.as_ref());
            let is_shared = |place: &&CodePlace| {
                let near = native[candidate].at_or_before(place);
                near.is_some_and(|it| it.line.line == place.line)
            };
            places.filter(is_shared).count()
        };
        match namesakes[..] {
            [only] => Some(only),
            _ => namesakes.iter().copied().max_by_key(shared_lines),
        }
    };
    let symbols = code.symbols.iter();
    symbols
        .map(|it| counterpart(&it.name, it.steps.as_ref()?))
        .collect()
}
