"""Runs loader code in TensorFlow: reads {name: code} as JSON, and prints what each dataset yields, or its error."""

import json
import os
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(os.environ["SHARED"]) / "tools"))
from tf_dump import value_json  # noqa: E402


def run(code: str) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    try:
        exec(code, scope)
        return {"elements": [value_json(element) for element in scope["dataset"]]}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


print(json.dumps({name: run(code) for name, code in json.load(sys.stdin).items()}))
