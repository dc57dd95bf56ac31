/* Linked with -lgmp before -lgmpgpu, so that reads never reach the library and nothing may be deferred. */

#include <string.h>

#include "../harness/queue.h"

static void run_a_batch(void) {
    Batch *batch = queued_batch(10);
    CHECK(count_pending(batch) == 0);
    check_batch(batch);
}

TEST(nothing_is_deferred_after_one_warning) {
    Outcome outcome = output_of(run_a_batch);
    CHECK_THAT(count_of("\n", outcome.output) == 1 && strstr(outcome.output, "-lgmp"), "%s", outcome.output);
}
