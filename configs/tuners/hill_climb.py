#!/usr/bin/env python3
"""A first tuner: change three parameters of the best configuration so far."""
import json
import random
import sys
from typing import Any


def draw(p: dict[str, Any]) -> Any:
    if "values" in p:
        return random.choice(p["values"])
    x = random.uniform(p["min"], p["max"])
    return round(x) if p["type"] == "integer" else x


best, most = {}, -1
for message in map(json.loads, sys.stdin):
    if message["type"] == "space":
        parameters = message["parameters"]
    elif message["type"] == "tell" and message["own_coverage"] > most:
        best, most = message["configuration"], message["own_coverage"]
    elif message["type"] == "reject":  # an edit has ruled it out: start from the defaults
        best, most = {}, -1
    elif message["type"] == "ask":
        changed = random.sample(parameters, min(3, len(parameters)))
        drawn = {p["name"]: [draw(p) for _ in range(p["repeat"][1])] if p["repeat"] else draw(p) for p in changed}
        print(json.dumps({"id": message["id"], "configuration": best | drawn}), flush=True)
