// GMP in your own CUDA kernels: gmpgpu::mpz_t and gmpgpu::mpf_t, with GMP's functions and GMP's results.
// It needs nvcc and C++17. docs/reference/own-kernels.md is the manual. The installed file holds all that
// this includes.
#ifndef GMPGPU_DEVICE_CUH
#define GMPGPU_DEVICE_CUH

#include <stdio.h>
#include <string.h>

#include <gmpgpu.h>

#ifdef GMPGPU_IMPURE_H
#error "the system's gmp.h came first: include gmpgpu/device.cuh before it, or use pkg-config gmpgpu"
#endif

// The width of a number. A product has twice as much, and a float's precision is 128 bits less.
#ifndef GMPGPU_DEVICE_BITS
#define GMPGPU_DEVICE_BITS 512
#endif

// How many neighbouring threads hold each number together. They must all make the same calls.
#ifndef GMPGPU_DEVICE_LANES
#define GMPGPU_DEVICE_LANES 1
#endif

// The precision that mpf_init gives, in bits. GMP's own begins as 64.
#ifndef GMPGPU_DEVICE_PRECISION
#define GMPGPU_DEVICE_PRECISION 64
#endif

// What a thread does when a call has no result, given a gmpgpu::Failure. It ends afterwards.
#ifndef GMPGPU_DEVICE_FAIL
#define GMPGPU_DEVICE_FAIL(failure) gmpgpu::trap(failure)
#endif

static_assert(
    GMPGPU_DEVICE_BITS % 128 == 0 && GMPGPU_DEVICE_BITS % (64 * GMPGPU_DEVICE_LANES) == 0 &&
        GMPGPU_DEVICE_BITS <= 2048 * GMPGPU_DEVICE_LANES,
    "GMPGPU_DEVICE_BITS must be a multiple of 128, with 1 to 32 whole limbs for each of GMPGPU_DEVICE_LANES");

#define GMPGPU_LANES GMPGPU_DEVICE_LANES
#define GMPGPU_WORDS (GMPGPU_DEVICE_BITS / 32 / GMPGPU_DEVICE_LANES)
#define GMPGPU_PRECISION ((GMPGPU_DEVICE_PRECISION + 127) / 64)
#define GMPGPU_RELEASE (10 * __GNU_MP_VERSION + __GNU_MP_VERSION_MINOR)

#include "gmp/gmp.cuh"

// A release build must name the cause of a failure too.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <assert.h>

namespace gmpgpu {

// Ends the launch with an error. CUDA prints the assertion's text, with the block and the thread.
DEVICE void trap(Failure failure) {
    assert(failure != Failure::OUTGROWN && "a number outgrew GMPGPU_DEVICE_BITS or its column");
    assert(!"GMP would fail on these operands, or the device does not cover them");
}

DEVICE void detail::fail(Failure failure) {
    GMPGPU_DEVICE_FAIL(failure);
    exit_thread();
}

DEVICE void detail::allow_stop() {}

// The elements of a column, in a kernel.

namespace detail {
// A column that begins at the row.
DEVICE Column row(const gmpgpu_column &column, size_t index) {
    require(index < column.length, Failure::LEFT_TO_HOST);
    Chunk *chunks = static_cast<Chunk *>(column.memory);
    u64 stride = column.bits / 128;
    return {reinterpret_cast<i32 *>(chunks + column.length * stride) + index, chunks + index * stride,
            nullptr, stride};
}
} // namespace detail

DEVICE void mpz_load(mpz_ptr z, const gmpgpu_column &column, size_t index) {
    load(z, Operand(row(column, index), 0));
}

// As mpf_set.
DEVICE void mpf_load(mpf_ptr f, const gmpgpu_column &column, size_t index) {
    f->value = load_float<Digit>(Operand(row(column, index), 0), f->precision + 1);
}

DEVICE void mpz_store(const gmpgpu_column &column, size_t index, mpz_srcptr z) {
    require(u64(bit_length(z->value)) <= column.bits, Failure::OUTGROWN);
    store(row(column, index), 0, z->value);
}

// As mpf_set, to as many limbs as the column holds.
DEVICE void mpf_store(const gmpgpu_column &column, size_t index, mpf_srcptr f) {
    store(row(column, index), 0, top(f->value, smaller<u64>(column.bits / 64 - 1, LIMBS<Digit>)));
}

// Columns on the host. Each function that returns an int gives one of gmpgpu's statuses.

// Zeros, in memory from cudaMalloc, which is null if that has failed. cudaFree frees it.
inline gmpgpu_column integer_column(size_t length, size_t bits) {
    gmpgpu_column column = {nullptr, length, (bits / 128 + (bits % 128 || !bits)) * 128};
    size_t row_bytes = column.bits / 8 + sizeof(int);
    if (length <= SIZE_MAX / row_bytes && cudaMalloc(&column.memory, length * row_bytes) == cudaSuccess)
        cudaMemset(column.memory, 0, length * row_bytes);
    return column;
}

// It has room for the exponent, and for the two limbs that GMP adds to a precision.
inline gmpgpu_column float_column(size_t length, mp_bitcnt_t precision) {
    return integer_column(length, precision + 3 * 64);
}

namespace detail {
// The rows of `from` must fit. It comes after the kernels on the default stream.
inline int copy_column(const gmpgpu_column &to, const gmpgpu_column &from) {
    auto sizes = [](const gmpgpu_column &column) {
        return static_cast<char *>(column.memory) + column.length * column.bits / 8;
    };
    if (!to.length) return 0;
    size_t bytes = (to.bits < from.bits ? to.bits : from.bits) / 8;
    cudaError_t error =
        cudaMemcpy2D(to.memory, to.bits / 8, from.memory, from.bits / 8, bytes, to.length, cudaMemcpyDefault);
    if (!error) error = cudaMemcpy(sizes(to), sizes(from), to.length * sizeof(int), cudaMemcpyDefault);
    return error ? error : cudaStreamSynchronize(nullptr);
}

inline int copy_from_vector(gmpgpu_column own, void *other) {
    return copy_column(*static_cast<gmpgpu_column *>(other), own);
}
inline int copy_to_vector(gmpgpu_column own, void *other) {
    return copy_column(own, *static_cast<gmpgpu_column *>(other));
}

template <class Vector, class Export>
int copy_to_new_column(gmpgpu_column &column, Vector *v, Export export_vector) {
    return column.memory || !column.length ? export_vector(v, copy_from_vector, &column)
                                           : GMPGPU_ERROR_MEMORY;
}
} // namespace detail

// Makes a column that holds a vector's elements, and has room for `bits` too.
inline int get_column(gmpgpu_column &column, const gmpgpu_vec *v, size_t bits = 0) {
    column = integer_column(gmpgpu_vec_length(v), gmpgpu_vec_bits(v) < bits ? bits : gmpgpu_vec_bits(v));
    return copy_to_new_column(column, v, gmpgpu_vec_export);
}

inline int get_column(gmpgpu_column &column, const gmpgpu_fvec *v) {
    column = float_column(gmpgpu_fvec_length(v), gmpgpu_fvec_get_prec(v));
    return copy_to_new_column(column, v, gmpgpu_fvec_export);
}

// Sets a vector to a column's elements.
inline int set_vector(gmpgpu_vec *v, gmpgpu_column column) {
    return gmpgpu_vec_import(v, column.length, column.bits, copy_to_vector, &column);
}

inline int set_vector(gmpgpu_fvec *v, gmpgpu_column column) {
    return gmpgpu_fvec_import(v, column.length, column.bits, copy_to_vector, &column);
}

} // namespace gmpgpu

#pragma pop_macro("NDEBUG")
#include <assert.h>

#endif
