#include "readers/ctf/worker/tl-ctf-writer.h"

#include "base/system/tl-subprocess.h"

#include <stdio.h>
#include <unistd.h>

#define FLUSH_SIZE (1 << 16)
#define MAX_DEPTH 8
#define MAX_ELEMENTS 256

/* The contexts and the payload. */
#define N_SCOPES 3

typedef struct
{
  guint8 scope;
  guint8 member;
  guint8 type;
  gboolean is_signed;
} Field;

typedef struct
{
  guint32 number;
  guint n_fields;
  guint n_left_out;
  Field fields[TL_CTF_MAX_FIELDS];
} Class;

struct _TlCtfWriter
{
  GString *out;
  gsize message_start;
  GHashTable *classes;
  const bt_trace *described;
  guint64 n_shortened;
};

static void
put_number (TlCtfWriter *self, guint64 number, gsize size)
{
  number = GUINT64_TO_LE (number);
  g_string_append_len (self->out, (const char *) &number, (gssize) size);
}

static void
put_text (TlCtfWriter *self, const char *text)
{
  g_string_append_c (g_string_append (self->out, text != NULL ? text : ""), '\0');
}

static void
begin_message (TlCtfWriter *self, TlCtfMessage type)
{
  self->message_start = self->out->len;
  put_number (self, (guint64) type << 32, 5);
}

static void
end_message (TlCtfWriter *self, gboolean flushes)
{
  guint32 size = GUINT32_TO_LE (self->out->len - self->message_start - sizeof size);

  memcpy (self->out->str + self->message_start, &size, sizeof size);
  if (!flushes && self->out->len < FLUSH_SIZE)
    return;
  tl_subprocess_begin_step ();
  if (fwrite (self->out->str, 1, self->out->len, stdout) != self->out->len || fflush (stdout) != 0)
    _exit (1);
  g_string_truncate (self->out, 0);
}

static gboolean
is_a (const bt_field *field, bt_field_class_type type)
{
  return bt_field_class_type_is (bt_field_get_class_type (field), type);
}

static void append_field (TlCtfWriter *self, const bt_field *field, guint depth);

/* Bytes, such as a build id's, are spelled in hex. */
static void
append_array (TlCtfWriter *self, const bt_field *array, guint depth)
{
  GString *out = self->out;
  const bt_field_class *element =
      bt_field_class_array_borrow_element_field_class_const (bt_field_borrow_class_const (array));
  gboolean has_bytes = bt_field_class_get_type (element) == BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER
                       && bt_field_class_integer_get_field_value_range (element) == 8;

  self->n_shortened += bt_field_array_get_length (array) > MAX_ELEMENTS;
  for (guint64 i = 0; i < MIN (bt_field_array_get_length (array), MAX_ELEMENTS); i++)
    if (has_bytes)
      g_string_append_printf (out, "%02x",
                              (guint) bt_field_integer_unsigned_get_value (
                                  bt_field_array_borrow_element_field_by_index_const (array, i)));
    else
      {
        g_string_append (out, i > 0 ? " " : "");
        append_field (self, bt_field_array_borrow_element_field_by_index_const (array, i), depth + 1);
      }
}

static void
append_field (TlCtfWriter *self, const bt_field *field, guint depth)
{
  char real[G_ASCII_DTOSTR_BUF_SIZE];
  GString *out = self->out;

  self->n_shortened += depth == MAX_DEPTH;
  if (field == NULL || depth == MAX_DEPTH)
    return;
  if (is_a (field, BT_FIELD_CLASS_TYPE_STRING))
    g_string_append (out, bt_field_string_get_value (field));
  else if (is_a (field, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
    g_string_append_printf (out, "%" G_GUINT64_FORMAT, bt_field_integer_unsigned_get_value (field));
  else if (is_a (field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
    g_string_append_printf (out, "%" G_GINT64_FORMAT, bt_field_integer_signed_get_value (field));
  else if (is_a (field, BT_FIELD_CLASS_TYPE_BOOL))
    g_string_append (out, bt_field_bool_get_value (field) ? "true" : "false");
  else if (is_a (field, BT_FIELD_CLASS_TYPE_REAL))
    g_string_append (out, g_ascii_dtostr (real, sizeof real,
                                          is_a (field, BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL)
                                              ? bt_field_real_single_precision_get_value (field)
                                              : bt_field_real_double_precision_get_value (field)));
  else if (is_a (field, BT_FIELD_CLASS_TYPE_ARRAY))
    append_array (self, field, depth);
  else if (is_a (field, BT_FIELD_CLASS_TYPE_VARIANT))
    append_field (self, bt_field_variant_borrow_selected_option_field_const (field), depth + 1);
  else if (is_a (field, BT_FIELD_CLASS_TYPE_OPTION))
    append_field (self, bt_field_option_borrow_field_const (field), depth + 1);
  else if (is_a (field, BT_FIELD_CLASS_TYPE_STRUCTURE))
    for (guint64 i = 0; i < bt_field_class_structure_get_member_count (bt_field_borrow_class_const (field));
         i++)
      {
        g_string_append (out, i > 0 ? " " : "");
        append_field (self, bt_field_structure_borrow_member_field_by_index_const (field, i), depth + 1);
      }
}

static void
describe_trace (TlCtfWriter *self, const bt_trace *trace)
{
  for (guint64 i = 0; trace != self->described && i < bt_trace_get_environment_entry_count (trace); i++)
    {
      const bt_value *value;
      const char *name;

      bt_trace_borrow_environment_entry_by_index_const (trace, i, &name, &value);
      begin_message (self, TL_CTF_ENVIRONMENT);
      put_text (self, name);
      if (bt_value_is_signed_integer (value))
        g_string_append_printf (self->out, "%" G_GINT64_FORMAT, bt_value_integer_signed_get (value));
      put_text (self, bt_value_is_string (value) ? bt_value_string_get (value) : "");
      end_message (self, FALSE);
    }
  self->described = trace;
}

static Class *
describe_class (TlCtfWriter *self, const bt_event *event, const bt_field *const *scopes)
{
  const bt_event_class *original = bt_event_borrow_class_const (event);
  Class *class = g_new0 (Class, 1);

  describe_trace (self, bt_stream_borrow_trace_const (bt_event_borrow_stream_const (event)));
  begin_message (self, TL_CTF_CLASS);
  put_text (self, bt_event_class_get_name (original));
  for (guint scope = 0; scope < N_SCOPES; scope++)
    {
      const bt_field_class *structure =
          scopes[scope] != NULL ? bt_field_borrow_class_const (scopes[scope]) : NULL;
      guint64 n_members = structure != NULL ? bt_field_class_structure_get_member_count (structure) : 0;
      guint n_taken = MIN (n_members, TL_CTF_MAX_FIELDS - class->n_fields);

      class->n_left_out += n_members - n_taken;
      for (guint i = 0; i < n_taken; i++)
        {
          const bt_field *field = bt_field_structure_borrow_member_field_by_index_const (scopes[scope], i);
          TlCtfType type =
              !is_a (field, BT_FIELD_CLASS_TYPE_INTEGER) ? TL_CTF_TEXT
              : bt_field_class_integer_get_preferred_display_base (bt_field_borrow_class_const (field)) == 16
                  ? TL_CTF_ADDRESS
                  : TL_CTF_INTEGER;

          class->fields[class->n_fields++] =
              (Field){ scope, i, type, is_a (field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER) };
          put_number (self, type, 1);
          put_text (self, bt_field_class_structure_member_get_name (
                              bt_field_class_structure_borrow_member_by_index_const (structure, i)));
        }
    }
  end_message (self, FALSE);

  class->number = g_hash_table_size (self->classes);
  bt_event_class_get_ref (original);
  g_hash_table_insert (self->classes, (gpointer) original, class);
  return class;
}

static void
write_event (TlCtfWriter *self, const bt_message *message)
{
  const bt_event *event = bt_message_event_borrow_event_const (message);
  const bt_field *scopes[N_SCOPES] = { bt_event_borrow_common_context_field_const (event),
                                       bt_event_borrow_specific_context_field_const (event),
                                       bt_event_borrow_payload_field_const (event) };
  const bt_clock_snapshot *clock =
      bt_message_event_borrow_stream_class_default_clock_class_const (message) != NULL
          ? bt_message_event_borrow_default_clock_snapshot_const (message)
          : NULL;
  const Class *class = g_hash_table_lookup (self->classes, bt_event_borrow_class_const (event));
  int64_t time = 0;

  if (class == NULL)
    class = describe_class (self, event, scopes);
  if (clock != NULL
      && bt_clock_snapshot_get_ns_from_origin (clock, &time)
             != BT_CLOCK_SNAPSHOT_GET_NS_FROM_ORIGIN_STATUS_OK)
    {
      bt_current_thread_clear_error ();
      time = G_MININT64;
    }

  self->n_shortened += class->n_left_out;
  begin_message (self, TL_CTF_EVENT);
  put_number (self, class->number, 4);
  put_number (self, time, 8);
  put_number (self, clock != NULL ? bt_clock_snapshot_get_value (clock) : 0, 8);
  for (const Field *spec = class->fields; spec < class->fields + class->n_fields; spec++)
    {
      const bt_field *field =
          bt_field_structure_borrow_member_field_by_index_const (scopes[spec->scope], spec->member);

      if (spec->type != TL_CTF_TEXT)
        put_number (self,
                    spec->is_signed ? (guint64) bt_field_integer_signed_get_value (field)
                                    : bt_field_integer_unsigned_get_value (field),
                    8);
      else
        {
          append_field (self, field, 0);
          put_text (self, "");
        }
    }
  end_message (self, FALSE);
}

TlCtfWriter *
tl_ctf_writer_new (void)
{
  return g_memdup2 (&(TlCtfWriter){ g_string_new (NULL), .classes = g_hash_table_new (NULL, NULL) },
                    sizeof (TlCtfWriter));
}

void
tl_ctf_writer_count (TlCtfWriter *self, TlCtfMessage type, guint64 count)
{
  begin_message (self, type);
  put_number (self, count, 8);
  end_message (self, FALSE);
}

void
tl_ctf_writer_add (TlCtfWriter *self, const bt_message *message)
{
  uint64_t count;

  if (bt_message_get_type (message) == BT_MESSAGE_TYPE_EVENT)
    write_event (self, message);
  else if (bt_message_get_type (message) == BT_MESSAGE_TYPE_DISCARDED_EVENTS)
    tl_ctf_writer_count (
        self, TL_CTF_DISCARDED,
        bt_message_discarded_events_get_count (message, &count) == BT_PROPERTY_AVAILABILITY_AVAILABLE ? count
                                                                                                      : 1);
  else if (bt_message_get_type (message) == BT_MESSAGE_TYPE_DISCARDED_PACKETS)
    tl_ctf_writer_count (
        self, TL_CTF_OVERWRITTEN,
        bt_message_discarded_packets_get_count (message, &count) == BT_PROPERTY_AVAILABILITY_AVAILABLE ? count
                                                                                                       : 1);
}

void
tl_ctf_writer_finish (TlCtfWriter *self, const char *failure)
{
  tl_ctf_writer_count (self, TL_CTF_SHORTENED, self->n_shortened);
  begin_message (self, failure != NULL ? TL_CTF_FAILURE : TL_CTF_DONE);
  put_text (self, failure);
  end_message (self, TRUE);
}
