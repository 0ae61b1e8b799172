/* Small blocks from free lists, for the main thread only. The caller remembers each block's size.
 * Under the sanitizers every block comes from the allocator, so that they see it. */
#ifndef MW_BASE_POOL_H
#define MW_BASE_POOL_H

#include "core/base/memory.h"

#ifdef MW_SANITIZED
enum { MW_POOL_LARGEST = 0, MW_POOL_GRAIN = 16 };
#else
enum { MW_POOL_LARGEST = 512, MW_POOL_GRAIN = 16 };
#endif

typedef struct MwPoolBlock {
    struct MwPoolBlock *next;
} MwPoolBlock;

extern MwPoolBlock *mw_pool_lists[MW_POOL_LARGEST / MW_POOL_GRAIN + 1];

void *mw_pool_refill(size_t bytes, MwError *err);

/* A block of at least one byte, not zeroed. */
MW_INLINE void *mw_pool_take(size_t bytes, MwError *err)
{
    if (bytes > MW_POOL_LARGEST)
        return mw_realloc(NULL, bytes, 1, err);
    MwPoolBlock **list = &mw_pool_lists[(bytes + MW_POOL_GRAIN - 1) / MW_POOL_GRAIN];
    MwPoolBlock *block = *list;
    if (MW_UNLIKELY(!block))
        return mw_pool_refill(bytes, err);
    *list = block->next;
    return block;
}

MW_INLINE void mw_pool_give(void *block, size_t bytes)
{
    if (bytes > MW_POOL_LARGEST) {
        mw_free(block);
        return;
    }
    MwPoolBlock **list = &mw_pool_lists[(bytes + MW_POOL_GRAIN - 1) / MW_POOL_GRAIN];
    ((MwPoolBlock *)block)->next = *list;
    *list = block;
}

#endif
