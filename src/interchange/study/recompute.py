"""Recomputes every figure of report.json from runs.json with SciPy, and names those that differ.

runs.json has a record for each run that counts. Its `branches` are a hexadecimal number with bit N set for branch N,
and its `curve` is the number of branches at each of the report's `steps`.
"""

import json
import math
import sys
from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from operator import or_
from pathlib import Path
from statistics import mean, median
from typing import Any

from scipy import stats  # type: ignore[import-untyped]

Record = dict[str, Any]
# What a figure is, its value in the report, and its value here.
Check = tuple[str, Any, Any]


def covered(runs: list[Record]) -> int:
    return reduce(or_, (int(run["branches"], 16) for run in runs), 0)


def counts(runs: list[Record]) -> list[int]:
    return [covered([run]).bit_count() for run in runs]


def holm(p_values: list[float]) -> list[float]:
    rising = sorted(p_values)
    scaled = [(len(rising) - rank) * p for rank, p in enumerate(rising)]
    return [min(1.0, max(scaled[: rising.index(p) + 1])) for p in p_values]


def check_arm(arm: Record, own: list[Record], others: list[Record]) -> Iterator[Check]:
    acc = counts(own)
    interval = stats.quantile_test(acc).confidence_interval(0.95)
    low, high = (min(acc), max(acc)) if math.isnan(interval.low) else interval
    bugs, others_bugs = ({place for run in runs for place in run["bugs"]} for runs in (own, others))
    yield "median", arm["median"], median(acc)
    yield "low", arm["low"], low
    yield "high", arm["high"], high
    yield "bugs", arm["bugs"], len(bugs)
    yield "unique bugs", len(arm["unique_bugs"]), len(bugs - others_bugs)
    if arm["unique_branches"] is not None:
        yield "unique branches", arm["unique_branches"], (covered(own) & ~covered(others)).bit_count()
    for step, point in enumerate(arm["curve"]):
        yield f"curve at step {step}", point["median"], median(run["curve"][step] for run in own)


def check_program(program: Record, runs: list[Record]) -> Iterator[Check]:
    of_arm = {arm["name"]: [run for run in runs if run["arm"] == arm["name"]] for arm in program["arms"]}
    for arm in program["arms"]:
        others = [run for run in runs if run["arm"] != arm["name"]]
        for what, stated, found in check_arm(arm, of_arm[arm["name"]], others):
            yield f"{arm['name']}: {what}", stated, found
    samples = [(counts(of_arm[a]), counts(of_arm[b])) for a, b in combinations(of_arm, 2)]
    tests = [stats.mannwhitneyu(a, b) for a, b in samples]
    # Where all runs are equal, some versions of SciPy give no p.
    p_values = [1.0 if math.isnan(test.pvalue) else test.pvalue for test in tests]
    for pair, (a, b), test, p, corrected in zip(
        program["pairs"], samples, tests, p_values, holm(p_values), strict=True
    ):
        figures = {"u": test.statistic, "p": p, "p_corrected": corrected, "a12": test.statistic / len(a) / len(b)}
        figures["ratio"] = median(a) / median(b) if median(b) else None
        for what, found in figures.items():
            yield f"{pair['a']} against {pair['b']}: {what}", pair[what], found


def check_overall(overall: Record, medians: list[dict[str, float]]) -> Iterator[Check]:
    arms = [arm["name"] for arm in overall["arms"]]
    rows = [[row[arm] for arm in arms] for row in medians if all(arm in row for arm in arms)]
    for position, arm in enumerate(overall["arms"]):
        ranks = [float(stats.rankdata([-it for it in row])[position]) for row in rows]
        yield f"{arm['name']}: mean rank", arm["mean_rank"], mean(ranks)
        yield f"{arm['name']}: geometric mean", arm["geometric_mean"], stats.gmean([row[position] for row in rows])
    for pair in overall["pairs"]:
        both = [(row[pair["a"]], row[pair["b"]]) for row in medians if pair["a"] in row and pair["b"] in row]
        ratio = stats.gmean([a / b for a, b in both]) if both and all(b for _, b in both) else None
        yield f"{pair['a']} against {pair['b']}: ratio", pair["ratio"], ratio
    if overall["friedman_p"] is not None:
        yield "Friedman's p", overall["friedman_p"], stats.friedmanchisquare(*zip(*rows)).pvalue


def check_report(report: Record, runs: list[Record]) -> Iterator[Check]:
    for program in report["programs"]:
        for what, stated, found in check_program(program, [run for run in runs if run["program"] == program["name"]]):
            yield f"{program['name']}: {what}", stated, found
    medians = [{arm["name"]: arm["median"] for arm in program["arms"]} for program in report["programs"]]
    yield from check_overall(report["overall"], medians)


def agree(stated: float | None, found: float | None) -> bool:
    return stated is found if stated is None or found is None else math.isclose(stated, found, rel_tol=1e-6)


def main() -> None:
    report, runs = (json.loads(Path(__file__).with_name(name).read_bytes()) for name in ("report.json", "runs.json"))
    checks = list(check_report(report, runs))
    wrong = [f"{what} is {found}, not {stated}" for what, stated, found in checks if not agree(stated, found)]
    print(f"{len(checks) - len(wrong)} of {len(checks)} figures agree")
    sys.exit("\n".join(wrong) or None)


if __name__ == "__main__":
    main()
