//! What the files mean, in all the forms that people save them in.

use super::{BRANCHES, COVERAGE, PARAMETERS, TRIALS, read};
use crate::coverage::BranchId;
use crate::interchange::{Archive, Imported};
use crate::space::{Configuration, Domain, Kind, Repeat, Scale, Value};

const CLEAN: &str = "\
,1,2,3
optimize,TRUE,FALSE,TRUE
max-memory,1500,2000,64
ratio,0.25,0.5,0.125
seed-time,4,120,0.5
search,dfs,none,nurs:qc
sym-arg,\"[2, 9]\",[4],
Coverage,3,0,2
Accumulated Coverage,3,3,4
";

fn archive(trials: impl AsRef<[u8]>) -> Archive {
    read(&[(TRIALS, trials)]).unwrap().archive
}

fn declare(parameters: &str, trials: &str) -> Imported {
    let parameters = format!(r#"{{"hyperparameters": [{parameters}]}}"#);
    read(&[(TRIALS, trials), (PARAMETERS, &parameters)]).unwrap()
}

fn values_of(archive: &Archive, name: &str) -> Vec<Value> {
    let values = archive
        .trials
        .iter()
        .map(|trial| trial.configuration.get(name));
    values.cloned().collect()
}

#[test]
fn types_and_values_are_inferred_from_the_cells() {
    let Archive { space, trials, .. } = archive(CLEAN);

    let kinds: Vec<Kind> = space
        .parameters
        .iter()
        .map(|parameter| parameter.kind)
        .collect();
    use Kind::{Boolean, Categorical, Duration, Float, Integer};
    assert_eq!(
        kinds,
        [Boolean, Integer, Float, Duration, Categorical, Integer]
    );
    assert_eq!(space.parameters[5].repeat, Some(Repeat { min: 0, max: 2 }));
    let second = Configuration::from_iter([
        ("optimize", false.into()),
        ("max-memory", 2000.into()),
        ("ratio", Value::number(0.5)),
        ("seed-time", 120.into()),
        ("search", "none".into()),
        ("sym-arg", Value::List(vec![4.into()])),
    ]);
    assert_eq!(trials[1].configuration, second);
    let figures: Vec<_> = trials
        .iter()
        .map(|trial| (trial.id.0, trial.coverage, trial.stated_acc))
        .collect();
    assert_eq!(figures, [(1, 3, Some(3)), (2, 0, Some(3)), (3, 2, Some(4))]);
}

#[test]
fn files_as_people_save_them_read_like_the_clean_one() {
    let semicolons = CLEAN.replace(',', ";").replace("2; 9", "2, 9");
    let in_rows = "\
        optimize,max-memory,ratio,seed-time,search,sym-arg,Coverage,Accumulated Coverage\n\
        True,1500,0.25,4s,dfs,\"[2, 9]\",3,3\n\
        False,2000.0,5e-1,2min,none,4,0,3\n\
        true,64,.125,500ms,nurs:qc,NaN,2,4\n";
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [(&str, Vec<u8>); 16] = [
        ("BOM", format!("\u{feff}{CLEAN}").into()),
        ("CRLF", CLEAN.replace('\n', "\r\n").into()),
        ("CR", CLEAN.replace('\n', "\r").into()),
        ("blank rows", CLEAN.replace('\n', "\n\n,,,\n").into()),
        ("title", format!("Coverage, by trial\n\n{CLEAN}").into()),
        ("padded title", format!("gawk,,,\n{CLEAN}").into()),
        (
            "note below",
            format!("{CLEAN}\nSource: the cluster,,,\n").into(),
        ),
        (
            "empty columns",
            CLEAN
                .lines()
                .flat_map(|line| format!(",{line},,\n").into_bytes())
                .collect(),
        ),
        (
            "German",
            format!(
                "sep=;\n{}",
                semicolons
                    .replace('.', ",")
                    .replace("1500", "1.500")
                    .replace("TRUE", "WAHR")
            )
            .into(),
        ),
        ("thousands", CLEAN.replace("1500", "\"1,500\"").into()),
        (
            "UTF-16 with tabs",
            utf16(&format!("\u{feff}{}", semicolons.replace(';', "\t"))),
        ),
        (
            "Windows-1252",
            [b"r\xe9sum\xe9\n", CLEAN.as_bytes()].concat(),
        ),
        (
            "typed names",
            CLEAN
                .replace("sym-arg", " --Sym_Arg ")
                .replace("Coverage", "COVERAGE")
                .into(),
        ),
        ("Markdown", format!("```csv\n{CLEAN}```\n").into()),
        ("trials in rows", in_rows.into()),
        (
            "title over rows",
            format!("Run of 3 March\n{in_rows}Total,,,,,,5,\n").into(),
        ),
    ];
    for (form, bytes) in forms {
        let imported = read(&[(TRIALS, bytes)]).map(|imported| imported.archive);
        assert_eq!(imported, Ok(archive(CLEAN)), "{form}");
    }
}

#[test]
fn branch_sets_read_as_python_and_spreadsheets_write_them() {
    for sets in [
        "{7, 1, 40}\n{}\n{1, 2}",
        "```\r{7, 1, 40}\r{}\r{1, 2}\r```",
        "\u{feff}Branches\r\n\"{7,1,40}\"\r\nset()\r\n\r\n[1, 2]\r\n",
    ] {
        let archive = read(&[(TRIALS, CLEAN), (COVERAGE, sets)]).unwrap().archive;

        let ids = archive.trials.iter().map(|trial| {
            let set = trial.branches.as_ref().unwrap();
            set.iter().map(|id| id.0).collect::<Vec<_>>()
        });
        assert_eq!(ids.collect::<Vec<_>>(), [&[1, 7, 40][..], &[], &[1, 2]]);
        assert!(archive.branches.is_empty());
    }
}

#[test]
fn values_that_differ_only_in_case_or_a_period_are_pointed_out() {
    let trials = "search,arg,Coverage\ndfs,-i,1\nDFS,-I,1\ndfs.,-i,1\nbfs,-i,1\n";

    let notices = read(&[(TRIALS, trials)]).unwrap().notices;

    assert_eq!(
        notices,
        ["perhaps one value, and read as two: search=dfs and DFS, search=dfs and dfs."]
    );
}

#[test]
fn branch_sets_read_as_powershell_saves_them() {
    let sets = "{7, 1, 40}\r\n{}\r\n{1, 2}\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{sets}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();

    let imported = read(&[(TRIALS, CLEAN.as_bytes()), (COVERAGE, &utf16)]);

    assert_eq!(
        imported.unwrap(),
        read(&[(TRIALS, CLEAN), (COVERAGE, sets)]).unwrap()
    );
}

#[test]
fn branches_are_renumbered_by_place_and_those_without_one_still_count() {
    let places = r#"{"1": "File:b c.c Line:5", "7": "File:a.c Line:9", "40": "File:b c.c Line:5", "41": "File:a.c Line:2"}"#;
    let files = [
        (TRIALS, CLEAN),
        (COVERAGE, "{1, 7, 40}\n{}\n{2, 40}"),
        (BRANCHES, places),
    ];

    let Imported { archive, notices } = read(&files).unwrap();

    let place = |id: BranchId| {
        let branch = archive.branches.get(id).unwrap();
        format!("{}:{}#{}", branch.file, branch.line, branch.index)
    };
    let places = |trial: usize| {
        archive.trials[trial]
            .branches
            .as_ref()
            .unwrap()
            .iter()
            .map(place)
            .collect::<Vec<_>>()
    };
    assert_eq!(places(0), ["a.c:9#0", "b c.c:5#0", "b c.c:5#1"]);
    assert_eq!(places(2), ["(unknown):0#0", "b c.c:5#1"]);
    assert!(
        notices[0].contains("no place for 1 of the 4"),
        "{notices:?}"
    );
}

#[test]
fn values_outside_what_is_declared_widen_it_with_a_notice() {
    let Imported { archive, notices } = declare(
        r#"{"name": "max-memory", "type": "numerical", "valueType": "int", "value": [100, 1800], "defaultValue": 1000},
           {"name": "search", "type": "categorical", "value": ["dfs"], "default": "dfs"}"#,
        "max-memory,search,Coverage\n2000,bfs,1\n900,dfs,2\n",
    );

    let [memory, search] = archive.space.parameters.as_slice() else {
        panic!()
    };
    assert_eq!(
        memory.domain,
        Domain::Range {
            min: 100.0,
            max: 2000.0,
            scale: Scale::Linear,
            optional: false
        }
    );
    assert_eq!(
        (&memory.default, &search.default),
        (&1000.into(), &"dfs".into())
    );
    assert_eq!(search.domain.to_string(), "dfs, bfs");
    assert_eq!(notices.len(), 1);
    assert!(
        notices[0].ends_with("max-memory from 100..1800 to 100..2000; search by bfs"),
        "{notices:?}"
    );
}

#[test]
fn sym_files_takes_the_form_that_is_declared() {
    let split = declare(
        r#"{"name": "sym-files-1", "type": "categorical", "value": [1, 2]},
           {"name": "sym-files-2", "type": "numerical", "valueType": "int", "value": [1, 300]}"#,
        "sym-files,Coverage\n2 100,1\n1 8,2\n",
    );
    let joined = declare(
        r#"{"name": "sym-files", "type": "categorical", "value": ["2 100", "1 8"]}"#,
        "sym-files-1,sym-files-2,Coverage\n2,100,1\n1,8,2\n",
    );

    assert_eq!(
        values_of(&split.archive, "sym-files-1"),
        [2.into(), 1.into()]
    );
    assert_eq!(
        values_of(&split.archive, "sym-files-2"),
        [100.into(), 8.into()]
    );
    assert_eq!(
        values_of(&joined.archive, "sym-files"),
        ["2 100".into(), "1 8".into()]
    );
    assert!(split.notices.is_empty() && joined.notices.is_empty());
}

#[test]
fn only_a_symbolic_input_gets_a_default_that_nobody_declared() {
    let space = archive("sym-stdin,max-depth,Coverage\n4,4,1\n90000,5,1\n8,6,1\n").space;

    assert_eq!(
        space.baseline(),
        Configuration::from_iter([("sym-stdin", 8.into()), ("max-depth", Value::Unset)])
    );
}

#[test]
fn a_misspelt_parameter_is_kept_with_a_notice() {
    let imported = read(&[(TRIALS, "sym-flies,seed-time,Coverage\n1 8,4,1\n")]).unwrap();

    assert_eq!(values_of(&imported.archive, "sym-flies"), ["1 8".into()]);
    assert_eq!(
        imported.notices,
        ["perhaps misspelt, and read as written: sym-flies (did you mean sym-files?)"]
    );
}

#[test]
fn a_sorted_sheet_is_put_back_in_the_order_of_its_trial_numbers() {
    let archive = archive(",search,Coverage,Accumulated Coverage\n1,bfs,9,10\n0,dfs,4,4\n");

    assert_eq!(values_of(&archive, "search"), ["dfs".into(), "bfs".into()]);
    assert_eq!(
        (archive.trials[0].id.0, archive.trials[1].stated_acc),
        (1, Some(10))
    );
}

#[test]
fn what_kleetune_cannot_tune_stays_with_the_trials_and_out_of_the_space() {
    let trials = "max-time,=odd,seed-file,sym-files,Coverage\n30,a,/out/1.ktest,0 4,0\n60,b,/out/2.ktest,1 4,5\n";

    let Imported { archive, notices } = read(&[(TRIALS, trials)]).unwrap();

    assert_eq!(values_of(&archive, "max-time"), [30.into(), 60.into()]);
    assert_eq!(
        values_of(&archive, "sym-files"),
        ["0 4".into(), "1 4".into()]
    );
    let domains = archive
        .space
        .parameters
        .iter()
        .map(|parameter| format!("{}: {}", parameter.name, parameter.domain));
    assert_eq!(
        domains.collect::<Vec<_>>(),
        ["seed-file: unset", "sym-files: 1 4"]
    );
    assert!(notices[0].ends_with(": max-time, =odd"), "{notices:?}");
    assert!(notices[1].ends_with("sym-files=0 4"), "{notices:?}");
}

#[test]
fn a_column_that_may_be_no_parameter_gets_a_notice() {
    let notices = read(&[(TRIALS, "search,Bugs,Coverage\ndfs,2,1\n")])
        .unwrap()
        .notices;

    assert!(
        notices[0].ends_with("a result or a remark: Bugs"),
        "{notices:?}"
    );
}
