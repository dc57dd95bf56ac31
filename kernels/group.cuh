// The lanes of a warp that share one number, and how they talk to each other.
// Every exchange involves the whole warp, so all its lanes must take the same path through the code:
// a branch or a loop bound that depends on data goes through `Warp` first.
#pragma once
#include "ptx.cuh"

constexpr u32 WHOLE_WARP = 0xffffffff;

template <class T> DEVICE T smaller(T x, T y) { return y < x ? y : x; }
template <class T> DEVICE T larger(T x, T y) { return x < y ? y : x; }

template <int Lanes> struct Group {
    static_assert(32 % Lanes == 0);

    static DEVICE int lane() { return threadIdx.x % Lanes; }
    static DEVICE bool is_bottom() { return lane() == 0; }
    static DEVICE bool is_top() { return lane() == Lanes - 1; }

    // The value that lane `source` holds; lanes are counted around the group.
    static DEVICE u32 from(int source, u32 value) {
        if constexpr (Lanes == 1) return value;
        return __shfl_sync(WHOLE_WARP, value, source, Lanes);
    }
    static DEVICE u32 from_top(u32 value) { return from(Lanes - 1, value); }
    static DEVICE u32 from_below(u32 value) { return from(lane() + Lanes - 1, value); }
    static DEVICE u32 from_above(u32 value) { return from(lane() + 1, value); }

    // Bit i is lane i's vote.
    static DEVICE u32 ballot(bool vote) {
        if constexpr (Lanes == 1) return vote;
        return __ballot_sync(WHOLE_WARP, vote) >> (threadIdx.x % 32 - lane()) & WHOLE_WARP >> (32 - Lanes);
    }

    static DEVICE u32 maximum(u32 value) {
        UNROLL for (int distance = 1; distance < Lanes; distance *= 2) {
            value = larger(value, from(lane() ^ distance, value));
        }
        return value;
    }
};

// The compiler knows that these answers are the same in all lanes. Where it cannot prove that of every
// branch, it emits a second, slow copy of each exchange for diverged warps, and worse code around it.
struct Warp : Group<32> {
    static DEVICE bool any(bool vote) { return __any_sync(WHOLE_WARP, vote); }
    static DEVICE u32 uniform(u32 value) { return from(0, value); }
    static DEVICE u32 maximum(u32 value) { return uniform(Group::maximum(value)); }
    static DEVICE bool agrees_on(u32 value) { return !any(value != uniform(value)); }
};
