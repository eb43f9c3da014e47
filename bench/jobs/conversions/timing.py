"""The command line of each program of peers: PROGRAM INPUTS OUT NAME... prints {name: seconds}.

A peer reads from the folder INPUTS, and writes to OUT/NAME.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

# A peer that is timed only in part returns its own seconds.
Peer = Callable[[Path, Path], float | None]


def main(peers: dict[str, Peer]) -> None:
    inputs, out, *names = sys.argv[1:]
    seconds = {}
    for name in names:
        start = time.perf_counter()
        seconds[name] = peers[name](Path(inputs), Path(out, name)) or time.perf_counter() - start
    print(json.dumps(seconds))
