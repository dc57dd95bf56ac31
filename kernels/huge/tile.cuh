// Some levels of the transform on one block's tile: 2^levels rows, whose columns are independent. A thread
// holds eight rows of one column, takes them through three levels, and trades them through shared memory.
#pragma once
#include "huge/field.cuh"

constexpr u32 TILE_THREADS = 512;
constexpr u32 HELD = 8;

using Held = u32[HELD];

// A padded tile has a spare row after every eight, which keeps a narrow one's threads on different banks.
// It needs six levels or more.
template <bool Padded> class Tile {
  public:
    const Field field;
    const u32 levels, width, group, column;

    // Shared memory begins with the roots, in the order of a heap.
    DEVICE Tile(Field field, u32 levels, u32 width)
        : field(field), levels(levels), width(width), group(threadIdx.x / width),
          column(threadIdx.x % width) {}

    DEVICE void find_roots(const Constants &constants, u32 node) const {
        for (u32 i = threadIdx.x + 1; i < rows(); i += blockDim.x)
            roots()[i] = constants.root(((node - 1) << (31 - __clz(i))) + i);
        __syncthreads();
    }

    DEVICE u32 rows() const { return 1 << levels; }
    DEVICE u32 *roots() const { return shared_memory<u32>(); }
    DEVICE u32 offset(u32 row) const { return (Padded ? row + row / HELD : row) * width; }
    DEVICE u32 *words(u32 which = 0) const { return roots() + rows() + which * offset(rows()); }

    // A thread's rows are 2^spread apart: as far as can be before `forward`, and adjacent after it.
    DEVICE u32 widest() const { return levels - 3; }
    DEVICE u32 first_row(u32 spread) const { return group + (group >> spread << spread) * (HELD - 1); }

    DEVICE void put(u32 *words, u32 spread, const Held &x) const {
        u32 *first = words + offset(first_row(spread)) + column;
        UNROLL for (u32 i = 0; i < HELD; i++) first[i * offset(1 << spread)] = x[i];
    }

    DEVICE void get(const u32 *words, u32 spread, Held &x) const {
        const u32 *first = words + offset(first_row(spread)) + column;
        UNROLL for (u32 i = 0; i < HELD; i++) x[i] = first[i * offset(1 << spread)];
    }

    DEVICE void forward(u32 *words, Held &x) const {
        u32 spread = widest(), left = levels - top_levels();
        split(x, spread, top_levels());
        ROLLED for (; left; left -= 3) {
            trade(words, spread, left - 3, x);
            split(x, spread = left - 3, 3);
        }
    }

    // The transpose of `forward`, with the same roots. After it, a whole transform has multiplied by
    // 2^depth and negated each row's index.
    DEVICE void backward(u32 *words, Held &x) const {
        ROLLED for (u32 spread = 0; spread < widest(); spread += 3) {
            merge(x, spread, 3);
            trade(words, spread, min(spread + 3, widest()), x);
        }
        merge(x, widest(), top_levels());
    }

  private:
    DEVICE u32 top_levels() const { return (levels - 1) % 3 + 1; }

    // A thread next writes only what it has read, so one barrier is enough.
    DEVICE void trade(u32 *words, u32 from, u32 to, Held &x) const {
        put(words, from, x);
        __syncthreads();
        get(words, to, x);
    }

    template <u32 Level, class Butterfly> DEVICE void level(Held &x, u32 spread, Butterfly butterfly) const {
        constexpr u32 NODES = 1 << Level, HALF = HELD / NODES / 2;
        struct alignas(4 * NODES) Roots {
            u32 of[NODES];
        };
        const Roots found = reinterpret_cast<const Roots *>(roots())[(rows() / HELD + group) >> spread];
        UNROLL for (u32 i = 0; i < HELD; i++) if (!(i & HALF))
            butterfly(x[i], x[i + HALF], found.of[i / HALF / 2]);
    }

    DEVICE void split(Held &x, u32 spread, u32 count) const {
        auto butterfly = [&](u32 &low, u32 &high, u32 root) {
            u32 product = field.multiply(high, root);
            high = field.subtract(low, product);
            low = field.add(low, product);
        };
        level<0>(x, spread, butterfly);
        if (count > 1) level<1>(x, spread, butterfly);
        if (count > 2) level<2>(x, spread, butterfly);
    }

    DEVICE void merge(Held &x, u32 spread, u32 count) const {
        auto butterfly = [&](u32 &low, u32 &high, u32 root) {
            u32 difference = low + field.p - high;
            low = field.add(low, high);
            high = field.multiply(difference, root);
        };
        if (count > 2) level<2>(x, spread, butterfly);
        if (count > 1) level<1>(x, spread, butterfly);
        level<0>(x, spread, butterfly);
    }
};
