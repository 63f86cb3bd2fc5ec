//! KLEE's solver: how long a query can last, and what a signal does to one.

use std::time::Duration;

use rustix::process::Signal;

use super::KleeSpec;
use super::version::is_at_least;

/// A query that must end this soon is better waited for than broken off.
const SHORT_QUERY: Duration = Duration::from_secs(5);

/// The solver that KLEE says it uses. The default is STP wherever that is built in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SolverBackend {
    Z3,
    Stp,
    #[default]
    Other,
}

impl KleeSpec {
    /// How long `max-solver-time` lets one query last, if it is set.
    pub(crate) fn query_limit(&self, solver: SolverBackend) -> Option<Duration> {
        let limit = parse_time(self.arguments.option("max-solver-time")?)?;
        (!limit.is_zero()).then(|| match solver {
            // STP is stopped by an alarm, which takes whole seconds.
            SolverBackend::Stp => Duration::from_secs(limit.as_secs().max(1)),
            SolverBackend::Z3 | SolverBackend::Other => limit,
        })
    }

    /// What to ask KLEE to halt with while it is in a long query. At other times that is SIGTERM.
    ///
    /// KLEE takes both signals alike, but Z3 catches SIGINT and gives up its query. KLEE aborts on
    /// that before 2.3, and later too where it cannot do without the answer, which loses the tests
    /// of all its open states. No signal ends a query of STP.
    pub(crate) fn signal_during_query(&self, solver: SolverBackend) -> Signal {
        let can_break_off = solver == SolverBackend::Z3 && is_at_least(&self.version, (2, 3));
        let ends_soon = self
            .query_limit(solver)
            .is_some_and(|limit| limit <= SHORT_QUERY);
        if can_break_off && !ends_soon {
            Signal::INT
        } else {
            Signal::TERM
        }
    }
}

/// KLEE takes seconds as in `0.5`, or whole numbers with units as in `1min30s`.
fn parse_time(text: &str) -> Option<Duration> {
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::SolverBackend::{Stp, Z3};
    use super::*;

    fn klee(version: &str, max_solver_time: &str) -> KleeSpec {
        let mut klee = KleeSpec {
            version: version.to_owned(),
            ..KleeSpec::default()
        };
        klee.arguments.options = vec![format!("--max-solver-time={max_solver_time}")];
        klee
    }

    #[test]
    fn stp_keeps_a_time_out_in_whole_seconds_and_at_least_one() {
        for (given, z3, stp) in [
            ("200ms", 200, 1000),
            ("2.5", 2500, 2000),
            ("1min1s", 61000, 61000),
        ] {
            let limits = [Z3, Stp].map(|solver| klee("3.2", given).query_limit(solver));
            assert_eq!(limits, [z3, stp].map(|it| Some(Duration::from_millis(it))));
        }
        assert_eq!(klee("3.2", "0s").query_limit(Stp), None);
    }

    #[test]
    fn sigint_is_sent_only_where_it_can_end_a_query_that_may_last() {
        for (version, solver, max_solver_time, expected) in [
            ("3.2", Z3, "0", Signal::INT),
            ("2.3", Z3, "30s", Signal::INT),
            ("3.0-pre", Z3, "30s", Signal::INT),
            ("3.2", Z3, "5s", Signal::TERM),
            ("3.2", Stp, "30s", Signal::TERM),
            ("2.3-pre", Z3, "30s", Signal::TERM),
            ("2.1", Z3, "30s", Signal::TERM),
            ("", Z3, "30s", Signal::TERM),
        ] {
            let signal = klee(version, max_solver_time).signal_during_query(solver);
            assert_eq!(signal, expected, "{version} {solver:?} {max_solver_time}");
        }
    }
}
