/* An allocator for GMP that fails the case if it runs on a thread that is not the program's, or is told a
   wrong size. Its blocks are 8 mod 16, which GMP allows and which malloc's functions would reject. */

#ifndef ALLOCATOR_H
#define ALLOCATOR_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

extern long live_blocks;

/* The first thread needs no introduction. */
void introduce_thread(void);

void *strict_allocate(size_t size);
void *strict_reallocate(void *block, size_t old_size, size_t new_size);
void strict_free(void *block, size_t size);

#ifdef __cplusplus
}
#endif

#endif
