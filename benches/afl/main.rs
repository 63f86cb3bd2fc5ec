//! AFL++ on a campaign's target, with the dictionary of kleetune's mutation.
//!
//! ```text
//! cargo bench --bench afl -- CAMPAIGN.toml FOLDER SECONDS
//! ```
//!
//! It leaves AFL++'s queue in `FOLDER/tests`, for `kleetune measure`. It then runs those inputs through
//! both fork servers, and prints the speeds as JSON. It needs AFL++ and bubblewrap.

mod input;
mod peer;

use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::Result;
use itertools::Itertools;
use kleetune::coverage::Meter;
use kleetune::generator::Dictionary;
use kleetune::model::SandboxChoice;
use kleetune::model::ktest::KTest;
use kleetune::program::bitcode::BitcodeFile;
use kleetune::replay::{ReplayEnding, ReplayPurpose, ReplaySession, ReplaySpec};
use kleetune::sandbox::{self, SandboxSpec};
use kleetune::settings::CampaignFile;
use kleetune::toolchain::add_target_options;
use kleetune::tuner::read_tuner;

use peer::Afl;

/// How many runs each fork server is timed on.
const TIMED_RUNS: usize = 4000;
/// Slower inputs would time the target, and not the fork server.
const QUICK: Duration = Duration::from_millis(20);

fn main() -> Result<std::process::ExitCode> {
    let words = env::args().filter(|word| word != "--bench").collect_vec();
    match &words[1..] {
        [campaign, folder, seconds] if campaign.ends_with(".toml") => {
            fs::create_dir_all(folder)?;
            let folder = Path::new(folder).canonicalize()?;
            run(Path::new(campaign), &folder, seconds.parse()?)?;
        }
        [] => println!("usage: afl CAMPAIGN.toml FOLDER SECONDS"),
        // A sandbox runs this executable for kleetune's hidden verbs.
        _ => return Ok(kleetune::main()),
    }
    Ok(std::process::ExitCode::SUCCESS)
}

fn run(campaign: &Path, folder: &Path, seconds: u64) -> Result<()> {
    let CampaignFile {
        settings,
        mut space,
        ..
    } = CampaignFile::load(campaign, read_tuner)?;
    let target = &settings.target;
    let spec = ReplaySpec::new(&target.binary, folder.join("meter"), target.world.clone())?;
    Meter::for_binary(&target.binary, None)?.save(&spec.meter)?;
    let sandbox = SandboxSpec {
        protection: sandbox::choose(SandboxChoice::default())?,
        hidden: Vec::new(),
    };
    add_target_options(&mut space, target, &spec, &sandbox)?;
    let bitcode = BitcodeFile::read(&target.bitcode)?;
    let dictionary = Dictionary::new(
        &space.space.target_options(),
        bitcode.contents().unwrap_or_default().texts,
        &bitcode.code().unwrap_or_default(),
    );

    let afl = Afl::build(target, folder)?;
    let executions = afl.fuzz(
        &input::dictionary_file(&dictionary),
        seconds,
        settings.tuner.seed,
    )?;

    fs::create_dir_all(folder.join("tests"))?;
    let mut probes = ReplaySession::new(&spec, &sandbox, ReplayPurpose::Probe, folder)?;
    let mut quick = Vec::new();
    for (number, bytes) in afl.queue()?.into_iter().enumerate() {
        let ktest = KTest::encode(&input::decode(&bytes))?.to_bytes();
        fs::write(folder.join(format!("tests/test{number:06}.ktest")), &ktest)?;
        let probe = probes.probe(&ktest, QUICK)?;
        if probe.is_some_and(|it| matches!(it.ending, ReplayEnding::Exited(_))) {
            quick.push((bytes, ktest));
        }
    }

    let timed = quick.iter().cycle().take(TIMED_RUNS);
    let start = Instant::now();
    for (_, ktest) in timed.clone() {
        probes.probe(ktest, QUICK)?;
    }
    let ours = start.elapsed();
    let theirs = afl.time_for(&timed.map(|(bytes, _)| &bytes[..]).collect_vec())?;
    let speed = |time: Duration| (TIMED_RUNS as f64 / time.as_secs_f64()).round();
    let figures = serde_json::json!({
        "executions": executions,
        "same_inputs_a_second": {"kleetune": speed(ours), "afl": speed(theirs)},
    });
    println!("{figures}");
    Ok(())
}
