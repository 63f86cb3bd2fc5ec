//! `kleetune tests`: a campaign's kept tests.

use std::fs;
use std::path::PathBuf;

use super::client::campaign_path;

use super::context::Context;
use super::output::{notes, or_dash, table};
use super::{Result, failed};
use crate::coverage::SourceLocation;
use crate::model::BranchOrigin;
use crate::model::ktest::fits_klee_replay;
use crate::query::{BranchTest, TestSummary, TestView};
use crate::replay::input_of;

#[derive(clap::Args)]
pub struct TestsArgs {
    /// The campaign
    name: String,
    /// Name a test for each branch of this line
    #[arg(long, value_name = "FILE:LINE")]
    reach: Option<SourceLocation>,
    /// Print this test's arguments, files and standard input, as lines for bash
    #[arg(long, value_name = "ID", conflicts_with = "reach")]
    show: Option<u32>,
    /// Also write the listed tests into this folder, as testID.ktest
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub async fn run(args: TestsArgs, context: &Context) -> Result {
    let client = context.client().await?;
    let tests: Vec<TestSummary> = match (args.show, args.reach) {
        (Some(id), _) => {
            let path = campaign_path(&args.name, &format!("/tests/{id}/input"))?;
            let test: TestView = client.get(&path).await?;
            context.output.show(&test, describe)?;
            vec![test.summary]
        }
        (None, Some(SourceLocation { file, line })) => {
            let file: String = form_urlencoded::byte_serialize(file.as_bytes()).collect();
            let path = campaign_path(&args.name, &format!("/reach?file={file}&line={line}"))?;
            let branches: Vec<BranchTest> = client.get(&path).await?;
            context
                .output
                .show(&branches, |branches| list_branches(branches))?;
            branches
                .into_iter()
                .filter_map(|branch| branch.test)
                .collect()
        }
        (None, None) => {
            let tests: Vec<TestSummary> = client.get(&campaign_path(&args.name, "/tests")?).await?;
            context.output.show(&tests, |tests| list(tests))?;
            tests
        }
    };
    let Some(folder) = args.out else {
        return Ok(());
    };
    let cannot_write = |error| failed(format!("cannot write into {}: {error}", folder.display()));
    fs::create_dir_all(&folder).map_err(cannot_write)?;
    let mut beyond_klee = 0;
    for test in tests {
        let ktest = client
            .get_bytes(&campaign_path(&args.name, &format!("/tests/{}", test.id))?)
            .await?;
        if input_of(&ktest).is_ok_and(|input| !fits_klee_replay(&input)) {
            beyond_klee += 1;
        }
        fs::write(folder.join(test.id.file_name()), ktest).map_err(cannot_write)?;
    }
    if beyond_klee > 0 {
        notes(&[format!(
            "{beyond_klee} of them have files or arguments that KLEE has no form for, and klee-replay \
             would leave those out; `kleetune replay` and `kleetune measure` read them whole"
        )]);
    }
    Ok(())
}

fn describe(TestView { summary, input }: &TestView) -> String {
    let TestSummary {
        id,
        trial,
        coverage,
        ..
    } = summary;
    let bug = summary.bug.map(|bug| format!(", and shows bug {bug}"));
    let source = match (trial, summary.origin) {
        (Some(trial), _) => format!(" of trial {trial}"),
        (None, BranchOrigin::Mutation) => ", a mutant,".to_owned(),
        (None, _) => ", an example,".to_owned(),
    };
    format!(
        "# Test {id}{source} covers {coverage} branches{}.\n{}",
        bug.unwrap_or_default(),
        input.script
    )
}

pub fn list(tests: &[TestSummary]) -> String {
    let rows = tests.iter().map(|test| {
        [
            test.id.to_string(),
            test.trial
                .map_or(test.origin.test_noun().to_owned(), |it| it.to_string()),
            test.coverage.to_string(),
            or_dash(test.bug),
        ]
    });
    table(["test", "trial", "coverage", "bug"], rows)
}

fn list_branches(branches: &[BranchTest]) -> String {
    let rows = branches.iter().map(|branch| {
        let test = branch
            .test
            .as_ref()
            .map_or("none found".to_owned(), |test| test.id.to_string());
        [
            format!("{}:{}", branch.file, branch.line),
            branch.function.clone(),
            branch.index.to_string(),
            test,
        ]
    });
    table(["place", "function", "branch", "test"], rows)
}
