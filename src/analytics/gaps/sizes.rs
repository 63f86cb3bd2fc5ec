//! How large a campaign's inputs are.

use std::sync::Arc;

use crate::model::{FinishedTrial, TestInput};
use crate::program::Requirement;
use crate::space::{Input, Value};

/// The largest of some inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InputSizes {
    /// Of any one argument, file or stream.
    pub bytes: u32,
    pub arguments: u32,
}

impl InputSizes {
    pub fn of_test(input: &TestInput) -> Self {
        let arguments = input.arguments.iter().map(|it| it.len());
        let files = input.files.values().chain(&input.stdin);
        let objects = input.objects.iter().map(|it| it.bytes.len());
        let sizes = arguments
            .chain(files.map(|it| it.contents.len()))
            .chain(objects);
        Self {
            bytes: sizes.max().unwrap_or(0) as u32,
            arguments: input.arguments.len() as u32,
        }
    }

    /// The largest of both.
    pub fn with(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.max(other.bytes),
            arguments: self.arguments.max(other.arguments),
        }
    }

    /// What the trials' `sym-*` values allow. `fixed` are the space's fixed options, and `given` is
    /// the number of the target's own arguments.
    pub fn of_trials<'a>(
        trials: &'a [Arc<FinishedTrial>],
        fixed: impl Iterator<Item = (&'a str, &'a Value)> + Clone,
        given: usize,
    ) -> Self {
        let mut largest = Self::default();
        for trial in trials {
            let mut arguments = given as u32;
            for (name, value) in trial.configuration.iter().chain(fixed.clone()) {
                let Some(input) = Input::named(name) else {
                    continue;
                };
                for item in value.items() {
                    let text = item.to_string();
                    let number = |at| text.split(' ').nth_back(at)?.parse().ok();
                    let bytes = number(0).filter(|_| input.has_size());
                    largest.bytes = largest.bytes.max(bytes.unwrap_or(0));
                    arguments += match input {
                        Input::SymArgs => number(1).unwrap_or(0),
                        Input::Option => text.split(' ').count() as u32,
                        Input::SymArg | Input::Arg | Input::ArgAfter => 1,
                        _ => 0,
                    };
                }
            }
            largest.arguments = largest.arguments.max(arguments);
        }
        largest
    }

    /// The size that a requirement asks for, if there are inputs and none so large.
    pub fn lacking_for(self, requirement: &Requirement) -> Option<u32> {
        let needed = match requirement {
            Requirement::Text(text) => text.len() as u32,
            Requirement::Length(bytes) => *bytes,
            _ => return None,
        };
        (self.bytes > 0 && needed > self.bytes).then_some(needed)
    }
}
