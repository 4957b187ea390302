/* One decoded event, valid while it is being delivered. A field that the type lacks reads as 0 or empty,
 * and widths come from the declaration, so one analyzer serves every engine version. */

#pragma once

#include "readers/utrace/wire/tl-utrace-type.h"

#define TL_UTRACE_NO_THREAD G_MAXUINT32

/* A piece of an array field. An event's pieces form a list. */
typedef struct
{
  guint32 at;
  guint32 size;
  guint32 next; /* an index plus one */
  guint8 field;
} TlUtraceSegment;

typedef struct
{
  const TlUtraceType *type;
  guint32 stream;
  guint32 thread; /* the stream, if that is a thread */
  gint32 serial;  /* as written, or -1 */
  gboolean is_scope;
  gboolean has_scope_cycle;
  guint64 scope_cycle;

  const guint8 *fixed;
  TlCursor attachment;
  const guint8 *aux;
  const TlUtraceSegment *segments;
  guint32 first_segment; /* an index plus one */
  GPtrArray *joined;     /* owns the arrays that had to be pieced together */
} TlUtraceEvent;

static inline gboolean
tl_utrace_has (const TlUtraceEvent *event, TlUtraceKey key)
{
  return event->type->by_key[key] != 0;
}

static inline guint64
tl_utrace_field_get_bits (const TlUtraceField *field, const TlUtraceEvent *event)
{
  TlCursor fixed = tl_cursor_from (tl_cursor (event->fixed, event->type->fixed_size), field->offset);

  /* Spelled out, so that each is one load. */
  switch (field->element_size)
    {
    case 1:
      return tl_cursor_u8 (&fixed);
    case 2:
      return tl_cursor_u16 (&fixed);
    case 4:
      return tl_cursor_u32 (&fixed);
    default:
      return tl_cursor_u64 (&fixed);
    }
}

static inline guint64
tl_utrace_uint (const TlUtraceEvent *event, TlUtraceKey key)
{
  const TlUtraceField *field = tl_utrace_type_find (event->type, key);

  return field != NULL && !field->is_array ? tl_utrace_field_get_bits (field, event) : 0;
}

/* Signed whatever the declaration says, since those up to UE 5.0 do not record it. */
gint64 tl_utrace_int (const TlUtraceEvent *event, TlUtraceKey key);
double tl_utrace_real (const TlUtraceEvent *event, TlUtraceKey key);

TlCursor tl_utrace_field_get_bytes (const TlUtraceField *field, const TlUtraceEvent *event);

/* An array field, or in UE 4, where it is not declared, the attachment. */
TlCursor tl_utrace_bytes (const TlUtraceEvent *event, TlUtraceKey key);

/* A string field. Where it is not declared, the next string of @unit-byte characters in @attachment, if
 * that is given. */
char *tl_utrace_dup_text (const TlUtraceEvent *event, TlUtraceKey key, TlCursor *attachment, gsize unit);

/* Appends a field's value as JSON. */
void tl_utrace_field_append_json (const TlUtraceField *field, const TlUtraceEvent *event, GString *out);
