#include "interp/lang/record.h"

#include <string.h>

#include "core/linalg/buffer.h"
#include "interp/lang/handle.h"
#include "interp/lang/lifetime.h"

enum { LONGEST_SCAN = 8, USUAL_ROOM = 4, LONGEST_INTERNED = 40 };

/* The key in a hole: an empty string, in case a callback removes a key under a reader. */
static union {
    MwString string;
    char room[sizeof(MwString) + 1];
} hole = {.string = {.object = {.owners = 1, .kind = MW_STRING}}};

/* A key that is looked for, which need not be a string value. */
typedef struct {
    const char *bytes;
    size_t length;
    uint32_t hash;
} Wanted;

static inline bool matches(const MwString *name, Wanted key)
{
    return name->hash == key.hash && name->length == key.length &&
           (name->bytes == key.bytes || memcmp(name->bytes, key.bytes, key.length) == 0);
}

static inline size_t place_in(const MwKeys *keys, size_t slot)
{
    return (keys->table[slot] & keys->mask) - 1;
}

static inline size_t find(const MwKeys *keys, Wanted key)
{
    if (!keys->table) {
        for (size_t i = 0; i < keys->count; i++)
            if (matches(keys->names[i], key))
                return i;
        return SIZE_MAX;
    }
    /* Counting the first few slots of other keys without a branch saves a guess that often fails.
     */
    size_t slot = key.hash, others = 1;
#pragma GCC unroll 3
    for (size_t i = 0; i < 3; i++) {
        uint32_t entry = keys->table[(key.hash + i) & keys->mask];
        slot += others &= (entry != 0) & ((entry ^ key.hash) > keys->mask);
    }
    for (slot &= keys->mask; keys->table[slot]; slot = (slot + 1) & keys->mask)
        if ((keys->table[slot] ^ key.hash) <= keys->mask &&
            matches(keys->names[place_in(keys, slot)], key))
            return place_in(keys, slot);
    return SIZE_MAX;
}

size_t mw_keys_find(const MwKeys *keys, MwString *key)
{
    return find(keys,
                (Wanted){key->bytes, key->length, key->hash ? key->hash : mw_string_hash(key)});
}

/* A hole keeps its slot, where it matches no key, until another key takes that. */
static void enter(MwKeys *keys, size_t place)
{
    size_t slot = keys->names[place]->hash & keys->mask;
    while (keys->table[slot] && !(keys->holes && keys->names[place_in(keys, slot)] == &hole.string))
        slot = (slot + 1) & keys->mask;
    keys->table[slot] = (uint32_t)((keys->names[place]->hash & ~keys->mask) | (place + 1));
}

/* Uses no more of the table than is needed, so that a record that has shrunk is quick again. */
static void enter_all(MwKeys *keys, size_t needed)
{
    size_t slots = 4 * LONGEST_SCAN;
    while (slots < 4 * needed && slots < 2 * keys->capacity)
        slots *= 2;
    keys->mask = slots - 1;
    memset(keys->table, 0, slots * sizeof *keys->table);
    for (size_t i = 0; i < keys->count; i++)
        enter(keys, i);
}

void mw_record_close_holes(MwRecord *record)
{
    MwKeys *keys = record->keys;
    size_t kept = 0;
    for (size_t i = 0; i < keys->count; i++) {
        keys->names[kept] = keys->names[i];
        record->values[kept] = record->values[i];
        kept += keys->names[i] != &hole.string;
    }
    keys->count = record->count = (uint32_t)kept;
    hole.string.object.owners -= (uint32_t)keys->holes;
    keys->holes = keys->front = 0;
    enter_all(keys, kept);
}

size_t mw_record_end(MwRecord *record, bool last)
{
    MwKeys *keys = record->keys;
    if (last && keys->names[keys->count - 1] == &hole.string)
        mw_record_close_holes(record);
    while (keys->names[keys->front] == &hole.string)
        keys->front++;
    return last ? keys->count - 1 : keys->front;
}

static size_t keys_size(size_t capacity)
{
    size_t table = capacity > LONGEST_SCAN ? 2 * capacity * sizeof(uint32_t) : 0;
    return sizeof(MwKeys) + capacity * sizeof(MwString *) + table;
}

static void release_keys(MwKeys *keys)
{
    if (--keys->owners)
        return;
    for (size_t i = 0; i < keys->count; i++)
        mw_release(mw_value(keys->names[i]));
    mw_pool_give(keys, keys_size(keys->capacity));
}

static void release_held_keys(void *keys)
{
    release_keys(keys);
}

MwValue mw_record_hold_keys(const MwRecord *record, MwError *err)
{
    static const MwClass class = {.name = "keys", .free = release_held_keys};
    record->keys->owners++;
    return mw_handle_new(&class, record->keys, err);
}

/* Gives a record keys of its own, with room for this many. */
static bool own_keys(MwRecord *record, size_t needed, MwError *err)
{
    MwKeys *old = record->keys;
    if (old->owners == 1 && needed <= old->capacity)
        return true;
    size_t capacity = USUAL_ROOM;
    while (capacity < needed)
        capacity *= 2;
    MwKeys *keys = mw_pool_take(keys_size(capacity), err);
    if (!keys)
        return false;
    *keys = (MwKeys){.owners = 1, .count = old->count, .capacity = capacity};
    keys->names = (MwString **)(keys + 1);
    for (size_t i = 0; i < old->count; i++)
        keys->names[i] = old->names[i];
    if (old->owners == 1)
        old->count = 0; /* The names move. */
    for (size_t i = 0; i < old->count; i++)
        keys->names[i]->object.owners++;
    if (capacity > LONGEST_SCAN) {
        keys->table = (uint32_t *)(keys->names + capacity);
        keys->mask = old->mask;
        if (old->capacity == capacity)
            memcpy(keys->table, old->table, (old->mask + 1) * sizeof *old->table);
        else
            enter_all(keys, needed);
    }
    release_keys(old);
    record->keys = keys;
    return true;
}

/* Values that outgrow the record's own block move to a buffer, which knows its capacity. */
static bool reserve_value(MwRecord *record, MwError *err)
{
    bool inside = record->values == record->first;
    double *old = (double *)record->values;
    if (record->count < (inside ? record->room : mw_buffer_header(old)->capacity))
        return true;
    double *buffer = mw_buffer_new(2 * (size_t)record->count + USUAL_ROOM, err);
    if (!buffer)
        return false;
    memcpy(buffer, old, record->count * sizeof(MwValue));
    if (!inside)
        mw_buffer_release(old);
    record->values = (MwValue *)buffer;
    return true;
}

static inline MwRecord *allocate(MwKeys *keys, size_t room, MwError *err)
{
    MwRecord *record = mw_pool_take(sizeof *record + room * sizeof(MwValue), err);
    if (!record)
        return NULL;
    record->object = (MwObject){.owners = 1, .kind = MW_RECORD};
    record->count = (uint32_t)keys->count;
    record->room = (uint32_t)room;
    record->keys = keys;
    record->values = record->first;
    keys->owners++;
    return record;
}

MwRecord *mw_record_new(MwError *err)
{
    static MwKeys none = {.owners = 1};
    return allocate(&none, USUAL_ROOM, err);
}

MwRecord *mw_record_from_keys(MwKeys *keys, const MwValue *values, MwError *err)
{
    size_t count = keys->count;
    MwRecord *record = allocate(keys, count, err);
    for (size_t i = 0; i < count; i++) {
        if (record)
            record->first[i] = values[i];
        else
            mw_release(values[i]);
    }
    return record;
}

MwRecord *mw_record_copy(const MwRecord *record, MwError *err)
{
    record = mw_as_record(mw_value(record));
    for (size_t i = 0; i < record->count; i++)
        mw_retain(record->values[i]);
    return mw_record_from_keys(record->keys, record->values, err);
}

MwValue mw_record_get(const MwRecord *record, const char *key)
{
    size_t length = strlen(key);
    size_t place = find(record->keys, (Wanted){key, length, mw_bytes_hash(key, length)});
    return place == SIZE_MAX ? MW_UNDEFINED : record->values[place];
}

MwValue mw_record_lookup(const MwRecord *record, MwString *key)
{
    size_t place = mw_keys_find(record->keys, key);
    return place == SIZE_MAX ? MW_UNDEFINED : record->values[place];
}

static bool add_key(MwRecord *record, MwString *key, MwError *err)
{
    if (record->count == INT32_MAX)
        return mw_fail(err, "a record holds at most %d fields", INT32_MAX);
    size_t needed = record->count + 1;
    bool crowded = record->keys->table && 2 * needed > record->keys->mask + 1;
    if (crowded && record->keys->holes) {
        mw_record_close_holes(record);
        needed = record->count + record->count / 2 + 1; /* So that it is not soon crowded again. */
    }
    if (!own_keys(record, needed, err) || !reserve_value(record, err))
        return false;
    MwKeys *keys = record->keys;
    if (keys->table && 2 * needed > keys->mask + 1)
        enter_all(keys, needed);
    key->object.owners++;
    keys->names[keys->count++] = key;
    if (keys->table)
        enter(keys, record->count);
    record->values[record->count++] = MW_NIL;
    return true;
}

bool mw_record_store(MwRecord *record, MwString *key, MwValue value, MwError *err)
{
    size_t place = mw_keys_find(record->keys, key);
    if (mw_failed(value) || !mw_cycles_note(&record->object, value, err) ||
        (place == SIZE_MAX && !add_key(record, key, err))) {
        mw_release(value);
        return false;
    }
    MwValue *slot = &record->values[place == SIZE_MAX ? record->count - 1 : place], old = *slot;
    *slot = value;
    mw_release(old);
    return true;
}

bool mw_record_merge(MwRecord *record, const MwRecord *other, MwError *err)
{
    for (size_t i = 0; i < other->count; i++)
        if (!mw_record_store(record, mw_record_key(other, i), mw_retain(other->values[i]), err))
            return false;
    return true;
}

bool mw_record_set(MwRecord *record, const char *key, MwValue value, MwError *err)
{
    MwValue name = mw_failed(value) ? MW_FAILED : mw_string_of(key, err);
    if (mw_failed(name)) {
        mw_release(value);
        return false;
    }
    bool stored = mw_record_store(record, mw_as_string(name), value, err);
    mw_release(name);
    return stored;
}

MwValue mw_string_intern(const char *bytes, size_t length, MwError *err)
{
    static MwRecord *interned;
    if (length > LONGEST_INTERNED)
        return mw_string_new(bytes, length, err);
    if (!interned && !(interned = mw_record_new(err)))
        return MW_FAILED;
    size_t place = find(interned->keys, (Wanted){bytes, length, mw_bytes_hash(bytes, length)});
    if (place < interned->count)
        return mw_retain(mw_value(mw_record_key(interned, place)));
    MwValue string = mw_string_new(bytes, length, err);
    if (mw_failed(string) || mw_record_store(interned, mw_as_string(string), MW_NIL, err))
        return string;
    mw_release(string);
    return MW_FAILED;
}

/* Takes a place out of the table, closing the gap that it leaves in a run of probes. */
MW_INLINE void withdraw(MwKeys *keys, size_t place)
{
    size_t mask = keys->mask, gap = keys->names[place]->hash & mask;
    while (place_in(keys, gap) != place)
        gap = (gap + 1) & mask;
    for (size_t slot = (gap + 1) & mask; keys->table[slot]; slot = (slot + 1) & mask) {
        size_t home = keys->names[place_in(keys, slot)]->hash & mask;
        keys->table[gap] = keys->table[slot];
        gap = ((slot - home) & mask) >= ((slot - gap) & mask) ? slot : gap;
    }
    keys->table[gap] = 0;
}

bool mw_record_remove(MwRecord *record, MwString *key, MwError *err)
{
    size_t place = mw_keys_find(record->keys, key);
    if (place == SIZE_MAX)
        return true;
    if (record->keys->owners > 1 && !own_keys(record, record->count, err))
        return false;
    MwKeys *keys = record->keys;
    MwValue name = mw_value(keys->names[place]), value = record->values[place];
    size_t after = record->count - 1 - place;
    if (keys->table && !after)
        withdraw(keys, place);
    if (keys->table && after) {
        keys->names[place] = mw_as_string(mw_retain(mw_value(&hole.string)));
        record->values[place] = MW_NIL;
        keys->holes++;
    } else {
        keys->count = --record->count;
        memmove(keys->names + place, keys->names + place + 1, after * sizeof(MwString *));
        memmove(record->values + place, record->values + place + 1, after * sizeof(MwValue));
    }
    mw_release(name);
    mw_release(value);
    return true;
}

void mw_record_free(MwRecord *record)
{
    release_keys(record->keys);
    if (record->values != record->first)
        mw_buffer_release((double *)record->values);
    mw_pool_give(record, sizeof *record + record->room * sizeof(MwValue));
}
