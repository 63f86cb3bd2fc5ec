#!/usr/bin/env python3
"""A tuner for the `frontier` preset: short trials that go on from the tests with the rarest branches.

Set `baseline_exploring = "2s"` under [tuner], or the baseline takes a whole trial's time before it.
"""

import json
import random
import sys
from collections import Counter
from typing import Any

tests: dict[int, list[int]] = {}
takers: Counter[int] = Counter()  # how many tests take each branch
uses: Counter[int] = Counter()
window: list[dict[str, Any]] = []


def promise(test: int) -> float:
    return sum(1 / takers[branch] ** 2 for branch in tests[test]) / (1 + uses[test]) ** 2


def propose(question: dict[str, Any]) -> dict[str, Any]:
    answer = {"id": question["id"], "configuration": {}, "exploring": 1}
    running = {trial["seed_test"] for trial in question["unfinished"]}
    if free := tests.keys() - running:
        answer["seed_test"] = max(free, key=promise)
        for it in window:
            drawn = random.choice(it["values"]) if "values" in it else random.uniform(it["min"], it["max"])
            answer["configuration"][it["name"]] = drawn
    return answer


for message in map(json.loads, sys.stdin):
    if message["type"] == "space":
        random.seed(message["seed"])
        window = [it for it in message["parameters"] if it["name"].startswith(("seed-part", "window-"))]
    elif message["type"] in ("tell", "tests"):
        for test in message.get("tests", message.get("added")):
            tests[test["id"]] = test["branches"]
            takers.update(test["branches"])
        for dropped in message.get("dropped", []):
            del tests[dropped]
        uses[message.get("seed_test")] += 1
    elif message["type"] == "ask":
        print(json.dumps(propose(message)), flush=True)
