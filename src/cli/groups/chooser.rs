//! A group's rule, as options on the command line.

use crate::analytics::groups::GroupRule;
use crate::coverage::BranchId;
use crate::model::{IterationNumber, TrialId};
use crate::space::Condition;
use crate::space::named_condition;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Chooser {
    /// These trials
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    trials: Option<Vec<u32>>,
    /// The trials that covered so many branches; either end may be left out
    #[arg(long, value_name = "MIN..MAX", value_parser = coverage)]
    coverage: Option<GroupRule>,
    /// The trials with a value, or one in a range such as max-depth=1..100
    #[arg(long, value_name = "PARAM=VALUE", value_parser = named_condition)]
    value: Option<(String, Condition)>,
    /// The trials that covered a branch; `line` gives the ids
    #[arg(long, value_name = "ID")]
    branch: Option<u32>,
    /// The share of the trials that covered most
    #[arg(long, value_name = "PERCENT")]
    top: Option<u32>,
    /// The share of the trials that covered least
    #[arg(long, value_name = "PERCENT")]
    bottom: Option<u32>,
    /// The trials of an iteration
    #[arg(long, value_name = "N")]
    of_iteration: Option<u32>,
}

impl Chooser {
    pub fn into_rule(self) -> GroupRule {
        let given = [
            self.trials.map(|ids| GroupRule::Trials {
                trials: ids.into_iter().map(TrialId).collect(),
            }),
            self.coverage,
            self.value
                .map(|(parameter, condition)| GroupRule::Parameter {
                    parameter,
                    condition,
                }),
            self.branch
                .map(BranchId)
                .map(|branch| GroupRule::Branch { branch }),
            self.top.map(|percent| GroupRule::Top { percent }),
            self.bottom.map(|percent| GroupRule::Bottom { percent }),
            self.of_iteration
                .map(IterationNumber)
                .map(|number| GroupRule::Iteration { number }),
        ];
        given
            .into_iter()
            .flatten()
            .next()
            .expect("clap requires one of the options")
    }
}

fn coverage(text: &str) -> Result<GroupRule, &'static str> {
    const FORM: &str = "write it like 1000..1500, 1000.. or ..1500";
    let (min, max) = text.split_once("..").ok_or(FORM)?;
    let end = |text: &str, open| match text {
        "" => Ok(open),
        number => number.parse().map_err(|_| FORM),
    };
    Ok(GroupRule::Coverage {
        min: end(min, 0)?,
        max: end(max, u32::MAX)?,
    })
}
