//! The map of 2,200 trials beside umap-learn: time and trustworthiness, in one run.
//!
//! `KLEETUNE_PYTHON` names a Python that has umap-learn. Both get as many threads as rayon has.

#[path = "../derived/mod.rs"]
mod derived;

use std::env;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, ensure};
use kleetune::analytics::Snapshot;
use kleetune::analytics::map::{MapLayout, MapStyle, Method, TrialMap};
use serde::Serialize;
use serde_json::json;

const TRIALS: u32 = 2200;

#[derive(Serialize)]
struct TimedMap {
    name: &'static str,
    seconds: f64,
    map: TrialMap,
}

fn main() -> anyhow::Result<()> {
    let real = derived::real_campaign()?;
    let large = derived::derive(&real, TRIALS, 1)?;
    let campaigns = [("derived", &large), ("real", &real)].map(|(name, snapshot)| {
        let all = snapshot.trials.len();
        let maps = [
            timed("UMAP", Method::Umap, snapshot, all)?,
            timed("UMAP, fitted on a quarter", Method::Umap, snapshot, all / 4)?,
            timed("t-SNE", Method::Tsne, snapshot, all)?,
            timed("PCA", Method::Pca, snapshot, all)?,
        ];
        anyhow::Ok(json!({ "name": name, "sets": snapshot.branch_sets()?, "maps": maps }))
    });
    let campaigns: Vec<_> = campaigns.into_iter().collect::<Result<_, _>>()?;

    let input = tempfile::NamedTempFile::new()?;
    std::fs::write(&input, serde_json::to_vec(&campaigns)?)?;
    let python = env::var_os("KLEETUNE_PYTHON").unwrap_or_else(|| "python3".into());
    let threads = rayon::current_num_threads().to_string();
    let status = Command::new(&python)
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/map/peer.py"))
        .arg(input.path())
        .env("NUMBA_NUM_THREADS", &threads)
        .env("OMP_NUM_THREADS", &threads)
        .status()
        .with_context(|| format!("cannot start {}", python.display()))?;
    ensure!(status.success(), "the comparison with umap-learn failed");
    Ok(())
}

/// Fits a layout on the first trials and draws them all.
fn timed(
    name: &'static str,
    method: Method,
    snapshot: &Snapshot,
    fitted: usize,
) -> anyhow::Result<TimedMap> {
    let style = MapStyle {
        method,
        ..MapStyle::default()
    };
    let mut early = snapshot.clone();
    early.trials.truncate(fitted);
    let start = Instant::now();
    let map = MapLayout::fit(&early, style)?.draw(snapshot, None)?;
    let seconds = start.elapsed().as_secs_f64();
    eprintln!("{name}: {seconds:.3} s");
    Ok(TimedMap { name, seconds, map })
}
