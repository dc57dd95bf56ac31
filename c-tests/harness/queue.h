/* Helpers for cases that link with the library and leave values pending: by `_gpu` calls, or by
   deferred ones where queue.c is compiled for defer. */

#ifndef QUEUE_H
#define QUEUE_H

#include <stdarg.h>
#include <stdio.h>

#include <gmpgpu.h>

#include "batch.h"
#include "check.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A case that also proves that its queued calls ran, and where GMPGPU_BACKEND says. */
#define QUEUE_TEST(name)                                                                                     \
    static void body_of_##name(void);                                                                        \
    TEST(name) {                                                                                             \
        body_of_##name();                                                                                    \
        check_backend_ran(stats());                                                                          \
    }                                                                                                        \
    static void body_of_##name(void)

gmpgpu_stats stats(void);

/* Leaves `z` with the value that it has, but pending, on any back end. */
void make_pending(mpz_ptr z);
void init_pending(mpz_ptr z, long value);
void make_pending_float(mpf_ptr f);
bool is_pending_float(mpf_srcptr f);

/* A new batch with all its calls queued. */
Batch *queued_batch(int count);

#ifdef __cplusplus
}
#endif

#endif
