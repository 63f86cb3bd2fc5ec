//! What can be done about a gap.

use std::path::Path;

use super::view::{Gap, GapAction, GapActionKind};
use crate::analytics::costs::{FunctionCost, SummedLine};
use crate::analytics::gaps::{FileShare, GapCauseKind, InputSizes, enlarging_edits, option_edits};
use crate::analytics::remedies::mends_line;
use crate::coverage::{BranchSet, BranchTable, SourceTree};
use crate::program::Requirement;
use crate::query::remedies::RemedyOffer;
use crate::space::{Edit, Space};
use crate::toolchain::shell_words;

pub(super) struct ActionOffers<'a> {
    pub campaign: &'a str,
    pub data_dir: &'a Path,
    /// As the draft leaves it.
    pub space: &'a Space,
    pub remedies: &'a [RemedyOffer],
    pub table: &'a BranchTable,
    pub covered: &'a BranchSet,
    pub tree: &'a SourceTree<'a>,
    /// What the `sym-*` values of the trials so far allow.
    pub symbolic: InputSizes,
}

impl ActionOffers<'_> {
    /// The most promising first. `branches` are the gap's own and those behind it.
    pub fn for_gap(
        &self,
        gap: &Gap,
        branches: &BranchSet,
        requirement: Option<&Requirement>,
        trouble: Option<(&FunctionCost, &SummedLine)>,
    ) -> Vec<GapAction> {
        let action = |kind: GapActionKind, label: String, edits| GapAction {
            kind,
            label,
            edits,
            command: self.command(kind, gap),
        };
        let editing =
            |kind, label, edits: Vec<Edit>| (!edits.is_empty()).then(|| action(kind, label, edits));
        let lever = match requirement {
            Some(Requirement::Option { names, takes_value }) => editing(
                GapActionKind::Option,
                format!("Add the option {}", names[0]),
                option_edits(self.space, names, *takes_value),
            ),
            Some(requirement) if let Some(bytes) = self.symbolic.lacking_for(requirement) => {
                editing(
                    GapActionKind::Enlarge,
                    format!("Enlarge the symbolic inputs to hold {bytes} bytes"),
                    enlarging_edits(self.space, bytes),
                )
            }
            _ => None,
        };
        let remedy = self.remedy_for(gap, trouble).map(|offer| {
            let remedy = offer.remedy.clone();
            let label = format!("Apply the remedy {}", offer.text);
            action(GapActionKind::Model, label, vec![Edit::Remedy { remedy }])
        });
        let mut example = action(
            GapActionKind::Example,
            "Add an example".to_owned(),
            Vec::new(),
        );
        example.command += &match requirement {
            Some(Requirement::Option { names, .. }) => {
                format!(" {} ARG...", shell_words(&names[..1]))
            }
            _ => " ARG...".to_owned(),
        };
        let focus = editing(
            GapActionKind::Focus,
            "Focus here".to_owned(),
            self.focusing(gap),
        );

        let elsewhere = gap.destination.as_ref().filter(|it| it.place != gap.place);
        let reach = elsewhere.map(|it| {
            action(
                GapActionKind::Reach,
                format!("Reach {}", it.place),
                Vec::new(),
            )
        });

        let is_beyond_inputs = gap.cause.as_ref().is_some_and(|it| {
            use GapCauseKind::{DeadCode, EnvironmentNotSet, ErrorPath};
            matches!(it.kind, DeadCode | EnvironmentNotSet | ErrorPath)
        });
        let share = FileShare::of(&gap.file, self.table, self.covered, branches);
        let has_other_files = (share.branches as usize) < self.table.len();
        let exclude = has_other_files.then(|| {
            let file = self.tree.short_name(&gap.file);
            let label = format!("Exclude {file} ({share}) from the scope");
            action(GapActionKind::Exclude, label, Vec::new())
        });
        let actions = match is_beyond_inputs {
            true if share.is_mostly_the_gap() => vec![exclude, Some(example), reach],
            true => vec![Some(example), reach, exclude],
            false => vec![remedy, lever, Some(example), reach, focus, exclude],
        };
        actions.into_iter().flatten().collect()
    }

    /// The first that mends the troubled line, if that is the gap's cause.
    fn remedy_for(
        &self,
        gap: &Gap,
        trouble: Option<(&FunctionCost, &SummedLine)>,
    ) -> Option<&RemedyOffer> {
        use GapCauseKind::{Concretized, FailedCall, SolverTimeout};
        let cause = gap.cause.as_ref()?.kind;
        let (function, line) =
            trouble.filter(|_| matches!(cause, Concretized | FailedCall | SolverTimeout))?;
        self.remedies.iter().find(|it| {
            (&it.function, &it.file) == (&function.function, &function.file)
                && mends_line(&it.remedy, function, line)
        })
    }

    /// On the function that is never called, or else on the gap's line.
    fn focusing(&self, gap: &Gap) -> Vec<Edit> {
        let callee = gap.destination.as_ref().and_then(|it| it.callee.clone());
        let place = callee.unwrap_or_else(|| gap.place.clone());
        let is_new = !self.space.focus.contains(&place) && self.table.check_place(&place).is_ok();
        Vec::from_iter(is_new.then_some(Edit::Focus { place }))
    }

    fn command(&self, kind: GapActionKind, gap: &Gap) -> String {
        let (data_dir, verb, id) = (
            self.data_dir.to_string_lossy(),
            kind.to_string(),
            gap.id.0.to_string(),
        );
        let (name, seen) = (self.campaign, format!("--numbering={}", gap.numbering));
        let rest = match kind {
            GapActionKind::Example => &["examples", name, "add", "--gap", &id, &seen, "--"][..],
            _ => &["gaps", name, &verb, &id, &seen],
        };
        shell_words(&[&["kleetune", "--data-dir", &data_dir], rest].concat())
    }
}
