/* The mixed workload on a kernel cache that is cut short, read-only, full, or filled by several at once. */

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mixed.h"

static char cache[100];
static long room_on_disk = -1;

/* Takes the place of libc's in the library too. */
ssize_t write(int file, const void *bytes, size_t count) {
    char link[40], path[200] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (room_on_disk >= 0 && readlink(link, path, sizeof path - 1) > 0 && strstr(path, cache)) {
        if (room_on_disk == 0) return errno = ENOSPC, -1;
        if (count > (size_t)room_on_disk) count = room_on_disk;
        room_on_disk -= count;
    }
    return syscall(SYS_write, file, bytes, count);
}

static void fill_the_disk(void) { room_on_disk = 1000; }

/* Without its capabilities, root too is bound by a folder's mode. */
static void obey_modes(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[2] = {0};
    CHECK(syscall(SYS_capset, &header, none) == 0);
    CHECK(faccessat(AT_FDCWD, cache, W_OK, AT_EACCESS) != 0);
}

/* Returns how many kernels it compiled. */
static int run(const char *backend, void (*prepare)(void)) {
    snprintf(cache, sizeof cache, "%s/gmpgpu", scratch_folder());
    Plan plan = {.last = HUGE, .rounds = 1, .prepare = prepare};
    const Trial *trial = try_mixed(plan, "GMPGPU_BACKEND=%s XDG_CACHE_HOME=%s", backend, scratch_folder());
    check_sound(trial);
    return count_of("nvrtcCompileProgram", trial->trace);
}

static glob_t files(void) {
    char pattern[120];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "%s/gmpgpu/{*,.??*}", scratch_folder());
    glob(pattern, GLOB_BRACE, NULL, &found);
    return found;
}

TEST(files_that_are_cut_short_are_made_again) {
    int kernels = run("cuda", NULL);
    glob_t all = files();
    CHECK(kernels > 0 && (int)all.gl_pathc == kernels);
    const int lengths[] = {0, 31, 32, 33, 5000};
    for (int i = 0; i < COUNT(lengths); i++) {
        for (char **file = all.gl_pathv; *file; file++) CHECK(truncate(*file, lengths[i]) == 0);
        CHECK(run(i % 2 ? "auto" : "cuda", NULL) == kernels && run("cuda", NULL) == 0);
    }
}

TEST(a_read_only_cache_is_read_and_left_alone) {
    int kernels = run("cuda", NULL);
    glob_t all = files();
    CHECK(unlink(all.gl_pathv[0]) == 0 && truncate(all.gl_pathv[1], 100) == 0 && chmod(cache, 0500) == 0);
    CHECK(run("cuda", obey_modes) == 2 && run("auto", obey_modes) == 2);
    CHECK((int)files().gl_pathc == kernels - 1);
}

TEST(a_full_disk_is_left_with_no_part_of_a_file) {
    int kernels = run("cuda", fill_the_disk);
    CHECK(kernels > 0 && run("auto", fill_the_disk) == kernels && files().gl_pathc == 0);
}

TEST(eight_processes_fill_it_at_once) {
    /* With the compiler's output at hand, they all come to write at about the same time. */
    check_sound(try_mixed(WHOLE, "GMPGPU_BACKEND=cuda XDG_CACHE_HOME=%s/other", scratch_folder()));
    for (int round = 0; round < 5; round++) {
        for (int i = 0; i < 8; i++)
            if (fork() == 0) run("cuda", NULL), _exit(0);
        for (int i = 0, status; i < 8; i++) CHECK(wait(&status) > 0 && status == 0);
        CHECK(run("cuda", NULL) == 0);
        for (char **file = files().gl_pathv; *file; file++)
            CHECK(!strstr(*file, "/.tmp") && unlink(*file) == 0);
    }
}
