//! A full analysis of 2,200 trials and of 22,000, over 16,000 branches that are all covered.

mod derived;

use std::fs;
use std::hint::black_box;
use std::time::Instant;

use anyhow::Context;
use itertools::Itertools;
use kleetune::analytics::effects::{Objective, effects};
use kleetune::analytics::failures::failures;
use kleetune::analytics::groups::{GroupRule, Population};
use kleetune::analytics::map::{MapLayout, MapStyle};
use kleetune::analytics::progress::progress;
use kleetune::analytics::suggestions::suggestions;
use kleetune::analytics::{Snapshot, code, comparison};

const COPIES: usize = 6;

#[derive(Default)]
struct Stopwatch(Vec<(&'static str, f64)>);

impl Stopwatch {
    fn time<T>(&mut self, step: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = black_box(work());
        self.0.push((step, start.elapsed().as_secs_f64()));
        result
    }
}

fn main() -> anyhow::Result<()> {
    let real = derived::real_campaign()?;
    let small = analyse(&derived::derive(&real, 2200, COPIES)?)?;
    let snapshot = derived::derive(&real, 22_000, COPIES)?;
    let large = analyse(&snapshot)?;

    let (branches, threads) = (snapshot.branches.len(), rayon::current_num_threads());
    println!("{branches} branches, {threads} threads");
    println!("{:28} {:>10} {:>10} {:>6}", "", "2,200", "22,000", "ratio");
    for ((step, small), (_, large)) in small.iter().zip(&large) {
        let [small, large] = [small, large].map(|seconds| seconds * 1000.0);
        println!(
            "{step:28} {small:7.1} ms {large:7.1} ms {:6.1}",
            large / small
        );
    }
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    println!(
        "peak memory, trials included: {}",
        peak.context("no VmHWM")?.trim()
    );
    Ok(())
}

/// Everything that the dashboard asks for, from nothing; its sum; and the work for one more trial.
fn analyse(snapshot: &Snapshot) -> anyhow::Result<Vec<(&'static str, f64)>> {
    let mut watch = Stopwatch::default();
    let effects = watch.time("effects", || effects(snapshot, Objective::default()))?;
    let failures = watch.time("failures", || failures(snapshot));
    watch.time("suggestions", || {
        suggestions(
            snapshot,
            &[],
            &effects,
            &failures,
            (&*snapshot.space).into(),
        )
    });

    let layout = watch.time("map: fit", || MapLayout::fit(snapshot, MapStyle::default()))?;
    let map = watch.time("map: place every trial", || layout.draw(snapshot, None))?;

    let population = watch.time("index for groups", || Population::new(snapshot));
    watch.time("progress", || progress(&population, None));
    let all = population.scope(None);
    let clusters = watch.time("cluster", || population.cluster(&all, Some(6)))?;
    let built_in = [
        GroupRule::All,
        GroupRule::Top { percent: 10 },
        GroupRule::Bottom { percent: 10 },
        GroupRule::Failed,
    ];
    let groups = watch.time("ten groups, with figures", || {
        let rules = built_in.iter().chain(&clusters);
        let groups = rules.map(|rule| population.select(rule, &all));
        let with_figures = groups.map(|group| (population.figures(&group), group));
        black_box(with_figures.collect_vec())
    });
    let groups = groups.into_iter().map(|(_, group)| group).collect_vec();
    let top = &groups[1];
    watch.time("matrix of the ten", || {
        comparison::pairs(&population, &groups)
    });
    watch.time("compare all with top 10%", || {
        comparison::compare(&population, &all, top)
    });
    watch.time("rank files", || code::rank_files(&population, &all, top))?;
    watch.time("complementary trials", || {
        population.complements(top, &all, 10)
    })?;
    watch.time("fewest trials", || population.fewest_trials(&all))?;

    let total = watch.0.iter().map(|(_, seconds)| seconds).sum();
    watch.0.push(("full analysis", total));

    let mut before = snapshot.clone();
    before.trials.pop();
    drop(population);
    let population = Population::new(&before);
    let map = map.only(before.trials.iter().map(|trial| trial.id));
    watch.time("one more trial: index", || population.grown(snapshot));
    watch.time("one more trial: map", || layout.draw(snapshot, Some(&map)))?;
    Ok(watch.0)
}
