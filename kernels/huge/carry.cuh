// The last step of every sum and product: overfull places become limbs, in one launch. Each place first
// takes in what the places below it spill, after which a carry is one bit. Those bits are resolved within
// a warp and a block by adding ballots, and between blocks by looking back at their notices.
#pragma once
#include "huge/arguments.cuh"

constexpr u32 CARRY_THREADS = 256;
constexpr u32 PLACES_PER_THREAD = 4;
// A limb depends on three places below it, which a block computes again. Four keep its stores aligned.
constexpr u32 HALO = 4;
static_assert(CARRY_THREADS * PLACES_PER_THREAD <= 32 * 32, "one warp combines the warps' verdicts");

constexpr u32 WHOLE_WARP = ~0u;

// What a run of limbs sends upward: no carry, a carry, or the one that it receives.
enum Verdict : u32 { UNKNOWN, STOPS, CARRIES, PASSES };

// The verdicts of a warp's lanes, the lowest first.
struct Ballot {
    u32 carries, passes;

    DEVICE static Ballot of(Verdict mine) {
        return {__ballot_sync(WHOLE_WARP, mine == CARRIES), __ballot_sync(WHOLE_WARP, mine == PASSES)};
    }

    // Bit i is the carry into lane i, and bit 32 the carry out.
    DEVICE u64 ripple(u32 carry) const { return (u64(carries | passes) + carries + carry) ^ passes; }

    DEVICE Verdict verdict() const {
        return passes == WHOLE_WARP ? PASSES : ripple(0) >> 32 ? CARRIES : STOPS;
    }
};

// A notice holds the launch's first ticket above its verdict, so those of earlier launches are told apart.
struct Board {
    volatile u64 *notices;
    u64 stamp;

    DEVICE void post(u32 block, Verdict verdict) const {
        if (threadIdx.x == 0) notices[block] = stamp << 2 | verdict;
    }

    DEVICE Verdict read(i32 block) const {
        if (block < 0) return STOPS;
        u64 notice = notices[block];
        return notice >> 2 == stamp ? Verdict(notice & 3) : UNKNOWN;
    }

    // One warp posts the block's verdict and returns the carry into it. A block that passes its carry on
    // posts again when it knows it, so a run of ones is never walked from its start.
    DEVICE u32 exchange(u32 block, Verdict verdict) const {
        post(block, verdict);
        for (i32 nearest = block - 1;;) {
            Verdict seen = read(nearest - i32(threadIdx.x));
            u32 deciding = __ballot_sync(WHOLE_WARP, seen != PASSES);
            if (!deciding) {
                nearest -= 32;
                continue;
            }
            Verdict found = Verdict(__shfl_sync(WHOLE_WARP, u32(seen), __ffs(deciding) - 1));
            if (found == UNKNOWN) continue;
            if (verdict == PASSES) post(block, found);
            return found == CARRIES;
        }
    }
};

struct CarryHeader {
    Verdict verdicts[32];
    u32 carries, block;
};

// A block waits only for blocks with earlier tickets, and those are running.
DEVICE u32 take_ticket(const Destination &to, CarryHeader &header) {
    if (gridDim.x == 1) return 0;
    if (threadIdx.x == 0) header.block = u32(atomicAdd(to.board, 1ull) - to.first_ticket);
    __syncthreads();
    return header.block;
}

// `place(number, index)` gives an Overfull whose `high` is below 2^32. All numbers are handled as one long
// run, in which nothing passes the top limb of a number.
template <class Source> DEVICE void carry_places(const Destination &to, Source place) {
    const u32 span = blockDim.x * PLACES_PER_THREAD, lane = threadIdx.x % 32;
    const u32 length = to.numbers.length, total = u32(to.limbs_in_all);
    CarryHeader &header = *shared_memory<CarryHeader>();
    u64 *lows = reinterpret_cast<u64 *>(&header + 1), *middles = lows + span;
    u32 *highs = reinterpret_cast<u32 *>(middles + span);

    const u32 block = take_ticket(to, header);
    auto slot = [&](u32 i) { return i * blockDim.x + threadIdx.x; };
    auto position = [&](u32 i) { return block * (span - HALO) + slot(i) - HALO; };
    auto is_mine = [&](u32 i) { return slot(i) >= HALO && position(i) < total; };

    // Positions outside the run, below or above, stand for its last place, which spills nothing.
    u32 numbers[PLACES_PER_THREAD], indices[PLACES_PER_THREAD];
    Overfull values[PLACES_PER_THREAD];
    UNROLL for (u32 i = 0; i < PLACES_PER_THREAD; i++) numbers[i] = 0,
                                                       indices[i] = min(position(i), total - 1);
    if (total > length) {
        UNROLL for (u32 i = 0; i < PLACES_PER_THREAD; i++) numbers[i] = indices[i] / length,
                                                           indices[i] %= length;
    }
    UNROLL for (u32 i = 0; i < PLACES_PER_THREAD; i++) values[i] = place(numbers[i], indices[i]);
    UNROLL for (u32 i = 0; i < PLACES_PER_THREAD; i++) {
        lows[slot(i)] = values[i].low;
        middles[slot(i)] = indices[i] + 1 < length ? values[i].middle : 0;
        highs[slot(i)] = indices[i] + 2 < length ? u32(values[i].high) : 0;
    }
    __syncthreads();

    u64 limbs[PLACES_PER_THREAD];
    Ballot ballots[PLACES_PER_THREAD];
    UNROLL for (u32 i = 0; i < PLACES_PER_THREAD; i++) {
        const u32 at = max(slot(i), HALO);
        u64 below = lows[at - 1];
        u32 overflow = 0;
        add_limb(below, overflow, middles[at - 2]);
        add_limb(below, overflow, highs[at - 3]);
        if (indices[i] == 0) overflow = 0;
        // If this wraps, it leaves at most 1, so a limb never both makes a carry and passes one.
        limbs[i] = values[i].low + middles[at - 1] + highs[at - 2] + overflow;
        Verdict verdict = limbs[i] < overflow ? CARRIES : limbs[i] == ~0ull ? PASSES : STOPS;
        ballots[i] = Ballot::of(!is_mine(i) ? PASSES : indices[i] + 1 == length ? STOPS : verdict);
        if (lane == 0) header.verdicts[slot(i) / 32] = ballots[i].verdict();
    }
    __syncthreads();

    if (threadIdx.x < 32) {
        Ballot warps = Ballot::of(lane < span / 32 ? header.verdicts[lane] : PASSES);
        u32 carry = gridDim.x > 1 ? Board{to.board + 1, to.first_ticket}.exchange(block, warps.verdict()) : 0;
        if (lane == 0) header.carries = u32(warps.ripple(carry));
    }
    __syncthreads();

    UNROLL for (u32 i = 0; i < PLACES_PER_THREAD; i++) {
        u32 carries = u32(ballots[i].ripple(header.carries >> slot(i) / 32 & 1));
        if (is_mine(i)) to.numbers.number(numbers[i])[indices[i]] = limbs[i] + (carries >> lane & 1);
    }
}
