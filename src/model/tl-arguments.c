#include "model/tl-arguments.h"

#include <glib/gi18n.h>

#include "base/text/tl-scan.h"

#define PACKED 0x80000000U
#define TYPE_BITS 2
#define MAX_DIGITS 18

/* A shape is a count, and then for each field its name and one of these. A field of 0 is an earlier set. */
typedef enum
{
  TYPE_SHORT,
  TYPE_TEXT,
  TYPE_LONG,
  TYPE_ADDRESS
} Type;

const TlAnomaly tl_too_many_arguments = {
  "too-many-arguments", TL_SEVERITY_DAMAGE, N_ ("Arguments were left out, because an event has more than 255")
};

guint32
tl_packer_intern (TlPacker *self, TlCursor name)
{
  return tl_pool_add (&self->trace->argument_texts, name.at, tl_cursor_left (&name));
}

static void
add (TlPacker *self, guint32 name, Type type, guint64 value)
{
  if (self->n_fields + 1 == TL_MAX_FIELDS)
    {
      tl_trace_report (self->trace, &tl_too_many_arguments);
      return;
    }
  self->shape[++self->n_fields] = name << TYPE_BITS | type;
  self->words[self->n_words++] = (guint32) value;
  if (type >= TYPE_LONG)
    self->words[self->n_words++] = value >> 32;
}

void
tl_packer_add_int (TlPacker *self, guint32 name, gint64 value)
{
  add (self, name, value == (gint32) value ? TYPE_SHORT : TYPE_LONG, value);
}

void
tl_packer_add_address (TlPacker *self, guint32 name, guint64 value)
{
  add (self, name, TYPE_ADDRESS, value);
}

/* Numbers that print back as they were written take no room among the texts. */
void
tl_packer_add_text (TlPacker *self, guint32 name, TlCursor text)
{
  TlCursor rest = text;
  guint64 number;
  guint n_digits = tl_cursor_scan_digits (&rest, 10, &number);

  if (!tl_cursor_more (&text))
    return;
  if (!tl_cursor_more (&rest) && n_digits <= MAX_DIGITS && (n_digits == 1 || tl_cursor_peek (text) != '0'))
    tl_packer_add_int (self, name, (gint64) number);
  else
    add (self, name, TYPE_TEXT, tl_packer_intern (self, text));
}

void
tl_packer_extend (TlPacker *self, guint32 earlier)
{
  if (earlier != 0)
    add (self, 0, TYPE_SHORT, earlier);
}

guint32
tl_packer_finish (TlPacker *self)
{
  TlVector *words = &self->trace->argument_words;
  guint32 id = self->n_fields > 0 && words->len < PACKED ? words->len | PACKED : 0;

  if (id != 0)
    {
      self->shape[0] = self->n_fields;
      *tl_vector_add (words, guint32) =
          tl_pool_add (&self->trace->argument_texts, self->shape, (self->n_fields + 1) * sizeof (guint32));
      for (guint i = 0; i < self->n_words; i++)
        *tl_vector_add (words, guint32) = self->words[i];
    }
  tl_packer_reset (self);
  return id;
}

static const guint32 *
get_shape (const TlTrace *trace, guint32 id)
{
  return tl_pool_get (&trace->argument_texts, *tl_vector_row (&trace->argument_words, guint32, id & ~PACKED));
}

static guint64
read_value (const TlTrace *trace, Type type, guint32 *word)
{
  guint64 value = *tl_vector_row (&trace->argument_words, guint32, (*word)++);

  if (type >= TYPE_LONG)
    value |= (guint64) *tl_vector_row (&trace->argument_words, guint32, (*word)++) << 32;
  return value;
}

/* @field is a name and a type, as in a shape. */
static gboolean
has_argument (const TlTrace *trace, guint32 id, guint32 field, guint64 value)
{
  const guint32 *shape = get_shape (trace, id);
  guint32 word = (id & ~PACKED) + 1;

  for (guint32 i = 1; i <= shape[0]; i++)
    if (read_value (trace, shape[i] % (1 << TYPE_BITS), &word) == value && shape[i] == field)
      return TRUE;
  return FALSE;
}

guint32
tl_trace_join_arguments (TlTrace *trace, guint32 first, guint32 second)
{
  guint32 word = (second & ~PACKED) + 1;
  const guint32 *shape;
  TlPacker packer;

  if (first < PACKED || second < PACKED)
    return first != 0 ? first : second;
  packer.trace = trace;
  tl_packer_reset (&packer);
  tl_packer_extend (&packer, first);
  shape = get_shape (trace, second);
  for (guint32 i = 1; i <= shape[0]; i++)
    {
      Type type = shape[i] % (1 << TYPE_BITS);
      guint64 value = read_value (trace, type, &word);

      if (!has_argument (trace, first, shape[i], value))
        add (&packer, shape[i] >> TYPE_BITS, type, value);
    }
  return packer.n_fields > 1 ? tl_packer_finish (&packer) : first;
}

static char *
dup_value (const TlTrace *trace, Type type, guint64 value)
{
  if (type == TYPE_TEXT)
    return g_utf8_make_valid (tl_pool_get (&trace->argument_texts, value), -1);
  if (type == TYPE_ADDRESS)
    return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", value);
  return g_strdup_printf ("%" G_GINT64_FORMAT, type == TYPE_SHORT ? (gint32) value : (gint64) value);
}

/* Puts the set's own fields before those in @list, and returns the set that it extends. */
static guint32
unpack (const TlTrace *trace, guint32 id, GPtrArray *list)
{
  guint32 word = (id & ~PACKED) + 1, earlier = 0;
  const guint32 *shape = get_shape (trace, id);
  int position = 0;

  for (guint32 i = 1; i <= shape[0]; i++)
    {
      Type type = shape[i] % (1 << TYPE_BITS);
      guint64 value = read_value (trace, type, &word);

      if (shape[i] == 0)
        earlier = value;
      else
        {
          g_ptr_array_insert (list, position++, dup_value (trace, TYPE_TEXT, shape[i] >> TYPE_BITS));
          g_ptr_array_insert (list, position++, dup_value (trace, type, value));
        }
    }
  return earlier;
}

static const TlRecord *
get_record (const TlTrace *trace, guint32 id)
{
  return id != 0 && id < PACKED ? tl_trace_get_record (trace, id) : NULL;
}

GPtrArray *
tl_trace_list_arguments (const TlTrace *trace, guint32 id)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (g_free);
  const TlRecord *record = get_record (trace, id);

  while (id >= PACKED && list->len < 4 * TL_MAX_FIELDS)
    id = unpack (trace, id, list);
  for (guint i = 0; record != NULL && i < record->n_fields; i++)
    {
      GString *value = g_string_new (NULL);

      tl_field_append_value (&record->fields[i], trace, value);
      g_ptr_array_add (list, g_strdup (record->fields[i].name));
      g_ptr_array_add (list, g_string_free (value, FALSE));
    }
  return list;
}

const char *
tl_trace_get_argument_summary (const TlTrace *trace, guint32 id)
{
  return get_record (trace, id) != NULL ? get_record (trace, id)->summary : NULL;
}

char *
tl_trace_describe_arguments (const TlTrace *trace, guint32 id)
{
  g_autoptr (GPtrArray) list = NULL;
  GString *text;

  if (id < PACKED && (get_record (trace, id) == NULL || get_record (trace, id)->summary != NULL))
    return g_strdup (tl_trace_get_argument_summary (trace, id));

  list = tl_trace_list_arguments (trace, id);
  text = g_string_new (NULL);
  for (guint i = 0; i < list->len; i += 2)
    g_string_append_printf (text, "%s%s=%s", i > 0 ? ", " : "", (char *) list->pdata[i],
                            (char *) list->pdata[i + 1]);
  return g_string_free (text, FALSE);
}
