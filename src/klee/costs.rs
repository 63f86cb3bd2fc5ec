//! Which lines of the target a run's time and its losses are due to.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use itertools::Itertools;

use super::istats::ExecutedFunction;
use super::sources::{own_source, source_function};
use super::{output, reports};
use crate::model::{Cost, CostPlace, ForkSite, LineCost};

const FORK_SITES_KEPT: usize = 20;
const COSTLY_LINES_KEPT: usize = 20;
const INCIDENT_LINES_KEPT: usize = 12;
/// A line with less than this share of everything is added to the rest of its function.
const LEAST_SHARE: f64 = 0.02;
/// Allows for the error in the estimate of the halt's time.
const LEAST_PART_OF_HALT: f64 = 0.75;
/// It stands in place of a function.
const HALT: &str = "tests at the halt";

/// The source lines that forked most, libc's included.
pub(super) fn fork_sites(
    functions: &[ExecutedFunction],
    sources: &[impl AsRef<str>],
) -> Vec<ForkSite> {
    let mut forks_at = BTreeMap::<_, u64>::new();
    for (file, number, line) in functions.iter().flat_map(ExecutedFunction::lines) {
        // Code that KLEE or the optimiser made has no place in a source.
        if line.cost.forks > 0 && !file.is_empty() && number > 0 {
            let total = forks_at.entry((file, number)).or_default();
            *total = total.saturating_add(line.cost.forks);
        }
    }
    forks_at
        .into_iter()
        .sorted_by_key(|&(_, forks)| Reverse(forks))
        .take(FORK_SITES_KEPT)
        .map(|((file, line), forks)| ForkSite {
            file: own_source(file, sources).unwrap_or(file).to_owned(),
            line,
            forks,
        })
        .collect()
}

/// The sum of all costs, and the lines that are worth keeping. `dumping` is the solver's time for
/// the tests that KLEE wrote as it halted.
pub(super) fn line_costs(
    output_dir: &Path,
    functions: &[ExecutedFunction],
    sources: &[impl AsRef<str>],
    dumping: f64,
) -> (Cost, Vec<LineCost>) {
    let files = functions.iter().flat_map(|function| function.files.keys());
    let own_files: BTreeMap<&str, &str> = files
        .unique()
        .filter_map(|file| Some((file.as_str(), own_source(file, sources)?)))
        .collect();
    let place = |function: &ExecutedFunction, file: &str, line| CostPlace {
        file: own_files.get(file).copied().unwrap_or(file).to_owned(),
        function: source_function(&function.name).to_owned(),
        line,
        callee: None,
    };

    let mut costs = BTreeMap::<CostPlace, Cost>::new();
    let charged = charged_functions(functions, &own_files);
    for function in functions.iter().filter(|it| charged.contains(&*it.name)) {
        for (file, number, line) in function.lines() {
            *costs.entry(place(function, file, number)).or_default() += line.cost;
            for (callee, cost) in &line.calls {
                if !charged.contains(callee.as_str()) {
                    let place = CostPlace {
                        callee: Some(callee.clone()),
                        ..place(function, file, number)
                    };
                    *costs.entry(place).or_default() += *cost;
                }
            }
        }
    }
    set_halt_apart(&mut costs, dumping);
    for (place, cost) in reports::incidents(output_dir, sources) {
        *costs.entry(place).or_default() += cost;
    }
    let warnings = output::lines(&output_dir.join("warnings.txt"));
    for (file, line) in concretizations(warnings) {
        let has_line = |it: &&ExecutedFunction| {
            let lines = it.files.get(&file);
            lines.is_some_and(|lines| lines.contains_key(&line))
        };
        if let Some(function) = functions.iter().find(has_line) {
            let cost = costs.entry(place(function, &file, line)).or_default();
            cost.concretized += 1;
        }
    }
    let total = costs.values().copied().sum();
    (total, worth_keeping(costs, &total))
}

/// KLEE charges the halt to whichever instruction ran last, and does not say which. It is taken to
/// be on the cheapest line that has about that much time in the solver.
fn set_halt_apart(costs: &mut BTreeMap<CostPlace, Cost>, dumping: f64) {
    let last_line = costs
        .values_mut()
        .filter(|cost| dumping > 0.0 && cost.solver_seconds >= LEAST_PART_OF_HALT * dumping)
        .min_by(|one, other| one.solver_seconds.total_cmp(&other.solver_seconds));
    if let Some(cost) = last_line {
        let solver_seconds = cost.solver_seconds.min(dumping);
        cost.solver_seconds -= solver_seconds;
        let place = CostPlace {
            function: HALT.to_owned(),
            ..CostPlace::default()
        };
        costs.entry(place).or_default().solver_seconds = solver_seconds;
    }
}

/// The functions whose lines are charged: the target's own, and the library's that lead to them, as
/// `qsort` and `exit` do. What any other costs is charged to its call, so nothing counts twice.
fn charged_functions<'a>(
    functions: &'a [ExecutedFunction],
    own_files: &BTreeMap<&str, &str>,
) -> HashSet<&'a str> {
    let lines = functions.iter().flat_map(ExecutedFunction::lines);
    let calls = lines.flat_map(|(.., line)| &line.calls);
    let called: HashSet<&str> = calls.map(|(callee, _)| callee.as_str()).collect();
    let mut charged = HashSet::new();
    loop {
        let known = charged.len();
        for function in functions {
            let is_own = || {
                function
                    .files
                    .keys()
                    .any(|it| own_files.contains_key(&**it))
            };
            // Without `--use-call-paths` no function has a caller to be charged.
            if !charged.contains(&*function.name)
                && (is_own() || !called.contains(&*function.name) || function.calls_any(&charged))
            {
                charged.insert(function.name.as_str());
            }
        }
        if charged.len() == known {
            return charged;
        }
    }
}

/// The places in `silently concretizing (reason: R) expression E to value V (FILE:LINE)`, where
/// the expression may take many lines.
fn concretizations(warnings: impl Iterator<Item = String>) -> impl Iterator<Item = (String, u32)> {
    let mut is_within = false;
    warnings.filter_map(move |warning| {
        if warning.starts_with("KLEE: ") {
            is_within = warning.contains("silently concretizing");
        }
        let (_, value) = warning.rsplit_once(" to value ").filter(|_| is_within)?;
        let (_, place) = value.strip_suffix(')')?.split_once(" (")?;
        let (file, line) = place.rsplit_once(':')?;
        Some((file.to_owned(), line.parse().ok()?))
    })
}

fn worth_keeping(costs: BTreeMap<CostPlace, Cost>, total: &Cost) -> Vec<LineCost> {
    let is_notable = |cost: &Cost| cost.has_incident() || cost.largest_share(total) >= LEAST_SHARE;
    let mut merged = BTreeMap::<CostPlace, Cost>::new();
    for (mut place, cost) in costs {
        if !is_notable(&cost) {
            (place.line, place.callee) = (0, None);
        }
        *merged.entry(place).or_default() += cost;
    }
    let mut lines: Vec<_> = merged
        .into_iter()
        .filter(|(_, cost)| is_notable(cost))
        .map(|(place, mut cost)| {
            cost.solver_seconds = (cost.solver_seconds * 1e6).round() / 1e6;
            LineCost { place, cost }
        })
        .collect();
    let share = |line: &LineCost| line.cost.largest_share(total);
    lines.sort_by(|one, other| share(other).total_cmp(&share(one)));
    let cheaper = lines.split_off(COSTLY_LINES_KEPT.min(lines.len()));
    let incidents = cheaper.into_iter().filter(|it| it.cost.has_incident());
    lines.extend(incidents.take(INCIDENT_LINES_KEPT));
    lines
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::klee::istats::executed_functions;

    /// `main` calls `printf` on line 11, and `qsort` on line 12, which calls `order` back.
    const ISTATS: &str = "events: Forks I Qtime \n\
        fl=libc/start.c\nfn=main\n1 5 0 1 0 \n\
        cfn=__user_main\ncalls=1 2 9\n1 5 100 1000 10000000 \n\
        fl=../a.c\nfn=__user_main\n2 10 10 100 1000000 \n3 11 0 1 0 \n\
        cfn=printf\ncalls=1 7 20\n3 11 60 500 2000000 \n4 12 0 1 0 \n\
        cfn=qsort\ncalls=1 8 30\n4 12 30 398 7000000 \n5 13 0 0 0 \n\
        fn=order\n6 3 25 298 7000000 \n\
        fl=libc/printf.c\nfn=printf\n7 20 60 500 2000000 \n\
        fl=libc/qsort.c\nfn=qsort\n8 30 5 100 0 \n\
        cfn=order\ncalls=9 6 3\n8 30 25 298 7000000 \n";

    fn costs(istats: &str, files: &[(&str, &str)]) -> (Cost, Vec<LineCost>) {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let functions = executed_functions(istats.as_bytes());
        line_costs(folder.path(), &functions, &["/src/a.c"], 0.0)
    }

    fn described(line: &LineCost) -> String {
        let LineCost { place, cost } = line;
        let callee = place.callee.as_deref().unwrap_or("-");
        let (file, function) = (&place.file, &place.function);
        format!("{file}:{} {function} {callee} {}", place.line, cost.forks)
    }

    #[test]
    fn a_library_call_is_charged_to_its_line_and_a_callback_only_once() {
        let (total, lines) = costs(ISTATS, &[]);

        assert_eq!(
            lines.iter().map(described).collect_vec(),
            [
                "/src/a.c:3 order - 25",
                "/src/a.c:11 main printf 60",
                "/src/a.c:10 main - 10",
                "libc/qsort.c:30 qsort - 5",
            ]
        );
        let sums = (total.forks, total.instructions, total.solver_seconds);
        assert_eq!(sums, (100, 1001, 10.0));
    }

    #[test]
    fn the_halts_time_is_not_blamed_on_the_line_that_ran_last() {
        let functions = executed_functions(ISTATS.as_bytes());
        let (_, lines) = line_costs(Path::new("/none"), &functions, &["a.c"], 1.5);
        let seconds = lines
            .iter()
            .map(|it| (it.place.line, it.cost.solver_seconds));
        assert_eq!(
            seconds.collect_vec(),
            [(3, 7.0), (11, 0.5), (0, 1.5), (10, 1.0), (30, 0.0)]
        );
    }

    #[test]
    fn without_call_paths_a_library_keeps_its_costs() {
        let istats = "events: Forks \nfl=a.c\nfn=f\n1 2 1 \nfl=libc/b.c\nfn=g\n2 7 3 \n";
        let lines = costs(istats, &[]).1.iter().map(described).collect_vec();
        assert_eq!(lines, ["libc/b.c:7 g - 3", "/src/a.c:2 f - 1"]);
    }

    #[test]
    fn incidents_join_the_line_that_led_to_them() {
        let timeout = "Error: Query timed out (fork).\nStack: \n\
            \t#000000007 in printf(1) at libc/printf.c:20\n\
            \t#100000003 in __user_main(1, 2) at ../a.c:11\n";
        let call = "Error: failed external call: iconv\nStack: \n\
            \t#000000005 in __user_main(1, 2) at ../a.c:13\n";
        let warning = "KLEE: WARNING ONCE: silently concretizing (reason: floating point) \
            expression (Add w32 1\n   (Read w8 0 x)) to value 0 (../a.c:3)\n";
        let files = [
            ("test000001.solver.err", timeout),
            ("test000002.external.err", call),
            ("test000003.ptr.err", timeout),
            ("warnings.txt", warning),
        ];

        let (_, lines) = costs(ISTATS, &files);

        let incidents = lines.iter().filter(|it| it.cost.has_incident()).map(|it| {
            let cost = it.cost;
            let counts = [
                cost.timeouts,
                cost.failed_calls,
                cost.states_lost,
                cost.concretized,
            ];
            format!("{} {counts:?}", described(it))
        });
        assert_eq!(
            incidents.collect_vec(),
            [
                "/src/a.c:3 order - 25 [0, 0, 0, 1]",
                "/src/a.c:11 main printf 60 [1, 0, 1, 0]",
                "/src/a.c:13 main iconv 0 [0, 1, 1, 0]",
            ]
        );
    }

    #[test]
    fn many_cheap_lines_are_kept_as_the_rest_of_their_function() {
        let rows = (1..=500).map(|line| format!("{line} {line} 1 \n")).join("");
        let (_, lines) = costs(&format!("events: Forks \nfl=a.c\nfn=f\n{rows}"), &[]);
        let lines = lines.iter().map(described).collect_vec();
        assert_eq!(lines, ["/src/a.c:0 f - 500"]);
    }

    #[test]
    fn forks_add_up_by_line_without_callees_or_torn_rows() {
        let istats = "events: Icov Forks I \nfl=a.c\nfn=f\n1 10 1 2 9 \n2 10 1 3 9 \n3 11 1 0 9 \n\
                      cfl=b.c\ncfn=g\ncalls=1 7 20\n3 11 1 700 9 \n4 12 1 1 9 \n\
                      fl=b.c\nfn=g\n7 20 1 700 9 \n8 21 1 99 9 1 0 9 \n9 22 1 55";
        let sites = fork_sites(&executed_functions(istats.as_bytes()), &["a.c"]);
        let sites: Vec<_> = sites.iter().map(|s| (&*s.file, s.line, s.forks)).collect();
        assert_eq!(sites, [("b.c", 20, 700), ("a.c", 10, 5), ("a.c", 12, 1)]);
    }
}
