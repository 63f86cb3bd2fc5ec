//! AFL++ as an arm of a study, with the dictionary of kleetune's mutation. It needs AFL++ and bubblewrap.
//!
//! ```text
//! cargo bench --bench afl -- install FOLDER    copies this executable there
//! afl build BITCODE BINARY                     this and the rest work in the current folder
//! afl fuzz SECONDS SEED
//! afl collect                                  writes the queue to `tests`, each test with its time
//! afl speed                                    times both fork servers on the queue
//! ```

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
use kleetune::settings::{CampaignFile, Target};
use kleetune::toolchain::add_target_options;
use kleetune::tuner::read_tuner;

use peer::Afl;

const CAMPAIGN: &str = "campaign.toml";
/// How many runs each fork server is timed on.
const TIMED_RUNS: usize = 4000;
/// Slower inputs would time the target, and not the fork server.
const QUICK: Duration = Duration::from_millis(20);

fn main() -> Result<std::process::ExitCode> {
    let words = env::args().filter(|word| word != "--bench").collect_vec();
    match words.iter().skip(1).map(String::as_str).collect_vec()[..] {
        ["install", folder] => _ = fs::copy(env::current_exe()?, Path::new(folder).join("afl"))?,
        ["build", bitcode, binary] => build(bitcode, binary)?,
        ["fuzz", seconds, seed] => afl()?.fuzz(seconds.parse()?, seed.parse()?)?,
        ["collect"] => collect()?,
        ["speed"] => speed()?,
        [] => println!("benches/afl/main.rs says how to use it"),
        // A sandbox runs this executable for kleetune's hidden verbs.
        _ => return Ok(kleetune::main()),
    }
    Ok(std::process::ExitCode::SUCCESS)
}

fn campaign() -> Result<CampaignFile> {
    Ok(CampaignFile::load(Path::new(CAMPAIGN), read_tuner)?)
}

fn afl() -> Result<Afl> {
    Afl::at(&campaign()?.settings.target, &env::current_dir()?)
}

fn replaying(target: &Target) -> Result<(ReplaySpec, SandboxSpec)> {
    let meter = env::current_dir()?.join("meter");
    let spec = ReplaySpec::new(&target.binary, meter, target.world.clone())?;
    Meter::for_binary(&target.binary, None)?.save(&spec.meter)?;
    let sandbox = SandboxSpec {
        protection: sandbox::choose(SandboxChoice::default())?,
        hidden: Vec::new(),
    };
    Ok((spec, sandbox))
}

fn build(bitcode: &str, binary: &str) -> Result<()> {
    let file = serde_json::json!({"name": "afl", "target": {"bitcode": bitcode, "binary": binary}});
    fs::write(CAMPAIGN, toml::to_string(&file)?)?;
    let CampaignFile {
        settings,
        mut space,
        ..
    } = campaign()?;
    let target = &settings.target;
    let (spec, sandbox) = replaying(target)?;
    add_target_options(&mut space, target, &spec, &sandbox)?;
    let bitcode = BitcodeFile::read(&target.bitcode)?;
    let dictionary = Dictionary::new(
        &space.space.target_options(),
        bitcode.contents().unwrap_or_default().texts,
        &bitcode.code().unwrap_or_default(),
    );

    afl()?.build(target, &input::dictionary_file(&dictionary))
}

fn collect() -> Result<()> {
    fs::create_dir_all("tests")?;
    for (number, (bytes, found)) in afl()?.queue()?.into_iter().enumerate() {
        let path = format!("tests/test{number:06}.ktest");
        fs::write(&path, KTest::encode(&input::decode(&bytes))?.to_bytes())?;
        fs::File::open(path)?.set_modified(found)?;
    }
    Ok(())
}

fn speed() -> Result<()> {
    let (afl, (spec, sandbox)) = (afl()?, replaying(&campaign()?.settings.target)?);
    let mut probes =
        ReplaySession::new(&spec, &sandbox, ReplayPurpose::Probe, &env::current_dir()?)?;
    let mut quick = Vec::new();
    for (bytes, _) in afl.queue()? {
        let ktest = KTest::encode(&input::decode(&bytes))?.to_bytes();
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
        "same_inputs_a_second": {"kleetune": speed(ours), "afl": speed(theirs)},
    });
    println!("{figures}");
    Ok(())
}
