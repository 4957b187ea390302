/* One event of a Chrome trace, with its fields found. */

#pragma once

#include "readers/json/tl-json.h"

G_BEGIN_DECLS

/* Any value may have been written as text or as a number. An absent one is empty. */
typedef struct
{
  char phase;
  TlCursor name, category, process, thread, time, duration, id, local_id, binding;
  const TlJsonField *fields;
  guint n_fields;
} TlChromeEvent;

void tl_chrome_event_init (TlChromeEvent *self, const TlJsonField *fields, guint n_fields);

/* Gives the name of a field that is an argument. */
static inline gboolean
tl_chrome_get_argument_name (const TlJsonField *field, TlCursor *name)
{
  *name = field->key;
  return tl_cursor_skip (name, "args.");
}

TlCursor tl_chrome_event_get_argument (const TlChromeEvent *self, const char *name);

/* Reads decimal microseconds as exact nanoseconds. */
gboolean tl_chrome_parse_time (TlCursor text, TlTime *time);

static inline guint64
tl_chrome_event_get_number (const TlChromeEvent *self, const char *argument, guint64 fallback)
{
  return tl_cursor_to_number (tl_chrome_event_get_argument (self, argument), fallback);
}

G_END_DECLS
