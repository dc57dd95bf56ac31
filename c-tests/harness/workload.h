/* A little of every kind of work, for cases about the process around it. Each use checks its results against
   GMP, frees what it made, and may run on many threads at once. */

#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <pthread.h>

#include "queue.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void Use(void);
enum { USES = 5, HUGE_LIMBS = 64 };

Use use_integers, use_floats, use_deferred_calls, use_vectors, use_huge_numbers, use_everything;
extern Use *const uses[USES];
extern Powm gmpgpu_deferred_mpz_powm;

/* Has small numbers count as huge, and every call deferred that can be. It must precede the first use. */
void lower_thresholds(void);

pthread_t start_thread(void *(*body)(void *), void *argument);
/* Starts a thread for each use, which repeats it until `stop_busy_threads`, and returns once all have run. */
void start_busy_threads(void);
void stop_busy_threads(void);
/* For a process that is about to exit, which takes the device from the threads that still run. */
void expect_lost_vectors(void);

#ifdef __cplusplus
}
#endif

#endif
