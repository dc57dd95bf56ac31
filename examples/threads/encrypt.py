"""Encrypts numbers with python-paillier, unchanged, on a pool of threads. It imports nothing of gmpgpu's.

Needs: pip install phe gmpy2
Usage: gmpgpu run python3 encrypt.py [--threads 512] [--core 0] COUNT
"""

import argparse
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import gmpy2
from phe import paillier

# gmpgpu's own threads start during the first calls, and would inherit a caller's one core.
CALLS_ON_ALL_CORES = 8


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def prepare(all_started: threading.Barrier) -> None:
    # Otherwise a thread would keep the GIL through its power, and no other could join it.
    gmpy2.get_context().allow_release_gil = True
    # The main thread would seldom get the GIL from working threads, and so start the others slowly.
    all_started.wait()


def encrypt_share(
    public: paillier.PaillierPublicKey, share: range, core: int | None
) -> list[paillier.EncryptedNumber]:
    ciphertexts = [public.encrypt(number) for number in share[:CALLS_ON_ALL_CORES]]
    if core is not None:
        # The GIL changes hands several times in each call, which is far quicker within one core.
        os.sched_setaffinity(0, {core})
    return ciphertexts + [public.encrypt(number) for number in share[CALLS_ON_ALL_CORES:]]


def main() -> None:
    parser = argparse.ArgumentParser(description="Encrypts the numbers below COUNT, and checks their sum.")
    parser.add_argument("count", type=positive)
    parser.add_argument("--threads", type=positive, default=512)
    parser.add_argument("--bits", type=int, default=2048, choices=[128, 1024, 2048, 3072, 4096])
    parser.add_argument(
        "--core",
        type=int,
        choices=sorted(os.sched_getaffinity(0)),
        help="keeps Python's threads on it; only with a GPU",
    )
    options = parser.parse_args()
    public, private = paillier.generate_paillier_keypair(n_length=options.bits)

    # Each thread that waits for the GIL wakes up at this interval.
    sys.setswitchinterval(0.1)
    start = time.perf_counter()
    threads = min(options.threads, options.count)
    shares = [range(first, options.count, threads) for first in range(threads)]
    with ThreadPoolExecutor(
        threads, initializer=prepare, initargs=(threading.Barrier(threads, timeout=60),)
    ) as pool:
        lists = pool.map(lambda share: encrypt_share(public, share, options.core), shares)
        ciphertexts = list(chain.from_iterable(lists))
    print(f"{options.count / (time.perf_counter() - start):,.0f} encryptions a second", file=sys.stderr)

    total = private.decrypt(sum(ciphertexts[1:], ciphertexts[0]))
    print(f"total: {total}")
    sys.exit(total != sum(range(options.count)))


if __name__ == "__main__":
    main()
