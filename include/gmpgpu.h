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

// Queues `rop = a`, as `mpz_set`.
void mpz_set_gpu(mpz_ptr rop, mpz_srcptr a);

// Queues `rop = -a`, as `mpz_neg`.
void mpz_neg_gpu(mpz_ptr rop, mpz_srcptr a);

// Queues `rop = |a|`, as `mpz_abs`.
void mpz_abs_gpu(mpz_ptr rop, mpz_srcptr a);

// Queues `rop = a + b`, as `mpz_add`.
void mpz_add_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop = a + b`, as `mpz_add_ui`.
void mpz_add_ui_gpu(mpz_ptr rop, mpz_srcptr a, unsigned long b);

// Queues `rop = a - b`, as `mpz_sub`.
void mpz_sub_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop = a - b`, as `mpz_sub_ui`.
void mpz_sub_ui_gpu(mpz_ptr rop, mpz_srcptr a, unsigned long b);

// Queues `rop = a - b`, as `mpz_ui_sub`.
void mpz_ui_sub_gpu(mpz_ptr rop, unsigned long a, mpz_srcptr b);

// Queues `rop = a * b`, as `mpz_mul`.
void mpz_mul_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop = a * b`, as `mpz_mul_ui`.
void mpz_mul_ui_gpu(mpz_ptr rop, mpz_srcptr a, unsigned long b);

// Queues `rop = a * b`, as `mpz_mul_si`.
void mpz_mul_si_gpu(mpz_ptr rop, mpz_srcptr a, long b);

// Queues `rop += a * b`, as `mpz_addmul`.
void mpz_addmul_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop += a * b`, as `mpz_addmul_ui`.
void mpz_addmul_ui_gpu(mpz_ptr rop, mpz_srcptr a, unsigned long b);

// Queues `rop -= a * b`, as `mpz_submul`.
void mpz_submul_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop -= a * b`, as `mpz_submul_ui`.
void mpz_submul_ui_gpu(mpz_ptr rop, mpz_srcptr a, unsigned long b);

// Queues `rop = base^exp`, as `mpz_pow_ui`.
void mpz_pow_ui_gpu(mpz_ptr rop, mpz_srcptr base, unsigned long exp);

// Queues `rop = base^exp`, as `mpz_ui_pow_ui`.
void mpz_ui_pow_ui_gpu(mpz_ptr rop, unsigned long base, unsigned long exp);

// Queues `rop = floor(sqrt(a))`, as `mpz_sqrt`.
void mpz_sqrt_gpu(mpz_ptr rop, mpz_srcptr a);

// Queues `root = floor(sqrt(a))` and `rest = a - root^2`, as `mpz_sqrtrem`.
void mpz_sqrtrem_gpu(mpz_ptr root, mpz_ptr rest, mpz_srcptr a);

// Queues `*answer` = the sign of `a - b`, as `mpz_cmp`.
void mpz_cmp_gpu(mpz_srcptr a, mpz_srcptr b, int *answer);

// Queues `*answer` = the sign of `a - b`, as `mpz_cmp_ui`.
void mpz_cmp_ui_gpu(mpz_srcptr a, unsigned long b, int *answer);

// Queues `*answer` = the sign of `a - b`, as `mpz_cmp_si`.
void mpz_cmp_si_gpu(mpz_srcptr a, long b, int *answer);

// Queues `rop = a & b`, as `mpz_and`.
void mpz_and_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop = a | b`, as `mpz_ior`.
void mpz_ior_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop = a ^ b`, as `mpz_xor`.
void mpz_xor_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop = ~a`, as `mpz_com`.
void mpz_com_gpu(mpz_ptr rop, mpz_srcptr a);

// Queues `rop = a * 2^count`, as `mpz_mul_2exp`.
void mpz_mul_2exp_gpu(mpz_ptr rop, mpz_srcptr a, mp_bitcnt_t count);

// Queues `q = n / 2^count`, rounded towards zero, as `mpz_tdiv_q_2exp`.
void mpz_tdiv_q_2exp_gpu(mpz_ptr q, mpz_srcptr n, mp_bitcnt_t count);

// Queues the remainder of `n / 2^count` rounded towards zero, as `mpz_tdiv_r_2exp`.
void mpz_tdiv_r_2exp_gpu(mpz_ptr r, mpz_srcptr n, mp_bitcnt_t count);

// Queues `q = n / 2^count`, rounded down, as `mpz_fdiv_q_2exp`.
void mpz_fdiv_q_2exp_gpu(mpz_ptr q, mpz_srcptr n, mp_bitcnt_t count);

// Queues the remainder of `n / 2^count` rounded down, as `mpz_fdiv_r_2exp`.
void mpz_fdiv_r_2exp_gpu(mpz_ptr r, mpz_srcptr n, mp_bitcnt_t count);

// Queues `q = n / 2^count`, rounded up, as `mpz_cdiv_q_2exp`.
void mpz_cdiv_q_2exp_gpu(mpz_ptr q, mpz_srcptr n, mp_bitcnt_t count);

// Queues the remainder of `n / 2^count` rounded up, as `mpz_cdiv_r_2exp`.
void mpz_cdiv_r_2exp_gpu(mpz_ptr r, mpz_srcptr n, mp_bitcnt_t count);

// Queues `r = n mod d`, which is never negative, as `mpz_mod`.
void mpz_mod_gpu(mpz_ptr r, mpz_srcptr n, mpz_srcptr d);

// Queues `r = n mod d`, which is never negative, as `mpz_mod_ui`.
void mpz_mod_ui_gpu(mpz_ptr r, mpz_srcptr n, unsigned long d);

// Queues `q = n / d` for a `d` that divides `n`, as `mpz_divexact`.
void mpz_divexact_gpu(mpz_ptr q, mpz_srcptr n, mpz_srcptr d);

// Queues `q = n / d` for a `d` that divides `n`, as `mpz_divexact_ui`.
void mpz_divexact_ui_gpu(mpz_ptr q, mpz_srcptr n, unsigned long d);

// Queues `q = n / d`, rounded towards zero, as `mpz_tdiv_q`.
void mpz_tdiv_q_gpu(mpz_ptr q, mpz_srcptr n, mpz_srcptr d);

// Queues the remainder of `n / d` rounded towards zero, as `mpz_tdiv_r`.
void mpz_tdiv_r_gpu(mpz_ptr r, mpz_srcptr n, mpz_srcptr d);

// Queues `q = n / d`, rounded towards zero, and `r = n - q * d`, as `mpz_tdiv_qr`.
void mpz_tdiv_qr_gpu(mpz_ptr q, mpz_ptr r, mpz_srcptr n, mpz_srcptr d);

// Queues `q = n / d`, rounded towards zero, as `mpz_tdiv_q_ui`.
void mpz_tdiv_q_ui_gpu(mpz_ptr q, mpz_srcptr n, unsigned long d);

// Queues the remainder of `n / d` rounded towards zero, as `mpz_tdiv_r_ui`.
void mpz_tdiv_r_ui_gpu(mpz_ptr r, mpz_srcptr n, unsigned long d);

// Queues `q = n / d`, rounded towards zero, and `r = n - q * d`, as `mpz_tdiv_qr_ui`.
void mpz_tdiv_qr_ui_gpu(mpz_ptr q, mpz_ptr r, mpz_srcptr n, unsigned long d);

// Queues `q = n / d`, rounded down, as `mpz_fdiv_q`.
void mpz_fdiv_q_gpu(mpz_ptr q, mpz_srcptr n, mpz_srcptr d);

// Queues the remainder of `n / d` rounded down, as `mpz_fdiv_r`.
void mpz_fdiv_r_gpu(mpz_ptr r, mpz_srcptr n, mpz_srcptr d);

// Queues `q = n / d`, rounded down, and `r = n - q * d`, as `mpz_fdiv_qr`.
void mpz_fdiv_qr_gpu(mpz_ptr q, mpz_ptr r, mpz_srcptr n, mpz_srcptr d);

// Queues `q = n / d`, rounded down, as `mpz_fdiv_q_ui`.
void mpz_fdiv_q_ui_gpu(mpz_ptr q, mpz_srcptr n, unsigned long d);

// Queues the remainder of `n / d` rounded down, as `mpz_fdiv_r_ui`.
void mpz_fdiv_r_ui_gpu(mpz_ptr r, mpz_srcptr n, unsigned long d);

// Queues `q = n / d`, rounded down, and `r = n - q * d`, as `mpz_fdiv_qr_ui`.
void mpz_fdiv_qr_ui_gpu(mpz_ptr q, mpz_ptr r, mpz_srcptr n, unsigned long d);

// Queues `q = n / d`, rounded up, as `mpz_cdiv_q`.
void mpz_cdiv_q_gpu(mpz_ptr q, mpz_srcptr n, mpz_srcptr d);

// Queues the remainder of `n / d` rounded up, as `mpz_cdiv_r`.
void mpz_cdiv_r_gpu(mpz_ptr r, mpz_srcptr n, mpz_srcptr d);

// Queues `q = n / d`, rounded up, and `r = n - q * d`, as `mpz_cdiv_qr`.
void mpz_cdiv_qr_gpu(mpz_ptr q, mpz_ptr r, mpz_srcptr n, mpz_srcptr d);

// Queues `q = n / d`, rounded up, as `mpz_cdiv_q_ui`.
void mpz_cdiv_q_ui_gpu(mpz_ptr q, mpz_srcptr n, unsigned long d);

// Queues the remainder of `n / d` rounded up, as `mpz_cdiv_r_ui`.
void mpz_cdiv_r_ui_gpu(mpz_ptr r, mpz_srcptr n, unsigned long d);

// Queues `q = n / d`, rounded up, and `r = n - q * d`, as `mpz_cdiv_qr_ui`.
void mpz_cdiv_qr_ui_gpu(mpz_ptr q, mpz_ptr r, mpz_srcptr n, unsigned long d);

// Queues `rop = base^exp mod modulus`, as `mpz_powm`.
void mpz_powm_gpu(mpz_ptr rop, mpz_srcptr base, mpz_srcptr exp, mpz_srcptr modulus);

// Queues `rop = base^exp mod modulus`, as `mpz_powm_ui`.
void mpz_powm_ui_gpu(mpz_ptr rop, mpz_srcptr base, unsigned long exp, mpz_srcptr modulus);

// Queues `rop = a * b mod modulus`, as `mpz_mul` and then `mpz_mod`.
void mpz_mulmod_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b, mpz_srcptr modulus);

// Queues `rop = gcd(a, b)`, as `mpz_gcd`.
void mpz_gcd_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop = gcd(a, b)`, as `mpz_gcd_ui`.
void mpz_gcd_ui_gpu(mpz_ptr rop, mpz_srcptr a, unsigned long b);

// Queues `g = gcd(a, b) = a * s + b * t`, as `mpz_gcdext`. Any of the three results may be NULL.
void mpz_gcdext_gpu(mpz_ptr g, mpz_ptr s, mpz_ptr t, mpz_srcptr a, mpz_srcptr b);

// Queues `rop = lcm(a, b)`, as `mpz_lcm`.
void mpz_lcm_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr b);

// Queues `rop = lcm(a, b)`, as `mpz_lcm_ui`.
void mpz_lcm_ui_gpu(mpz_ptr rop, mpz_srcptr a, unsigned long b);

// Queues `rop = 1 / a mod modulus`, as `mpz_invert`. Without an inverse, `*exists` is 0 and `rop` keeps
// its value.
void mpz_invert_gpu(mpz_ptr rop, mpz_srcptr a, mpz_srcptr modulus, int *exists);

// Queues `*answer = (a / b)`, as `mpz_jacobi`.
void mpz_jacobi_gpu(mpz_srcptr a, mpz_srcptr b, int *answer);

// Queues `*answer = (a / p)`, as `mpz_legendre`.
void mpz_legendre_gpu(mpz_srcptr a, mpz_srcptr p, int *answer);

// Queues `*answer = (a / b)`, as `mpz_kronecker`.
void mpz_kronecker_gpu(mpz_srcptr a, mpz_srcptr b, int *answer);

// Queues `*answer = (a / b)`, as `mpz_kronecker_ui`.
void mpz_kronecker_ui_gpu(mpz_srcptr a, unsigned long b, int *answer);

// Queues `*answer = (a / b)`, as `mpz_kronecker_si`.
void mpz_kronecker_si_gpu(mpz_srcptr a, long b, int *answer);

// Queues `*answer = (a / b)`, as `mpz_ui_kronecker`.
void mpz_ui_kronecker_gpu(unsigned long a, mpz_srcptr b, int *answer);

// Queues `*answer = (a / b)`, as `mpz_si_kronecker`.
void mpz_si_kronecker_gpu(long a, mpz_srcptr b, int *answer);

// Queues `*answer` = 2 if `n` is prime, 1 if it probably is, and 0 if not, as `mpz_probab_prime_p`.
void mpz_probab_prime_p_gpu(mpz_srcptr n, int reps, int *answer);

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
