"""Times unmodified programs on huge numbers as whole processes, under `gmpgpu run` and without. Both must print the same."""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

# Each reads its program from standard input. With `recover=0`, an error ends gp with a status.
GP = ["gp", "-q", "-f", "-s", "8G", "-D", "nbthreads=1", "-D", "recover=0"]
PYTHON = [sys.executable]
PRELUDES = {
    "PARI": "",
    "MPFR": "from gmpy2 import *; get_context().precision = N * 10 // 3",
    "GMP": "from gmpy2 import *",
    "mpmath": "from mpmath import *; mp.dps = N",
    "FLINT": "from flint import *; ctx.dps = N",
}
SPLIT = "h = lambda a, b: {0}(1, a) if b - a == 1 else h(a, (a + b) // 2) + h((a + b) // 2, b)"
# The library, the job, its size N, and the code.
JOBS = [
    ("PARI", "pi, digits", 30_000_000, "localprec(N); print(floor(Pi * 10^N))"),
    ("PARI", "zeta(3), digits", 50_000, "localprec(N); print(floor(zeta(3) * 10^N))"),
    ("PARI", "Bernoulli number", 300_000, "print(bernfrac(N))"),
    ("PARI", "continued fraction of pi, digits", 300_000, "localprec(N); print(contfrac(Pi))"),
    ("MPFR", "pi, digits", 30_000_000, "print(const_pi())"),
    ("MPFR", "logarithm of 3, digits", 10_000_000, "print(log(3))"),
    ("GMP", "harmonic sum, terms", 3_000_000, SPLIT.format("mpq") + "; print(h(1, N))"),
    ("mpmath", "pi, digits", 30_000_000, "print(pi)"),
    ("mpmath", "zeta(3), digits", 200_000, "print(apery)"),
    ("FLINT", "pi, digits", 30_000_000, "print(arb.pi())"),
    ("FLINT", "zeta(3), digits", 10_000_000, "print(arb(3).zeta())"),
    ("FLINT", "Bernoulli number", 1_000_000, "print(fmpq.bernoulli(N))"),
    ("FLINT", "harmonic sum, terms", 30_000_000, "print(fmpq.harmonic(N))"),
]


class Run(NamedTuple):
    seconds: float
    digest: bytes


def run(job: tuple[str, str, int, str], *launcher: str, **environment: str) -> Run:
    library, _, size, code = job
    command = [*launcher, *(GP if library == "PARI" else PYTHON)]
    program = f"N = {size};\n{PRELUDES[library]}\n{code}\n".encode()
    start = time.perf_counter()
    ended = subprocess.run(
        command, input=program, env=os.environ | environment, stdout=subprocess.PIPE, check=True
    )
    return Run(time.perf_counter() - start, hashlib.sha256(ended.stdout).digest())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gmpgpu", help="the command")
    parser.add_argument("--shrink", type=int, default=1, help="divides the sizes")
    parser.add_argument("--only", nargs="+", choices=list(PRELUDES), default=list(PRELUDES))
    options = parser.parse_args()
    jobs = [
        (library, name, size // options.shrink, code)
        for library, name, size, code in JOBS
        if library in options.only
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        plain_runs = list(pool.map(run, jobs))
    print(f"{'':<42}{'size':>10}{'plain_s':>9}{'gmpgpu_s':>10}{'times':>7}{'device_calls':>14}{'huge_%':>8}")
    for job, plain in zip(jobs, plain_runs, strict=True):
        library, name, size, _ = job
        with tempfile.TemporaryDirectory() as folder:
            ours = run(job, options.gmpgpu, "run", GMPGPU_REPORT=f"{folder}/report")
            report = json.loads(Path(folder, "report").read_text())
        if ours.digest != plain.digest:
            sys.exit(f"{library}, {name}: the results differ")
        times = f"{plain.seconds:9.2f}{ours.seconds:10.2f}{plain.seconds / ours.seconds:7.1f}"
        share = 100 * sum(row["seconds"] for row in report["operations"]) / ours.seconds
        print(
            f"{library + ': ' + name:<42}{size:>10}{times}{report['device_calls']:>14}{share:8.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
