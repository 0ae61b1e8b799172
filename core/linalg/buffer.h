/* Buffers: counted arrays of doubles, shared until someone writes. A buffer is named by the address
 * of its first entry. Only the main thread makes, shares and releases them. */
#ifndef MW_LINALG_BUFFER_H
#define MW_LINALG_BUFFER_H

#include "core/base/pool.h"

typedef struct {
    size_t capacity; /* In entries. */
    size_t owners;
} MwBufferHeader;

/* Up to this capacity a buffer comes from the pool; beyond, a new one starts on a cache line. */
enum { MW_BUFFER_SMALL = 14 };

double *mw_buffer_new_large(size_t count, MwError *err);
void mw_buffer_free_large(double *buffer);

MW_INLINE MwBufferHeader *mw_buffer_header(const double *buffer)
{
    return (MwBufferHeader *)buffer - 1;
}

/* Room for at least `count` entries, not zeroed. */
MW_INLINE double *mw_buffer_new(size_t count, MwError *err)
{
    if (count > MW_BUFFER_SMALL)
        return mw_buffer_new_large(count, err);
    size_t capacity = (count + 1) & ~(size_t)1;
    MwBufferHeader *header = mw_pool_take(sizeof *header + capacity * sizeof(double), err);
    if (MW_UNLIKELY(!header))
        return NULL;
    *header = (MwBufferHeader){.capacity = capacity, .owners = 1};
    return (double *)(header + 1);
}

MW_INLINE double *mw_buffer_share(const double *buffer)
{
    mw_buffer_header(buffer)->owners++;
    return (double *)buffer;
}

MW_INLINE bool mw_buffer_is_shared(const double *buffer)
{
    return mw_buffer_header(buffer)->owners > 1;
}

/* Accepts NULL. */
MW_INLINE void mw_buffer_release(double *buffer)
{
    if (!buffer)
        return;
    MwBufferHeader *header = mw_buffer_header(buffer);
    if (--header->owners)
        return;
    if (header->capacity > MW_BUFFER_SMALL)
        mw_buffer_free_large(buffer);
    else
        mw_pool_give(header, sizeof *header + header->capacity * sizeof(double));
}

/* Replaces *buffer by an unshared one of at least this capacity, with the first `count` entries. */
bool mw_buffer_move(double **buffer, size_t count, size_t capacity, MwError *err);

/* Makes the first `count` entries safe to write, copying them if the buffer is shared. */
MW_INLINE bool mw_buffer_own(double **buffer, size_t count, MwError *err)
{
    return !mw_buffer_is_shared(*buffer) || mw_buffer_move(buffer, count, count, err);
}

/* An unshared buffer of `count` entries loses its first few, or gains an unset one before them, for
 * which it must have the capacity. Both take constant time on average, so that queues are fast. */
void mw_buffer_drop_front(double **buffer, size_t count, size_t dropped);
bool mw_buffer_grow_front(double **buffer, size_t count, MwError *err);

/* The entries that a buffer's block has room for, counting those dropped from its front. */
size_t mw_buffer_extent(double *buffer);

/* Gives back the buffers that are kept for reuse. */
void mw_buffer_trim(void);

#endif
