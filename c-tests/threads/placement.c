/* When `auto` batches, and what happens when the device fails or is wrong, which only the emulator can
 * arrange. */

#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

/* On one core, some hundred threads are a crowd on any machine. */
static void use_auto(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(!sched_setaffinity(0, sizeof one, &one));
    setenv("GMPGPU_BACKEND", "auto", true);
}

static long host_calls(void) {
    gmpgpu_stats stats;
    gmpgpu_get_stats(&stats);
    return stats.host_calls;
}

static void *make_powers_until_the_device_runs(void *power) {
    while (device_calls() == 0) make_power(power);
    return NULL;
}

static void start_by_itself(void) { run_threads(MOST_THREADS, make_powers_until_the_device_runs); }

TEST(a_crowd_reaches_the_device_by_itself) {
    use_auto(), prepare_powers(MOST_THREADS, 16, 4);
    start_by_itself();
}

static void *make_some_powers(void *power) {
    for (int round = 0; round < 20; round++) make_power(power);
    return NULL;
}

TEST(a_few_threads_keep_gmp) {
    use_auto(), prepare_powers(4, 16, 4);
    run_threads(4, make_some_powers);
    CHECK(device_calls() == 0 && host_calls() == 0);
}

static void *make_some_powers_under_lock(void *power) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock), make_some_powers(power), pthread_mutex_unlock(&lock);
    return NULL;
}

TEST(threads_behind_a_lock_are_no_crowd) {
    use_auto(), prepare_powers(MOST_THREADS, 16, 4);
    run_threads(MOST_THREADS, make_some_powers_under_lock);
    CHECK(device_calls() == 0 && host_calls() == 0);
}

static sem_t places;

static void *make_powers_in_a_place(void *power) {
    sem_wait(&places);
    for (int round = 0; round < 5; round++) make_some_powers(power);
    sem_post(&places);
    return NULL;
}

/* All their work is less than so few would have to do before the device starts. */
TEST(a_crowd_of_which_only_some_compute_at_a_time_is_tried) {
    use_auto(), prepare_powers(MOST_THREADS, 16, 4), sem_init(&places, 0, 100);
    run_threads(MOST_THREADS, make_powers_in_a_place);
    CHECK(device_calls() + host_calls() > 0);
}

TEST(a_team_behind_a_lock_is_tried_but_does_not_start_the_device) {
    use_auto(), prepare_powers(MOST_THREADS, 16, 4);
#pragma omp parallel for num_threads(MOST_THREADS)
    for (int i = 0; i < MOST_THREADS; i++) make_some_powers_under_lock(&powers[i]);
    CHECK_THAT(host_calls() > 0 && host_calls() < MOST_THREADS * 10, "%ld calls were tried", host_calls());
    CHECK(device_calls() == 0);
}

static void *make_powers_until_some_have_slept(void *power) {
    while (host_calls() == 0) make_power(power);
    return make_some_powers(power);
}

static void run_crowd(void) { run_threads(MOST_THREADS, make_powers_until_some_have_slept); }

TEST(without_a_device_a_crowd_gets_gmps_results_in_silence) {
    use_auto(), prepare_powers(MOST_THREADS, 16, 4);
    setenv("CUDA_EMULATOR_DEVICES", "0", true);
    run_crowd();
    CHECK(device_calls() == 0);
}

static bool has_device(void) { return !strncmp(gmpgpu_backend(), "cuda", 4); }

static void start_device(void) { CHECK(has_device()); }

static atomic_bool is_lost;

/* The thread of the first power watches. Asking sleeps, so all of them would be no crowd. */
static void *make_powers_until_the_device_is_lost(void *power) {
    while (power == powers && !(is_lost = !has_device())) usleep(1000);
    while (!is_lost) make_power(power);
    return make_power(power);
}

static void lose_device(void) {
    start_device(), run_threads(MOST_THREADS, make_powers_until_the_device_is_lost);
}

TEST(when_the_device_fails_under_a_crowd_the_host_takes_over_with_one_warning) {
    use_auto(), prepare_powers(MOST_THREADS, 16, 4);
    int start = count_driver_calls(start_device);
    /* While the kernel is loaded, and within the first batch. */
    for (int later = 2; later <= 20; later += 18) {
        char number[16];
        sprintf(number, "%d", start + later);
        setenv("CUDA_EMULATOR_FAIL_FROM", number, true);
        Outcome outcome = output_of(lose_device);
        CHECK_THAT(count_of("work runs on the host", outcome.output) == 1, "%s", outcome.output);
    }
}

static void *make_power_unchecked(void *power) {
    Power *p = power;
    mpz_powm(p->found, p->base, p->exponent, p->modulus);
    return NULL;
}

static void run_few_unchecked(void) { prepare_powers(8, 4, 1), run_threads(8, make_power_unchecked); }

TEST(verification_names_the_plain_call_whose_result_is_wrong) {
    setenv("GMPGPU_VERIFY", "1", true);
    CHECK(!*output_of(run_few_unchecked).output);
    setenv("CUDA_EMULATOR_FLIP_BIT", "1", true);
    Outcome outcome = output_of(run_few_unchecked);
    CHECK_THAT(count_of("mpz_powm", outcome.output) > 0, "%s", outcome.output);
}

static void run_few(void) { prepare_powers(8, 4, 1), run_threads(8, make_power); }

TEST(a_forced_call_without_a_device_aborts_with_its_name) {
    setenv("CUDA_EMULATOR_DEVICES", "0", true);
    Outcome outcome = run_child(run_few);
    CHECK(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGABRT);
    CHECK_THAT(count_of("mpz_powm needs the device", outcome.output) > 0, "%s", outcome.output);
}
