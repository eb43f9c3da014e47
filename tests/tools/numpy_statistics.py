"""Writes arrays as JSON lines, and gives NumPy's statistics of each and of each position of its last axis.

The request is {"path", "quantiles"}.
"""

import json
import statistics
import sys

import numpy as np

ROWS = 600


def describe(values, quantiles):
    values = values[values == values]
    return {
        "mean": float(statistics.mean(values.tolist())),
        # NumPy would round large integers before it subtracts the mean.
        "std": float(np.std(values - values.min())),
        "quantiles": np.quantile(values.astype(np.float64), quantiles).tolist(),
    }


def plain(value):
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value if value == value else {"$float": "NaN"}


request = json.load(sys.stdin)
random = np.random.default_rng(1)
columns = {
    "offset": 1e9 + random.normal(0, 1e-4, ROWS),
    "holes": np.where(random.random((ROWS, 3)) < 0.2, np.nan, random.normal(0, 1, (ROWS, 3))),
    "time": 2**62 + random.integers(0, 1000, ROWS),
    "wide": random.integers(-(2**61), 2**61, ROWS),
    "grid": random.integers(-5, 300, (ROWS, 2, 4)),
    "tiny": random.normal(0, 1e-140, ROWS),
}
actions = [random.normal([0, 5, -100], [1, 0.01, 30], (random.integers(0, 5), 3)) for _ in range(ROWS)]
with open(request["path"], "w") as file:
    for row in range(ROWS):
        element = {name: plain(values[row].tolist()) for name, values in columns.items()}
        print(json.dumps({**element, "steps": [{"action": step} for step in actions[row].tolist()]}), file=file)

result = {}
for name, values in {**columns, "steps.action": np.concatenate(actions)}.items():
    result[name] = describe(values.ravel(), request["quantiles"])
    if values.ndim > 1:
        result[name]["dimensions"] = [
            describe(values[..., position].ravel(), request["quantiles"]) for position in range(values.shape[-1])
        ]
json.dump(result, sys.stdout)
