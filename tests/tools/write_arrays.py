"""Saves arrays with NumPy in the given folder, and prints the dtype, shape and values that each row must have."""

import json
import pathlib
import sys
import zipfile

import numpy as np

folder = pathlib.Path(json.load(sys.stdin))
random = np.random.default_rng(1)


def numbers(dtype, shape=(4, 2, 3)):
    values = random.uniform(0, 100, shape)
    if np.dtype(dtype).kind == "c":
        values = values - 1j * values / 3
    return (values > 50 if dtype == "?" else values).astype(dtype)


def describe(rows):
    """Gives the values as the hex of their little-endian bytes, so that JSON changes none."""
    if rows.dtype.names:
        return {name: describe(rows[name]) for name in rows.dtype.names}
    if rows.dtype.kind in "SUV":
        strings = [[each.encode() if rows.dtype.kind == "U" else bytes(each) for each in np.ravel(row)] for row in rows]
        return ["string", rows.shape[1:], [[each.hex() for each in row] for row in strings]]
    rows = rows.astype("<i8" if rows.dtype.kind in "mM" else rows.dtype.newbyteorder("<"))
    return [rows.dtype.name, rows.shape[1:], [rows[row : row + 1].tobytes().hex() for row in range(len(rows))]]


CODES = ["i2", "i4", "i8", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
STRUCTURED = np.dtype([("a", "u1"), (("title", "b"), ">f8", (2,)), ("it's", [("c", "U2"), ("d", "?")])], align=True)
arrays = {f"{code}_{name}": numbers(order + code) for code in CODES for name, order in [("le", "<"), ("be", ">")]}
arrays |= {
    "bool": numbers("?"),
    "int8": numbers("i1", (4,)),
    "fortran": np.asfortranarray(numbers(">i4", (4, 2, 3, 5))),
    "transposed": numbers("u1", (3, 4)).T,
    "bytes": np.array([b"a\0b", b"", b"\xff", b"long one"]),
    "void": np.array([b"a\0", b"\0\0", b"bc", b"\0d"], "V2"),
    "text": np.array([["é", "猫🐈"], ["", "Ā"], ["a b", "c"], ["d", "e"]]),
    "text_be": np.array(["é", "Ā", "", "🐈"], ">U3"),
    "hollow": np.zeros((4, 0, 3), "f4"),
    "time": np.array(["2024-02-29T12:00", "1969-01-01", "2000-01-01", "2100-01-01"], "M8[ms]"),
    "duration": np.array([1, -2, 3, 4], "m8[s]"),
    "structured": np.array([(row, [row, 0.1], ("é" * (row % 3), row > 1)) for row in range(4)], STRUCTURED),
}
(folder / "folder").mkdir()
for name, array in arrays.items():
    np.save(folder / "folder" / name, array)
np.savez(folder / "stored", **arrays)
np.savez_compressed(folder / "deflated", **arrays)
usual_limit, zipfile.ZIP64_LIMIT = zipfile.ZIP64_LIMIT, 10
np.savez_compressed(folder / "zip64", **arrays)
zipfile.ZIP64_LIMIT = usual_limit
expected = dict.fromkeys(["folder", "stored.npz", "deflated.npz", "zip64.npz"], arrays)

for version, array in enumerate([np.zeros(2, [("é", "i2")]), numbers("f4"), np.ones(2, [("猫", "i2")])], 1):
    with open(folder / f"v{version}.npy", "wb") as file:
        np.lib.format.write_array(file, array, version=(version, 0))
    expected[f"v{version}.npy"] = {f"v{version}": array}
np.save(folder / "single", np.float32(1.5))
expected["single.npy"] = {"single": np.array([1.5], "f4")}

np.save(folder / "empty", np.zeros((0, 3)))
np.save(folder / "gaps", np.array(["2024-02-29T12:00:01", "NaT"], "M8[s]"))
np.save(folder / "inner-gaps", np.array([["2024-02-29", "NaT"]], "M8[s]"))
np.save(folder / "days", np.array(["2024-02-29"], "M8[D]"))
np.save(folder / "months", np.array(["2024-02", "1969-12"], "M8[M]"))
np.savez(folder / "objects", fine=np.arange(2), objects=np.array([{}, None]))
np.savez(folder / "mnist", x_train=np.zeros((5, 2)), y_train=np.arange(5), x_test=np.zeros((3, 2)), version=7)
np.savez(folder / "part-0", a=np.arange(2), b=np.ones(2))
np.savez(folder / "part-1", b=np.zeros(1), a=np.array([2]))
np.savez(folder / "bad-splits", **{"x.values": np.arange(3), "x.row_splits": np.array([0, 2, 1, 3])})
with open(folder / "two.npy", "wb") as file:
    np.save(file, np.arange(2))
    np.save(file, np.arange(2))
counting = np.arange(1_200_000, dtype="i4").reshape(-1, 4)
np.save(folder / "counting", counting)
np.savez_compressed(folder / "counting", rows=counting, columns=np.asfortranarray(counting))

json.dump({path: {name: describe(rows) for name, rows in each.items()} for path, each in expected.items()}, sys.stdout)
