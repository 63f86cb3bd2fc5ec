//! Real runs, against the figures that were published with them.

use std::path::{Path, PathBuf};

use crate::coverage::BranchSet;
use crate::interchange::{Archive, Imported, SymetraFiles};
use crate::space::{Kind, Value};

fn shared(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../shared/data")
        .join(file)
}

fn read(trials: &str, with_parameters: bool) -> Imported {
    let files = SymetraFiles {
        trials: shared("symetra").join(trials),
        parameters: with_parameters.then(|| shared("symetra/parameters.json")),
        branches: with_parameters.then(|| shared("symetra/grep-branches.json")),
        coverage: None,
    };
    files.read().unwrap()
}

fn failures(archive: &Archive) -> usize {
    archive.trials.iter().filter(|trial| trial.failed()).count()
}

fn assert_within_its_space(archive: &Archive) {
    archive.space.validate().unwrap();
    for trial in &archive.trials {
        archive.space.check(&trial.configuration).unwrap();
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn symetras_runs_give_their_published_figures() {
    for (file, trials, acc, failed, acc_30) in [
        ("gawk-800.csv", 800, 3832, 128, 3411),
        ("grep-2200.csv", 2200, 3365, 38, 2409),
        ("parasuit-351.csv", 351, 3908, 51, 2980),
    ] {
        for with_parameters in [false, true] {
            let archive = read(file, with_parameters).archive;

            assert_eq!(archive.trials.len(), trials, "{file}");
            assert_eq!(archive.trials[trials - 1].stated_acc, Some(acc), "{file}");
            assert_eq!(archive.trials[29].stated_acc, Some(acc_30), "{file}");
            assert_eq!(failures(&archive), failed, "{file}");
            assert_within_its_space(&archive);
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn trials_in_rows_read_like_trials_in_columns() {
    let [columns, rows] =
        ["gawk-800.csv", "gawk-800-rows.csv"].map(|file| read(file, true).archive);

    assert_eq!(rows.trials.len(), 800);
    for (row, column) in rows.trials.iter().zip(&columns.trials) {
        assert_eq!(row.configuration, column.configuration);
        assert_eq!((row.coverage, row.stated_acc), (column.coverage, None));
    }
    assert_eq!(failures(&read("gawk-800-rows.csv", false).archive), 128);
}

#[test]
#[ignore = "needs ../shared/data"]
fn parasuits_run_has_lists_durations_and_a_misspelt_name() {
    for with_parameters in [false, true] {
        let Imported { archive, notices } = read("parasuit-351.csv", with_parameters);

        let first = &archive.trials[0].configuration;
        assert_eq!(
            *first.get("sym-arg"),
            Value::List(vec![15.into(), 15.into()])
        );
        assert_eq!(*first.get("seed-time"), 4.into());
        assert_eq!(
            archive.space.parameter("seed-time").unwrap().kind,
            Kind::Duration
        );
        let hint = "sym-flies (did you mean sym-files?)";
        assert!(
            notices.iter().any(|notice| notice.contains(hint)),
            "{notices:?}"
        );
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_gcal_run_gives_its_figures_from_its_branch_sets() {
    for complete in [false, true] {
        let files = SymetraFiles {
            trials: shared("gcal-klee32/trials.csv"),
            coverage: Some(shared("gcal-klee32/coverage.txt")),
            parameters: complete.then(|| shared("gcal-klee32/parameters.json")),
            branches: complete.then(|| shared("gcal-klee32/branches.json")),
        };

        let Imported { archive, notices } = files.read().unwrap();

        let acc = |first| {
            let trials = archive.trials.iter().take(first);
            BranchSet::union_of(trials.map(|trial| trial.branches.as_ref().unwrap())).len()
        };
        assert_eq!((acc(273), acc(30), failures(&archive)), (2679, 1767, 38));
        assert_eq!(archive.branches.len(), if complete { 15_715 } else { 0 });
        assert_eq!(notices, Vec::<String>::new());
        assert_within_its_space(&archive);
    }
}
