// Arithmetic modulo an odd n above 1, on Montgomery's representatives kept below n, so that equal
// residues are equal numbers.
#pragma once
#include "ring.cuh"

template <class N> class Residues {
  public:
    DEVICE explicit Residues(const N &n) : n(n), ring(n) {}

    // R modulo n, by doubling n's top bit.
    DEVICE N one() const {
        i32 bit = bit_length(n) - 1;
        N x = rotate_left(N::of(1), bit);
        ROLLED for (; Warp::any(bit < N::BITS); bit++) x = doubled_if(bit < N::BITS, x);
        return x;
    }

    // One factor may be any number below R.
    DEVICE N product(const N &x, const N &y) const { return reduced(ring.multiply(x, y, false)); }
    DEVICE N square(const N &x) const { return reduced(ring.multiply(x, x, true)); }

    DEVICE N doubled_if(bool condition, N x) const {
        bool carry = add(x, select(condition, x, N{}));
        return reduced(x, carry);
    }

    DEVICE N difference(N x, const N &y) const {
        bool borrow = subtract(x, y);
        add(x, select(borrow, n, N{}));
        return x;
    }

    DEVICE N opposite(const N &x) const { return difference(N{}, x); }

  private:
    // For x + carry * R below 2n.
    DEVICE N reduced(const N &x, bool carry = false) const {
        N less = x;
        return select(subtract(less, n) && !carry, x, less);
    }

    N n;
    MontgomeryRing<N> ring;
};
