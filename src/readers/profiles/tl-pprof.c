/* pprof's profile.proto, which Go and many other profilers write. Its parts refer to each other and come in
 * any order, so they are all kept until the file ends. */

#include "config.h"

#include <glib/gi18n.h>

#include "readers/profiles/tl-profiles.h"
#include "readers/profiles/tl-stack-sums.h"
#include "readers/tl-named-code.h"

#define MAX_SAMPLE_TYPES 256

enum
{
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE,
  PROFILE_MAPPING,
  PROFILE_LOCATION,
  PROFILE_FUNCTION,
  PROFILE_STRING,
  PROFILE_START = 9,
  PROFILE_DURATION,
  PROFILE_PERIOD_TYPE,
  PROFILE_PERIOD,
  PROFILE_COMMENT,
  N_PROFILE_FIELDS = 16
};

enum
{
  TYPE_NAME = 1,
  TYPE_UNIT,
  N_TYPE_FIELDS
};
enum
{
  SAMPLE_LOCATION = 1,
  SAMPLE_VALUE,
  SAMPLE_LABEL
};
enum
{
  MAPPING_ID = 1,
  MAPPING_START,
  MAPPING_LIMIT,
  MAPPING_OFFSET,
  MAPPING_PATH,
  MAPPING_BUILD_ID,
  N_MAPPING_FIELDS
};
enum
{
  LOCATION_ID = 1,
  LOCATION_MAPPING,
  LOCATION_ADDRESS,
  LOCATION_LINE,
  N_LOCATION_FIELDS
};
enum
{
  LINE_FUNCTION = 1,
  LINE_NUMBER,
  N_LINE_FIELDS
};
enum
{
  FUNCTION_ID = 1,
  FUNCTION_NAME,
  FUNCTION_LINKER_NAME,
  FUNCTION_FILE,
  N_FUNCTION_FIELDS
};

static const TlAnomaly bad_record = {
  "bad-record", TL_SEVERITY_DAMAGE,
  N_ ("Records of the profile are malformed, or refer to parts that it does not have")
};
static const TlAnomaly unread_labels = { "unread-labels", TL_SEVERITY_NOTE,
                                         N_ ("Samples have labels, which are not read") };

typedef struct
{
  guint32 module;
  guint64 bias; /* what to take from an address to get its offset in the file */
} Mapping;

typedef struct
{
  TlTrace *trace;
  TlNamedCode code;
  TlArena arena;
  TlVector parts[N_PROFILE_FIELDS]; /* TlCursor, by the number of their field */
  guint64 numbers[N_PROFILE_FIELDS];
  TlVector mappings, functions; /* Mapping and TlSourceFrame */
  TlIdMap mappings_by_id, functions_by_id;
  TlIdMap modules;   /* by path and build id, to the row plus one */
  TlIdMap addresses; /* by location, to the row plus one */
  guint64 scales[MAX_SAMPLE_TYPES];
} Pprof;

static void
pprof_clear (Pprof *self)
{
  TlIdMap *maps[] = { &self->mappings_by_id, &self->functions_by_id, &self->modules, &self->addresses };

  for (gsize i = 0; i < G_N_ELEMENTS (maps); i++)
    tl_id_map_clear (maps[i]);
  for (guint i = 0; i < N_PROFILE_FIELDS; i++)
    tl_vector_clear (&self->parts[i]);
  tl_vector_clear (&self->mappings);
  tl_vector_clear (&self->functions);
  tl_arena_clear (&self->arena);
  tl_named_code_clear (&self->code);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pprof, pprof_clear)

/* Empty text is 0. */
static TlText
get_text (Pprof *self, guint64 index)
{
  const TlVector *strings = &self->parts[PROFILE_STRING];
  const TlCursor *text = index < strings->len ? tl_vector_at (strings, index) : NULL;

  tl_diagnostics_add (&self->trace->diagnostics, &bad_record, text == NULL);
  return text != NULL && tl_cursor_more (text) ? tl_trace_add_text_span (self->trace, *text) : 0;
}

static const char *
get_string (Pprof *self, guint64 index)
{
  return tl_trace_get_text (self->trace, get_text (self, index));
}

static void
parse (Pprof *self, TlCursor message, TlProtoField *fields, guint n_fields)
{
  if (!tl_proto_read (message, fields, n_fields))
    tl_trace_report (self->trace, &bad_record);
}

static guint64
get_nanoseconds (const char *unit)
{
  static const char *const units[] = { "nanoseconds", "microseconds", "milliseconds", "seconds" };
  guint64 scale = 1;

  for (gsize i = 0; i < G_N_ELEMENTS (units); i++, scale *= 1000)
    if (g_strcmp0 (unit, units[i]) == 0)
      return scale;
  return 0;
}

static void
read_sample_type (Pprof *self, TlCursor message)
{
  const TlVector *period_types = &self->parts[PROFILE_PERIOD_TYPE];
  TlProtoField fields[N_TYPE_FIELDS], period[N_TYPE_FIELDS];
  TlSampleEvent event = { 0 };
  const char *unit;
  guint64 scale;

  if (self->trace->sample_events.len == MAX_SAMPLE_TYPES)
    {
      tl_trace_report (self->trace, &bad_record);
      return;
    }

  parse (self, message, fields, N_TYPE_FIELDS);
  parse (self, period_types->len > 0 ? *tl_vector_row (period_types, TlCursor, 0) : tl_cursor (NULL, 0),
         period, N_TYPE_FIELDS);
  unit = get_string (self, fields[TYPE_UNIT].value);
  scale = get_nanoseconds (unit);

  event.name = get_string (self, fields[TYPE_NAME].value);
  event.name = event.name != NULL ? event.name : "value";
  event.weighs_time = scale != 0;
  event.weighs_bytes = g_strcmp0 (unit, "bytes") == 0;
  if (g_str_equal (event.name, "samples"))
    event.weight_per_sample = 1;
  else if (event.weighs_time && get_string (self, period[TYPE_NAME].value) == event.name)
    event.weight_per_sample =
        self->numbers[PROFILE_PERIOD] * get_nanoseconds (get_string (self, period[TYPE_UNIT].value));

  self->scales[tl_trace_add_row (self->trace, &tl_sample_events_table, &event)] = MAX (scale, 1);
}

/* The mappings of one file are one module. */
static void
read_mapping (Pprof *self, TlCursor message)
{
  TlProtoField fields[N_MAPPING_FIELDS];
  TlText path, build_id;
  guint64 key, start;

  parse (self, message, fields, N_MAPPING_FIELDS);
  path = get_text (self, fields[MAPPING_PATH].value);
  build_id = get_text (self, fields[MAPPING_BUILD_ID].value);
  start = fields[MAPPING_START].value;
  if ((key = (guint64) path << 32 | build_id) == 0)
    return;

  if (tl_id_map_lookup (&self->modules, key) == 0)
    {
      const char *identity = tl_trace_get_text (self->trace, build_id);
      TlModule module = {
        .name = path != 0 ? tl_trace_get_text (self->trace, path) : identity,
        .base = start,
        .size = MAX (fields[MAPPING_LIMIT].value, start) - start,
        .kind = TL_IMAGE_ELF,
        .identity = identity != NULL && identity[strspn (identity, "0123456789abcdefABCDEF")] == '\0'
                        ? identity
                        : NULL,
        .offsets = TL_OFFSETS_IN_FILE,
        .has_names_in_trace = self->parts[PROFILE_FUNCTION].len > 0,
      };

      tl_id_map_insert (&self->modules, key, tl_trace_add_module (self->trace, &module) + 1);
    }

  *(Mapping *) tl_vector_find_or_add (&self->mappings, &self->mappings_by_id, fields[MAPPING_ID].value,
                                      NULL) =
      (Mapping){ tl_id_map_lookup (&self->modules, key) - 1, start - fields[MAPPING_OFFSET].value };
}

static void
read_function (Pprof *self, TlCursor message)
{
  TlProtoField fields[N_FUNCTION_FIELDS];
  const char *name;

  parse (self, message, fields, N_FUNCTION_FIELDS);
  name = get_string (self, fields[FUNCTION_NAME].value);
  *(TlSourceFrame *) tl_vector_find_or_add (&self->functions, &self->functions_by_id,
                                            fields[FUNCTION_ID].value, NULL) =
      (TlSourceFrame){ name != NULL ? name : get_string (self, fields[FUNCTION_LINKER_NAME].value),
                       get_string (self, fields[FUNCTION_FILE].value) };
}

static GArray *
list_frames (Pprof *self, TlCursor location)
{
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (TlSourceFrame));

  for (TlProtoField field; frames->len < TL_MAX_FRAMES && tl_proto_next (&location, &field);)
    if (field.number == LOCATION_LINE)
      {
        TlProtoField line[N_LINE_FIELDS];
        const TlSourceFrame *function;

        parse (self, field.bytes, line, N_LINE_FIELDS);
        function = tl_vector_find (&self->functions, &self->functions_by_id, line[LINE_FUNCTION].value);
        if (function != NULL && function->function != NULL)
          g_array_append_val (
              frames, ((TlSourceFrame){ function->function, function->file, line[LINE_NUMBER].value }));
      }

  return frames;
}

/* A location without lines is left to the resolver. A caller's address already lies inside its call. */
static void
read_location (Pprof *self, TlCursor message)
{
  g_autoptr (GArray) frames = list_frames (self, message);
  TlProtoField fields[N_LOCATION_FIELDS];
  const Mapping *found;
  Mapping mapping;
  guint64 offset;

  parse (self, message, fields, N_LOCATION_FIELDS);
  found = tl_vector_find (&self->mappings, &self->mappings_by_id, fields[LOCATION_MAPPING].value);
  mapping = found != NULL ? *found : (Mapping){ TL_NO_MODULE };
  offset = fields[LOCATION_ADDRESS].value != 0 ? fields[LOCATION_ADDRESS].value - mapping.bias : 0;
  tl_id_map_insert (&self->addresses, fields[LOCATION_ID].value,
                    1
                        + (frames->len > 0
                               ? tl_named_code_get_address (&self->code, mapping.module, offset,
                                                            (TlSourceFrame *) frames->data, frames->len)
                               : tl_trace_add_address (self->trace, mapping.module, offset, FALSE)));
}

static void
read_sample (Pprof *self, TlCursor message)
{
  g_autoptr (GArray) addresses = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint64 values[MAX_SAMPLE_TYPES];
  gboolean has_labels = FALSE, is_whole = TRUE;
  guint n_values = 0;
  guint32 stack;

  for (TlProtoField field; tl_proto_next (&message, &field);)
    {
      has_labels |= field.number == SAMPLE_LABEL;
      while (field.number == SAMPLE_VALUE && tl_cursor_more (&field.bytes)
             && n_values < self->trace->sample_events.len)
        values[n_values++] = tl_cursor_leb (&field.bytes);
      while (field.number == SAMPLE_LOCATION && tl_cursor_more (&field.bytes))
        {
          guint32 address = tl_id_map_lookup (&self->addresses, tl_cursor_leb (&field.bytes)) - 1;

          is_whole &= address != TL_NO_ROW;
          if (address != TL_NO_ROW)
            g_array_append_val (addresses, address);
        }
    }

  tl_diagnostics_add (&self->trace->diagnostics, &unread_labels, has_labels);
  tl_diagnostics_add (&self->trace->diagnostics, &bad_record,
                      !is_whole || message.failed || n_values < self->trace->sample_events.len);
  stack = tl_trace_add_stack (self->trace, addresses);
  for (guint i = 0; i < n_values; i++)
    tl_stack_sums_add (self->trace, i, stack,
                       values[i] <= G_MAXUINT64 / self->scales[i] ? values[i] * self->scales[i]
                                                                  : G_MAXUINT64);
}

static void
read_parts (Pprof *self, GCancellable *cancellable)
{
  static const struct
  {
    guint number;
    void (*read) (Pprof *self, TlCursor message);
  } kinds[] = { { PROFILE_SAMPLE_TYPE, read_sample_type },
                { PROFILE_MAPPING, read_mapping },
                { PROFILE_FUNCTION, read_function },
                { PROFILE_LOCATION, read_location },
                { PROFILE_SAMPLE, read_sample } };

  self->trace->diagnostics.position = 0;
  for (gsize kind = 0; kind < G_N_ELEMENTS (kinds); kind++)
    for (guint32 i = 0; i < self->parts[kinds[kind].number].len && !g_cancellable_is_cancelled (cancellable);
         i++)
      kinds[kind].read (self, *tl_vector_row (&self->parts[kinds[kind].number], TlCursor, i));

  tl_trace_get_event_count (self->trace, "Sample")->count = self->parts[PROFILE_SAMPLE].len;
  if (self->numbers[PROFILE_DURATION] != 0)
    tl_trace_set_property (self->trace, (TlField){ "DurationNs", TL_VALUE_UNSIGNED,
                                                   .natural = self->numbers[PROFILE_DURATION] });
  if (self->numbers[PROFILE_PERIOD] != 0)
    tl_trace_set_property (
        self->trace, (TlField){ "Period", TL_VALUE_UNSIGNED, .natural = self->numbers[PROFILE_PERIOD] });
}

static gboolean
read_pprof (TlReading *reading, GError **error)
{
  g_auto (Pprof) self = { reading->trace, .mappings = TL_VECTOR_INIT (Mapping),
                          .functions = TL_VECTOR_INIT (TlSourceFrame) };
  g_auto (TlFeed) feed = tl_feed_make (reading);

  tl_named_code_init (&self.code, self.trace);
  for (guint i = 0; i < N_PROFILE_FIELDS; i++)
    self.parts[i] = TL_VECTOR_INIT (TlCursor);

  for (TlProtoField field; tl_feed_take_field (&feed, &field);)
    if (field.number < N_PROFILE_FIELDS && field.type == TL_WIRE_BYTES)
      *tl_vector_add (&self.parts[field.number], TlCursor) =
          tl_cursor (tl_arena_copy (&self.arena, field.bytes.at, field.value), field.value);
    else if (field.number < N_PROFILE_FIELDS)
      self.numbers[field.number] = field.value;

  if (!tl_feed_finish (&feed, error))
    return FALSE;
  if (self.parts[PROFILE_STRING].len == 0 || tl_cursor_more (tl_vector_at (&self.parts[PROFILE_STRING], 0)))
    return tl_reading_refuse_empty (reading, _ ("it starts as a pprof profile, but has no table of strings"),
                                    error);

  tl_stack_sums_begin (self.trace);
  read_parts (&self, reading->cancellable);
  return !g_cancellable_set_error_if_cancelled (reading->cancellable, error)
         && tl_stack_sums_finish (&feed, error);
}

static gboolean
is_value_type (TlCursor message)
{
  for (TlProtoField field; tl_proto_next (&message, &field);)
    if (field.type != TL_WIRE_VARINT || field.number > N_TYPE_FIELDS)
      return FALSE;
  return !message.failed;
}

static gboolean
is_plausible (const TlProtoField *field)
{
  if (field->number == PROFILE_SAMPLE_TYPE || field->number == PROFILE_PERIOD_TYPE)
    return field->type == TL_WIRE_BYTES && is_value_type (field->bytes);
  if (field->number < PROFILE_STRING)
    return field->type == TL_WIRE_BYTES && tl_proto_read (field->bytes, NULL, 0);
  if (field->number == PROFILE_STRING || (field->number == PROFILE_COMMENT && field->type == TL_WIRE_BYTES))
    return field->type == TL_WIRE_BYTES;
  return field->number < N_PROFILE_FIELDS && field->type == TL_WIRE_VARINT;
}

/* There is no magic number. Text can pass for numbers and strings, but hardly for a message or an empty
 * string. */
static gboolean
recognise (TlCursor head)
{
  guint n_telling = 0;

  for (TlProtoField field; tl_proto_next (&head, &field);)
    {
      if (!is_plausible (&field))
        return FALSE;
      if (field.type == TL_WIRE_BYTES)
        n_telling += field.number == PROFILE_STRING && field.value == 0
                         ? 2
                         : field.number != PROFILE_STRING || n_telling > 0;
    }

  return n_telling >= 3;
}

const TlReader tl_pprof_reader = {
  .name = "pprof", .recognise = recognise, .yields_in_folder = TRUE, .read = read_pprof
};
