/* An event type, as the trace itself declares it. */

#pragma once

#include "base/text/tl-cursor.h"
#include "readers/utrace/wire/tl-utrace-keys.h"

typedef enum
{
  TL_UTRACE_UNSIGNED,
  TL_UTRACE_SIGNED,
  TL_UTRACE_REAL,
  TL_UTRACE_STRING
} TlUtraceKind;

typedef struct
{
  char *name;
  TlUtraceKind kind;
  guint8 element_size;
  gboolean is_array; /* strings too; it lies in aux data, not at `offset` */
  gboolean is_reference;
  guint16 offset;
  guint16 definition_uid; /* what a reference refers to */
} TlUtraceField;

typedef struct
{
  char *name;             /* "Logger.Event" */
  const char *event_name; /* within `name` */
  guint16 uid;
  gboolean is_important;
  gboolean is_synced;
  gboolean is_definition;
  gboolean has_aux;
  guint32 fixed_size;
  guint n_fields;
  TlUtraceField *fields;
  guint8 by_key[TL_UTRACE_N_KEYS]; /* a field's index plus one */
  gpointer binding;                /* the sink's own */
} TlUtraceType;

/* Parses the body of a declaration. Returns NULL if it is malformed. */
TlUtraceType *tl_utrace_type_new (TlCursor body, guint protocol);
void tl_utrace_type_free (TlUtraceType *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlUtraceType, tl_utrace_type_free)

static inline const TlUtraceField *
tl_utrace_type_find (const TlUtraceType *self, TlUtraceKey key)
{
  return self->by_key[key] != 0 ? &self->fields[self->by_key[key] - 1] : NULL;
}

/* Such as "u32", "f32[]" or "string". */
char *tl_utrace_field_describe (const TlUtraceField *field);
