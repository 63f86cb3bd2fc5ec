"""Times umap-learn on the campaigns in a file, and scores its maps and kleetune's alike."""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import umap
from numpy.typing import NDArray
from sklearn.manifold import trustworthiness

NEIGHBOURS = 15


def coverage_vectors(sets: list[list[int]]) -> NDArray[np.float32]:
    """One row for each trial, and a column only for the branches that some trial covered."""
    branches = sorted({branch for covered in sets for branch in covered})
    return np.array([np.isin(branches, covered) for covered in sets], dtype=np.float32)


def timed_umap(vectors: NDArray[np.float32]) -> tuple[float, NDArray[np.float32]]:
    # No random_state: with one, umap-learn would keep to a single thread.
    start = time.perf_counter()
    points = umap.UMAP(metric="jaccard").fit_transform(vectors)
    return time.perf_counter() - start, points


def score(vectors: NDArray[np.float32], points: NDArray[np.float32]) -> float:
    """Trustworthiness under Jaccard distance.

    Failed and repeated trials are left out: they tie, and the score would rank ties at random.
    """
    _, distinct = np.unique(vectors, axis=0, return_index=True)
    distinct = distinct[vectors[distinct].any(axis=1)]
    shared = vectors[distinct] @ vectors[distinct].T
    sizes = shared.diagonal()
    jaccard = 1 - shared / (sizes[:, None] + sizes[None, :] - shared)
    return float(
        trustworthiness(jaccard, points[distinct], n_neighbors=NEIGHBOURS, metric="precomputed")
    )


def main() -> None:
    warnings.simplefilter("ignore")
    campaigns = json.loads(Path(sys.argv[1]).read_text())
    # The first fit compiles umap-learn's code, and is not counted.
    timed_umap(coverage_vectors(campaigns[0]["sets"][:300]))
    for campaign in campaigns:
        vectors = coverage_vectors(campaign["sets"])
        peer_seconds, peer_points = timed_umap(vectors)
        rows = [(f"umap-learn {umap.__version__}", peer_seconds, peer_points)] + [
            (ours["name"], ours["seconds"], np.column_stack([ours["map"]["x"], ours["map"]["y"]]))
            for ours in campaign["maps"]
        ]
        print(f"{campaign['name']}: {len(vectors)} trials, {vectors.shape[1]} covered branches")
        for name, seconds, points in rows:
            print(
                f"  {name:26} {seconds:7.3f} s  {peer_seconds / seconds:6.1f} times as fast"
                f"  trustworthiness {score(vectors, points):.3f}"
            )


if __name__ == "__main__":
    main()
