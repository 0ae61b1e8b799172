#include "interp/lang/lifetime.h"

#include "interp/lang/code.h"
#include "interp/lang/deferred.h"
#include "interp/lang/sparse_value.h"

/* Past this depth, freeing a chain of objects goes on from a list rather than by recursion. */
enum { DEEPEST_FREE = 200, FIRST_WAITING = 1024 };

MW_INLINE void visit_run(MwValue *values, size_t count, MwVisitor *visitor, void *context)
{
    for (size_t i = 0; i < count; i++)
        visitor(&values[i], context);
}

MW_INLINE void visit(MwObject *object, MwVisitor *visitor, void *context)
{
    switch (object->kind) {
    case MW_LIST:
        visit_run(((MwArray *)object)->items, ((MwArray *)object)->count, visitor, context);
        break;
    case MW_RECORD:
        visit_run(((MwRecord *)object)->values, ((MwRecord *)object)->count, visitor, context);
        break;
    case MW_CLOSURE: {
        MwClosure *closure = (MwClosure *)object;
        visit_run(closure->captured, closure->code->capture_count, visitor, context);
        break;
    }
    case MW_GENERATOR:
        visit_run(((MwGenerator *)object)->parts, ((MwGenerator *)object)->count, visitor, context);
        break;
    case MW_CURSOR: {
        MwPausedCall *call = (MwPausedCall *)object;
        visit_run(call->registers, call->live, visitor, context);
        break;
    }
    case MW_CELL:
        visitor(&((MwCell *)object)->value, context);
        break;
    case MW_DEFERRED:
        visitor(&((MwDeferred *)object)->transposed, context);
        visitor(&((MwDeferred *)object)->left, context);
        visitor(&((MwDeferred *)object)->right, context);
        break;
    case MW_HANDLE: {
        MwHandle *handle = (MwHandle *)object;
        if (handle->class->visit)
            handle->class->visit(handle->data, visitor, context);
        break;
    }
    default:
        break;
    }
}

void mw_object_visit(MwObject *object, MwVisitor *visitor, void *context)
{
    visit(object, visitor, context);
}

static inline void drop(MwValue *slot, MW_UNUSED void *context)
{
    MwValue value = *slot;
    *slot = MW_NIL;
    mw_release(value);
}

void mw_object_empty(MwObject *object)
{
    visit(object, drop, NULL);
}

void mw_code_release(MwCode *code)
{
    if (!code || --code->owners)
        return;
    const MwValue held[] = {code->name, code->parameters, code->locals,
                            code->file, code->text,       code->constants};
    for (size_t i = 0; i < MW_COUNT(held); i++)
        mw_release(held[i]);
    for (size_t i = 0; i < code->inner_count; i++)
        mw_code_release(code->inner[i]);
    mw_free(code->inner);
    mw_free(code->captures);
    mw_free(code->instructions);
    mw_free(code->sites);
    mw_free(code);
}

static void free_formula(MwFormula *formula)
{
    for (size_t i = 0; formula && i < formula->count; i++)
        if (formula->terms[i].kind <= MW_TERM_BITS)
            mw_buffer_release(formula->terms[i].run);
    mw_free(formula);
}

/* Frees what an empty object has outside its own block, and returns the size of that block. */
MW_INLINE size_t free_parts(MwObject *object)
{
    switch (object->kind) {
    case MW_SPARSE:
        mw_sparse_release(((MwSparseValue *)object)->matrix);
        mw_free(((MwSparseValue *)object)->edits);
        return sizeof(MwSparseValue);
    case MW_CLOSURE: {
        MwCode *code = ((MwClosure *)object)->code;
        size_t size = sizeof(MwClosure) + code->capture_count * sizeof(MwValue);
        mw_code_release(code);
        return size;
    }
    case MW_GENERATOR:
        return sizeof(MwGenerator) + ((MwGenerator *)object)->count * sizeof(MwValue);
    case MW_CURSOR:
        return sizeof(MwPausedCall) + ((MwPausedCall *)object)->room * sizeof(MwValue);
    case MW_CELL:
        return sizeof(MwCell);
    case MW_DEFERRED:
        free_formula(((MwDeferred *)object)->formula);
        return sizeof(MwDeferred);
    case MW_HANDLE: {
        MwHandle *handle = (MwHandle *)object;
        if (handle->class->free)
            handle->class->free(handle->data);
        mw_release(mw_value(handle->indexed));
        return sizeof(MwHandle);
    }
    default:
        mw_buffer_release(((MwArray *)object)->data);
        return sizeof(MwArray);
    }
}

void mw_object_free_storage(MwObject *object)
{
    if (object->kind == MW_RECORD)
        mw_record_free((MwRecord *)object);
    else
        mw_pool_give(object, free_parts(object));
}

static void free_container(MwObject *object)
{
    visit(object, drop, NULL);
    if (!(object->marks & MW_SUSPECT)) {
        mw_object_free_storage(object);
    } else if (object->kind == MW_LIST) {
        mw_matrix_release(&((MwArray *)object)->matrix);
        ((MwArray *)object)->count = 0;
    }
}

MW_NOINLINE static void free_nested(MwObject *object)
{
    /* Memory is often freed because none is left, so the first to wait need none. */
    static MwObject *first[FIRST_WAITING], **others;
    static size_t count, room, depth;
    if (depth == DEEPEST_FREE) {
        static MwError err; /* On the stack it would weigh on every level. */
        if (count < FIRST_WAITING)
            first[count++] = object;
        else if (MW_RESERVE(others, room, count - FIRST_WAITING + 1, &err))
            others[count++ - FIRST_WAITING] = object;
        return;
    }
    depth++;
    free_container(object);
    while (depth == 1 && count) {
        count--;
        free_container(count < FIRST_WAITING ? first[count] : others[count - FIRST_WAITING]);
    }
    depth--;
}

void mw_object_free(MwObject *object)
{
    if ((object->kind <= MW_MATRIX || object->kind == MW_RANGE) && !object->marks) {
        mw_buffer_release(((MwArray *)object)->data);
        mw_pool_give(object, sizeof(MwArray));
    } else if (object->kind == MW_STRING) {
        mw_string_free((MwString *)object);
    } else {
        free_nested(object);
    }
}
