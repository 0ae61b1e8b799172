/* Records: values by string key, in the order of insertion. */
#ifndef MW_LANG_RECORD_H
#define MW_LANG_RECORD_H

#include "interp/lang/str.h"

/* Records made by one literal share their keys, until one of them gains or loses a key. */
typedef struct {
    size_t owners;
    size_t count, capacity;
    size_t holes; /* Places whose key was removed. These keys then have one owner. */
    size_t front; /* So many of the first places are known to be holes. */
    MwString **names;
    /* By hash, places plus one, with the hash's own bits above the mask, so that a probe seldom
     * reads another key. NULL while a scan is as fast. */
    uint32_t *table;
    size_t mask;
} MwKeys;

typedef struct {
    MwObject object;
    uint32_t count;
    uint32_t room; /* The size of `first`. */
    MwKeys *keys;
    MwValue *values; /* `first`, until they outgrow it. */
    MwValue first[];
} MwRecord;

/* A long record keeps a hole where a key was removed, until it is next read in order. With holes it
 * serves only the functions that take a key, and mw_record_length. */
MW_INLINE MwRecord *mw_record_as_is(MwValue value)
{
    return (MwRecord *)mw_as_object(value);
}

MW_INLINE size_t mw_record_length(const MwRecord *record)
{
    return record->count - record->keys->holes;
}

MW_COLD void mw_record_close_holes(MwRecord *record);

MW_INLINE MwRecord *mw_as_record(MwValue value)
{
    MwRecord *record = mw_record_as_is(value);
    if (MW_UNLIKELY(record->keys->holes))
        mw_record_close_holes(record);
    return record;
}

/* The place of the first or the last key of a record that has any, and may have holes. */
size_t mw_record_end(MwRecord *record, bool last);

MwRecord *mw_record_new(MwError *err);

/* The value under a key, borrowed, or MW_UNDEFINED. */
MwValue mw_record_get(const MwRecord *record, const char *key);
MwValue mw_record_lookup(const MwRecord *record, MwString *key);

/* Sets or adds a field, taking the value. */
bool mw_record_set(MwRecord *record, const char *key, MwValue value, MwError *err);
bool mw_record_store(MwRecord *record, MwString *key, MwValue value, MwError *err);

/* Sets all the fields of another record, which may be the same one. */
bool mw_record_merge(MwRecord *record, const MwRecord *other, MwError *err);

/* Removes a field if it is there, in constant time on average. */
bool mw_record_remove(MwRecord *record, MwString *key, MwError *err);

/* The key at a place from 0, borrowed; its value is record->values[i]. */
MW_INLINE MwString *mw_record_key(const MwRecord *record, size_t i)
{
    return record->keys->names[i];
}

/* A record with the same keys and the same values. */
MwRecord *mw_record_copy(const MwRecord *record, MwError *err);

/* The one string with these bytes among all that were interned, so that the keys which code names
 * can be recognised by address. */
MwValue mw_string_intern(const char *bytes, size_t length, MwError *err);

/* A handle whose data is the record's MwKeys as they are now, whatever it gains or loses later. */
MwValue mw_record_hold_keys(const MwRecord *record, MwError *err);

/* The place of a key, or SIZE_MAX. */
size_t mw_keys_find(const MwKeys *keys, MwString *key);

/* A record with these keys, which takes one value for each. */
MwRecord *mw_record_from_keys(MwKeys *keys, const MwValue *values, MwError *err);

/* Frees what a record holds but its values, which the caller has released. */
void mw_record_free(MwRecord *record);

#endif
