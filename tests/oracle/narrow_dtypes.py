"""Print, as JSON, the value that ml_dtypes and NumPy give every bit pattern of each narrow dtype."""

import json

import ml_dtypes
import numpy as np

BITS = {
    "float16": 16,
    "bfloat16": 16,
    "float8_e5m2": 8,
    "float8_e4m3fn": 8,
    "float8_e4m3fnuz": 8,
    "float8_e4m3b11fnuz": 8,
    "float8_e5m2fnuz": 8,
    "float4_e2m1fn": 4,
    "int4": 4,
    "uint4": 4,
    "int2": 2,
    "uint2": 2,
}


def values(name: str, bits: int) -> list[str]:
    patterns = np.arange(2**bits).astype(np.uint16 if bits == 16 else np.uint8)
    with np.errstate(invalid="ignore"):
        numbers = patterns.view(getattr(ml_dtypes, name, name)).astype(np.float64)
    return [json.dumps(number) for number in numbers.tolist()]


print(json.dumps({name: values(name, bits) for name, bits in BITS.items()}))
