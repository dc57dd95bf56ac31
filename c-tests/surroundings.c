/* Programs with unusual habits: small stacks, cancelled threads, floating-point traps, and plug-ins. And what
   the library leaves behind for `exec`. */

#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/workload.h"

static void *use_once(void *unused) { return use_everything(), unused; }

/* GMP's own temporaries take a part of it. */
enum { SMALL_STACK_BYTES = 32 << 10 };

QUEUE_TEST(a_small_stack_is_enough_even_for_the_first_use) {
    lower_thresholds();
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES) == 0);
    CHECK(pthread_create(&thread, &attributes, use_once, NULL) == 0);
    pthread_join(thread, NULL);
}

static void *use_while_cancelled(void *finished) {
    pthread_cancel(pthread_self());
    gmpgpu_backend(), use_everything();
    *(bool *)finished = true;
    pthread_testcancel();
    return NULL;
}

QUEUE_TEST(no_call_is_a_cancellation_point) {
    lower_thresholds();
    bool finished = false;
    void *result;
    pthread_join(start_thread(use_while_cancelled, &finished), &result);
    CHECK(finished && result == PTHREAD_CANCELED);
    use_everything();
}

QUEUE_TEST(floating_point_traps_and_rounding_change_nothing) {
    lower_thresholds();
    fesetround(FE_DOWNWARD), feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    use_everything();
    CHECK(fegetround() == FE_DOWNWARD);
}

static int count_inheritable_files(void) {
    int count = 0;
    for (int file = 0; file < 1024; file++) count += fcntl(file, F_GETFD) == 0;
    return count;
}

static void use_and_count_files(void) {
    int before = count_inheritable_files();
    use_everything();
    CHECK(count_inheritable_files() == before);
}

TEST(no_file_of_the_librarys_survives_exec) {
    lower_thresholds(), setenv("GMPGPU_REPORT", "1", true);
    output_of(use_and_count_files);
    unsetenv("GMPGPU_REPORT");
}

/* The plug-in travels inside this program. */
__asm__(".section .rodata; plugin: .incbin \"plugin.so\"; plugin_end: .previous");
extern const char plugin[], plugin_end[];

void on_load(void) { use_integers(), use_floats(), use_deferred_calls(), use_huge_numbers(); }

QUEUE_TEST(a_plugins_constructor_may_make_the_first_use) {
    lower_thresholds();
    char path[PATH_MAX];
    int file = memfd_create("plugin", 0);
    CHECK(write(file, plugin, plugin_end - plugin) > 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    CHECK_THAT(dlopen(path, RTLD_NOW), "%s", dlerror());
    CHECK(stats().host_calls > 0 && stats().device_calls == 0);
    on_load();
}
