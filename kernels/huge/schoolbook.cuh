// Products with a short factor, or too small to repay a transform's launches. Place k of a product is the
// sum of a[i] b[k - i]; several threads share a place when there are too few places to fill the card.
#pragma once
#include "huge/arguments.cuh"

constexpr u32 SCHOOLBOOK_THREADS = 256;

DEVICE Overfull operator+(const Overfull &x, const Overfull &y) {
    u64 low = x.low + y.low, middle = x.middle + y.middle, carried = middle + (low < x.low);
    return {low, carried, x.high + y.high + (middle < x.middle) + (carried < middle)};
}

// Adds up products of limbs. Those of words of unlike weight are kept apart, 32 bits out of step.
class ProductSum {
  public:
    DEVICE void add(u64 x, u64 y) {
        Chain straight;
        straight.multiply_add(low, low_word(x), low_word(y));
        straight.multiply_add(middle, high_word(x), high_word(y));
        high = straight.finish(high);
        add_crossed(low_word(x), high_word(y));
        add_crossed(high_word(x), low_word(y));
    }

    DEVICE Overfull total() const {
        return Overfull{low, middle, high} +
               Overfull{crossed << 32, join(high_word(crossed), crossed_high), 0};
    }

  private:
    DEVICE void add_crossed(u32 x, u32 y) {
        Chain chain;
        chain.multiply_add(crossed, x, y);
        crossed_high = chain.finish(crossed_high);
    }

    u64 low = 0, middle = 0, crossed = 0;
    u32 high = 0, crossed_high = 0;
};

// Every `step`th term of a place, from its `slice`th on.
DEVICE Overfull partial_place(const Schoolbook &job, u32 position, u32 slice, u32 step) {
    constexpr u32 IN_FLIGHT = 4;
    const u32 number = position / job.places_each, index = position % job.places_each;
    const u32 first = index - min(index, job.b.length - 1) + slice, end = min(index + 1, job.a.length);
    if (first >= end) return {};
    const u64 *a = job.a.number(number) + first, *b = job.b.number(number) + (index - first);
    u32 left = (end - first + step - 1) >> job.slice_bits;
    ProductSum sum;
    ROLLED for (; left >= IN_FLIGHT; left -= IN_FLIGHT) {
        u64 x[IN_FLIGHT], y[IN_FLIGHT];
        UNROLL for (u32 i = 0; i < IN_FLIGHT; i++, a += step, b -= step) x[i] = __ldg(a), y[i] = __ldg(b);
        UNROLL for (u32 i = 0; i < IN_FLIGHT; i++) sum.add(x[i], y[i]);
    }
    ROLLED for (; left; left--, a += step, b -= step) sum.add(__ldg(a), __ldg(b));
    return sum.total();
}

DEVICE void schoolbook_places(const Schoolbook &job) {
    const u32 places = blockDim.x >> job.slice_bits, slice = threadIdx.x / places;
    const u32 position = blockIdx.x * places + threadIdx.x % places;
    const bool is_real = position < job.places_in_all;
    Overfull place = is_real ? partial_place(job, position, slice, 1 << job.slice_bits) : Overfull{};

    Overfull *partials = shared_memory<Overfull>();
    for (u32 half = blockDim.x / 2; half >= places; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half) partials[threadIdx.x] = place;
        __syncthreads();
        if (threadIdx.x < half) place = place + partials[threadIdx.x + half];
    }
    if (is_real && slice == 0) job.places[position] = place;
}
