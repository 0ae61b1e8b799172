/* A loop makes and drops temporaries of a few sizes, so the last buffers to be freed are kept:
 * reusing one costs neither a call to the allocator nor page faults. */
#include "core/linalg/buffer.h"

#include <stdint.h>
#include <string.h>

#include "core/base/interrupt.h"

enum {
    LINE = 8, /* Doubles in a cache line; the header ends the line before the entries. */
    SPARE_COUNT = 8,
    LARGE = 1 << 17,  /* A new buffer of this many entries first pushes the spares out. */
    STRIDE = 1 << 22, /* Entries copied between looks at Ctrl-C. */
};

#ifdef MW_SANITIZED
static const size_t largest_spare = 0;
#else
static const size_t largest_spare = (size_t)1 << 25;
#endif

static double *spares[SPARE_COUNT]; /* The latest is last. */
static size_t spare_count;

/* The capacities of the last spares that were pushed out. A loop that asks for one of them again is
 * going round among several sizes, and is better served by keeping them all. */
static size_t missed[SPARE_COUNT], missed_count;

/* The entries that a large buffer has given up at its front; the count precedes the header. */
static size_t *front_room(double *buffer)
{
    return (size_t *)mw_buffer_header(buffer) - 1;
}

/* Moves the start of a large buffer, which is not shared, within its block. */
static double *slide(double *buffer, ptrdiff_t by)
{
    size_t room = *front_room(buffer), capacity = mw_buffer_header(buffer)->capacity;
    *front_room(buffer + by) = room + by;
    *mw_buffer_header(buffer + by) = (MwBufferHeader){.capacity = capacity - by, .owners = 1};
    return buffer + by;
}

size_t mw_buffer_extent(double *buffer)
{
    size_t capacity = mw_buffer_header(buffer)->capacity;
    return capacity + (capacity > MW_BUFFER_SMALL ? *front_room(buffer) : 0);
}

static double *take_spare(size_t i)
{
    double *buffer = spares[i];
    for (spare_count--; i < spare_count; i++)
        spares[i] = spares[i + 1];
    return buffer;
}

void mw_buffer_trim(void)
{
    while (spare_count)
        mw_free(spares[--spare_count] - LINE);
}

static bool suits(size_t capacity, size_t count)
{
    return capacity >= count && capacity - count <= count / 8 + LINE;
}

static void make_way(size_t count)
{
    enum { MOST_KEPT = 1 << 24 };
    bool regretted = false;
    size_t kept = 0;
    for (size_t i = 0; i < SPARE_COUNT; i++) {
        regretted |= suits(missed[i], count);
        kept += i < spare_count ? mw_buffer_header(spares[i])->capacity : 0;
    }
    if (regretted && kept <= mw_size_min(MOST_KEPT, mw_memory_budget() / 256))
        return;
    for (size_t i = 0; i < spare_count; i++)
        missed[missed_count++ % SPARE_COUNT] = mw_buffer_header(spares[i])->capacity;
    mw_buffer_trim();
}

double *mw_buffer_new_large(size_t count, MwError *err)
{
    for (size_t i = spare_count; i-- > 0;) {
        MwBufferHeader *header = mw_buffer_header(spares[i]);
        if (suits(header->capacity, count)) {
            header->owners = 1;
            return take_spare(i);
        }
    }
    if (count >= LARGE)
        make_way(count);
    size_t lines = count / LINE + (count % LINE != 0);
    double *block = mw_alloc_aligned(lines + 1, LINE * sizeof(double), err);
    if (!block)
        return NULL;
    *mw_buffer_header(block + LINE) = (MwBufferHeader){.capacity = lines * LINE, .owners = 1};
    *front_room(block + LINE) = 0;
    return block + LINE;
}

void mw_buffer_free_large(double *buffer)
{
    if (*front_room(buffer))
        buffer = slide(buffer, -(ptrdiff_t)*front_room(buffer));
    if (mw_buffer_header(buffer)->capacity > largest_spare) {
        mw_free(buffer - LINE);
        return;
    }
    if (spare_count == SPARE_COUNT)
        mw_free(take_spare(0) - LINE);
    spares[spare_count++] = buffer;
}

bool mw_buffer_move(double **buffer, size_t count, size_t capacity, MwError *err)
{
    double *moved = mw_buffer_new(capacity, err);
    if (!moved)
        return false;
    for (size_t at = 0; at < count; at += STRIDE) {
        if (at && !mw_interrupt_check(err)) {
            mw_buffer_release(moved);
            return false;
        }
        memcpy(moved + at, *buffer + at, mw_size_min(STRIDE, count - at) * sizeof(double));
    }
    mw_buffer_release(*buffer);
    *buffer = moved;
    return true;
}

void mw_buffer_drop_front(double **buffer, size_t count, size_t dropped)
{
    if (mw_buffer_header(*buffer)->capacity > MW_BUFFER_SMALL + dropped)
        *buffer = slide(*buffer, (ptrdiff_t)dropped);
    else
        memmove(*buffer, *buffer + dropped, (count - dropped) * sizeof(double));
}

bool mw_buffer_grow_front(double **buffer, size_t count, MwError *err)
{
    if (count <= MW_BUFFER_SMALL) {
        memmove(*buffer + 1, *buffer, count * sizeof(double));
        return true;
    }
    if (!*front_room(*buffer)) {
        double *roomy = mw_buffer_new_large(2 * count, err);
        if (!roomy)
            return false;
        roomy = memcpy(slide(roomy, (ptrdiff_t)count / 2), *buffer, count * sizeof(double));
        mw_buffer_release(*buffer);
        *buffer = roomy;
    }
    *buffer = slide(*buffer, -1);
    return true;
}
