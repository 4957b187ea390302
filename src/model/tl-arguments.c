#include "model/tl-arguments.h"

#include <glib/gi18n.h>

#include "base/text/tl-scan.h"

/* The longest decimal number that surely fits in a gint64. */
#define MAX_DIGITS 18

/* How many sets may extend each other. The bound keeps reading cheap. */
#define MAX_CHAIN 16

typedef enum
{
  ENCODING_END,
  ENCODING_SET, /* another set, whose fields come first */
  ENCODING_SHORT,
  ENCODING_TEXT,
  ENCODING_NAME,

  /* These take two words. */
  ENCODING_SIGNED,
  ENCODING_UNSIGNED,
  ENCODING_ADDRESS,
  ENCODING_REAL,
} Encoding;

const TlAnomaly tl_too_many_arguments = {
  "too-many-arguments", TL_SEVERITY_DAMAGE, N_ ("Arguments were left out, because an event has more than 255")
};

static gboolean
is_wide (Encoding encoding)
{
  return encoding >= ENCODING_SIGNED;
}

static void
add (TlPacker *self, TlShapeEntry entry, guint64 value)
{
  if (self->n_fields + 1 == TL_MAX_FIELDS)
    {
      tl_trace_report (self->trace, &tl_too_many_arguments);
      return;
    }

  self->shape[self->n_fields++] = entry;
  self->words[self->n_words++] = (guint32) value;
  if (is_wide (entry.encoding))
    self->words[self->n_words++] = value >> 32;
}

static Encoding
get_integer_encoding (gint64 value)
{
  return value == (gint32) value ? ENCODING_SHORT : ENCODING_SIGNED;
}

void
tl_packer_add_int (TlPacker *self, TlText name, gint64 value)
{
  add (self, (TlShapeEntry){ name, get_integer_encoding (value) }, value);
}

void
tl_packer_add_address (TlPacker *self, TlText name, guint64 value)
{
  add (self, (TlShapeEntry){ name, ENCODING_ADDRESS }, value);
}

void
tl_packer_add_text (TlPacker *self, TlText name, TlCursor text)
{
  TlCursor rest = text;
  guint64 number;
  guint n_digits = tl_cursor_scan_digits (&rest, 10, &number);

  if (!tl_cursor_more (&text))
    return;
  if (!tl_cursor_more (&rest) && n_digits <= MAX_DIGITS && (n_digits == 1 || tl_cursor_peek (text) != '0'))
    tl_packer_add_int (self, name, (gint64) number);
  else
    add (self, (TlShapeEntry){ name, ENCODING_TEXT }, tl_trace_add_text_span (self->trace, text));
}

void
tl_packer_add_summary (TlPacker *self, TlText summary)
{
  add (self, (TlShapeEntry){ .encoding = ENCODING_TEXT, .role = TL_ROLE_SUMMARY }, summary);
}

void
tl_packer_add_fields (TlPacker *self, const TlField *fields, guint n_fields)
{
  static const Encoding encodings[] = {
    [TL_VALUE_UNSIGNED] = ENCODING_UNSIGNED, [TL_VALUE_ADDRESS] = ENCODING_ADDRESS,
    [TL_VALUE_REAL] = ENCODING_REAL,         [TL_VALUE_TEXT] = ENCODING_TEXT,
    [TL_VALUE_NAME] = ENCODING_NAME,
  };

  for (const TlField *field = fields; field < fields + n_fields; field++)
    {
      Encoding encoding =
          field->kind == TL_VALUE_SIGNED ? get_integer_encoding (field->integer) : encodings[field->kind];

      add (self, (TlShapeEntry){ tl_trace_add_text (self->trace, field->name), encoding, field->role },
           field->kind == TL_VALUE_TEXT ? tl_trace_add_text (self->trace, field->text) : field->natural);
    }
}

void
tl_packer_extend (TlPacker *self, TlArguments earlier)
{
  if (earlier != 0)
    add (self, (TlShapeEntry){ .encoding = ENCODING_SET }, earlier);
}

static guint32
intern_shape (TlPacker *self)
{
  gsize size = (self->n_fields + 1) * sizeof *self->shape;
  guint32 *recent = &self->trace->recent_shapes[self->n_fields];

  self->shape[self->n_fields] = (TlShapeEntry){ .encoding = ENCODING_END };
  if (*recent == 0 || memcmp (tl_pool_get (&self->trace->argument_shapes, *recent), self->shape, size) != 0)
    *recent = tl_pool_add (&self->trace->argument_shapes, self->shape, size);
  return *recent;
}

TlArguments
tl_packer_finish (TlPacker *self)
{
  TlVector *words = &self->trace->argument_words;
  TlArguments set = self->n_fields > 0 ? words->len : 0;

  if (set != 0)
    *tl_vector_add (words, guint32) = intern_shape (self);
  for (guint i = 0; i < self->n_words; i++)
    *tl_vector_add (words, guint32) = self->words[i];

  tl_packer_init (self, self->trace);
  return set;
}

static _Atomic guint32 *
get_word (const TlTrace *trace, guint32 position)
{
  return tl_vector_at (&trace->argument_words, position);
}

static gboolean
has_same_words (const TlPacker *self, guint32 shape, TlArguments set)
{
  gboolean is_same = *get_word (self->trace, set) == shape;

  for (guint i = 0; is_same && i < self->n_words; i++)
    is_same = *get_word (self->trace, set + 1 + i) == self->words[i];
  return is_same;
}

TlArguments
tl_packer_intern (TlPacker *self)
{
  guint32 shape = intern_shape (self);
  guint64 hash = tl_hash_bytes (self->words, self->n_words * sizeof *self->words) ^ (guint64) shape << 32;
  TlArguments set;

  for (; (set = tl_id_map_lookup (&self->trace->arguments_by_hash, hash)) != 0; hash++)
    if (has_same_words (self, shape, set))
      {
        tl_packer_init (self, self->trace);
        return set;
      }

  set = tl_packer_finish (self);
  if (set != 0)
    tl_id_map_insert (&self->trace->arguments_by_hash, hash, set);
  return set;
}

TlArguments
tl_trace_add_arguments (TlTrace *trace, const TlField *fields, guint n_fields)
{
  TlPacker packer;

  tl_packer_init (&packer, trace);
  tl_packer_add_fields (&packer, fields, n_fields);
  return tl_packer_finish (&packer);
}

TlArguments
tl_trace_reserve_arguments (TlTrace *trace)
{
  TlPacker packer;

  tl_packer_init (&packer, trace);
  add (&packer, (TlShapeEntry){ .encoding = ENCODING_SET }, 0);
  return tl_packer_finish (&packer);
}

/* Reads the fields of one set, without those of a set that it extends. */
typedef struct
{
  const TlTrace *trace;
  const TlShapeEntry *next;
  guint32 position;

  TlShapeEntry entry;
  guint64 value;
} Unpacker;

static Unpacker
unpack (const TlTrace *trace, TlArguments set)
{
  g_assert (set != 0);
  return (Unpacker){ trace, tl_pool_get (&trace->argument_shapes, *get_word (trace, set)), set + 1 };
}

static gboolean
unpack_next (Unpacker *self)
{
  self->entry = *self->next++;
  if (self->entry.encoding == ENCODING_END)
    return FALSE;

  self->value = *get_word (self->trace, self->position++);
  if (is_wide (self->entry.encoding))
    self->value |= (guint64) *get_word (self->trace, self->position++) << 32;
  return TRUE;
}

void
tl_trace_fill_arguments (TlTrace *trace, TlArguments reserved, TlArguments contents)
{
  g_assert (unpack (trace, reserved).next->encoding == ENCODING_SET);
  *get_word (trace, reserved + 1) = contents;
}

static gboolean
has_field (const TlTrace *trace, TlArguments set, TlShapeEntry entry, guint64 value)
{
  for (Unpacker fields = unpack (trace, set); unpack_next (&fields);)
    if (fields.value == value && memcmp (&fields.entry, &entry, sizeof entry) == 0)
      return TRUE;
  return FALSE;
}

TlArguments
tl_trace_join_arguments (TlTrace *trace, TlArguments first, TlArguments second)
{
  TlPacker packer;

  if (first == 0 || second == 0)
    return first != 0 ? first : second;

  tl_packer_init (&packer, trace);
  tl_packer_extend (&packer, first);
  for (Unpacker fields = unpack (trace, second); unpack_next (&fields);)
    if (!has_field (trace, first, fields.entry, fields.value))
      add (&packer, fields.entry, fields.value);
  return packer.n_fields > 1 ? tl_packer_finish (&packer) : first;
}

guint32
tl_trace_merge_arguments (TlTrace *trace, const TlTrace *other, const TlText *texts, guint32 name_base)
{
  guint32 base = trace->argument_words.len - 1;
  TlPacker packer;

  tl_packer_init (&packer, trace);
  for (TlArguments set = 1; set < other->argument_words.len;)
    {
      Unpacker fields = unpack (other, set);
      TlArguments copy;

      while (unpack_next (&fields))
        {
          fields.entry.name = texts[fields.entry.name];
          if (fields.entry.encoding == ENCODING_TEXT)
            fields.value = texts[fields.value];
          else if (fields.entry.encoding == ENCODING_NAME && fields.value != 0)
            fields.value += name_base;
          else if (fields.entry.encoding == ENCODING_SET && fields.value != 0)
            fields.value += base;
          add (&packer, fields.entry, fields.value);
        }
      copy = tl_packer_finish (&packer);
      g_assert (copy == set + base);
      set = fields.position;
    }
  return base;
}

static TlField
get_field (const Unpacker *fields)
{
  static const TlValueKind kinds[] = {
    [ENCODING_SHORT] = TL_VALUE_SIGNED,      [ENCODING_TEXT] = TL_VALUE_TEXT,
    [ENCODING_NAME] = TL_VALUE_NAME,         [ENCODING_SIGNED] = TL_VALUE_SIGNED,
    [ENCODING_UNSIGNED] = TL_VALUE_UNSIGNED, [ENCODING_REAL] = TL_VALUE_REAL,
    [ENCODING_ADDRESS] = TL_VALUE_ADDRESS,
  };
  TlField field = { tl_trace_get_text (fields->trace, fields->entry.name), kinds[fields->entry.encoding],
                    fields->entry.role, .natural = fields->value };

  if (fields->entry.encoding == ENCODING_SHORT)
    field.integer = (gint32) fields->value;
  else if (fields->entry.encoding == ENCODING_TEXT)
    field.text = tl_trace_get_text (fields->trace, fields->value);
  return field;
}

/* Returns TRUE to stop. */
typedef gboolean (*FieldFunc) (const TlField *field, gpointer data);

static gboolean
visit (const TlTrace *trace, TlArguments set, guint depth, FieldFunc func, gpointer data)
{
  if (set == 0 || depth == MAX_CHAIN)
    return FALSE;

  for (Unpacker fields = unpack (trace, set); unpack_next (&fields);)
    if (fields.entry.encoding == ENCODING_SET ? visit (trace, fields.value, depth + 1, func, data)
                                              : func ((TlField[]){ get_field (&fields) }, data))
      return TRUE;
  return FALSE;
}

static gboolean
append_to_list (const TlField *field, gpointer list)
{
  g_array_append_vals (list, field, 1);
  return FALSE;
}

static gboolean
append_unless_summary (const TlField *field, gpointer list)
{
  return field->role != TL_ROLE_SUMMARY && append_to_list (field, list);
}

static GArray *
list_fields (const TlTrace *trace, TlArguments set, FieldFunc append)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (TlField));

  visit (trace, set, 0, append, list);
  return list;
}

GArray *
tl_trace_list_arguments (const TlTrace *trace, TlArguments set)
{
  return list_fields (trace, set, append_unless_summary);
}

GArray *
tl_trace_list_all_arguments (const TlTrace *trace, TlArguments set)
{
  return list_fields (trace, set, append_to_list);
}

static gboolean
take_if_wanted (const TlField *field, gpointer data)
{
  TlField *wanted = data;

  if (wanted->name != NULL ? g_strcmp0 (field->name, wanted->name) != 0 : field->role != wanted->role)
    return FALSE;
  *wanted = *field;
  return TRUE;
}

gboolean
tl_trace_find_argument (const TlTrace *trace, TlArguments set, const char *name, TlRole role, TlField *field)
{
  *field = (TlField){ .name = name, .role = role };
  return visit (trace, set, 0, take_if_wanted, field);
}

static gboolean
names_a_thing (const char *key)
{
  static const char *const endings[] = { "path", "file", "name", "detail", "url", "asset", "package" };
  gsize length = key != NULL ? strlen (key) : 0;

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    if (length >= strlen (endings[i])
        && g_ascii_strcasecmp (key + length - strlen (endings[i]), endings[i]) == 0)
      return TRUE;

  return FALSE;
}

gboolean
tl_trace_find_main_argument (const TlTrace *trace, TlArguments set, TlField *field)
{
  g_autoptr (GArray) fields = tl_trace_list_arguments (trace, set);

  for (guint i = 0; i < fields->len; i++)
    {
      *field = g_array_index (fields, TlField, i);
      if (field->kind == TL_VALUE_NAME)
        *field = (TlField){ field->name, TL_VALUE_TEXT, .text = tl_trace_get_name (trace, field->late_name) };
      if (field->kind == TL_VALUE_TEXT && field->text != NULL
          && (fields->len == 1 || names_a_thing (field->name)))
        return TRUE;
    }

  return tl_trace_find_argument (trace, set, NULL, TL_ROLE_SUMMARY, field) && field->text != NULL;
}

typedef struct
{
  const TlTrace *trace;
  gboolean (*takes) (const char *text, gpointer data);
  gpointer data;
} TextSearch;

static gboolean
has_wanted_text (const TlField *field, gpointer data)
{
  const TextSearch *search = data;
  const char *text = field->kind == TL_VALUE_TEXT   ? field->text
                     : field->kind == TL_VALUE_NAME ? tl_trace_get_name (search->trace, field->late_name)
                                                    : NULL;

  return text != NULL && search->takes (text, search->data);
}

gboolean
tl_trace_find_argument_text (const TlTrace *trace, TlArguments set,
                             gboolean (*takes) (const char *text, gpointer data), gpointer data)
{
  return visit (trace, set, 0, has_wanted_text, &(TextSearch){ trace, takes, data });
}

void
tl_trace_append_arguments (const TlTrace *trace, TlArguments set, GString *out)
{
  g_autoptr (GArray) fields = tl_trace_list_arguments (trace, set);

  for (guint i = 0; i < fields->len; i++)
    {
      g_string_append_printf (out, "%s%s=", i > 0 ? ", " : "", g_array_index (fields, TlField, i).name);
      tl_field_append_value (&g_array_index (fields, TlField, i), trace, out);
    }
}

char *
tl_trace_describe_arguments (const TlTrace *trace, TlArguments set)
{
  TlField summary;
  GString *text;

  if (set == 0)
    return NULL;
  if (tl_trace_find_argument (trace, set, NULL, TL_ROLE_SUMMARY, &summary))
    return g_strdup (summary.text);

  text = g_string_new (NULL);
  tl_trace_append_arguments (trace, set, text);
  return g_string_free (text, text->len == 0);
}
