/* Typed values: the arguments of slices, and the metadata that says on whose behalf a thread is working.
 *
 * A metadata stack is an immutable node linked to its parent, so pinning, saving or restoring one copies an
 * id. Equal stacks have equal ids, and 0 is the empty stack. */

#pragma once

#include "model/tl-trace.h"

#define TL_MAX_FIELDS 256

typedef struct
{
  const char *summary; /* the producer's own rendering of the fields, or NULL */
  guint32 type;        /* for metadata */
  guint32 n_fields;
  TlField fields[];
} TlRecord;

typedef const TlRecord *_Atomic TlRecordCell;

typedef struct
{
  const char *name;
  const char *type;
} TlFieldSpec;

typedef struct
{
  const char *name;
  guint n_fields;
  const TlFieldSpec *fields;
} TlMetadataType;

typedef struct
{
  guint32 parent;
  guint32 value;
  guint32 depth;
} TlMetadataStack;

/* A record of arguments is empty until it is set, which may be after a slice has used it. */
guint32 tl_trace_add_record (TlTrace *trace);
void tl_trace_set_record (TlTrace *trace, guint32 id, const char *summary, const TlField *fields,
                          guint n_fields);
const TlRecord *tl_trace_get_record (const TlTrace *trace, guint32 id);

guint32 tl_trace_add_metadata_type (TlTrace *trace, const char *name, const TlFieldSpec *fields,
                                    guint n_fields);
guint32 tl_trace_add_metadata_value (TlTrace *trace, guint32 type, const TlField *fields, guint n_fields);
guint32 tl_trace_push_metadata (TlTrace *trace, guint32 stack, guint32 value);

static inline const TlMetadataStack *
tl_trace_get_metadata_stack (const TlTrace *trace, guint32 stack)
{
  return tl_pool_get (&trace->metadata_stacks, stack);
}

static inline const TlRecord *
tl_trace_get_metadata_value (const TlTrace *trace, guint32 value)
{
  return tl_pool_get (&trace->metadata_values, value);
}

static inline const TlMetadataType *
tl_trace_get_metadata_type (const TlTrace *trace, guint32 type)
{
  return tl_vector_at (&trace->metadata_types, type);
}

/* The values on a stack, outermost first. Free with g_free(). */
guint32 *tl_trace_list_metadata (const TlTrace *trace, guint32 stack, guint32 *depth);

/* The text of the innermost field with @role, or NULL. */
const char *tl_trace_find_role (const TlTrace *trace, guint32 stack, TlRole role);

void tl_field_append_value (const TlField *field, const TlTrace *trace, GString *out);

/* "Name=Rock, Class=Mesh" */
void tl_record_append_fields (const TlRecord *record, const TlTrace *trace, GString *out);

/* "Asset(Name=Map) > Asset(Name=Rock)", outermost first, or NULL for the empty stack. */
char *tl_trace_describe_metadata (const TlTrace *trace, guint32 stack);
/* The fields of the innermost value of @type, or NULL. */
char *tl_trace_describe_innermost (const TlTrace *trace, guint32 stack, guint32 type);
