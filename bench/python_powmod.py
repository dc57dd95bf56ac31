"""Times `gmpgpu.powmod` from Python's ints to Python's ints, beside the C interface and gmpy2."""

import argparse
import csv
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import gmpy2

import gmpgpu

ROUNDS = 5
# Results of each round that gmpy2 recomputes, and the powers that it is timed on.
SAMPLE = 64


def c_rates(program: Path, backend: str, bits: int, count: int) -> dict[str, float]:
    """End to end, by what the calls share."""
    with tempfile.TemporaryDirectory() as folder:
        options = [f"--backend={backend}", f"--bits={bits}", f"--counts={count}", f"--csv={folder}"]
        subprocess.run([program, "powm", *options], check=True, stdout=subprocess.DEVNULL)
        with Path(folder, "powm.csv").open() as table:
            return {row["shared"]: float(row["end_to_end"]) for row in csv.DictReader(table)}


def median_seconds(work: Callable[[], list[int]], is_right: Callable[[list[int]], bool]) -> float:
    """A first round, not timed, starts the device and loads the kernel."""
    times = []
    for _ in range(1 + ROUNDS):
        start = time.perf_counter()
        results = work()
        times.append(time.perf_counter() - start)
        if not is_right(results):
            sys.exit("a result is wrong")
        del results
    return statistics.median(times[1:])


def our_rate(
    bases: list[int], exps: list[int], mod: int | list[int], rng: random.Random
) -> tuple[float, float]:
    """Powers a second, and the share of them that the device computed."""
    mods = mod if isinstance(mod, list) else [mod] * len(bases)

    def is_right(results: list[int]) -> bool:
        rows = [0, -1, *rng.choices(range(len(bases)), k=SAMPLE)]
        agree = all(results[i] == gmpy2.powmod(bases[i], exps[i], mods[i]) for i in rows)
        return agree and len(results) == len(bases)

    before = gmpgpu.stats().device_calls
    seconds = median_seconds(partial(gmpgpu.powmod, bases, exps, mod), is_right)
    return len(bases) / seconds, (gmpgpu.stats().device_calls - before) / ((1 + ROUNDS) * len(bases))


def gmpy2_rate(bases: list[int], exp: int, mod: int) -> float:
    work = partial(gmpy2.powmod_base_list, bases, exp, mod)
    return len(bases) / median_seconds(work, lambda results: results[-1] == pow(bases[-1], exp, mod))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the path of gmpgpu-bench")
    parser.add_argument("--backend", choices=["cuda", "host"], default="cuda")
    parser.add_argument("--bits", type=int, default=2048)
    parser.add_argument("--count", type=int, help="default: 262,144, or 128 for each core of the host")
    options = parser.parse_args()
    bits, backend = options.bits, options.backend
    count = options.count or (262_144 if backend == "cuda" else 128 * len(os.sched_getaffinity(0)))
    os.environ["GMPGPU_BACKEND"] = backend

    in_c = c_rates(options.program, backend, bits, count)
    rng = random.Random(1)
    bases, exps, mods = (
        [rng.getrandbits(bits) | 1 << (bits - 1) | 1 for _ in range(count)] for _ in range(3)
    )
    print(
        f"Powers of {bits} bits a second, {count} at a time, on {gmpgpu.backend()}; Python {sys.version.split()[0]}"
    )
    print(f"{'shared':10}{'device_%':>10}{'python':>10}{'c':>10}{'%_of_c':>10}")
    for shared, mod in ("nothing", mods), ("modulus", mods[0]):
        rate, on_device = our_rate(bases, exps, mod, rng)
        print(
            f"{shared:10}{100 * on_device:10.0f}{rate:10.0f}{in_c[shared]:10.0f}{100 * rate / in_c[shared]:10.0f}"
        )
    print(f"gmpy2's powmod_base_list, on one thread: {gmpy2_rate(bases[:SAMPLE], exps[0], mods[0]):.0f}")


if __name__ == "__main__":
    main()
