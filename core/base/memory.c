#include "core/base/memory.h"

#include <malloc.h>
#include <math.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/cgroup.h"

enum {
    CACHE_LINE = 64,
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    /* Below this much in use, the budget is not even looked up. */
    ALWAYS_FITS = 8 << 20,
};

static atomic_size_t used;
static atomic_size_t budget;

static size_t find_budget(void)
{
    const char *setting = getenv("MW_MEMORY");
    double megabytes = setting ? strtod(setting, NULL) : 0;
    if (megabytes > 0 && megabytes < 1e12)
        return (size_t)(megabytes * 1e6);

    double machine = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (size_t)(0.85 * fmin(machine, mw_cgroup_memory("/proc/self/cgroup", "/sys/fs/cgroup")));
}

size_t mw_memory_budget(void)
{
    if (!budget)
        budget = find_budget();
    return budget;
}

size_t mw_memory_used(void)
{
    return used;
}

static const char *in_units(double bytes, char out[static 32])
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < MW_COUNT(units); unit++)
        bytes /= 1000;
    snprintf(out, 32, "%.3g %s", bytes, units[unit]);
    return out;
}

static void refuse(double bytes, MwError *err)
{
    char asked[32], taken[32], limit[32];
    mw_error_set(err, "out of memory: this needs %s, and %s of %s are in use",
                 in_units(bytes, asked), in_units((double)used, taken),
                 in_units((double)mw_memory_budget(), limit));
}

bool mw_memory_fits(double bytes)
{
    double total = bytes + (double)used;
    return total <= ALWAYS_FITS || total <= (double)mw_memory_budget();
}

bool mw_memory_check(double bytes, MwError *err)
{
    if (mw_memory_fits(bytes))
        return true;
    refuse(bytes, err);
    return false;
}

/* Counts a block that the C library has just given, or reports that it gave none. */
static void *account(void *block, size_t bytes, MwError *err)
{
    if (!block) {
        refuse((double)bytes, err);
        return NULL;
    }
    used += malloc_usable_size(block);
    /* Huge pages spare a large array most of its page faults. */
    if (bytes >= 2 * HUGE_PAGE) {
        size_t offset = (uintptr_t)block % PAGE;
        madvise((char *)block - offset, malloc_usable_size(block) + offset, MADV_HUGEPAGE);
    }
    return block;
}

void *mw_alloc(size_t count, size_t size, MwError *err)
{
    if (!mw_memory_check((double)count * (double)size, err))
        return NULL;
    return account(calloc(mw_size_max(count * size, 1), 1), count * size, err);
}

void *mw_alloc_aligned(size_t count, size_t size, MwError *err)
{
    if (!mw_memory_check((double)count * (double)size, err))
        return NULL;
    size_t bytes = (count * size / CACHE_LINE + 1) * CACHE_LINE;
    return account(aligned_alloc(CACHE_LINE, bytes), bytes, err);
}

void *mw_realloc(void *block, size_t count, size_t size, MwError *err)
{
    size_t before = malloc_usable_size(block);
    if (!mw_memory_check((double)count * (double)size - (double)before, err))
        return NULL;
    void *moved = account(realloc(block, mw_size_max(count * size, 1)), count * size, err);
    if (moved)
        used -= before;
    return moved;
}

void *mw_duplicate(const void *items, size_t count, size_t size, MwError *err)
{
    void *copy = mw_realloc(NULL, count, size, err);
    if (copy && count)
        memcpy(copy, items, count * size);
    return copy;
}

char *mw_strndup(const char *bytes, size_t length, MwError *err)
{
    char *copy = mw_alloc(length + 1, 1, err);
    if (copy && length)
        memcpy(copy, bytes, length);
    return copy;
}

void mw_free(void *block)
{
    if (!block)
        return;
    used -= malloc_usable_size(block);
    free(block);
}

/* The GNU C library gives the system back any block that is larger than all it has freed so far,
 * and free space of twice that. A loop of middling blocks would then touch fresh pages at every
 * pass. Unlike mallopt, freeing one large block leaves those limits free to rise further. */
void mw_memory_start(void)
{
    void *volatile untouched = malloc(4 << 20);
    free(untouched);
}

bool mw_grow(void *array_address, size_t *capacity, size_t needed, size_t size, MwError *err)
{
    size_t larger = mw_size_max(mw_size_max(needed, 2 * *capacity), 8);
    void *array;
    memcpy(&array, array_address, sizeof array);
    if (!(array = mw_realloc(array, larger, size, err)))
        return false;
    memcpy(array_address, &array, sizeof array);
    *capacity = larger;
    return true;
}
