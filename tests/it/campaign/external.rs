//! Tuners that are programs of their own.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::{budget, budget_with_reviews, column};
use crate::support::{Project, processes_naming, wait_for};

const FAULTY_TUNER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/it/campaign/faulty_tuner.sh"
);

fn tuner(behaviour: &str) -> String {
    format!(
        "[tuner]\nkind = 'external'\nseed = 5\ncommand = ['sh', {FAULTY_TUNER:?}, '{behaviour}']\n"
    )
}

fn one_worker(budget: &str) -> String {
    budget.replace("workers = 2", "workers = 1")
}

fn heard(project: &Project) -> Vec<Value> {
    project
        .read("heard.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn outline(messages: &[Value]) -> String {
    let word = |message: &Value| match message["id"].as_u64() {
        Some(id) => format!("{}{id}", message["type"].as_str().unwrap()),
        None => message["type"].as_str().unwrap().to_owned(),
    };
    itertools::join(messages.iter().map(word), " ")
}

#[test]
fn a_tuner_hears_each_space_and_every_result_and_its_proposals_run() {
    let space = "[space.parameters]\nsearch = { values = ['dfs', 'bfs'] }\n\
                 sym-arg = { range = [2, 8], repeat = [1, 2], default = [4], description = 'Long.' }\n";
    let project =
        Project::with_campaign(&(one_worker(&budget_with_reviews(2, 2)) + space + &tuner("well")));
    let mut run = project.start("run c.toml");
    project.wait_for_state("review");
    project.text("refine c exclude sym-arg 3");
    project.text("next c");
    assert!(run.wait().success());

    let mut heard = heard(&project);
    let branches = heard[0]
        .as_object_mut()
        .unwrap()
        .remove("branches")
        .unwrap();
    assert_eq!(
        json!(branches.as_array().unwrap().len()),
        project.json("status c")["total_branches"]
    );
    assert_eq!(
        outline(&heard),
        "space tell1 ask2 tell2 space tell1 tell2 tell3 ask4 tell4"
    );
    assert_eq!(
        heard[0],
        json!({"type": "space", "protocol": 1, "seed": 5, "held": {}, "forbidden": [], "focus": [],
            "fixed": {"libc": "uclibc", "posix-runtime": true}, "target_options": [], "parameters": [
            {"name": "search", "type": "categorical", "values": ["dfs", "bfs"], "repeat": null, "default": null, "description": "",
             "when": {}, "element_of": null},
            {"name": "sym-arg", "type": "integer", "min": 2, "max": 8, "log": false, "optional": false, "removed": [],
             "repeat": [1, 2], "default": [4], "description": "Long.", "when": {}, "element_of": null},
        ]})
    );
    let (told, stored) = (&heard[1], project.json("trials c 1"));
    assert_eq!(
        (&told["times"], &told["solver"]),
        (&stored["times"], &stored["solver"])
    );
    let mut tests = project.list("tests c");
    tests.retain(|test| test["trial"] == 1);
    assert_eq!(
        column(told["tests"].as_array().unwrap(), "id"),
        column(&tests, "id")
    );
    let gaps = project.list("gaps c");
    assert_eq!(heard[8]["gaps"][0]["behind"], gaps[0]["behind"]);
    assert_eq!(heard[4]["held"], json!({"sym-arg": [3]}));
    let trial = project.json("trials c 4");
    assert_eq!(
        trial["configuration"],
        json!({"search": "dfs", "sym-arg": [3]})
    );
    assert!(
        trial["details"]["command"]
            .to_string()
            .contains("--max-time=7s")
    );
    assert_eq!(
        trial["coverage"],
        heard[9]["branches"].as_array().unwrap().len()
    );
}

#[test]
fn a_tuner_that_crashes_is_started_again_with_the_history() {
    let project = Project::with_campaign(&(one_worker(&budget(3, 1)) + &tuner("crash-once")));

    project.run();

    assert_eq!(
        outline(&heard(&project)),
        "space tell1 ask2 tell2 ask3 space tell1 tell2 ask3 tell3"
    );
    assert_eq!(column(&project.list("trials c"), "id"), [1, 2, 3]);
}

#[test]
fn an_extra_answer_never_passes_for_the_next() {
    let project = Project::with_campaign(&(one_worker(&budget(3, 1)) + &tuner("twice")));

    project.says(
        "run c.toml --listen 127.0.0.1:0",
        0,
        "the question had id 3",
    );
}

/// Runs until the tuner has paused the campaign, then mends the tuner and runs to the end.
fn pauses_with(tables: &str, words: &str) {
    let project = Project::with_campaign(&(one_worker(&budget(3, 1)) + tables));
    let mut run = project.start("run c.toml");

    let paused = project.wait_for_state("paused");

    assert!(
        paused["reason"].as_str().unwrap().contains(words),
        "{paused}"
    );
    wait_for("the tuner's children to go", || {
        (processes_naming(&project.path("heard.jsonl")) == 0).then_some(())
    });
    project.write_campaign("c", &(budget(3, 1) + &tuner("well")));
    project.text("submit c.toml");
    assert!(run.wait().success());
    assert_eq!(column(&project.list("trials c"), "id"), [1, 2, 3]);
}

#[test]
fn a_tuner_that_keeps_crashing_pauses_the_campaign_with_its_standard_error() {
    pauses_with(
        &tuner("crash"),
        "ended; its standard error ends:\nTraceback: out of ideas",
    );
}

#[test]
fn a_tuner_that_hangs_pauses_the_campaign() {
    pauses_with(
        &(tuner("hang") + "timeout = '200ms'"),
        "did not respond within 200ms",
    );
}

#[test]
fn a_tuner_that_prints_noise_pauses_the_campaign() {
    pauses_with(
        &tuner("noise"),
        "printed \"thinking...\", which is no answer",
    );
}

#[test]
fn a_tuner_that_cannot_be_started_pauses_the_campaign() {
    pauses_with(
        &tuner("well").replace("'sh'", "'./gone'"),
        "cannot be started",
    );
}

#[test]
fn a_removed_value_never_runs_however_a_tuner_insists() {
    let project = Project::with_campaign(&(one_worker(&budget(3, 1)) + &tuner("well")));
    project.text("submit c.toml");
    project.text("refine c remove search dfs");
    project.text("next c");
    let _run = project.start("run c.toml");

    let paused = project.wait_for_state("paused");

    assert!(
        paused["reason"]
            .as_str()
            .unwrap()
            .contains("does not allow search=dfs"),
        "{paused}"
    );
    assert_eq!(column(&project.list("trials c"), "baseline"), [true]);
    assert_eq!(
        heard(&project)[3],
        json!({"type": "reject", "id": 2, "reason": "the space does not allow search=dfs"})
    );
}

#[test]
fn a_thinking_tuner_holds_up_neither_results_nor_ctrl_c() {
    let project = Project::with_campaign(&(budget(3, 1) + &tuner("hang") + "timeout = '1h'"));
    let mut run = project.start("run c.toml");
    let children = || processes_naming(&project.path("heard.jsonl"));
    wait_for("the tuner to hang", || (children() > 0).then_some(()));

    project.wait_until("the baseline", |status| status["trials"] == 1);
    run.signal(Signal::SIGINT);

    assert!(run.wait().success());
    wait_for("the tuner's children to go", || {
        (children() == 0).then_some(())
    });
}

#[test]
fn the_check_passes_a_sound_tuner_and_names_the_stage_at_which_another_fails() {
    let project = Project::new();
    let check =
        |behaviour: &str| format!("check-tuner --timeout 1m -- sh {FAULTY_TUNER:?} {behaviour}");
    assert_eq!(
        column(&project.list(&check("well")), "fault"),
        [const { Value::Null }; 7]
    );
    project.says(&check("crash"), 1, "Traceback: out of ideas");
    project.says(&check("noise"), 1, "which is no answer");
    for (behaviour, stage) in [
        ("no-failures", "trials that fail"),
        ("no-resume", "a resume"),
    ] {
        let printed = project.command(&check(behaviour)).output().unwrap().stdout;
        assert!(
            String::from_utf8(printed)
                .unwrap()
                .contains(&format!("problem {stage}"))
        );
    }
}

mod needs_optuna {
    use super::*;

    #[test]
    #[ignore = "needs python3"]
    fn a_tuner_chooses_seeds_and_lengths_and_every_example_passes_the_check() {
        let script = |name| format!("{}/configs/tuners/{name}.py", env!("CARGO_MANIFEST_DIR"));
        let tuner = format!(
            "[tuner]\nkind = 'external'\ncommand = ['python3', {:?}]",
            script("rare_seeds")
        );
        let tables = format!(
            "{}[space]\npreset = 'frontier'\n{tuner}",
            one_worker(&budget(4, 1))
        );
        let project = Project::with_campaign(&tables);
        project.text("submit c.toml");
        // Nothing that KLEE's stand-in writes has this example's branches.
        project.text("examples c add -- --sum --max --other -mx -n0 -n7x");
        project.run();
        let trials = [2, 3, 4].map(|id| project.json(&format!("trials c {id}")));
        let seeds = trials.each_ref().map(|it| it["seed"]["test"].as_u64());
        assert!(
            seeds.contains(&Some(1)) && !seeds.contains(&None),
            "{seeds:?}"
        );
        // Only a trial that explores briefly looks at its clock so often.
        let hurried = json!("--timer-interval=100ms");
        let is_brief = |trial: &Value| {
            trial["details"]["command"]
                .as_array()
                .unwrap()
                .contains(&hurried)
        };
        assert!(trials.iter().all(is_brief) && !is_brief(&project.json("trials c 1")));

        for name in ["rare_seeds", "hill_climb", "optuna_tpe"] {
            project.text(&format!(
                "check-tuner --timeout 1m -- python3 {:?}",
                script(name)
            ));
        }
    }

    fn runs_both_presets_through_edits(script: &str) {
        let script = format!("{}/configs/tuners/{script}", env!("CARGO_MANIFEST_DIR"));
        for preset in ["symtuner", "symetra"] {
            let tables = format!(
                "[space]\npreset = '{preset}'\n[tuner]\nkind = 'external'\ncommand = ['python3', {script:?}]"
            );
            let project = Project::with_campaign(&(budget_with_reviews(12, 2) + &tables));
            let mut run = project.start("run c.toml");
            let between = project.wait_until("the first iteration's end", |status| {
                status["state"] != "running"
            });
            assert_eq!(between["state"], "review", "{between}");
            project.text("refine c remove search dfs bfs nurs:qc");
            project.text("refine c forbid use-cex-cache=false use-forked-solver=false");
            project.text("refine c exclude sym-stdin");
            project.text("next c");

            let end = project.wait_until("the end", |status| status["state"] != "running");

            assert_eq!(end["trials"], 24, "{end}");
            assert!(
                run.wait().success() && !run.log().contains("starting it again"),
                "{}",
                run.log()
            );
            let later = column(&project.list("trials c --iteration 2"), "configuration");
            assert!(
                later
                    .iter()
                    .all(|configuration| configuration["search"] != "dfs")
            );
            assert!(itertools::Itertools::unique(later.iter()).count() > 6);
        }
    }

    #[test]
    #[ignore = "needs python3"]
    fn the_example_tuner_works() {
        runs_both_presets_through_edits("hill_climb.py");
    }

    #[test]
    #[ignore = "needs python3 with Optuna"]
    fn the_optuna_adapter_works() {
        runs_both_presets_through_edits("optuna_tpe.py");
    }
}
