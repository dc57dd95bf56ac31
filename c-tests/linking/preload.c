/* A program that links only with GMP, run under LD_PRELOAD. */

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "../harness/batch.h"
#include "../harness/check.h"

static void *real(const char *name) { return dlsym(dlopen("libgmp.so.10", RTLD_LAZY), name); }

static void preload(void) {
    const char *loaded = getenv("LD_PRELOAD");
    if (!loaded || !strstr(loaded, "libgmpgpu")) {
        setenv("LD_PRELOAD", "libgmpgpu.so.0", true);
        restart_case();
    }
    CHECK((void *)mpz_add != real("__gmpz_add"));
}

static bool has_line(const char *path, const char *part) {
    FILE *file = fopen(path, "r");
    char line[512];
    bool found = false;
    while (fgets(line, sizeof line, file)) found |= strstr(line, part) != NULL;
    fclose(file);
    return found;
}

TEST(plain_calls_start_nothing_and_print_nothing) {
    setenv("GMPGPU_THREADS", "not read until it is needed", true);
    preload();
    Batch *batch = new_batch(10);
    call_on_batch(batch, real("__gmpz_powm"));
    check_batch(batch);
    CHECK(has_line("/proc/self/status", "Threads:\t1\n"));
    CHECK(has_line("/proc/self/maps", "libgmpgpu") && !has_line("/proc/self/maps", "libcuda"));
}

TEST(constants_are_the_systems) {
    preload();
    CHECK(strcmp(gmp_version, *(char **)real("__gmp_version")) == 0);
    CHECK(mp_bits_per_limb == *(int *)real("__gmp_bits_per_limb"));
}

TEST(queue_works) {
    preload();
    Batch *batch = new_batch(10);
    call_on_batch(batch, dlsym(RTLD_DEFAULT, "mpz_powm_gpu"));
    CHECK(count_pending(batch) == 10);
    check_batch(batch);
    gmpgpu_stats totals;
    ((__typeof__(&gmpgpu_get_stats))dlsym(RTLD_DEFAULT, "gmpgpu_get_stats"))(&totals);
    check_backend_ran(totals);
}

static void find_previous_prime(void) {
    int (*prevprime)(mpz_ptr, mpz_srcptr) = dlsym(RTLD_DEFAULT, "__gmpz_prevprime");
    mpz_t z;
    mpz_init_set_ui(z, 100);
    CHECK(prevprime(z, z) && mpz_cmp_ui(z, 97) == 0);
}

TEST(function_of_a_newer_gmp_works_or_says_why_not) {
    preload();
    Outcome outcome = run_child(find_previous_prime);
    if (real("__gmpz_prevprime")) {
        CHECK(outcome.status == 0);
    } else {
        CHECK(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGABRT);
        CHECK(strstr(outcome.output, "mpz_prevprime") && strstr(outcome.output, gmp_version));
    }
}
