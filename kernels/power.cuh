// Left-to-right exponentiation by windows, in any ring. A warp follows one schedule of squarings and
// products, that of its longest exponent; only the table entries that its groups pick differ.
#pragma once
#include "operand.cuh"

// The window that makes bits / width + 2^width products about the fewest. Up to 20 bits there is no
// table, which suits sparse exponents such as 65537. src/cuda/variant.rs sizes the tables to match.
DEVICE int window_width(i32 bits) {
    return bits <= 20 ? 1 : bits <= 96 ? 3 : bits <= 320 ? 4 : bits <= 1536 ? 5 : 6;
}

// Entries of the table of powers. Entry i holds the power i, or 2i - 1 if windows slide.
constexpr u32 ONE = 0, BASE = 1, NO_ENTRY = ~0u;

// What to do to the running power, in this order.
struct Step {
    u32 start = NO_ENTRY; // Replace it with this entry.
    i32 squarings = 0;
    u32 factor = ONE;
    u32 keep = NO_ENTRY; // Copy it to this entry.
    bool last = false;   // Multiply by plain 1 in place of a factor.
};

// The steps that fill the table and then work through the exponent. If the warp shares the exponent,
// windows slide: they start and end with a set bit, so they are a bit wider for a table of the same size.
class Steps {
  public:
    DEVICE explicit Steps(const Operand &exponent)
        : exponent(exponent), position(Warp::maximum(exponent.bit_length())), width(window_width(position)),
          sliding(width > 1 && exponent.is_shared_by_warp()), entry(sliding ? BASE : BASE + 1) {}

    DEVICE Step next() {
        u32 entries = (1 << width) + sliding;
        return entry < entries ? fill(entry++, entries - 1) : advance();
    }

  private:
    // Odd powers are the base's square apart. It waits in the last entry until that one's turn comes.
    DEVICE Step fill(u32 i, u32 last) const {
        if (!sliding) return {NO_ENTRY, 0, BASE, i};
        if (i == BASE) return {NO_ENTRY, 1, ONE, last};
        return {NO_ENTRY, 0, i == BASE + 1 ? BASE : last, i};
    }

    DEVICE Step advance() {
        Step step;
        step.last = started && position == 0;
        i32 before = position;
        u32 digit = take_window();
        if (started)
            step.squarings = before - position, step.factor = digit;
        else
            step.start = digit;
        started = true;
        return step;
    }

    DEVICE u32 take_window() {
        while (sliding && position > 0 && !Warp::any(exponent.word_at_bit(position - 1) & 1)) position--;
        i32 bits = smaller(position, width + sliding);
        position -= bits;
        u32 digit = exponent.word_at_bit(position) & ((1 << bits) - 1);
        if (!sliding) return digit;
        for (digit = Warp::uniform(digit); digit && digit % 2 == 0; digit /= 2) position++;
        return (digit + 1) / 2;
    }

    Operand exponent;
    i32 position; // Bits of the exponent still to do.
    int width;
    bool sliding, started = false;
    u32 entry; // The next to fill.
};

// Each thread keeps its words of the powers in the batch's scratch, entry by entry across the grid.
template <class N> class PowerTable {
  public:
    DEVICE explicit PowerTable(Chunk *scratch) : own(reinterpret_cast<N *>(scratch) + thread_in_grid()) {}

    DEVICE N &operator[](u32 entry) const { return own[entry * gridDim.x * blockDim.x]; }

  private:
    N *own;
};

// Raises a representative to a power, and returns a plain number up to the modulus.
// Ring operations are long unrolled code, so each appears here once, and the steps choose among them.
template <class N, class Ring>
DEVICE N power(const Ring &ring, N x, const Operand &exponent, const PowerTable<N> &table) {
    table[ONE] = ring.one();
    table[BASE] = x;
    Steps steps(exponent);
    ROLLED for (Step step; !step.last;) {
        step = steps.next();
        if (step.start != NO_ENTRY) x = table[step.start];
        ROLLED for (i32 i = 0; i < step.squarings; i++) x = ring.square(x);
        if (Warp::any(step.factor != ONE) || step.last) {
            x = ring.multiply(x, step.last ? N::of(1) : N(table[step.factor]));
        }
        if (step.keep != NO_ENTRY) table[step.keep] = x;
    }
    return x;
}
