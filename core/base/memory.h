/* The one allocator. It counts bytes against a budget, so a request that cannot fit is an error
 * and not a kill. Any thread may call it. */
#ifndef MW_BASE_MEMORY_H
#define MW_BASE_MEMORY_H

#include "core/base/error.h"

/* Room for `count` items, zeroed. A count of zero gives a valid pointer too. */
void *mw_alloc(size_t count, size_t size, MwError *err);

/* The same, not zeroed and aligned to a cache line: for large work arrays. */
void *mw_alloc_aligned(size_t count, size_t size, MwError *err);

/* Resizes a block, or NULL. New bytes are not zeroed. On failure the old block stays valid. */
void *mw_realloc(void *block, size_t count, size_t size, MwError *err);

/* A copy of `count` items. */
void *mw_duplicate(const void *items, size_t count, size_t size, MwError *err);

/* A copy of `length` bytes, with a final NUL. */
char *mw_strndup(const char *bytes, size_t length, MwError *err);

void mw_free(void *block);

/* Has the C library keep freed blocks of a few megabytes. Call it once, at the start. */
void mw_memory_start(void);

/* Makes `array`, a pointer with room for `capacity` items, hold at least `needed`, by doubling. */
#define MW_RESERVE(array, capacity, needed, err) \
    ((needed) <= (capacity) ||                   \
     mw_grow(&(array), &(capacity), needed, sizeof(__typeof__(*(array))), err))
bool mw_grow(void *array_address, size_t *capacity, size_t needed, size_t size, MwError *err);

/* Fails as an allocation of this many bytes would: for a library that allocates by itself. */
bool mw_memory_check(double bytes, MwError *err);

/* The same test, for memory that one can do without. */
bool mw_memory_fits(double bytes);

size_t mw_memory_used(void);

/* The most that may be in use: MW_MEMORY megabytes if that variable is set, and otherwise most of
 * the machine's or the container's memory. */
size_t mw_memory_budget(void);

#endif
