"""Finds the first probable primes above a power of two. Usage: primes.py [EXPONENT [COUNT]]"""

import sys
from collections.abc import Iterator
from itertools import compress, count, islice

import gmpgpu

# A device wants thousands of numbers at a time.
SPAN = 1 << 14


def primes_from(odd: int) -> Iterator[int]:
    for start in count(odd, SPAN):
        candidates = range(start, start + SPAN, 2)
        yield from compress(candidates, gmpgpu.is_prime(candidates))


def main(exponent: int = 1024, wanted: int = 20) -> None:
    for prime in islice(primes_from(2**exponent + 1), wanted):
        if pow(2, prime - 1, prime) != 1:
            sys.exit(f"{prime} fails Fermat's test")
        print(f"2^{exponent} + {prime - 2**exponent}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
