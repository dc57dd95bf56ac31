/* Living in the program's process: fork, exit and signals with work pending. */

#include <dirent.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/queue.h"

static Batch *started, *unstarted;

static void finish_and_queue_more(void) {
    CHECK(gmpgpu_flush() == GMPGPU_OK && count_pending(started) + count_pending(unstarted) == 0);
    check_batch(started);
    check_batch(unstarted);
    check_batch(queued_batch(20));
}

QUEUE_TEST(parent_and_child_both_finish_pending_work) {
    check_batch(queued_batch(1));
    started = queued_batch(300);
    unstarted = new_batch(20);
    gmpgpu_pending();
    call_on_batch(unstarted, mpz_powm_gpu);
    output_of(finish_and_queue_more);
    finish_and_queue_more();
}

static void exit_with_work_running(void) {
    queued_batch(300);
    gmpgpu_pending();
    queued_batch(20);
    exit(42);
}

TEST(exit_with_work_pending_is_clean) {
    Outcome outcome = run_child(exit_with_work_running);
    CHECK_THAT(WIFEXITED(outcome.status) && WEXITSTATUS(outcome.status) == 42 && !outcome.output[0],
               "status %#x: %s", outcome.status, outcome.output);
}

static void read_at_exit(void) { check_batch(unstarted); }

/* Registered first, the handler runs after any of the library's own. */
QUEUE_TEST(exit_handler_reads_pending_values) {
    atexit(read_at_exit);
    check_batch(queued_batch(1));
    unstarted = queued_batch(20);
}

static sigjmp_buf interrupted;
static void leave(int signal) { siglongjmp(interrupted, signal); }

static void set_timer(long microseconds) {
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

/* Whether a signal that comes after a millisecond finds `wait` still waiting. */
static bool is_interrupted(void (*wait)(void)) {
    unsigned hang = alarm(0);
    signal(SIGALRM, leave);
    bool jumped = sigsetjmp(interrupted, true);
    if (!jumped) set_timer(1000), wait(), set_timer(0);
    signal(SIGALRM, SIG_DFL);
    alarm(hang);
    return jumped;
}

/* A chain of calls keeps the caller waiting for long, and leaves it one value to deliver. */
static void interrupt(void (*wait)(void)) {
    unstarted = new_batch(1);
    mpz_ptr chain = unstarted->result[0], expected = unstarted->expected[0];
    mpz_set(chain, expected);
    /* With room for the result, delivering it does not call malloc, which no handler may jump out of. */
    mpz_realloc2(chain, 1024);
    bool waiting = false;
    for (int length = 32; !waiting; length *= 4) {
        CHECK_THAT(length <= 1 << 15, "no wait was interrupted");
        for (int i = 0; i < length; i++)
            mpz_powm(expected, expected, unstarted->exponent, unstarted->modulus);
        for (int i = 0; i < length; i++) mpz_powm_gpu(chain, chain, unstarted->exponent, unstarted->modulus);
        waiting = is_interrupted(wait) && count_pending(unstarted) > 0;
        CHECK(gmpgpu_flush() == GMPGPU_OK);
        check_batch(unstarted);
    }
}

static void flush(void) { gmpgpu_flush(); }
static void read_result(void) { mpz_get_d(unstarted->result[0]); }

QUEUE_TEST(handler_may_jump_out_of_a_flush) { interrupt(flush); }
QUEUE_TEST(handler_may_jump_out_of_a_read) { interrupt(read_result); }

static unsigned long blocked_signals(const char *thread) {
    char line[300];
    snprintf(line, sizeof line, "/proc/self/task/%s/status", thread);
    FILE *status = fopen(line, "r");
    unsigned long mask = -1;
    while (status && fgets(line, sizeof line, status)) sscanf(line, "SigBlk: %lx", &mask);
    if (status) fclose(status);
    return mask;
}

QUEUE_TEST(signals_stay_off_the_librarys_threads) {
    check_batch(queued_batch(100));
    DIR *threads = opendir("/proc/self/task");
    for (struct dirent *thread; (thread = readdir(threads));) {
        if (thread->d_name[0] == '.') continue;
        bool blocked = blocked_signals(thread->d_name) >> (SIGINT - 1) & 1;
        CHECK(blocked == (atoi(thread->d_name) != getpid()));
    }
}
