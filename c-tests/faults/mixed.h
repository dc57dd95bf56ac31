/* A workload that takes every way to the device, and what became of it in a process of its own.
   It checks its own results, and that each error is one that the settings allow. */

#ifndef MIXED_H
#define MIXED_H

#include "../huge/common.h"

/* The last two have no status to return, so in `cuda` a failure aborts them. */
enum Stage { INTEGERS, FLOATS, VECTORS, FLOAT_VECTORS, BLAS, DEFERRED, HUGE, STAGES };

typedef struct {
    /* Between `first` and `last`, and so many times. */
    enum Stage first, last;
    int rounds;
    /* Runs in the child before anything else. */
    void (*prepare)(void);
} Plan;

extern const Plan WHOLE;

typedef struct {
    long device_calls[STAGES];
    /* Calls that gave an error, and stages that gave one on a second try too. */
    int errors, unfinished, lost_vectors;
    char first_error[400];
} Tally;

typedef struct {
    Tally tally;
    Outcome outcome;
    /* The emulator's, a line to a call. */
    char *trace;
} Trial;

void run_workload(Plan plan, Tally *tally);

/* `settings` is a format for words of the form NAME=VALUE. The result lasts until the next trial. */
__attribute__((format(printf, 2, 3))) const Trial *try_mixed(Plan plan, const char *settings, ...);

#define CHECK_TRIAL(trial, condition) CHECK_THAT(condition, "%s\n%s", #condition, describe(trial))
const char *describe(const Trial *trial);
int warnings(const Trial *trial);
/* It must have given no error and no warning, and used the device in every stage. */
void check_sound(const Trial *trial);
/* A new folder, which goes when the case has passed. */
const char *scratch_folder(void);

#endif
