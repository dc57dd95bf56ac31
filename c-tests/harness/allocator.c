#include "allocator.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

long live_blocks;
static _Thread_local bool is_introduced;

void introduce_thread(void) { is_introduced = true; }

void *strict_allocate(size_t size) {
    CHECK(is_introduced || gettid() == getpid());
    size_t *header = malloc(sizeof *header + size);
    CHECK(header);
    *header = size;
    __atomic_add_fetch(&live_blocks, 1, __ATOMIC_RELAXED);
    return header + 1;
}

void *strict_reallocate(void *block, size_t old_size, size_t new_size) {
    void *moved = memcpy(strict_allocate(new_size), block, old_size < new_size ? old_size : new_size);
    strict_free(block, old_size);
    return moved;
}

void strict_free(void *block, size_t size) {
    CHECK(is_introduced || gettid() == getpid());
    size_t *header = (size_t *)block - 1;
    CHECK_THAT(*header == size, "a block of %zu bytes was freed as %zu", *header, size);
    __atomic_sub_fetch(&live_blocks, 1, __ATOMIC_RELAXED);
    free(header);
}
