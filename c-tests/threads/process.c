/* Threads that sleep in batches, in the program's process: locks, barriers, signals, allocators, fork and
 * exit. */

#include <dirent.h>
#include <dlfcn.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../harness/allocator.h"
#include "common.h"

enum { THREADS = 32, ROUNDS = 4 };

static void prepare(void) { prepare_powers(THREADS, 4, 1); }

static void *make_power_under_lock(void *power) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock), make_power(power), pthread_mutex_unlock(&lock);
    return NULL;
}

TEST(no_call_waits_for_threads_behind_its_lock) {
    prepare();
    ON_DEVICE(THREADS, run_threads(THREADS, make_power_under_lock));
}

TEST(no_call_waits_for_a_team_that_stands_at_a_barrier) {
    prepare();
    long before = device_calls();
#pragma omp parallel num_threads(THREADS)
    for (int callers = THREADS; callers > 0; callers /= 2) {
#pragma omp for
        for (int i = 0; i < callers; i++) make_power(&powers[i]);
    }
    CHECK(device_calls() - before == (backend_is("host") ? 0 : 2 * THREADS - 1));
}

static int cores_of(pid_t thread) {
    cpu_set_t cores;
    return sched_getaffinity(thread, sizeof cores, &cores) ? -1 : CPU_COUNT(&cores);
}

TEST(openmps_binding_does_not_confine_the_librarys_threads) {
    if (!getenv("OMP_PLACES")) {
        if (cores_of(0) < 2) skip("needs two cores");
        setenv("OMP_PLACES", "threads", true), restart_case();
    }
    prepare();
    mpz_t results[THREADS];
    for (int i = 0; i < THREADS; i++)
        mpz_init_set_ui(results[i], i),
            mpz_powm_gpu(results[i], results[i], powers->exponent, powers->modulus);
    CHECK(gmpgpu_flush() == 0 && cores_of(0) == 1);
    int unbound = 0;
    DIR *threads = opendir("/proc/self/task");
    for (struct dirent *thread; (thread = readdir(threads));) {
        pid_t id = atoi(thread->d_name);
        CHECK(id == 0 || id == getpid() || cores_of(id) != 1);
        unbound += cores_of(id) > 1;
    }
    CHECK(unbound > 0);
}

__asm__(".pushsection .rodata; plugin: .incbin \"plugin.so\"; plugin_end: .popsection");
extern const char plugin[], plugin_end[];

void on_load(void) { make_power(powers); }

/* By then the library's threads have ended, and a new one cannot start under the loader's lock. */
TEST(a_plugins_constructor_does_not_wait_for_ever) {
    prepare();
    ON_DEVICE(THREADS, run_threads(THREADS, make_power));
    sleep(2);
    char path[40];
    int file = memfd_create("plugin", 0);
    CHECK(write(file, plugin, plugin_end - plugin) > 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    CHECK_THAT(dlopen(path, RTLD_NOW), "%s", dlerror());
}

static atomic_int calls_made;

static void *make_powers_until_cancelled(void *power) {
    for (;; calls_made++) make_power(power), pthread_testcancel();
    return NULL;
}

static void start_threads(pthread_t *threads, int count, void *(*body)(void *)) {
    for (int i = 0; i < count; i++) CHECK(!pthread_create(&threads[i], NULL, body, &powers[i]));
    while (calls_made < 2 * count) usleep(1000);
}

TEST(threads_may_be_cancelled_one_by_one) {
    pthread_t threads[THREADS];
    prepare(), start_threads(threads, THREADS, make_powers_until_cancelled);
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_cancel(threads[i]), pthread_join(threads[i], &result);
        CHECK(result == PTHREAD_CANCELED);
    }
    ON_DEVICE(THREADS, run_threads(THREADS, make_power));
}

TEST(a_program_may_exit_while_its_threads_sleep) {
    pthread_t threads[THREADS];
    prepare(), start_threads(threads, THREADS, make_powers_until_cancelled);
    CHECK(device_calls() > 0 || backend_is("host"));
}

static _Thread_local sigjmp_buf interrupted;
static _Thread_local volatile bool may_jump;
static atomic_int jumps;

static void leave(int signal) {
    if (!may_jump) return;
    may_jump = false, jumps += 1;
    siglongjmp(interrupted, signal);
}

static void *divide_by_zero_if_odd(void *power) {
    Power *p = power;
    bool fails = (p - powers) % 2;
    if (sigsetjmp(interrupted, true)) return CHECK(fails), NULL;
    if (fails) mpz_set_ui(p->modulus, 0);
    may_jump = true, make_power(p);
    return CHECK(!fails), NULL;
}

TEST(a_failing_call_raises_sigfpe_on_its_own_thread) {
    prepare(), signal(SIGFPE, leave);
    ON_DEVICE(THREADS / 2, run_threads(THREADS, divide_by_zero_if_odd));
    CHECK(jumps == THREADS / 2);
}

static atomic_bool is_over;

/* A jump leaves the destination as it was or whole, and the operands are then the program's again. */
static void *make_powers_between_jumps(void *power) {
    Power *p = power;
    mpz_t base;
    mpz_init2(base, 1000), mpz_realloc2(p->found, 1000);
    for (; !is_over; calls_made++) {
        mpz_set_ui(p->found, 1), mpz_set(base, p->base);
        if (!sigsetjmp(interrupted, true)) {
            may_jump = true, mpz_powm(p->found, base, p->exponent, p->modulus), may_jump = false;
        } else if (mpz_cmp_ui(p->found, 1) == 0) {
            mpz_set_ui(base, 7);
            continue;
        }
        CHECK_EQUAL(p->found, p->expected);
    }
    return make_power(p);
}

/* Sends each thread the signal until the counter has passed 100. */
static void disturb(void *(*body)(void *), void (*handler)(int), atomic_int *counter) {
    if (backend_is("host")) skip("needs a device");
    pthread_t threads[THREADS];
    prepare(), signal(SIGUSR1, handler), start_threads(threads, THREADS / 2, body);
    for (int i = 0; *counter < 100; i++) pthread_kill(threads[i % (THREADS / 2)], SIGUSR1), usleep(500);
    is_over = true;
    for (int i = 0; i < THREADS / 2; i++) pthread_join(threads[i], NULL);
    ON_DEVICE(THREADS, run_threads(THREADS, make_power));
}

TEST(a_handler_may_jump_out_of_the_sleep) { disturb(make_powers_between_jumps, leave, &jumps); }

static _Thread_local Power *spare;
static atomic_int nested_calls;

static void make_spare_power(int signal) {
    if (may_jump && signal) make_power(spare), nested_calls++;
}

/* The destinations have room, so the handler never interrupts malloc. */
static void *make_powers_around_handlers(void *power) {
    spare = (Power *)power + THREADS / 2;
    make_power(spare), make_power(power), may_jump = true;
    for (; !is_over; calls_made++) make_power(power);
    return may_jump = false, NULL;
}

TEST(a_handler_may_make_a_call_of_its_own) {
    disturb(make_powers_around_handlers, make_spare_power, &nested_calls);
}

static void *make_power_with_own_memory(void *power) {
    Power *p = power;
    introduce_thread();
    for (int round = 0; round < ROUNDS; round++) {
        mpz_t found;
        mpz_init_set_ui(found, 1), mpz_powm(found, p->base, p->exponent, p->modulus);
        CHECK_EQUAL(found, p->expected);
        mpz_clear(found);
    }
    return NULL;
}

TEST(results_come_from_the_programs_allocator_on_its_own_thread) {
    prepare();
    mp_set_memory_functions(strict_allocate, strict_reallocate, strict_free);
    ON_DEVICE(THREADS * ROUNDS, run_threads(THREADS, make_power_with_own_memory));
    CHECK(live_blocks == 0);
}

static void make_powers_by_gmp(void) {
    prepare();
    ON_DEVICE(0, run_threads(THREADS, make_power));
}

TEST(a_child_that_is_forked_among_sleepers_uses_gmp) {
    pthread_t threads[THREADS];
    prepare(), start_threads(threads, THREADS, make_powers_until_cancelled);
    for (int round = 0; round < ROUNDS; round++) CHECK(!output_of(make_powers_by_gmp).output[0]);
}

static volatile bool is_child;

static void fork_here(int signal) {
    int status = signal;
    pid_t child = fork();
    if (child == 0)
        is_child = true;
    else
        CHECK(waitpid(child, &status, 0) == child && status == 0), is_over = true;
}

static void *make_powers_in_either_process(void *power) {
    for (; !is_over && !is_child; calls_made++) make_power(power);
    if (is_child) _exit(0);
    return NULL;
}

TEST(a_handler_may_fork_and_return_to_the_sleep) {
    pthread_t thread;
    prepare(), signal(SIGUSR1, fork_here), start_threads(&thread, 1, make_powers_in_either_process);
    pthread_kill(thread, SIGUSR1), pthread_join(thread, NULL);
}
