//! From the lines that a user or an analyser names, to goals that both builds can be held to.

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;

use itertools::Itertools;

use super::sarif::SarifResult;
use crate::coverage::{LineTable, SourceLocation, SourceMismatch, source_named};
use crate::model::reach::ReachGoal;
use crate::program::reach::{EntryRefusal, ReachModule, ReachProgram};
use crate::space::did_you_mean;

#[derive(Debug, thiserror::Error)]
pub enum GoalError {
    #[error("{file} {cause}")]
    File { file: String, cause: SourceMismatch },
    #[error("{place} has no code{}", next.map(|it| format!("; the next line with code is {it}")).unwrap_or_default())]
    NoCode {
        place: SourceLocation,
        next: Option<u32>,
    },
    #[error("the bitcode has no function named {name}{hint}")]
    NoFunction { name: String, hint: String },
    #[error("cannot start at {name}: {cause}")]
    Entry { name: String, cause: EntryRefusal },
    #[error("cannot start at {name}: {cause}")]
    NoBitcode { name: String, cause: String },
    #[error("the warning names no file and line")]
    NoPlace,
}

pub struct GoalFinder<'a> {
    /// Or else why the bitcode cannot be read.
    program: Result<&'a ReachProgram, &'a dyn Error>,
    lines: &'a LineTable,
    sources: &'a [Arc<str>],
    main: &'a str,
    /// The function that the user wants to start at.
    from: Option<&'a str>,
    files: RefCell<HashMap<String, Result<Arc<str>, SourceMismatch>>>,
    entries: HashMap<&'a str, Result<(), EntryRefusal>>,
}

impl<'a> GoalFinder<'a> {
    pub fn new(
        program: Result<&'a ReachProgram, &'a dyn Error>,
        lines: &'a LineTable,
        sources: &'a [Arc<str>],
        main: &'a str,
        from: Option<&'a str>,
    ) -> Result<Self, GoalError> {
        let mut finder = Self {
            program,
            lines,
            sources,
            main,
            from,
            files: RefCell::default(),
            entries: HashMap::new(),
        };
        finder.chosen_function(&[])?;
        Ok(finder)
    }

    pub fn of_line(&mut self, place: &SourceLocation) -> Result<ReachGoal, GoalError> {
        self.goal(place, &[])
    }

    /// Whatever is wrong with a warning is its own obstacle.
    pub fn of_warning(
        &mut self,
        SarifResult {
            warning,
            place,
            flow,
        }: SarifResult,
    ) -> ReachGoal {
        let found = place
            .as_ref()
            .ok_or(GoalError::NoPlace)
            .and_then(|it| self.goal(it, &flow));
        let mut goal = found.unwrap_or_else(|error| ReachGoal {
            place: place.unwrap_or_default(),
            route: Vec::new(),
            function: None,
            warning: None,
            obstacle: Some(error.to_string()),
        });
        if self.from.is_none() && goal.obstacle.is_none() {
            let first = self
                .program
                .as_ref()
                .ok()
                .and_then(|it| it.first_function(&goal.route));
            let first = first.filter(|it| *it != self.main && self.check_entry(it).is_ok());
            goal.function = first.map(str::to_owned);
        }
        goal.warning = Some(warning);
        goal
    }

    fn goal(
        &mut self,
        place: &SourceLocation,
        flow: &[SourceLocation],
    ) -> Result<ReachGoal, GoalError> {
        let last = self.located(place)?;
        let obstacle = match &self.program {
            Ok(program) if program.has_code(&last) => None,
            Ok(_) => Some("the bitcode has no code for this line".to_owned()),
            Err(cause) => Some(cause.to_string()),
        };
        let route = self.route(flow, &last);
        Ok(ReachGoal {
            place: SourceLocation {
                line: place.line,
                ..last
            },
            function: self.chosen_function(&route)?.map(str::to_owned),
            route,
            warning: None,
            obstacle,
        })
    }

    /// The line as the native build has it. GCC has a function's first code where its body opens.
    fn located(&self, place: &SourceLocation) -> Result<SourceLocation, GoalError> {
        let mut files = self.files.borrow_mut();
        let file = files
            .entry(place.file.clone())
            .or_insert_with(|| source_named(&place.file, self.sources));
        let file = file.clone().map_err(|cause| GoalError::File {
            file: place.file.clone(),
            cause,
        })?;
        let own = SourceLocation {
            file: file.to_string(),
            line: place.line,
        };
        let opening = self
            .program
            .as_ref()
            .ok()
            .and_then(|it| it.opening_after(&own));
        let candidates = [own.line].into_iter().chain(opening);
        let mut candidates = candidates.map(|line| SourceLocation {
            line,
            ..own.clone()
        });
        let found = candidates.find(|it| !self.lines.addresses(it).is_empty());
        found.ok_or_else(|| GoalError::NoCode {
            place: place.clone(),
            next: self.lines.next_with_code(&own),
        })
    }

    /// Of a flow, the steps that both builds can show, and whose order is not a compiler's choice.
    fn route(&self, flow: &[SourceLocation], last: &SourceLocation) -> Vec<SourceLocation> {
        // Where KLEE cannot be sent, only the native build has a say.
        let program = self.program.ok().filter(|it| it.has_code(last));
        let steps = flow.iter().filter_map(|step| self.located(step).ok());
        let steps = steps.filter(|step| program.is_none_or(|it| it.has_code(step)));
        let steps = steps.chain([last.clone()]).dedup().collect_vec();
        let is_telling = |&position: &usize| {
            let (Some(program), Some(next)) = (program, steps.get(position + 1)) else {
                return true;
            };
            let step = &steps[position];
            // No statement begins where a call returns.
            let is_return = position > 0 && program.calls(step, &steps[position - 1]);
            !(is_return || step.line < next.line && program.run_together(step, next))
        };
        let telling = (0..steps.len())
            .filter(is_telling)
            .map(|it| steps[it].clone());
        telling.dedup().tail(ReachModule::MOST_STEPS).collect()
    }

    fn chosen_function(&mut self, route: &[SourceLocation]) -> Result<Option<&'a str>, GoalError> {
        let Some(name) = self.from.map(str::to_owned) else {
            return Ok(None);
        };
        let program = match &self.program {
            Ok(program) => *program,
            Err(cause) => {
                return Err(GoalError::NoBitcode {
                    name,
                    cause: cause.to_string(),
                });
            }
        };
        let Some(function) = program.function_named(&name, route) else {
            let hint = did_you_mean(&name, program.function_names());
            return Err(GoalError::NoFunction { name, hint });
        };
        self.check_entry(function)
            .map_err(|cause| GoalError::Entry { name, cause })?;
        Ok(Some(function))
    }

    fn check_entry(&mut self, function: &'a str) -> Result<(), EntryRefusal> {
        let program = self
            .program
            .as_ref()
            .map_err(|_| EntryRefusal::NoParameters)?;
        let check = || program.check_entry(function);
        self.entries.entry(function).or_insert_with(check).clone()
    }
}
