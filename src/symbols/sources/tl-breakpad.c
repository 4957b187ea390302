/* Breakpad's text symbols. Only functions are indexed; their lines are read when an address hits them. */

#include <glib/gi18n.h>

#include "base/containers/tl-id-map.h"
#include "model/tl-code.h"
#include "symbols/tl-identity.h"
#include "symbols/tl-span-table.h"
#include "symbols/tl-symbol-source.h"

#define MAX_INLINE_DEPTH 1024

/* The keys of `names_by_id`. */
#define FILE_KEY(id) ((id) << 1)
#define ORIGIN_KEY(id) ((id) << 1 | 1)

typedef struct
{
  TlSymbolSource source;
  TlSpanTable *functions; /* the data is where each name starts in the file */
  GArray *names;          /* TlCursor */
  TlIdMap names_by_id;
} Breakpad;

typedef struct
{
  guint64 origin, file, line;
} Call;

static TlCursor
take_line (TlCursor *text)
{
  TlCursor line = tl_cursor_split_at (text, '\n');

  while (tl_cursor_more (&line) && g_ascii_isspace (line.end[-1]))
    line.end--;
  return line;
}

static gboolean
take_word (TlCursor *line, const char *word_and_space)
{
  return tl_cursor_starts_with (*line, word_and_space)
         && tl_cursor_take (line, strlen (word_and_space)) != NULL;
}

static guint64
take_number (TlCursor *line, int base)
{
  TlCursor digits = tl_cursor_split_at (line, ' ');
  guint64 value = 0;

  if (!tl_cursor_more (&digits))
    tl_cursor_fail (line);
  while (tl_cursor_more (&digits))
    {
      int digit = g_ascii_xdigit_value ((char) tl_cursor_u8 (&digits));

      if (digit < 0 || digit >= base)
        tl_cursor_fail (line);
      value = value * base + digit;
    }
  return value;
}

static char *
take_text (TlCursor *line)
{
  TlCursor word = tl_cursor_split_at (line, ' ');

  return g_strndup ((const char *) word.at, tl_cursor_left (&word));
}

static gboolean
is_line_record (TlCursor line)
{
  take_number (&line, 16);
  return !line.failed;
}

static gboolean
breakpad_recognise (TlCursor file)
{
  take_word (&file, "\xef\xbb\xbf");
  return tl_cursor_starts_with (file, "MODULE ");
}

static gboolean
breakpad_open (TlSymbolSource *source, GError **error)
{
  TlCursor text = source->bytes;
  TlCursor module = take_line (&text), info = take_line (&text);
  g_autofree char *keyword = take_text (&module);
  g_autofree char *system = take_text (&module);
  g_autofree char *architecture = take_text (&module);
  g_autofree char *id = take_text (&module);

  if (strlen (id) < TL_GUID_DIGITS || !tl_identity_is_valid (id))
    return tl_symbol_source_refuse (error, _ ("its MODULE line is damaged"));

  if (memchr (module.at, '\r', tl_cursor_left (&module)) != NULL)
    return tl_symbol_source_refuse (error, _ ("its lines end in a carriage return alone"));

  source->detail = TL_DETAIL_LINES;
  source->identity_digits = TL_GUID_DIGITS;
  if (g_ascii_strcasecmp (system, "Linux") != 0 && g_ascii_strcasecmp (system, "Android") != 0)
    source->identity = g_strdup (id);
  else
    source->identity = take_word (&info, "INFO CODE_ID ") ? take_text (&info) : tl_identity_swap_guid (id);
  return TRUE;
}

static void
add_name (Breakpad *self, guint64 key, TlCursor name)
{
  g_array_append_val (self->names, name);
  tl_id_map_insert (&self->names_by_id, key, self->names->len);
}

static void
read_record (Breakpad *self, TlCursor *line, TlSpanTable *sized)
{
  gboolean is_function = take_word (line, "FUNC ");
  guint64 number, size;

  if (is_function || take_word (line, "PUBLIC "))
    {
      take_word (line, "m ");
      number = take_number (line, 16);
      size = is_function ? take_number (line, 16) : G_MAXUINT64;
      take_number (line, 16);
      if (!line->failed)
        tl_span_table_add (is_function ? sized : self->functions, number, size, line->at);
    }
  else if (take_word (line, "FILE "))
    {
      number = take_number (line, 10);
      add_name (self, FILE_KEY (number), *line);
    }
  else if (take_word (line, "INLINE_ORIGIN "))
    {
      number = take_number (line, 10);
      add_name (self, ORIGIN_KEY (number), *line);
    }
}

static gboolean
breakpad_prepare (TlSymbolSource *source, GError **error)
{
  Breakpad *self = (Breakpad *) source;
  g_autoptr (TlSpanTable) sized = tl_span_table_new ();
  g_autoptr (TlSpanTable) publics = self->functions = tl_span_table_new ();

  self->names = g_array_new (FALSE, FALSE, sizeof (TlCursor));
  for (TlCursor text = source->bytes; tl_cursor_more (&text);)
    {
      TlCursor line = take_line (&text);

      read_record (self, &line, sized);
      source->n_damaged += line.failed;
    }

  /* Breakpad's tools end every line, so this file was cut. */
  source->n_damaged += source->bytes.end[-1] != '\n';

  /* A public symbol has no size, and counts only where no function is. */
  tl_span_table_seal (sized);
  self->functions = g_array_copy (sized);
  for (guint i = 0; i < publics->len; i++)
    if (tl_span_table_find (sized, g_array_index (publics, TlSpan, i).start) == NULL)
      g_array_append_val (self->functions, g_array_index (publics, TlSpan, i));
  tl_span_table_seal (self->functions);

  if (self->functions->len > 0)
    return TRUE;
  source->detail = TL_DETAIL_NONE;
  return tl_symbol_source_refuse (error, _ ("it lists no function, and may be cut short"));
}

static guint32
intern_name (Breakpad *self, guint64 key, TlLookUps *look_ups)
{
  guint32 id = tl_id_map_lookup (&self->names_by_id, key);
  TlCursor name = id != 0 ? g_array_index (self->names, TlCursor, id - 1) : tl_cursor (NULL, 0);

  return tl_look_ups_intern_span (look_ups, name.at, tl_cursor_left (&name));
}

static gboolean
take_range (TlCursor *line, guint64 address)
{
  guint64 start = take_number (line, 16);

  return address - start < take_number (line, 16) && !line->failed;
}

/* Notes an inlined call if it covers @address and lies directly in the last one noted. */
static void
read_inline (TlCursor *line, guint64 address, GArray *calls)
{
  guint64 depth = take_number (line, 10);
  Call call;

  call.line = take_number (line, 10);
  call.file = take_number (line, 10);
  call.origin = take_number (line, 10);
  while (depth == calls->len && depth < MAX_INLINE_DEPTH && tl_cursor_more (line))
    if (take_range (line, address))
      g_array_append_val (calls, call);
}

static void
answer (Breakpad *self, const TlSpan *function, TlLookUps *look_ups, guint index)
{
  guint64 address = look_ups->addresses[index] - self->source.image_start;
  TlCursor text = { function->data, self->source.bytes.end };
  TlCursor name = take_line (&text);
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (Call));
  TlLookUpFrame frame = { 0 };

  while (tl_cursor_more (&text))
    {
      TlCursor line = take_line (&text);

      if (take_word (&line, "INLINE "))
        read_inline (&line, address, calls);
      else if (!is_line_record (line) && tl_cursor_more (&line)
               && !tl_cursor_starts_with (line, "INLINE_ORIGIN "))
        break;
      else if (take_range (&line, address))
        {
          guint64 number = take_number (&line, 10), file = take_number (&line, 10);

          if (!line.failed)
            frame = (TlLookUpFrame){ 0, intern_name (self, FILE_KEY (file), look_ups), number };
        }
    }

  for (guint i = calls->len; i-- > 0;)
    {
      const Call *call = &g_array_index (calls, Call, i);

      frame.function = intern_name (self, ORIGIN_KEY (call->origin), look_ups);
      tl_look_ups_add (look_ups, index, frame);
      frame = (TlLookUpFrame){ 0, intern_name (self, FILE_KEY (call->file), look_ups), call->line };
    }
  frame.function = tl_look_ups_intern_span (look_ups, name.at, tl_cursor_left (&name));
  tl_look_ups_add (look_ups, index, frame);
}

static void
breakpad_look_up (TlSymbolSource *source, TlLookUps *look_ups)
{
  Breakpad *self = (Breakpad *) source;

  for (guint i = 0; i < look_ups->n_addresses; i++)
    {
      const TlSpan *function =
          tl_span_table_find (self->functions, look_ups->addresses[i] - source->image_start);

      if (function != NULL && !tl_look_ups_has (look_ups, i))
        answer (self, function, look_ups, i);
    }
}

static void
breakpad_clear (TlSymbolSource *source)
{
  Breakpad *self = (Breakpad *) source;

  g_clear_pointer (&self->functions, tl_span_table_free);
  g_clear_pointer (&self->names, g_array_unref);
  tl_id_map_clear (&self->names_by_id);
}

const TlSymbolFormat tl_breakpad_format = { sizeof (Breakpad), breakpad_recognise, breakpad_open,
                                            breakpad_prepare,  breakpad_look_up,   breakpad_clear };
