// A result that arrives word by word from the top. The group's bottom lane writes it all.
#pragma once
#include "operand.cuh"

template <class N> class Quotient {
  public:
    DEVICE Quotient(const Column &column, u32 index, bool wanted)
        : size(column.sizes + index), chunks(column.chunks + index * column.stride),
          writes(wanted && N::Team::is_bottom()) {}

    DEVICE void put(u32 i, u32 word) {
        chunk = {{word, chunk.words[0], chunk.words[1], chunk.words[2]}};
        if (word) length = larger(length, i + 1);
        if (writes && length && i % 4 == 0) chunks[i / 4] = chunk;
    }

    // From the top one that is not zero down to limb 0.
    DEVICE i32 limb_count() const { return (length + 1) / 2; }

    DEVICE void finish(bool incremented, bool negative, bool declined) {
        if (!writes) return;
        if (incremented) increment();
        *size = declined ? DECLINED : negative ? -limb_count() : limb_count();
    }

  private:
    DEVICE void increment() {
        u32 *words = reinterpret_cast<u32 *>(chunks);
        ROLLED for (u32 i = 0; i < length; i++) {
            if (++words[i]) return;
        }
        if (length % 4 == 0) chunks[length / 4] = Chunk{};
        words[length++] = 1;
    }

    i32 *size;
    Chunk *chunks, chunk{};
    bool writes;
    u32 length = 0; // In words.
};
