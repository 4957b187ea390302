#include "readers/json/tl-json.h"

#include <glib/gi18n.h>
#include <yajl/yajl_parse.h>

#include "model/tl-arguments.h"
#include "readers/tl-feed.h"

#define READ_STEP (1 << 18)
#define MAX_DEPTH 256
#define MAX_FIELDS 512

/* Of a record with its keys spelled out, and of any one token. */
#define MAX_SIZE (16 << 20)
/* What is kept of a longer string. */
#define CUT_SIZE 4096

static const TlAnomaly cut_short = { "truncated", TL_SEVERITY_DAMAGE,
                                     N_ ("The file ends in the middle of its JSON") };
static const TlAnomaly invalid = { "invalid-json", TL_SEVERITY_DAMAGE,
                                   N_ ("The JSON is invalid, so the rest of the file is lost") };
static const TlAnomaly invalid_record = { "invalid-json-event", TL_SEVERITY_DAMAGE,
                                          N_ ("Events were left out because their JSON is invalid") };
static const TlAnomaly long_string = { "long-json-string", TL_SEVERITY_DAMAGE,
                                       N_ ("Strings of more than 16 MiB were cut short") };
static const TlAnomaly too_large = { "json-limit", TL_SEVERITY_DAMAGE,
                                     N_ ("The JSON nests more than 256 deep, or has an event of more than 16 "
                                         "MiB, so the rest of the file is lost") };

typedef struct
{
  const TlJsonHandler *handler;
  gpointer data;
  TlTrace *trace;
  TlFeed feed;           /* its unread bytes start where the last whole token ended */
  gsize n_fed;           /* how many of them yajl has had */
  gsize token_end;       /* within the piece that yajl is parsing, or 0 */
  gboolean awaits_value; /* the last token was a key */
  gboolean has_lines;    /* each record is a line */
  yajl_handle handle;
  yajl_callbacks callbacks; /* the handle's */
  guint depth;
  guint list_depth;    /* of the inside of the array of records, or 0 */
  guint literal_depth; /* of the inside of an array that is being spelled out, or 0 */
  gboolean is_array[MAX_DEPTH + 1];
  guint32 prefixes[MAX_DEPTH + 1]; /* how much of `path` is the container's */
  GString *path;

  /* It is reserved whole, so fields can point into it. Only the pages in use cost memory. */
  guint8 *text, *end;
  TlJsonField fields[MAX_FIELDS + 1];
  guint n_fields;
} Parser;

static inline void
end_token (Parser *self, gboolean is_key)
{
  self->token_end = yajl_get_bytes_consumed (self->handle);
  self->awaits_value = is_key;
}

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
  if (G_LIKELY (self->n_fields < MAX_FIELDS))
    self->n_fields++;
  else
    tl_trace_report (self->trace, &tl_too_many_arguments);
  return TRUE;
}

static gboolean
put_separator (Parser *self)
{
  return strchr ("[{:", self->end[-1]) != NULL || put (self, ",", 1);
}

static gboolean
put_quoted (Parser *self, const guint8 *text, gsize size)
{
  gboolean fits = put (self, "\"", 1);

  for (const guint8 *byte = text; fits && byte < text + size; byte++)
    {
      char escape[sizeof "\\u0000"];

      if (*byte < ' ')
        fits = put (self, escape, g_snprintf (escape, sizeof escape, "\\u%04x", *byte));
      else
        fits = put (self, "\\", *byte == '"' || *byte == '\\') && put (self, byte, 1);
    }

  return fits && put (self, "\"", 1);
}

static inline int
on_scalar (Parser *self, const void *text, gsize size, gboolean is_string)
{
  end_token (self, FALSE);
  if (G_UNLIKELY (self->literal_depth != 0))
    return put_separator (self) && (is_string ? put_quoted (self, text, size) : put (self, text, size));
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
    {
      gboolean fits = on_scalar (self, key, size, TRUE) && put (self, ":", 1);

      self->awaits_value = TRUE;
      return fits;
    }
  end_token (self, TRUE);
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
  end_token (self, FALSE);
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

  end_token (self, FALSE);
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

/* yajl cannot go on after an error. So a new parser is led into the containers that are open, as far as their
 * start or, with @is_after_value, as just after a value. */
static void
start_over (Parser *self, gboolean is_after_value)
{
  g_clear_pointer (&self->handle, yajl_free);
  self->callbacks = (yajl_callbacks){ 0 };
  self->handle = yajl_alloc (&self->callbacks, NULL, self);
  /* Text is made valid when it is interned, which is once for each. */
  yajl_config (self->handle, yajl_dont_validate_strings, 1);
  for (guint depth = 1; depth <= self->depth; depth++)
    {
      const char *opening = self->is_array[depth] ? "[" : "{\"\":";

      yajl_parse (self->handle, (const guint8 *) opening, strlen (opening));
    }
  if (is_after_value)
    yajl_parse (self->handle, (const guint8 *) "\"\"", 2);
  self->callbacks = callbacks;
  self->n_fed = 0;
}

/* Returns the next byte that is not blank, without taking it, or 0 at the end. */
static char
peek_token (TlFeed *feed)
{
  while (tl_feed_need (feed, 1) && g_ascii_isspace (tl_cursor_peek (feed->unread)))
    tl_cursor_u8 (&feed->unread);
  return tl_cursor_peek (feed->unread);
}

static gboolean
skip_token (TlFeed *feed, const char *token)
{
  return peek_token (feed) == *token && tl_feed_need (feed, strlen (token))
         && tl_cursor_skip (&feed->unread, token);
}

/* Takes a string as it stands, after its opening quote. A backslash only keeps a quote from ending it. */
static gboolean
take_raw_string (Parser *self)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gboolean is_escaped = FALSE;
  guint64 size = 0;

  for (; tl_feed_need (&self->feed, 1) && !(self->has_lines && tl_cursor_peek (self->feed.unread) == '\n');
       size++)
    {
      char byte = (char) tl_cursor_u8 (&self->feed.unread);

      if (byte == '"' && !is_escaped)
        {
          if (size >= MAX_SIZE && is_in_record (self))
            tl_trace_report (self->trace, &long_string);
          return on_scalar (self, text->str, size >= MAX_SIZE ? CUT_SIZE : size, TRUE);
        }
      is_escaped = byte == '\\' && !is_escaped;
      if (size < MAX_SIZE)
        g_string_append_c (text, byte);
    }
  return FALSE;
}

/* Python writes numbers that JSON lacks, and PyTorch does not escape the paths of Windows. */
static gboolean
take_odd_value (Parser *self)
{
  static const char *const numbers[] = { "NaN", "Infinity", "-Infinity" };

  if (self->is_array[self->depth])
    skip_token (&self->feed, ",");
  else if (!self->awaits_value || !skip_token (&self->feed, ":"))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    if (skip_token (&self->feed, numbers[i]))
      return on_scalar (self, numbers[i], strlen (numbers[i]), FALSE);
  return skip_token (&self->feed, "\"") && take_raw_string (self);
}

/* Stops before the brace that begins a record, or at the end. The comma of the seam may be missing. */
static void
skip_to_record (TlFeed *feed, gboolean has_lines)
{
  if (has_lines && peek_token (feed) == '{')
    return;
  while (tl_feed_need (feed, 1))
    if (tl_cursor_u8 (&feed->unread) == (has_lines ? '\n' : '}'))
      {
        skip_token (feed, ",");
        if (peek_token (feed) == '{')
          return;
      }
}

/* Gets past what yajl refuses, and returns FALSE if that ends the reading. A fault within a record costs only
 * that record. */
static gboolean
recover (Parser *self)
{
  TlFeed *feed = &self->feed;
  gboolean is_between_records = self->list_depth != 0 && self->depth == self->list_depth;

  self->trace->diagnostics.position = tl_feed_tell (feed);
  if (is_between_records)
    skip_token (feed, ",");
  if (is_between_records && (peek_token (feed) == '{' || peek_token (feed) == ']'))
    start_over (self, FALSE);
  else if (self->depth > 0 && take_odd_value (self))
    start_over (self, TRUE);
  else if (peek_token (feed) == '\0' && !tl_cursor_more (&feed->unread))
    return FALSE;
  else if (is_in_record (self))
    {
      tl_trace_report (self->trace, &invalid_record);
      skip_to_record (feed, self->has_lines);
      self->depth = tl_cursor_more (&feed->unread) ? self->list_depth : 0;
      self->literal_depth = 0;
      start_over (self, FALSE);
    }
  else
    {
      tl_trace_report (self->trace, &invalid);
      self->depth = 0;
      return FALSE;
    }
  return TRUE;
}

/* Gives yajl the next piece of the input. Returns FALSE at the end. */
static gboolean
parse_piece (Parser *self)
{
  TlFeed *feed = &self->feed;
  TlCursor piece;
  yajl_status status;

  if (!tl_feed_need (feed, self->n_fed + 1))
    return FALSE;
  piece = tl_cursor_from (feed->unread, self->n_fed);
  piece.end = piece.at + MIN (tl_cursor_left (&piece), READ_STEP);
  self->token_end = 0;
  status = yajl_parse (self->handle, piece.at, tl_cursor_left (&piece));
  if (self->token_end > 0)
    feed->unread.at = piece.at + self->token_end;
  self->n_fed = piece.end - feed->unread.at;

  if (status == yajl_status_client_canceled)
    {
      self->trace->diagnostics.position = tl_feed_tell (feed);
      tl_trace_report (self->trace, &too_large);
      self->depth = 0;
      return FALSE;
    }
  return (status == yajl_status_ok && self->n_fed <= MAX_SIZE) || recover (self);
}

/* A file with a record on each line is read as an array without its brackets and commas. */
static void
consider_lines (Parser *self)
{
  TlCursor head;

  if (self->handler->is_record == NULL || peek_token (&self->feed) != '{')
    return;
  tl_feed_need (&self->feed, READ_STEP);
  head = self->feed.unread;
  if (self->handler->is_record (tl_cursor_split_line (&head)))
    {
      self->depth = self->list_depth = 1;
      self->is_array[1] = self->has_lines = TRUE;
    }
}

gboolean
tl_json_read (TlReading *reading, const TlJsonHandler *handler, gpointer data, GError **error)
{
  g_autofree guint8 *text = g_malloc (MAX_SIZE + 1);
  g_autoptr (GString) path = g_string_new (NULL);
  Parser self = { handler,      data,         reading->trace, tl_feed_make (reading),
                  .path = path, .text = text, .end = text };
  gboolean is_read;

  consider_lines (&self);
  start_over (&self, FALSE);
  while (parse_piece (&self))
    tl_reading_consider_snapshot (reading);
  is_read = tl_feed_finish (&self.feed, error);
  reading->trace->diagnostics.position = self.feed.n_read;
  /* An array of events may lack its end. */
  if (is_read && (self.depth > 1 || (self.depth == 1 && !self.is_array[1])))
    tl_trace_report (reading->trace, &cut_short);
  yajl_free (self.handle);
  tl_feed_clear (&self.feed);
  return is_read;
}
