/* gmpgpu: GMP's arithmetic on a GPU. docs/c-interface.md is the manual.
   `F_gpu` takes the arguments of GMP's `F` and queues it. Its destination is pending until it is read or
   gmpgpu_flush returns, and until then must be neither moved nor left uncleared. */

#ifndef GMPGPU_H
#define GMPGPU_H

/* Written by cbindgen: change the Rust source, then run `make header`. */

#include <stddef.h>
#include <stdint.h>
#include "gmpgpu/prelude.h"

// Every call succeeded.
#define GMPGPU_OK 0

// GMP would have raised SIGFPE, as for a zero divisor.
#define GMPGPU_ERROR_DOMAIN 1

// `GMPGPU_BACKEND` is `cuda`, and the device is missing or failed.
#define GMPGPU_ERROR_DEVICE 2

// Totals since the process began.
typedef struct {
    // `_gpu` calls that the device computed.
    uint64_t device_calls;
    // `_gpu` calls that GMP computed.
    uint64_t host_calls;
    // Kernel launches.
    uint64_t launches;
    // Times that a flush or a read waited for the queue.
    uint64_t flushes;
    // Time during which at least one kernel ran.
    double kernel_seconds;
} gmpgpu_stats;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Queues `rop = base^exp mod modulus`, as `mpz_powm`.
void mpz_powm_gpu(mpz_ptr rop, mpz_srcptr base, mpz_srcptr exp, mpz_srcptr modulus);

// Queues `rop = base^exp mod modulus`, as `mpz_powm_ui`.
void mpz_powm_ui_gpu(mpz_ptr rop, mpz_srcptr base, unsigned long exp, mpz_srcptr modulus);

// Queues `rop = a * b`, as `mpz_mul`.
void mpz_mul_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop = a * b`, as `mpz_mul_ui`.
void mpz_mul_ui_gpu(mpz_ptr rop, mpz_srcptr a, unsigned long b);

// Queues `rop = n mod d`, which is never negative, as `mpz_mod`.
void mpz_mod_gpu(mpz_ptr rop, mpz_srcptr n, mpz_srcptr d);

// Queues `rop = a + b`, as `mpz_add`.
void mpz_add_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop = a + b`, as `mpz_add_ui`.
void mpz_add_ui_gpu(mpz_ptr rop, mpz_srcptr a, unsigned long b);

// Queues `rop = a - b`, as `mpz_sub`.
void mpz_sub_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop = a - b`, as `mpz_sub_ui`.
void mpz_sub_ui_gpu(mpz_ptr rop, mpz_srcptr a, unsigned long b);

// Queues `rop = a`, as `mpz_set`.
void mpz_set_gpu(mpz_ptr rop, mpz_srcptr a);

// Finishes the calls that any thread has queued; their destinations are then ordinary GMP values.
// Where a call failed, its result and those computed from it are 0, the other calls complete, and
// the status is not `GMPGPU_OK`.
int gmpgpu_flush(void);

// Starts the queued calls and returns how many are unfinished, without waiting.
size_t gmpgpu_pending(void);

// The function, position and cause of the failure that this thread was last told of, or "".
// The text lasts until the thread's next failure.
const char *gmpgpu_last_error(void);

// Promises that every GMP call on the destinations of `_gpu` calls goes through this library.
// Under `dlopen`, or with `-lgmp` first, `_gpu` calls run at once on the host without that promise.
void gmpgpu_enable_queue(void);

// Starts the device, if the settings allow one, and says where batches can run: "cuda: " and the
// device's name, or "host: " and the number of threads. The text lasts until the thread asks again.
const char *gmpgpu_backend(void);

// Fills `stats`. The totals cover all calls up to the last flush.
void gmpgpu_get_stats(gmpgpu_stats *stats);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GMPGPU_H */
