#include "allocator.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

long live_blocks;

void *strict_allocate(size_t size) {
    CHECK(gettid() == getpid());
    size_t *header = malloc(sizeof *header + size);
    CHECK(header);
    *header = size;
    live_blocks++;
    return header + 1;
}

void *strict_reallocate(void *block, size_t old_size, size_t new_size) {
    void *moved = memcpy(strict_allocate(new_size), block, old_size < new_size ? old_size : new_size);
    strict_free(block, old_size);
    return moved;
}

void strict_free(void *block, size_t size) {
    CHECK(gettid() == getpid());
    size_t *header = (size_t *)block - 1;
    CHECK_THAT(*header == size, "a block of %zu bytes was freed as %zu", *header, size);
    live_blocks--;
    free(header);
}
