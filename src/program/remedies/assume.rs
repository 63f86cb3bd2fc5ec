//! Ending, at the start of `main`, the paths on which a condition does not hold.

use itertools::Itertools;

use super::error::{RemedyRefusal, function_named};
use super::support::SupportCode;
use crate::program::text::ModuleText;

/// How the name of each function that checks an assumption begins.
pub const ASSUMPTION_FUNCTION: &str = "kleetune_assume";

/// What a path tells of an assumption, as one of KLEE's warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum AssumptionMark {
    #[display("checks the assumption ")]
    Reached,
    #[display("meets the assumption ")]
    Held,
    #[display("fails the assumption ")]
    Failed,
}

impl AssumptionMark {
    /// The mark in a warning, and the name of the assumption's parameter.
    pub fn read(warning: &str) -> Option<(Self, &str)> {
        let (_, message) = warning
            .split_once(ASSUMPTION_FUNCTION)?
            .1
            .split_once(": ")?;
        [Self::Reached, Self::Held, Self::Failed]
            .into_iter()
            .find_map(|mark| Some((mark, message.strip_prefix(&mark.to_string())?)))
    }
}

pub(super) fn assume(
    target: &mut ModuleText,
    condition: &str,
    name: &str,
    number: usize,
) -> Result<SupportCode, RemedyRefusal> {
    let main = function_named(target, "main")?;
    let (operands, parameters) = match main.signature.parameters() {
        // Before LLVM 10, a header leaves out the names that are numbers.
        [count, words, ..] => {
            let operands = [count, words].into_iter().enumerate().map(|(at, it)| {
                let is_named = it.contains(" %");
                if is_named {
                    it.clone()
                } else {
                    format!("{it} %{at}")
                }
            });
            (operands.collect_vec().join(", "), "int argc, char **argv")
        }
        _ => (String::new(), "void"),
    };
    let check = format!("{ASSUMPTION_FUNCTION}{number}");
    let has_label = !target.line(main.body.start).starts_with(' ');
    let call = format!("void @{check}({operands})");
    target.insert_before(
        main.body.start + usize::from(has_label),
        &format!("call {call}"),
    );
    target.add(&format!("declare {call}"));

    let [reached, held, failed] = [
        AssumptionMark::Reached,
        AssumptionMark::Held,
        AssumptionMark::Failed,
    ]
    .map(|mark| format!("klee_warning(\"{mark}{name}\");"));
    Ok(SupportCode::alone(format!(
        "{helpers}
void {check}({parameters}) {{
  {reached}
  if (
#line 1 \"condition\"
{condition}
  ) {{
    {held}
    return;
  }}
  {failed}
  klee_silent_exit(0);
}}
",
        helpers = include_str!("assume.c")
    )))
}
