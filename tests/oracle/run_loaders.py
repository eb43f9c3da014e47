"""Runs loader code in TensorFlow: reads {name: code} as JSON, and prints what each dataset yields, or its error."""

import json
import sys
from typing import Any

from tf_dump import value_json


def run(code: str) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    try:
        exec(code, scope)
        return {"elements": [value_json(element) for element in scope["dataset"]]}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


print(json.dumps({name: run(code) for name, code in json.load(sys.stdin).items()}))
