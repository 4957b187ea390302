/* Streams a JSON file as records: the objects in some of its arrays, each flattened to a list of fields. */

#pragma once

#include "base/text/tl-scan.h"
#include "readers/tl-reader.h"

G_BEGIN_DECLS

/* Keys of nested objects are joined with dots. An array is one value, in JSON. A NUL follows each text. */
typedef struct
{
  TlCursor key;
  TlCursor value;
} TlJsonField;

/* A path is the keys from the root, joined with dots. */
typedef struct
{
  gboolean (*has_records) (gpointer data, const char *path);
  void (*record) (gpointer data, const TlJsonField *fields, guint n_fields);
  void (*value) (gpointer data, const char *path, TlCursor value); /* one outside any record */
  gboolean (*is_record) (
      TlCursor line); /* whether a file that starts with this has a record on each line; or NULL */
} TlJsonHandler;

/* Also takes what producers write that is not JSON: NaN and Infinity, unescaped backslashes and line breaks
 * in strings, and a missing or extra comma between records. Reads as far as the file is valid, and counts the
 * damage. Fails only when cancelled or out of memory. */
gboolean tl_json_read (TlReading *reading, const TlJsonHandler *handler, gpointer data, GError **error);

static inline void
tl_json_skip_blanks (TlCursor *text)
{
  while (g_ascii_isspace (tl_cursor_peek (*text)))
    tl_cursor_u8 (text);
}

G_END_DECLS
