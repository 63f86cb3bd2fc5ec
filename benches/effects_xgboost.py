"""The peer of benches/effects.rs: XGBoost on a CSV with one column for each trial.

Usage: effects_xgboost.py CSV THREADS. Prints one JSON object. Needs xgboost and pandas.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
import xgboost

FOLDS = 5
TREES = 200
REPEATS = 5


def read(path: str) -> tuple[np.ndarray, np.ndarray]:
    """Numbers as they are, `sym-files` as two numbers, and categories as indicators."""
    table = pd.read_csv(path, index_col=0, dtype=str).T
    coverage = table.pop("Coverage").astype(float).to_numpy()
    table = table.drop(columns="Accumulated Coverage")
    table[["files", "file size"]] = table.pop("sym-files").str.split(expand=True)
    features = []
    for _, column in table.items():
        try:
            features.append(column.astype(float))
        except ValueError:
            features.append(pd.get_dummies(column, drop_first=column.nunique() == 2))
    return pd.concat(features, axis=1).to_numpy(dtype=np.float32), coverage


def fit(x: np.ndarray, y: np.ndarray, threads: int) -> xgboost.Booster:
    settings = {"max_depth": 4, "eta": 0.05, "subsample": 0.8, "min_child_weight": 5}
    trials = xgboost.DMatrix(x, y, nthread=threads)
    return xgboost.train(settings | {"nthread": threads}, trials, TREES)


def shap(model: xgboost.Booster, x: np.ndarray, threads: int) -> np.ndarray:
    return model.predict(xgboost.DMatrix(x, nthread=threads), pred_contribs=True)


def cross_fitted_r2(x: np.ndarray, y: np.ndarray, threads: int, seed: int) -> float:
    """The work that kleetune does: five fits, each of which explains the trials it did not see."""
    folds = np.random.default_rng(seed).permutation(len(y)) % FOLDS
    predicted = np.empty_like(y)
    for fold in range(FOLDS):
        unseen = folds == fold
        model = fit(x[~unseen], y[~unseen], threads)
        predicted[unseen] = shap(model, x[unseen], threads).sum(axis=1)
    return float(1 - np.mean((y - predicted) ** 2) / np.var(y))


def median_seconds(work: Callable[[int], object]) -> float:
    seconds = []
    for repeat in range(REPEATS):
        start = time.perf_counter()
        work(repeat)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def main() -> None:
    x, y = read(sys.argv[1])
    threads = int(sys.argv[2])
    r2: list[float] = []
    result = {
        "one_fit": median_seconds(lambda _: shap(fit(x, y, threads), x, threads)),
        "five_fits": median_seconds(lambda seed: r2.append(cross_fitted_r2(x, y, threads, seed))),
        "r2": statistics.mean(r2),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
