//! What a trial tells of the code that KLEE has no bitcode of, or cannot run.

use std::fs;
use std::path::Path;

use super::{DoctorFinding, Severity};
use crate::model::{DeadEnd, DeadEndCause, Outcome};

/// `external` has the functions that neither the bitcode nor KLEE's libraries define.
pub(super) fn examine(
    external: &[String],
    dead_ends: &[DeadEnd],
    outcome: &Outcome,
    bitcode: &Path,
) -> Vec<DoctorFinding> {
    let mut notes = Vec::new();
    if !external.is_empty() {
        notes.push(format!(
            "KLEE lacks these, and runs them on the machine with concrete arguments: {}",
            external.join(", ")
        ));
    }
    // A thread's start also makes other calls fail, which no remedy of their own would mend.
    let is_threads = |it: &&DeadEnd| matches!(it.cause, DeadEndCause::Threads { .. });
    if let Some(threads) = dead_ends.iter().find(is_threads) {
        notes.push(threads.to_string());
    } else {
        notes.extend(dead_ends.iter().map(|dead_end| match &dead_end.cause {
            DeadEndCause::FailedCall { function } => {
                format!("{dead_end}{}", remedy(function, bitcode))
            }
            _ => dead_end.to_string(),
        }));
        if let Outcome::Crashed { frames, .. } = outcome
            && let Some(name) = frames.iter().find(|frame| external.contains(frame))
        {
            notes.push(format!("KLEE crashed in {name}.{}", remedy(name, bitcode)));
        }
    }
    let note = |text| Severity::Note.on("external calls", text);
    notes.into_iter().map(note).collect()
}

/// There is one only if the `configure` of the bitcode's build looked for the function.
fn remedy(function: &str, bitcode: &Path) -> String {
    let setting = format!("ac_cv_func_{function}");
    let mut logs = bitcode
        .ancestors()
        .map(|it| fs::read(it.join("config.log")));
    let log = logs.find_map(Result::ok).unwrap_or_default();
    let found = format!("{setting}=yes");
    if !String::from_utf8_lossy(&log).lines().any(|it| it == found) {
        return String::new();
    }
    format!(
        " `configure` found it in the machine's C library; have the target do without that: \
         `kleetune prepare SOURCE -- {setting}=no`"
    )
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn a_cache_variable_is_advised_only_for_a_call_that_failed_and_that_configure_chose() {
        let build = tempfile::tempdir().unwrap();
        let log = "ac_cv_func_chosen=yes\nac_cv_func_harmless=yes\nac_cv_func_pthread_join=yes\n";
        fs::write(build.path().join("config.log"), log).unwrap();
        let advice = |failed: [&str; 2]| {
            let dead_ends = failed.map(|function| DeadEnd {
                cause: DeadEndCause::of_call(function, true),
                file: String::new(),
                line: 0,
            });
            let bitcode = build.path().join("src/a.bc");
            let findings = examine(
                &["harmless".into()],
                &dead_ends,
                &Outcome::Finished,
                &bitcode,
            );
            let words = findings.iter().flat_map(|it| it.message.split([' ', '`']));
            words.filter(|word| word.starts_with("ac_cv")).join(" ")
        };

        assert_eq!(advice(["chosen", "other"]), "ac_cv_func_chosen=no");
        assert_eq!(advice(["pthread_join", "pthread_create"]), "");
    }
}
