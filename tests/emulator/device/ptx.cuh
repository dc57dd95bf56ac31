// kernels/ptx.cuh in plain C++, for the emulator. That file documents each item.
#pragma once
#include "batch.cuh"

#define DEVICE inline
#define UNROLL
#define ROLLED

inline u64 join(u32 low, u32 high) { return u64(high) << 32 | low; }
inline u32 low_word(u64 pair) { return u32(pair); }
inline u32 high_word(u64 pair) { return u32(pair >> 32); }
inline u64 multiply_wide(u32 x, u32 y) { return u64(x) * y; }

inline float reciprocal(float x) { return 1 / x; }

class Chain {
  public:
    Chain() = default;

    explicit Chain(u32 carry) : carry(carry) {}

    u32 add(u32 x, u32 y) {
        u64 sum = u64(x) + y + carry;
        carry = sum >> 32;
        return u32(sum);
    }

    void multiply_add(u64 &sum, u32 x, u32 y) {
        u64 term = u64(x) * y + carry;
        sum += term;
        carry = sum < term;
    }

    u32 finish(u32 x = 0) { return x + carry; }

  private:
    u32 carry = 0;
};
