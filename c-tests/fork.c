/* Forking with work pending, and while other threads are anywhere inside the library. */

#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/workload.h"

static Batch *started, *unstarted;

static void finish_and_queue_more(void) {
    CHECK(gmpgpu_flush() == GMPGPU_OK && count_pending(started) + count_pending(unstarted) == 0);
    check_batch(started);
    check_batch(unstarted);
    use_integers();
}

QUEUE_TEST(parent_and_child_both_finish_pending_work) {
    use_integers();
    started = queued_batch(300);
    unstarted = new_batch(20);
    gmpgpu_pending();
    call_on_batch(unstarted, mpz_powm_gpu);
    output_of(finish_and_queue_more);
    finish_and_queue_more();
}

static void use_everything_and_fork_again(void) {
    use_everything();
    CHECK(!output_of(use_everything).output[0]);
}

QUEUE_TEST(children_work_whatever_other_threads_were_doing) {
    lower_thresholds();
    start_busy_threads();
    for (int round = 0; round < 8; round++) CHECK(!output_of(use_everything_and_fork_again).output[0]);
    stop_busy_threads();
}

static sem_t ready, forked;
static atomic_bool lingers;

/* Takes the place of libc's, to keep a thread in the middle of the library's set-up. */
char *getenv(const char *name) {
    if (strcmp(name, "GMPGPU_THREADS") == 0 && atomic_exchange(&lingers, false))
        sem_post(&ready), usleep(20000);
    size_t length = strlen(name);
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
    return NULL;
}

static Use *first_use;
static void *make_first_use(void *unused) { return first_use(), unused; }

static void fork_during_first_use(void) {
    sem_init(&ready, 0, 0), lingers = true;
    pthread_t thread = start_thread(make_first_use, NULL);
    sem_wait(&ready);
    CHECK(!output_of(use_everything).output[0]);
    pthread_join(thread, NULL);
}

TEST(a_child_works_after_a_fork_in_the_middle_of_the_first_use) {
    lower_thresholds(), setenv("GMPGPU_BACKEND", "host", true);
    for (int i = 0; i < USES; i++) first_use = uses[i], output_of(fork_during_first_use);
}

static void *start_device(void *is_started) {
    gmpgpu_backend();
    *(atomic_bool *)is_started = true;
    return NULL;
}

TEST(children_work_after_forks_while_cuda_is_being_loaded) {
    enum { MOST = 24 };
    lower_thresholds();
    pid_t children[MOST];
    int count = 0, status;
    atomic_bool is_started = false;
    gmpgpu_pending();
    pthread_t thread = start_thread(start_device, &is_started);
    for (; count < MOST && !is_started; count++) {
        usleep(10 * count * count);
        if ((children[count] = fork()) == 0) alarm(60), use_everything(), exit(0);
    }
    while (count--) CHECK(waitpid(children[count], &status, 0) > 0 && status == 0);
    pthread_join(thread, NULL);
}

static void flush(void) { CHECK(gmpgpu_flush() == GMPGPU_OK); }
static void check_delivered(void) { CHECK(count_pending(started) == 0), check_batch(started); }

QUEUE_TEST(the_programs_fork_handlers_may_use_the_queue) {
    pthread_atfork(flush, use_integers, use_integers);
    started = queued_batch(10);
    output_of(check_delivered);
}

static void *leave_calls_pending_on_the_stack(void *unused) {
    mpz_t local;
    int order = 2;
    init_pending(local, 5);
    mpz_cmp_gpu(local, local, &order);
    started = queued_batch(3);
    sem_post(&ready), sem_wait(&forked);
    CHECK(gmpgpu_flush() == GMPGPU_OK && order == 0 && !gmpgpu_is_tagged(local));
    mpz_clear(local);
    return unused;
}

enum { STACK_BYTES = 2 << 20 };
static void *stack;

/* As libc does, sooner or later, with the stacks that it has made. */
static void unmap_the_stack_and_flush(void) {
    CHECK(mprotect(stack, STACK_BYTES / 8 * 7, PROT_NONE) == 0);
    flush(), check_delivered();
}

/* The room above the frames holds libc's record of the thread, which a child still reads. */
static void *descend(void *unused) {
    volatile char room[STACK_BYTES / 8];
    room[0] = 0;
    void *(*volatile body)(void *) = leave_calls_pending_on_the_stack;
    return body(unused) + room[0];
}

QUEUE_TEST(a_childs_flush_keeps_off_the_stacks_of_the_threads_left_behind) {
    pthread_attr_t attributes;
    pthread_t thread;
    stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sem_init(&ready, 0, 0), sem_init(&forked, 0, 0);
    pthread_attr_init(&attributes), pthread_attr_setstack(&attributes, stack, STACK_BYTES);
    CHECK(pthread_create(&thread, &attributes, descend, NULL) == 0);
    sem_wait(&ready);
    output_of(unmap_the_stack_and_flush);
    sem_post(&forked), pthread_join(thread, NULL);
}
