/* Runs the mixed workload in a child process, on the emulator. */

#include "mixed.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const Plan WHOLE = {.last = HUGE, .rounds = 1};

static Plan current_plan;
static Tally *shared_tally;
static char current_settings[1000], trace_path[100], folder[] = P_tmpdir "/gmpgpu-faults-XXXXXX";
static pid_t owner_of_folder;

static void remove_folder(void) {
    char command[100];
    snprintf(command, sizeof command, "chmod -R u+w %s && rm -r %s", folder, folder);
    if (getpid() == owner_of_folder) CHECK(system(command) == 0);
}

const char *scratch_folder(void) {
    if (!owner_of_folder) CHECK(mkdtemp(folder)), owner_of_folder = getpid(), atexit(remove_folder);
    return folder;
}

static void child(void) {
    char kept[1000];
    snprintf(kept, sizeof kept, "%s/compiled", getenv("XDG_CACHE_HOME"));
    setenv("CUDA_EMULATOR_KEEP", kept, true), setenv("CUDA_EMULATOR_TRACE", trace_path, true);
    /* A large card beside a small host, so that `auto` chooses the same on any machine. */
    setenv("CUDA_EMULATOR_MULTIPROCESSORS", "132", true), setenv("GMPGPU_THREADS", "1", true);
    /* Only the last stage has numbers so long. */
    setenv("GMPGPU_DEFER", "all", true), set_threshold("20");
    for (char *word = strtok(current_settings, " "); word; word = strtok(NULL, " ")) putenv(word);
    if (current_plan.prepare) current_plan.prepare();
    run_workload(current_plan, shared_tally);
}

const Trial *try_mixed(Plan plan, const char *settings, ...) {
    static Trial trial;
    static size_t capacity;
    va_list arguments;
    va_start(arguments, settings);
    vsnprintf(current_settings, sizeof current_settings, settings, arguments);
    va_end(arguments);
    snprintf(trace_path, sizeof trace_path, "%s/trace-%d", scratch_folder(), getpid());
    FILE *trace = fopen(trace_path, "w+");
    shared_tally = mmap(NULL, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(trace && shared_tally != MAP_FAILED);

    real_function("__gmp_version"); /* Opened once for all children. */
    current_plan = plan;
    trial.outcome = run_child(child), trial.tally = *shared_tally;
    CHECK_THAT(getdelim(&trial.trace, &capacity, 0, trace) > 0, "CUDA was not called: %s",
               trial.outcome.output);
    fclose(trace), munmap(shared_tally, sizeof(Tally));
    return &trial;
}

const char *describe(const Trial *trial) {
    static char text[12000];
    const char *end = strstr(trial->trace, " fails") ?: trial->trace, *call = end;
    while (call > trial->trace && call[-1] != '\n') call--;
    snprintf(text, sizeof text, "%s\nfailing call: %.*s\nstatus %#x, %d errors, %d stages unfinished: %s\n%s",
             current_settings, (int)(end - call), call, trial->outcome.status, trial->tally.errors,
             trial->tally.unfinished, trial->tally.first_error, trial->outcome.output);
    return text;
}

int warnings(const Trial *trial) { return count_of("gmpgpu: ", trial->outcome.output); }

void check_sound(const Trial *trial) {
    CHECK_TRIAL(trial, trial->outcome.status == 0 && trial->tally.errors == 0 && !trial->outcome.output[0]);
    for (enum Stage stage = current_plan.first; stage <= current_plan.last; stage++)
        CHECK_THAT(trial->tally.device_calls[stage] > 0, "stage %d stayed on the host", stage);
}
