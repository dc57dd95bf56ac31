// What the host hands to every kernel: one operation's operands and results, column by column.
// src/cuda/batch.rs mirrors these layouts.
#pragma once

using u32 = unsigned int;
using i32 = int;
using u64 = unsigned long long;

// Magnitudes are little-endian runs of chunks. The last chunk of a number is padded with zeros, and
// nothing past it may be read.
struct alignas(16) Chunk {
    u32 words[4];
};

// A size counts 64-bit limbs, without leading zeros, and carries the number's sign, as in an mpz_t.
// This one marks a result that the kernel leaves to the host, because GMP would fail on its operands
// or because the kernel does not cover them. An operand so marked marks the results too.
constexpr i32 DECLINED = -0x7fffffff - 1;

// Where one scattered number lies: indices into a column's sizes and chunks.
struct Place {
    u32 size;
    u32 chunk;
};

// Number i lies at places[i], or without places at {i, i * stride}; a stride of 0 repeats number 0.
// Results never have places, and a kernel may write all `stride` chunks of each.
struct Column {
    i32 *sizes;
    Chunk *chunks;
    const Place *places;
    u64 stride;
};

struct Batch {
    Column operands[3];
    Column results[3];
    Chunk *scratch; // Uninitialised; its size is the kernel's to state.
    u32 count;
    u32 option; // Picks the operation, in a kernel that serves several.
};
