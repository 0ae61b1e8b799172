/* A sum with two bounds is often written as two rows. One of them can hold both bounds, which
 * halves the basis or the Newton system. Rows are found by a hash of their entries, each divided by
 * the first, so only multiples that round alike are noticed. */
#include <string.h>

#include "core/base/hash.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/lp/presolve.h"

/* Row `other` is `ratio` times row `kept`, and has tightened these of its bounds. */
struct MwTwin {
    double ratio;
    uint32_t kept, other;
    bool lower, upper;
};

typedef struct {
    double first, sum; /* Its first entry, and a weighted sum of all. */
    uint32_t count;
    uint32_t like; /* The first row that seems parallel to it, plus one; or 0. */
} Row;

static void sum_rows(const MwSparse *a, Row *rows)
{
    for (size_t j = a->cols; j-- && !mw_interrupted;) {
        double weight = 1 + 0x1p-32 * (double)(mw_hash_word(j + 1) >> 32);
        for (size_t p = a->start[j]; p < a->start[j + 1]; p++) {
            Row *row = &rows[a->row[p]];
            row->first = a->value[p];
            row->sum += weight * a->value[p];
            row->count++;
        }
    }
}

/* Counts the rows that seem parallel to an earlier one. `firsts` has room for each row. */
static bool match_rows(Row *rows, size_t m, uint32_t *firsts, size_t *count, MwError *err)
{
    MwHashIndex index = {0};
    bool ok = mw_hash_grow(&index, m, err);
    for (uint32_t i = 0; ok && i < m && !mw_interrupted; i++) {
        double key = rows[i].sum /= rows[i].first;
        if (rows[i].count < 2 || !isfinite(key))
            continue;
        uint64_t bits;
        memcpy(&bits, &key, sizeof bits);
        MwHashSearch search = mw_hash_search(&index, mw_hash_word(bits));
        bool found = false;
        while (!found && mw_hash_next(&search))
            found = rows[firsts[search.number]].sum == key;
        if (!found)
            firsts[mw_hash_add(&index, &search)] = i;
        else if (rows[firsts[search.number]].count == rows[i].count)
            rows[i].like = firsts[search.number] + 1;
        *count += rows[i].like != 0;
    }
    mw_hash_free(&index);
    return ok;
}

/* Unmatches the rows that only seemed parallel. `column` is room for one, and all zeros. */
static void check_entries(const MwSparse *a, Row *rows, double *column)
{
    for (size_t j = 0; j < a->cols && !mw_interrupted; j++) {
        for (size_t p = a->start[j]; p < a->start[j + 1]; p++) {
            Row *row = &rows[a->row[p]];
            column[a->row[p]] = a->value[p];
            if (row->like &&
                column[row->like - 1] * (row->first / rows[row->like - 1].first) != a->value[p])
                row->like = 0;
        }
        for (size_t p = a->start[j]; p < a->start[j + 1]; p++)
            column[a->row[p]] = 0;
    }
}

/* Rows that conflict stay apart, for a method to prove it. So do those whose bounds would be over
 * `widest` apart, since the near one would lose its digits beside the far one. */
static bool merge(MwTwin *twin, double widest, double *lower, double *upper)
{
    size_t i = twin->kept, k = twin->other;
    double low = (twin->ratio > 0 ? lower[k] : upper[k]) / twin->ratio;
    double high = (twin->ratio > 0 ? upper[k] : lower[k]) / twin->ratio;
    double width = mw_lesser(high, upper[i]) - mw_greater(low, lower[i]);
    if (!(width >= 0 && (width <= widest || width == INFINITY)))
        return false;
    twin->lower = low > lower[i];
    twin->upper = high < upper[i];
    lower[i] = mw_greater(low, lower[i]);
    upper[i] = mw_lesser(high, upper[i]);
    lower[k] = -INFINITY;
    upper[k] = INFINITY;
    return true;
}

bool mw_twins_merge(MwPresolved *layer, double *lower, double *upper, MwError *err)
{
    const MwSparse *a = layer->from->a;
    size_t m = a->rows;
    Row *rows = mw_alloc(m, sizeof *rows + sizeof(double) + sizeof(uint32_t), err);
    if (!rows)
        return false;
    double *column = (double *)(rows + m);
    sum_rows(a, rows);
    size_t count = 0;
    bool ok = match_rows(rows, m, (uint32_t *)(column + m), &count, err) &&
              (!count || (layer->twins = mw_alloc(count, sizeof *layer->twins, err)));
    if (layer->twins)
        check_entries(a, rows, column);
    for (uint32_t k = 0; layer->twins && k < m; k++) {
        if (!rows[k].like)
            continue;
        uint32_t i = rows[k].like - 1;
        MwTwin twin = {.ratio = rows[k].first / rows[i].first, .kept = i, .other = k};
        if (merge(&twin, 1e6 * fabs(rows[i].first), lower, upper))
            layer->twins[layer->twin_count++] = twin;
    }
    mw_free(rows);
    return ok && mw_interrupt_check(err);
}

void mw_twins_split(const MwPresolved *layer, double *dual)
{
    for (size_t t = layer->twin_count; t--;) {
        MwTwin twin = layer->twins[t];
        if (dual[twin.kept] > 0 ? twin.lower : twin.upper) {
            dual[twin.other] += dual[twin.kept] / twin.ratio;
            dual[twin.kept] = 0;
        }
    }
}
