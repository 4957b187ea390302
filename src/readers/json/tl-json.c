#include "readers/json/tl-json.h"

#include <glib/gi18n.h>
#include <yajl/yajl_parse.h>

#define READ_STEP (1 << 18)
#define MAX_DEPTH 256
#define MAX_FIELDS 512
#define SEAM "},{"

/* Of a record with its keys spelled out, and of any one token. */
#define MAX_SIZE (16 << 20)

static const TlAnomaly cut_short = { "truncated", TL_SEVERITY_DAMAGE,
                                     N_ ("The file ends in the middle of its JSON") };
static const TlAnomaly invalid = { "invalid-json", TL_SEVERITY_DAMAGE,
                                   N_ ("The JSON is invalid, so the rest of the file is lost") };
static const TlAnomaly invalid_record = { "invalid-json-event", TL_SEVERITY_DAMAGE,
                                          N_ ("Events were left out because their JSON is invalid") };
static const TlAnomaly too_large = { "json-limit", TL_SEVERITY_DAMAGE,
                                     N_ ("The JSON nests more than 256 deep, or has an event of more than 16 "
                                         "MiB, so the rest of the file is lost") };

typedef struct
{
  const TlJsonHandler *handler;
  gpointer data;
  yajl_handle handle;
  yajl_callbacks callbacks; /* the handle's */
  const char *awaited;      /* after an invalid record, what is still to come of the seam before the next */
  guint depth;
  guint list_depth;    /* of the inside of the array of records, or 0 */
  guint literal_depth; /* of the inside of an array that is being spelled out, or 0 */
  gboolean is_array[MAX_DEPTH + 1];
  guint32 prefixes[MAX_DEPTH + 1]; /* how much of `path` is the container's */
  GString *path;
  gboolean has_progressed;

  /* It is reserved whole, so fields can point into it. Only the pages in use cost memory. */
  guint8 *text, *end;
  TlJsonField fields[MAX_FIELDS + 1];
  guint n_fields;
} Parser;

static inline gboolean
is_in_record (const Parser *self)
{
  return self->list_depth != 0 && self->depth > self->list_depth;
}

static inline gboolean
put (Parser *self, const void *bytes, gsize size)
{
  if (G_UNLIKELY (size + 1 >= (gsize) (self->text + MAX_SIZE - self->end)))
    return FALSE;
  self->end = mempcpy (self->end, bytes, size);
  return TRUE;
}

/* The field gets what is put from now on. */
static inline gboolean
end_key (Parser *self)
{
  TlJsonField *field = &self->fields[self->n_fields];

  field->key.end = self->end;
  *self->end++ = '\0';
  field->value.at = self->end;
  return TRUE;
}

static inline gboolean
end_value (Parser *self)
{
  self->fields[self->n_fields].value.end = self->end;
  *self->end++ = '\0';
  self->n_fields += self->n_fields < MAX_FIELDS;
  return TRUE;
}

static gboolean
put_separator (Parser *self)
{
  return strchr ("[{:", self->end[-1]) != NULL || put (self, ",", 1);
}

static inline int
on_scalar (Parser *self, const void *text, gsize size, gboolean is_string)
{
  self->has_progressed = TRUE;
  if (G_UNLIKELY (self->literal_depth != 0))
    return put_separator (self) && put (self, "\"", is_string) && put (self, text, size)
           && put (self, "\"", is_string);
  if (G_LIKELY (is_in_record (self)))
    return put (self, text, size) && end_value (self);
  if (self->list_depth == 0)
    self->handler->value (self->data, self->path->str, tl_cursor (text, size));
  return TRUE;
}

static int
on_null (void *self)
{
  return on_scalar (self, "null", strlen ("null"), FALSE);
}

static int
on_boolean (void *self, int value)
{
  return on_scalar (self, value ? "true" : "false", strlen (value ? "true" : "false"), FALSE);
}

static int
on_number (void *self, const char *text, size_t size)
{
  return on_scalar (self, text, size, FALSE);
}

static int
on_string (void *self, const unsigned char *text, size_t size)
{
  return on_scalar (self, text, size, TRUE);
}

static int
on_key (void *data, const unsigned char *key, size_t size)
{
  Parser *self = data;
  guint32 prefix = self->prefixes[self->depth];

  if (G_UNLIKELY (self->literal_depth != 0))
    return on_scalar (self, key, size, TRUE) && put (self, ":", 1);
  if (G_LIKELY (is_in_record (self)))
    {
      self->fields[self->n_fields].key.at = self->end;
      return (prefix == 0 || put (self, self->path->str + self->prefixes[0], prefix)) && put (self, key, size)
             && end_key (self);
    }
  g_string_truncate (self->path, prefix);
  g_string_append_len (g_string_append (self->path, prefix > 0 ? "." : ""), (const char *) key,
                       (gssize) size);
  return self->path->len < MAX_SIZE;
}

static gboolean
descend (Parser *self, gboolean is_array, guint32 prefix)
{
  if (self->depth == MAX_DEPTH)
    return FALSE;
  self->depth++;
  self->is_array[self->depth] = is_array;
  self->prefixes[self->depth] = prefix;
  return TRUE;
}

/* Within a record, the path from prefixes[0] on is the key of the innermost object, and a dot. */
static int
on_object (void *data)
{
  Parser *self = data;
  TlCursor key = self->fields[self->n_fields].key;

  if (self->literal_depth != 0)
    return put_separator (self) && put (self, "{", 1) && descend (self, FALSE, 0);
  if (self->list_depth == 0)
    return descend (self, FALSE, self->path->len);
  if (self->depth == self->list_depth)
    {
      self->end = self->text;
      self->n_fields = 0;
      return descend (self, FALSE, 0);
    }
  g_string_append_len (g_string_truncate (self->path, self->prefixes[0]), (const char *) key.at,
                       (gssize) tl_cursor_left (&key));
  g_string_append_c (self->path, '.');
  return descend (self, FALSE, tl_cursor_left (&key) + 1);
}

static int
on_array (void *data)
{
  Parser *self = data;

  if (self->list_depth != 0)
    {
      if (self->depth == self->list_depth)
        self->end = self->text;
      if (self->literal_depth != 0 && !put_separator (self))
        return FALSE;
      self->literal_depth = self->literal_depth != 0 ? self->literal_depth : self->depth + 1;
      return put (self, "[", 1) && descend (self, TRUE, 0);
    }
  if (self->handler->has_records (self->data, self->path->str))
    {
      self->list_depth = self->depth + 1;
      self->prefixes[0] = self->path->len;
    }
  return descend (self, TRUE, self->path->len);
}

static int
on_close (void *data)
{
  Parser *self = data;
  guint closed = self->depth--;

  self->has_progressed = TRUE;
  if (self->literal_depth != 0)
    {
      self->literal_depth = closed != self->literal_depth ? self->literal_depth : 0;
      return put (self, self->is_array[closed] ? "]" : "}", 1)
             && (self->literal_depth != 0 || end_value (self));
    }
  if (self->list_depth != 0 && self->depth == self->list_depth)
    self->handler->record (self->data, self->fields, self->n_fields);
  else if (!is_in_record (self))
    {
      self->list_depth = 0;
      g_string_truncate (self->path, self->prefixes[closed]);
    }
  return TRUE;
}

static const yajl_callbacks callbacks = { on_null,   on_boolean, .yajl_number = on_number,
                                          on_string, on_object,  on_key,
                                          on_close,  on_array,   on_close };

/* yajl cannot go on after an error, so a new one is led to where the old one's records were. */
static void
start_over (Parser *self)
{
  g_clear_pointer (&self->handle, yajl_free);
  self->callbacks = (yajl_callbacks){ 0 };
  self->handle = yajl_alloc (&self->callbacks, NULL, self);
  /* Text is made valid when it is interned, which is once for each. */
  yajl_config (self->handle, yajl_dont_validate_strings, 1);
  for (guint depth = 1; depth <= self->list_depth; depth++)
    {
      const char *opening = self->is_array[depth] ? "[" : "{\"\":";

      yajl_parse (self->handle, (const guint8 *) opening, strlen (opening));
    }
  self->callbacks = callbacks;
  self->depth = self->list_depth;
  self->literal_depth = 0;
}

/* Stops before the brace that begins a record, or at the end. */
static gboolean
skip_to_record (Parser *self, TlCursor *bytes)
{
  for (; self->awaited != NULL && tl_cursor_more (bytes); tl_cursor_u8 (bytes))
    {
      char byte = tl_cursor_peek (*bytes);

      if (byte == '{' && *self->awaited == '{')
        {
          self->awaited = NULL;
          break;
        }
      if (byte == *self->awaited)
        self->awaited++;
      else if (!g_ascii_isspace (byte))
        self->awaited = &SEAM[byte == '}' ? 1 : 0];
    }
  return self->awaited == NULL;
}

/* Returns FALSE to end the reading. PyTorch leaves quotes, backslashes and line breaks in names unescaped,
 * which costs only that record. */
static gboolean
parse_piece (Parser *self, TlTrace *trace, TlCursor bytes)
{
  guint64 end = trace->diagnostics.position + tl_cursor_left (&bytes);

  while (skip_to_record (self, &bytes))
    {
      yajl_status status = yajl_parse (self->handle, bytes.at, tl_cursor_left (&bytes));

      if (status == yajl_status_ok)
        break;
      tl_cursor_take (&bytes, MAX (yajl_get_bytes_consumed (self->handle), 1) - 1);
      trace->diagnostics.position = end - tl_cursor_left (&bytes);
      if (status == yajl_status_client_canceled || !is_in_record (self))
        {
          /* An array of events may have a comma before its end. */
          if (status == yajl_status_client_canceled || self->depth != self->list_depth
              || tl_cursor_peek (bytes) != ']')
            tl_trace_report (trace, status == yajl_status_error ? &invalid : &too_large);
          return FALSE;
        }
      tl_trace_report (trace, &invalid_record);
      start_over (self);
      self->awaited = SEAM;
    }
  trace->diagnostics.position = end;
  return TRUE;
}

static void
parse (Parser *self, TlReading *reading, GError **error)
{
  g_autofree guint8 *buffer = g_malloc (READ_STEP);
  gsize n_stalled = 0;
  gssize n_read;

  while ((n_read = tl_reading_read (reading, buffer, READ_STEP, error)) > 0)
    {
      if (!parse_piece (self, reading->trace, tl_cursor (buffer, n_read)))
        return;
      n_stalled = self->has_progressed ? 0 : n_stalled + n_read;
      self->has_progressed = FALSE;
      if (n_stalled > MAX_SIZE)
        {
          tl_trace_report (reading->trace, &too_large);
          return;
        }
      tl_reading_consider_snapshot (reading);
    }
  /* An array of events may lack its end. */
  if (self->awaited == NULL && (self->depth > 1 || (self->depth == 1 && !self->is_array[1])))
    tl_trace_report (reading->trace, &cut_short);
}

gboolean
tl_json_read (TlReading *reading, const TlJsonHandler *handler, gpointer data, GError **error)
{
  g_autofree guint8 *text = g_malloc (MAX_SIZE + 1);
  g_autoptr (GString) path = g_string_new (NULL);
  Parser self = { handler, data, .path = path, .text = text, .end = text };
  GError *failure = NULL;

  start_over (&self);
  reading->trace->diagnostics.position = 0;
  parse (&self, reading, &failure);
  yajl_free (self.handle);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}
