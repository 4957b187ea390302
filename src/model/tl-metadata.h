/* The metadata that says on whose behalf a thread is working, such as which asset.
 *
 * A metadata stack is an immutable node linked to its parent, so pinning, saving or restoring one copies an
 * id. Equal stacks have equal ids, and 0 is the empty stack. */

#pragma once

#include "model/tl-arguments.h"

typedef struct
{
  TlText name;
  TlArguments schema; /* the value of each field is the name of its type */
} TlMetadataType;

typedef struct
{
  guint32 type;
  TlArguments fields;
} TlMetadataValue;

typedef struct
{
  guint32 parent;
  guint32 value;
  guint32 depth;
} TlMetadataStack;

guint32 tl_trace_add_metadata_value (TlTrace *trace, guint32 type, const TlField *fields, guint n_fields);
guint32 tl_trace_push_metadata (TlTrace *trace, guint32 stack, guint32 value);

static inline const TlMetadataStack *
tl_trace_get_metadata_stack (const TlTrace *trace, guint32 stack)
{
  return tl_vector_at (&trace->metadata_stacks, stack);
}

static inline const TlMetadataValue *
tl_trace_get_metadata_value (const TlTrace *trace, guint32 value)
{
  return tl_vector_at (&trace->metadata_values, value);
}

static inline const TlMetadataType *
tl_trace_get_metadata_type (const TlTrace *trace, guint32 type)
{
  return tl_vector_at (&trace->metadata_types, type);
}

static inline const char *
tl_trace_get_metadata_type_name (const TlTrace *trace, guint32 type)
{
  return tl_trace_get_text (trace, tl_trace_get_metadata_type (trace, type)->name);
}

/* The values on a stack, outermost first. Free with g_free(). */
guint32 *tl_trace_list_metadata (const TlTrace *trace, guint32 stack, guint32 *depth);

/* The text of the innermost field with @role, or NULL. */
const char *tl_trace_find_role (const TlTrace *trace, guint32 stack, TlRole role);

/* What a value is called for short: its asset, or else its first text, or else all of it. */
char *tl_trace_dup_metadata_name (const TlTrace *trace, guint32 value);

/* "Asset(Name=Rock, Class=Mesh)" */
void tl_trace_append_metadata_value (const TlTrace *trace, guint32 value, GString *out);

/* The value of the innermost field with this name, or NULL. */
char *tl_trace_dup_metadata_field (const TlTrace *trace, guint32 stack, const char *name);

/* "Asset(Name=Map) > Asset(Name=Rock)", outermost first, or NULL for the empty stack. */
char *tl_trace_describe_metadata (const TlTrace *trace, guint32 stack);

/* The fields of the innermost value whose type has this name, in any letter case; or NULL. */
char *tl_trace_describe_innermost (const TlTrace *trace, guint32 stack, const char *type);
