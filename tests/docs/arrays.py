"""The .npy files that the manual reads, and by NumPy those that it writes.

make FOLDER    writes the inputs
check FOLDER   compares each file, called PLACE NAME, with what NAME should hold
"""

import sys
from pathlib import Path

import numpy as np

random = np.random.default_rng(1).random
INPUTS = {
    "plate": random((30, 40), "f4"),
    "in": random((30, 40), "f4"),
    "conductivity": random((30, 40), "f4"),
    "photo": random((480, 640), "f4"),
    "sounds": random((7, 100), "f4"),
    "u0": np.ones((30, 40), "f4"),
    "v0": random((30, 40), "f4") / 2,
    "pulse": random((12, 12, 12), "f4"),
    "medium": np.full((12, 12, 12), 0.1, "f4"),
    "bytes": (256 * random(1_000_000)).astype("u1"),
}


def neighbours(u):
    return sum(np.roll(u, shift, axis) for axis in (0, 1) for shift in (1, -1))


def blur(u, steps, strength=1.0, border=None):
    u = u.astype("f8")
    for _ in range(steps):
        inner = (u + strength * (neighbours(u) / 4 - u))[1:-1, 1:-1]
        u[:] = u if border is None else border
        u[1:-1, 1:-1] = inner
    return u


def conduct(u, steps):
    for _ in range(steps):
        u = u + 0.2 * INPUTS["conductivity"] * (neighbours(u) - 4 * u)
    return u


def hot_edge():
    return np.fromfunction(lambda _, x: 100 * (x == 0), (300, 400))


def chequers():
    return np.fromfunction(lambda y, x: (y // 50 + x // 50) % 2, (300, 400))


RESULTS = {
    "blurred": lambda: blur(chequers(), 100, 0.5),
    "start": hot_edge,
    "end": lambda: blur(hot_edge(), 200),
    "ramp": lambda: np.fromfunction(lambda y, x: y + 0.5 * x, (1000, 500)),
    "relaxed": lambda: blur(INPUTS["plate"], 1000),
    "out": lambda: conduct(INPUTS["in"], 1000),
    "smooth": lambda: blur(INPUTS["in"], 5000),
    "soft": lambda: blur(INPUTS["photo"], 1, 0.5, border=0),
    "counts": lambda: np.bincount(INPUTS["bytes"]),
    "spectra": lambda: np.fft.rfft(INPUTS["sounds"]),
    "again": lambda: INPUTS["sounds"],
}
for step in range(1000, 6000, 1000):
    RESULTS[f"u-{step:09}"] = lambda step=step: blur(INPUTS["in"], step)
SAME = {"one": "end", "fused": "end"}
# The examples check these rules themselves.
ONLY_FINITE = {"u1", "v1", "wave"}


def check(files):
    known = {}
    for file in files:
        name = file.stem.split()[-1]
        name = SAME.get(name, name)
        if name in ONLY_FINITE:
            assert np.isfinite(np.load(file)).all(), file.name
            continue
        if name not in RESULTS:
            sys.exit(f"{file.name}: tests/docs/arrays.py does not say what it holds")
        if name not in known:
            known[name] = RESULTS[name]()
        wanted = known[name]
        error = 1e-4 * abs(wanted).max()
        np.testing.assert_allclose(np.load(file), wanted, 0, error, err_msg=file.name)


action, folder = sys.argv[1], Path(sys.argv[2])
if action == "make":
    for name, array in INPUTS.items():
        np.save(folder / name, array)
    (folder / "rule.cl").write_text("0.25f * (u(-1,0) + u(1,0) + u(0,-1) + u(0,1))")
else:
    check(folder.iterdir())
