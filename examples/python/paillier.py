"""Adds up the columns of a NumPy array under Paillier encryption. Usage: paillier.py [ROWS [KEY BITS]]"""

import math
import secrets
import sys
from itertools import compress

import numpy as np

import gmpgpu


def random_primes(bits: int) -> tuple[int, int]:
    """Two of them, whose top two bits make their product twice as long."""
    found: set[int] = set()
    while len(found) < 2:
        candidates = [secrets.randbits(bits) | 3 << (bits - 2) | 1 for _ in range(bits)]
        found.update(compress(candidates, gmpgpu.is_prime(candidates)))
    return found.pop(), found.pop()


def encrypt(table: np.ndarray, n: int) -> gmpgpu.Vector:
    """With the generator n + 1, a message m becomes (1 + m n) r^n modulo n^2."""
    blinds = gmpgpu.Vector(1 + secrets.randbelow(n - 1) for _ in range(table.size))
    return (1 + gmpgpu.Vector(table.flat) * n).mulmod(pow(blinds, n, n * n), n * n)


def decrypt(ciphertexts: list[int], p: int, q: int) -> list[int]:
    n, order = p * q, math.lcm(p - 1, q - 1)
    logarithms = (power // n for power in gmpgpu.powmod(ciphertexts, order, n * n))
    residues = gmpgpu.mulmod(logarithms, gmpgpu.invert(order, n), n)
    return [m - n if m > n // 2 else m for m in residues]


def main(rows: int = 250, key_bits: int = 2048) -> None:
    columns = 4
    table = np.random.default_rng(1).integers(-(10**6), 10**6, size=(rows, columns))
    p, q = random_primes(key_bits // 2)
    n = p * q
    ciphertexts = encrypt(table, n)
    # Multiplying ciphertexts adds their messages, and needs no private key.
    totals = decrypt([ciphertexts[j::columns].prod(n * n) for j in range(columns)], p, q)
    print(f"totals of {table.size} encrypted numbers, on {gmpgpu.backend()}: {totals}")
    if totals != table.sum(axis=0).tolist():
        sys.exit("they differ from NumPy's")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
