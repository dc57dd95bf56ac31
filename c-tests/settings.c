/* The environment's settings: bad values, and the report at exit. */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/queue.h"

enum { CALLS = 37 };

static void run_a_batch(void) {
    Batch *batch = queued_batch(CALLS);
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    check_batch(batch);
    check_backend_ran(stats());
}

static Outcome output_with(const char *variable, const char *value, void (*body)(void)) {
    setenv(variable, value, true);
    Outcome outcome = output_of(body);
    unsetenv(variable);
    return outcome;
}

static void check_rejected(const char *variable, const char *value, const char *hint) {
    const Outcome outcome = output_with(variable, value, run_a_batch);
    const char *output = outcome.output;
    CHECK_THAT(count_of("\n", output) == 1 && strstr(output, variable) && strstr(output, hint),
               "%s=%s gave: %s", variable, value, output);
}

TEST(bad_value_gets_one_line_and_the_default) {
    check_rejected("GMPGPU_THREADS", "many", "many");
    check_rejected("GMPGPU_THREADS", "-1", "-1");
    check_rejected("GMPGPU_DEVICE", "first", "first");
    check_rejected("GMPGPU_MEMORY", "lots", "lots");
    check_rejected("GMPGPU_VERIFY", "1.5", "0 to 1");
    check_rejected("GMPGPU_VERIFY", "nan", "0 to 1");
    check_rejected("GMPGPU_BACKEND", "gpu", "cuda");
}

TEST(thread_count_is_obeyed) {
    setenv("GMPGPU_BACKEND", "host", true);
    setenv("GMPGPU_THREADS", "3", true);
    CHECK_THAT(strcmp(gmpgpu_backend(), "host: 3 threads") == 0, "%s", gmpgpu_backend());
}

TEST(verifying_right_results_is_silent) {
    setenv("GMPGPU_VERIFY", "1", true);
    run_a_batch();
}

TEST(missing_device_fails_the_calls_under_cuda) {
    setenv("GMPGPU_BACKEND", "cuda", true);
    setenv("GMPGPU_DEVICE", "99", true);
    Batch *batch = queued_batch(3);
    CHECK(gmpgpu_flush() == GMPGPU_ERROR_DEVICE && strstr(gmpgpu_last_error(), "mpz_powm_gpu"));
    CHECK(mpz_sgn(batch->result[0]) == 0 && stats().host_calls == 0);
}

TEST(report_of_1_prints_what_ran) {
    const Outcome outcome = output_with("GMPGPU_REPORT", "1", run_a_batch);
    CHECK_THAT(strstr(outcome.output, "powm") && strstr(outcome.output, "37") &&
                   strstr(outcome.output, "gmpgpu_flush"),
               "%s", outcome.output);
}

static void run_a_batch_and_print_pid(void) {
    run_a_batch();
    printf("%d", getpid());
}

/* A key of the top level is one that no nested object encloses. */
static uint64_t top_level_number(const char *json, const char *key) {
    int depth = 0;
    for (const char *at = json; *at; at++) {
        depth += (*at == '{') - (*at == '}');
        if (depth == 1 && strncmp(at, key, strlen(key)) == 0) return strtoull(strchr(at, ':') + 1, NULL, 10);
    }
    fail(__FILE__, __LINE__, "no %s in %s", key, json);
}

TEST(report_to_a_path_is_json_named_by_process) {
    char folder[] = "/tmp/gmpgpu-report-XXXXXX", path[64], json[8192] = "";
    CHECK(mkdtemp(folder));
    sprintf(path, "%s/%%p.json", folder);
    int pid = atoi(output_with("GMPGPU_REPORT", path, run_a_batch_and_print_pid).output);
    sprintf(path, "%s/%d.json", folder, pid);
    FILE *file = fopen(path, "r");
    CHECK(file && fread(json, 1, sizeof json - 1, file) > 0);
    CHECK(unlink(path) == 0 && rmdir(folder) == 0);

    gmpgpu_stats totals = {.device_calls = top_level_number(json, "\"device_calls\""),
                           .host_calls = top_level_number(json, "\"host_calls\""),
                           .launches = top_level_number(json, "\"launches\""),
                           .flushes = top_level_number(json, "\"flushes\"")};
    CHECK(totals.device_calls + totals.host_calls == CALLS && totals.flushes == 1);
    check_backend_ran(totals);
}
