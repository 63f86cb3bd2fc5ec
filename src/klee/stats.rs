//! KLEE's own account of a run: `run.stats` over time, and `run.istats` by instruction.
//!
//! A killed KLEE leaves either half written, so what cannot be read is left out.

use std::io::BufReader;
use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::{assumptions, costs, istats, output, reports};
use crate::model::{CostProfile, EngineStats};

/// gcal's file is 6 MB.
const MOST_ISTATS_BYTES: u64 = 1 << 30;

/// How far a KLEE that is still running has got.
pub struct KleeActivity {
    pub has_forked: bool,
    /// Instructions, those of libc included.
    pub covered: u64,
    /// Grows with each sample that KLEE writes. It is KLEE's own time, in its version's unit.
    pub sample_stamp: u64,
}

/// What KLEE had counted when it ended.
#[derive(Default)]
pub(super) struct FinalCounts {
    pub states_left: u64,
    /// States that a limit or a halt ended. KLEE 2 does not count them.
    pub ended_early: Option<u64>,
}

/// The target has forked once there have been more states than `states_at_main`.
pub fn activity(output_dir: &Path, states_at_main: u64) -> Option<KleeActivity> {
    RunTotals::read(output_dir).map(|totals| KleeActivity {
        has_forked: totals.states_created.unwrap_or(totals.most_states) > states_at_main as f64,
        covered: totals.covered as u64,
        sample_stamp: totals.wall_time as u64,
    })
}

pub(super) fn final_counts(output_dir: &Path) -> Option<FinalCounts> {
    RunTotals::read(output_dir).map(|totals| FinalCounts {
        states_left: totals.last_states as u64,
        ended_early: totals.ended_early.map(|count| count as u64),
    })
}

/// The part of KLEE's time, from 0 to 1, in which the target had read no symbolic input.
pub fn share_before_first_fork(output_dir: &Path) -> Option<f64> {
    let database = Connection::open(output_dir.join("run.stats")).ok()?;
    let states_at_main = output::arguments(output_dir).states_at_main() as f64;
    ["States", "NumStates"].into_iter().find_map(|states| {
        let first_fork = format!("SELECT min(WallTime) FROM stats WHERE {states} > ?");
        let query = format!(
            "SELECT 1.0 * coalesce(({first_fork}), max(WallTime)) / max(WallTime) FROM stats"
        );
        database
            .query_row(&query, [states_at_main], |row| row.get(0))
            .ok()
    })
}

/// `halting` is the seconds from when KLEE was to halt until it ended.
pub fn engine_stats(
    output_dir: &Path,
    sources: &[impl AsRef<str>],
    halting: f64,
) -> Option<EngineStats> {
    let totals = RunTotals::read(output_dir)?;
    let functions = output::open(&output_dir.join("run.istats"), MOST_ISTATS_BYTES)
        .map(|file| istats::executed_functions(BufReader::with_capacity(1 << 16, file)))
        .unwrap_or_default();
    let costs = (!functions.is_empty()).then(|| {
        let dumping = solver_seconds_of_halt(output_dir, halting).unwrap_or(0.0);
        let (mut total, lines) = costs::line_costs(output_dir, &functions, sources, dumping);
        // KLEE 3 counts the incidents that it does not report.
        let [timeouts, failures] = totals.ended_by.map(|count| count.unwrap_or(0.0) as u64);
        total.timeouts = total.timeouts.max(timeouts);
        total.states_lost = total
            .states_lost
            .max(timeouts.saturating_add(failures))
            .saturating_add(killed_for_memory(output_dir));
        CostProfile {
            seconds: totals.wall_time / totals.units_per_second,
            total,
            lines,
            assumptions: assumptions::checks(output_dir),
        }
    });
    let share = totals.solver_time / totals.wall_time;
    Some(EngineStats {
        solver_share: if share.is_finite() {
            share.clamp(0.0, 1.0)
        } else {
            0.0
        },
        solver_queries: totals.queries.map(|count| count as u64),
        states: totals.most_states as u64,
        forks: costs::fork_sites(&functions, sources),
        costs,
        dead_ends: reports::dead_ends(output_dir, sources),
    })
}

/// The solver's time for the tests of the states that were left at the halt.
///
/// KLEE takes no sample while it halts, so that lies between its last two. So does some exploring,
/// which is taken to have used the solver as much as that before it.
fn solver_seconds_of_halt(output_dir: &Path, halting: f64) -> Option<f64> {
    let database = Connection::open(output_dir.join("run.stats")).ok()?;
    let query = "SELECT max(0, last.QueryTime - before.QueryTime
                     - max(0, last.WallTime - before.WallTime - ? * 1e6)
                       * before.QueryTime / max(1, before.WallTime)) / 1e6
                 FROM stats AS last JOIN stats AS before ON before.rowid = last.rowid - 1
                 WHERE last.rowid = (SELECT max(rowid) FROM stats) AND last.NumStates = 0";
    let seconds: f64 = database
        .query_row(query, [halting], |row| row.get(0))
        .ok()?;
    Some(seconds.min(halting))
}

/// Adds up the warnings `killing 9 states (over memory cap: 2101MB)`.
fn killed_for_memory(output_dir: &Path) -> u64 {
    let count = |warning: String| {
        let (_, rest) = warning.split_once("WARNING: killing ")?;
        rest.split_once(" states")?.0.parse().ok()
    };
    let warnings = output::lines(&output_dir.join("warnings.txt"));
    warnings.filter_map(count).fold(0, u64::saturating_add)
}

/// The times are in one unit, which depends on KLEE's version.
struct RunTotals {
    units_per_second: f64,
    solver_time: f64,
    wall_time: f64,
    /// The most that were alive at once.
    most_states: f64,
    last_states: f64,
    states_created: Option<f64>,
    ended_early: Option<f64>,
    queries: Option<f64>,
    /// The states that ended by the solver, and by code that KLEE cannot run.
    ended_by: [Option<f64>; 2],
    covered: f64,
}

impl RunTotals {
    fn read(output_dir: &Path) -> Option<Self> {
        let path = output_dir.join("run.stats");
        let text = output::read_text(&path)?;
        if text.starts_with('(') {
            Self::from_tuples(&text)
        } else {
            Self::from_database(&path).ok()
        }
    }

    fn from_database(path: &Path) -> rusqlite::Result<Self> {
        // Writable, since the rows of a killed KLEE have to be recovered from its write-ahead log.
        let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        database.pragma_update(None, "synchronous", "OFF")?;
        let greatest_if_kept = |column: &str| {
            let query = format!("SELECT max({column}) FROM stats");
            database.query_row(&query, [], |row| row.get(0)).ok()
        };
        let query =
            "SELECT max(SolverTime), max(WallTime), max(NumStates), max(CoveredInstructions),
                     (SELECT NumStates FROM stats ORDER BY rowid DESC LIMIT 1) FROM stats";
        database.query_row(query, [], |row| {
            Ok(Self {
                solver_time: row.get(0)?,
                wall_time: row.get(1)?,
                most_states: row.get(2)?,
                covered: row.get(3)?,
                last_states: row.get(4)?,
                states_created: greatest_if_kept("States"),
                ended_early: greatest_if_kept("TerminationEarly"),
                queries: greatest_if_kept("SolverQueries")
                    .or_else(|| greatest_if_kept("NumQueries")),
                ended_by: ["TerminationSolverError", "TerminationExecutionError"]
                    .map(greatest_if_kept),
                units_per_second: 1e6,
            })
        })
    }

    /// KLEE 2.0 writes a Python tuple on each line, with the names in the first.
    fn from_tuples(text: &str) -> Option<Self> {
        let mut rows = text
            .lines()
            .filter_map(|line| line.strip_prefix('(')?.strip_suffix(')'));
        let header = rows.next()?;
        let samples = |name: &str| {
            let column = header
                .split(',')
                .position(|cell| cell.trim_matches('\'') == name);
            rows.clone()
                .filter_map(move |row| row.split(',').nth(column?)?.parse::<f64>().ok())
        };
        let greatest = |name: &str| samples(name).reduce(f64::max);
        Some(Self {
            solver_time: greatest("SolverTime")?,
            wall_time: greatest("WallTime")?,
            most_states: greatest("NumStates")?,
            last_states: samples("NumStates").next_back()?,
            states_created: None,
            ended_early: None,
            queries: greatest("NumQueries"),
            ended_by: [None; 2],
            units_per_second: 1.0,
            covered: greatest("CoveredInstructions").unwrap_or_default(),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn share_and_states(folder: &Path) -> Option<(f64, u64)> {
        engine_stats(folder, &["a.c"], 0.0).map(|stats| (stats.solver_share, stats.states))
    }

    #[test]
    fn the_rows_of_a_killed_klee_are_recovered_from_its_log() {
        let [running, killed] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let database = Connection::open(running.path().join("run.stats")).unwrap();
        database
            .execute_batch(
                "PRAGMA journal_mode = WAL;
                 CREATE TABLE stats (NumStates INTEGER, WallTime REAL, SolverTime INTEGER, CoveredInstructions INTEGER);
                 INSERT INTO stats VALUES (1, 0, 0, 0), (40, 1000, 100, 7), (0, 2000, 500, 9);",
            )
            .unwrap();
        for name in ["run.stats", "run.stats-wal"] {
            fs::copy(running.path().join(name), killed.path().join(name)).unwrap();
        }
        assert_eq!(share_and_states(killed.path()), Some((0.25, 40)));
    }

    #[test]
    fn the_halts_solver_time_is_that_after_the_last_sample_less_the_explorings() {
        let folder = tempfile::tempdir().unwrap();
        let database = Connection::open(folder.path().join("run.stats")).unwrap();
        // Half of the exploring is in the solver, and it goes on for a second after its last sample.
        let rows = "CREATE TABLE stats (NumStates, WallTime REAL, QueryTime INTEGER);
                    INSERT INTO stats VALUES (1, 0, 0), (40, 4e6, 2e6);";
        database.execute_batch(rows).unwrap();
        assert_eq!(solver_seconds_of_halt(folder.path(), 3.0), None);

        let last = "INSERT INTO stats VALUES (0, 8e6, 5e6)";
        database.execute_batch(last).unwrap();
        assert_eq!(solver_seconds_of_halt(folder.path(), 3.0), Some(2.5));
    }

    #[test]
    fn the_tuples_of_klee_2_0_are_read_up_to_a_cut() {
        let folder = tempfile::tempdir().unwrap();
        let text = "('NumStates','WallTime','SolverTime',)\n(7,1.0,0.1)\n(3,2.0e+00,1.5)\n(99,3";
        fs::write(folder.path().join("run.stats"), text).unwrap();
        assert_eq!(share_and_states(folder.path()), Some((0.75, 7)));
    }

    #[test]
    fn a_missing_empty_or_cut_database_gives_no_stats() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(share_and_states(folder.path()), None);
        for content in ["", "SQLite format 3\0\x10"] {
            fs::write(folder.path().join("run.stats"), content).unwrap();
            assert_eq!(share_and_states(folder.path()), None);
        }
    }

    #[test]
    fn the_forks_of_sym_args_are_not_the_targets() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("info"), "klee a.bc --sym-args 0 2 4\n").unwrap();
        let database = Connection::open(folder.path().join("run.stats")).unwrap();
        let has_forked_after = |statement| {
            database.execute_batch(statement).unwrap();
            activity(folder.path(), 3).unwrap().has_forked
        };

        assert!(!has_forked_after(
            "CREATE TABLE stats (WallTime, NumStates, States, SolverTime, CoveredInstructions);
             INSERT INTO stats VALUES (0, 1, 1, 0, 0), (10, 3, 3, 0, 5), (20, 2, 3, 0, 9);"
        ));
        // One of the three has ended, so no more are alive than before.
        assert!(has_forked_after(
            "INSERT INTO stats VALUES (30, 3, 4, 0, 9), (40, 3, 4, 0, 9);"
        ));
        assert_eq!(share_before_first_fork(folder.path()), Some(0.75));
    }
}
