"""Hashes of where a run stands and what it has learned. Saved runs hold them, so they must never change."""

from hashlib import sha256

import numpy as np

from training.engine.loop import Loop

FORMAT_1 = "1:"  # marks one from a file of format 1, which covers Q alone


def fingerprint(loop: Loop) -> str:
    digest = sha256()
    for side in loop.sides:
        tables = side.tables()
        digest.update(f"{side.step} {side.finished} {side.began}".encode())
        for sheet in tables.numbers:
            digest.update(_bits(sheet.array))
        for traces in tables.trace_sheets:
            digest.update(_bits(np.array(sorted((s, a or 0, e) for (s, a), e in traces.traces.items()))))
    return digest.hexdigest()[:32]


def matches(loop: Loop, expected: str) -> bool:
    return expected == (_of_format_1(loop) if expected.startswith(FORMAT_1) else fingerprint(loop))


def _of_format_1(loop: Loop) -> str:
    digest = sha256()
    for side in loop.sides:
        tables = side.tables()
        arms = ("pulls", "wins", "mean") if tables.estimate.table.attribute == "mean" else ()
        Q = np.concatenate([tables[name] for name in arms]).T if arms else tables.estimate.array
        digest.update(f"{side.step} {side.finished} {side.began}".encode() + _bits(Q))
    return FORMAT_1 + digest.hexdigest()[:32]


def _bits(array: np.ndarray) -> bytes:
    return (array + 0.0).astype("<f8").tobytes()  # adding 0.0 turns −0.0 into 0.0
