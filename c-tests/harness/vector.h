/* For tests of vectors. */

#ifndef VECTOR_H
#define VECTOR_H

#include <gmpgpu.h>
#include <string.h>

#include "check.h"

#define CHECK_OK(call) CHECK_THAT((call) == GMPGPU_OK, "%s", gmpgpu_last_error())

static inline gmpgpu_vec *vector_of(const uint64_t *words, size_t count) {
    gmpgpu_vec *v = gmpgpu_vec_new();
    CHECK_OK(gmpgpu_vec_set_bytes(v, words, count, sizeof *words, false));
    return v;
}

static inline gmpgpu_vec *constant(uint64_t word) { return vector_of(&word, 1); }

/* At least that many elements were computed, and all of them on the device if there is one. */
static inline void check_where_vectors_ran(uint64_t elements) {
    gmpgpu_stats stats;
    gmpgpu_get_stats(&stats);
    if (backend_is("cuda") || strncmp(gmpgpu_backend(), "cuda", 4) == 0)
        CHECK(stats.device_calls >= elements && stats.launches > 0 && stats.host_calls == 0);
    else
        CHECK(stats.host_calls >= elements && stats.device_calls == 0);
}

#endif
