//! Changes to a test input as what it is: options and operands, files, standard input and objects.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedMutRandom, IndexedRandom, IteratorRandom};
use rand_pcg::Pcg64;

use super::MutationSpec;
use super::bytes::{ByteEditor, Material, letter, number, part_of, token};
use super::parts::{argument_of, free_arguments};
use crate::model::ktest::file_names;
use crate::model::{InputFile, TestInput};
use crate::space::{SeedPart, symbolic_length};

const MOST_ARGUMENTS: usize = 24;
const MOST_FILES: usize = 3;
/// How many changes one mutant gets.
const STACKS: [usize; 8] = [1, 1, 1, 1, 2, 2, 3, 6];
/// How far an operator's record can move its weight, up or down.
const GREATEST_BIAS: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    AddOption,
    AddOperand,
    SpliceArguments,
    DropArgument,
    MoveArgument,
    EditArgument,
    AddFile,
    EditFile,
    EditStdin,
    EditObject,
}

impl Operator {
    /// Each with its weight before it has a record.
    const ALL: [(Self, f64); 10] = [
        (Self::AddOption, 3.0),
        (Self::AddOperand, 1.0),
        (Self::SpliceArguments, 2.0),
        (Self::DropArgument, 1.0),
        (Self::MoveArgument, 0.3),
        (Self::EditArgument, 5.0),
        (Self::AddFile, 0.5),
        (Self::EditFile, 3.0),
        (Self::EditStdin, 3.0),
        (Self::EditObject, 10.0),
    ];
}

#[derive(Clone, Copy, Default)]
struct OperatorRecord {
    uses: f64,
    gain: f64,
}

/// Makes mutants, and learns which operators this target responds to.
pub(super) struct Mutator<'a> {
    spec: &'a MutationSpec,
    editor: ByteEditor,
    records: [OperatorRecord; Operator::ALL.len()],
}

impl<'a> Mutator<'a> {
    pub fn new(spec: &'a MutationSpec) -> Self {
        Self {
            spec,
            editor: ByteEditor::new(spec.random_seed),
            records: Default::default(),
        }
    }

    /// Returns the operators that it used.
    pub fn mutate(
        &mut self,
        input: &mut TestInput,
        material: Material,
        rng: &mut Pcg64,
    ) -> Vec<Operator> {
        let mut used = Vec::new();
        for _ in 0..*STACKS.choose(rng).unwrap_or(&1) {
            let free = free_arguments(input, &self.spec.fixed);
            let weight = |&(operator, prior): &(Operator, f64)| match self
                .applies(operator, input, &free, material)
            {
                true => prior * self.bias(operator),
                false => 0.0,
            };
            if let Ok(&(operator, _)) = Operator::ALL.choose_weighted(rng, weight) {
                self.apply(operator, input, &free, material, rng);
                used.push(operator);
            }
        }
        used
    }

    pub fn credit(&mut self, used: &[Operator], gain: f64) {
        for operator in used {
            let record = &mut self.records[*operator as usize];
            record.uses += 1.0 / used.len() as f64;
            record.gain += gain / used.len() as f64;
        }
    }

    /// Its gain for each use against that of all, as if it had begun with an average gain of 1.
    fn bias(&self, operator: Operator) -> f64 {
        let total =
            |figure: fn(&OperatorRecord) -> f64| 1.0 + self.records.iter().map(figure).sum::<f64>();
        let usual = total(|it| it.gain) / total(|it| it.uses);
        let OperatorRecord { uses, gain } = self.records[operator as usize];
        ((gain + 1.0) / (usual * uses + 1.0)).clamp(1.0 / GREATEST_BIAS, GREATEST_BIAS)
    }

    fn applies(
        &self,
        operator: Operator,
        input: &TestInput,
        free: &[usize],
        material: Material,
    ) -> bool {
        let allows = |part| self.spec.parts.contains(&part);
        let has_room = free.len() < MOST_ARGUMENTS;
        let takes_words = allows(SeedPart::Argument);
        match operator {
            Operator::AddOption => {
                has_room
                    && !material.dictionary.options.is_empty()
                    && (takes_words || !self.spec.options.is_empty())
            }
            Operator::AddOperand => has_room && takes_words,
            Operator::SpliceArguments => has_room && !material.partner.arguments.is_empty(),
            Operator::DropArgument | Operator::EditArgument => !free.is_empty(),
            Operator::MoveArgument => free.len() > 1,
            Operator::AddFile => has_room && allows(SeedPart::File),
            Operator::EditFile => !input.files.is_empty(),
            Operator::EditStdin => allows(SeedPart::Stdin) || input.stdin.is_some(),
            Operator::EditObject => !input.objects.is_empty(),
        }
    }

    fn apply(
        &mut self,
        operator: Operator,
        input: &mut TestInput,
        free: &[usize],
        material: Material,
        rng: &mut Pcg64,
    ) {
        let first = free.first().copied().unwrap_or(input.arguments.len());
        let end = free.last().map_or(first, |last| last + 1);
        let anywhere = rng.random_range(first..=end);
        let any = free.choose(rng).copied().unwrap_or_default();
        let (place, words) = match operator {
            // Some targets read options only before their operands.
            Operator::AddOption if rng.random() => (first, self.option(input, material, rng)),
            Operator::AddOption => (anywhere, self.option(input, material, rng)),
            Operator::AddOperand => (
                anywhere.max(rng.random_range(first..=end)),
                vec![argument_of(self.value(input, material, rng))],
            ),
            Operator::SpliceArguments => (anywhere, self.partners_arguments(input, material, rng)),
            Operator::AddFile => (end, vec![file_for(input, material, rng)]),
            Operator::MoveArgument => (anywhere.min(end - 1), vec![input.arguments.remove(any)]),
            Operator::DropArgument => return drop(input.arguments.remove(any)),
            Operator::EditArgument => return self.edit_argument(input, any, material, rng),
            Operator::EditFile => {
                let file = input.files.values_mut().choose(rng);
                return file
                    .into_iter()
                    .for_each(|it| self.editor.change(&mut it.contents, material, rng));
            }
            Operator::EditStdin => {
                let stdin = input.stdin.get_or_insert_with(|| InputFile::regular([]));
                return self.editor.change(&mut stdin.contents, material, rng);
            }
            Operator::EditObject => return self.edit_object(input, material, rng),
        };
        input.arguments.splice(place..place, words);
    }

    fn edit_argument(
        &mut self,
        input: &mut TestInput,
        index: usize,
        material: Material,
        rng: &mut Pcg64,
    ) {
        let mut bytes = input.arguments[index].as_bytes().to_vec();
        // The name of an option seldom survives a change.
        let kept = match bytes[..] {
            _ if rng.random_bool(0.15) => 0,
            [b'-', b'-', ..] => {
                if !bytes.contains(&b'=') {
                    bytes.push(b'=');
                }
                memchr::memchr(b'=', &bytes).map_or(0, |sign| sign + 1)
            }
            [b'-', _, ..] => 2,
            _ => 0,
        };
        let mut value = bytes.split_off(kept);
        match rng.random_bool(0.15) {
            true => value = self.value(input, material, rng),
            false => self.editor.change(&mut value, material, rng),
        }
        input.arguments[index] = argument_of([bytes, value].concat());
    }

    /// A harness takes an object only at its own size.
    fn edit_object(&mut self, input: &mut TestInput, material: Material, rng: &mut Pcg64) {
        if let Some(object) = input.objects.choose_mut(rng) {
            let size = object.bytes.len();
            self.editor.change(&mut object.bytes, material, rng);
            object.bytes.resize(size, 0);
        }
    }

    /// The words of one of the target's options. Its value is the listed one, or a new one.
    fn option(&self, input: &mut TestInput, material: Material, rng: &mut Pcg64) -> Vec<OsString> {
        let option = material
            .dictionary
            .options
            .choose(rng)
            .map_or("", String::as_str);
        let words = option
            .split_whitespace()
            .enumerate()
            .map(|(position, word)| {
                let name = match word.split_once('=') {
                    _ if symbolic_length(word).is_some() => Some(""),
                    _ if rng.random() => None,
                    _ if position > 0 => Some(""),
                    Some((name, _)) => Some(&word[..=name.len()]),
                    None => None,
                };
                match name {
                    Some(name) => {
                        argument_of([name.as_bytes(), &self.value(input, material, rng)].concat())
                    }
                    None => word.into(),
                }
            });
        words.collect()
    }

    /// What an operand or an option's value might be.
    fn value(&self, input: &mut TestInput, material: Material, rng: &mut Pcg64) -> Vec<u8> {
        match rng.random_range(0..10) {
            0..3 => number(rng).into(),
            3..6 => token(material, true, rng),
            6 if self.spec.parts.contains(&SeedPart::File) => {
                file_for(input, material, rng).as_bytes().into()
            }
            6..8 => part_of(material.partner, rng)
                .iter()
                .take(256)
                .copied()
                .collect(),
            _ => (0..rng.random_range(1..4)).map(|_| letter(rng)).collect(),
        }
    }

    /// A few of them in a row. The files that they name come along.
    fn partners_arguments(
        &self,
        input: &mut TestInput,
        material: Material,
        rng: &mut Pcg64,
    ) -> Vec<OsString> {
        let partner = material.partner;
        let free = free_arguments(partner, &self.spec.fixed);
        let chosen = free
            .iter()
            .skip(rng.random_range(0..free.len().max(1)))
            .take(rng.random_range(1..=3));
        let words = chosen
            .map(|index| partner.arguments[*index].clone())
            .collect_vec();
        for (name, file) in words
            .iter()
            .filter_map(|it| partner.files.get_key_value(it))
        {
            input.files.insert(name.clone(), file.clone());
        }
        words
    }
}

/// The name of one of the input's files, or of a new one with a part of the partner in it.
fn file_for(input: &mut TestInput, material: Material, rng: &mut Pcg64) -> OsString {
    let known = input.files.keys().choose(rng).cloned();
    let known = known.filter(|_| input.files.len() >= MOST_FILES || rng.random());
    known.unwrap_or_else(|| {
        let name = file_names()
            .find(|it| !input.files.contains_key(it))
            .unwrap_or_else(|| "A".into());
        input.files.insert(
            name.clone(),
            InputFile::regular(part_of(material.partner, rng)),
        );
        name
    })
}
