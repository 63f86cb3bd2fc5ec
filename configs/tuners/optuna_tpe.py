#!/usr/bin/env python3
"""Optuna's TPE as a kleetune tuner, maximising each trial's coverage. Needs `pip install optuna`."""

import json
import sys
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

Json = dict[str, Any]


def distribution(parameter: Json) -> BaseDistribution:
    if "values" in parameter:
        return CategoricalDistribution(parameter["values"])
    kind = IntDistribution if parameter["type"] == "integer" else FloatDistribution
    return kind(parameter["min"], parameter["max"], log=parameter["log"])


def contains(dimension: Any, value: Any) -> bool:
    if isinstance(dimension, CategoricalDistribution):
        return value in dimension.choices
    return isinstance(value, (int, float)) and dimension.low <= value <= dimension.high


class Adapter:
    """A repeated parameter is a dimension for its count, and one for each of its places."""

    def __init__(self, space: Json) -> None:
        self.parameters: list[Json] = space["parameters"]
        self.dimensions: dict[str, BaseDistribution] = {}
        for parameter in self.parameters:
            name, repeat = parameter["name"], parameter["repeat"]
            if repeat:
                self.dimensions[f"{name}#"] = IntDistribution(*repeat)
                self.dimensions |= {f"{name}#{place}": distribution(parameter) for place in range(repeat[1])}
            else:
                self.dimensions[name] = distribution(parameter)
        self.seed: int = space["seed"]
        self.study = optuna.create_study(direction="maximize")
        self.running: dict[int, optuna.Trial] = {}
        self.seeded = False

    def ask(self, trial_id: int) -> Json:
        if not self.seeded:
            # With the first id in the seed, a restarted tuner does not repeat its first draws.
            seed = (self.seed + trial_id) % 2**32
            self.study.sampler = optuna.samplers.TPESampler(seed=seed, constant_liar=True)
            self.seeded = True
        trial = self.running[trial_id] = self.study.ask(self.dimensions)
        drawn, configuration = trial.params, {}
        for parameter in self.parameters:
            name = parameter["name"]
            if parameter["repeat"]:
                items = (drawn[f"{name}#{place}"] for place in range(drawn[f"{name}#"]))
                configuration[name] = [item for item in items if item is not None]
            else:
                configuration[name] = drawn[name]
        return configuration

    def reject(self, trial_id: int) -> None:
        """TPE learns nothing from a failed trial, but it avoids a pruned one."""
        self.study.tell(self.running.pop(trial_id), state=TrialState.PRUNED)

    def tell(self, result: Json) -> None:
        if trial := self.running.pop(result["id"], None):
            self.study.tell(trial, result["own_coverage"])
            return
        # A baseline, or history. Of an earlier space, only the values still in this one count.
        values: Json = {}
        for name, value in result["configuration"].items():
            if isinstance(value, list):
                values[f"{name}#"] = len(value)
                values |= {f"{name}#{place}": item for place, item in enumerate(value)}
            else:
                values[name] = value
        known = {name: x for name, x in self.dimensions.items() if name in values and contains(x, values[name])}
        params = {name: values[name] for name in known}
        self.study.add_trial(optuna.trial.create_trial(params=params, distributions=known, value=result["own_coverage"]))


def main() -> None:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    messages = map(json.loads, sys.stdin)
    adapter = Adapter(next(messages))
    for message in messages:
        if message["type"] == "ask":
            print(json.dumps({"id": message["id"], "configuration": adapter.ask(message["id"])}), flush=True)
        elif message["type"] == "reject":
            adapter.reject(message["id"])
        elif message["type"] == "tell":
            adapter.tell(message)


if __name__ == "__main__":
    main()
