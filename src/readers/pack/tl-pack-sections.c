/* The sections that are neither rows nor slices. */

#include "config.h"

#include <glib/gi18n.h>

#include "model/tl-arguments.h"
#include "model/tl-code.h"
#include "readers/pack/tl-pack-private.h"

#define MAX_PROPERTIES 10000
#define MAX_DIAGNOSTICS 10000

const TlAnomaly tl_pack_unknown_part = { "unknown-part", TL_SEVERITY_NOTE,
                                         N_ ("Parts that only a later Tracelathe knows were skipped") };

static gboolean
read_span (TlUnpacking *self, TlCursor *section)
{
  TlTrace *trace = self->trace;
  TlTime times[5];

  if (self->has_span)
    return FALSE;

  /* While they are read, the trace includes them all, so that none is too far from another. */
  for (gsize i = 0; i < G_N_ELEMENTS (times); i++)
    {
      times[i] = tl_unzigzag (tl_cursor_leb (section));
      if (!tl_trace_can_reach (trace, times[i]))
        return FALSE;
      tl_trace_reach (trace, times[i]);
    }

  trace->first = times[0];
  trace->last = MAX (times[0], times[1]);
  trace->origin = times[2];
  self->earliest = times[3];
  self->latest = MAX (times[3], times[4]);
  if (tl_pack_take_below (section, 2) != 0)
    trace->cut.from = trace->first;
  if (tl_pack_take_below (section, 2) != 0)
    trace->cut.to = trace->last;
  self->has_span = trace->has_own_origin = TRUE;
  return TRUE;
}

static gboolean
read_texts (TlUnpacking *self, TlCursor *section)
{
  while (tl_cursor_more (section))
    *tl_vector_add (&self->texts, TlText) = tl_trace_add_text (self->trace, tl_cursor_string (section));
  return TRUE;
}

static TlField
take_field (const TlUnpacking *self, TlCursor *section)
{
  TlField field = { tl_pack_take_text (self, section) };

  field.kind = tl_pack_take_below (section, TL_VALUE_TEXT + 1);
  field.role = tl_pack_take_below (section, TL_ROLE_SUMMARY + 1);
  if (field.kind == TL_VALUE_TEXT)
    field.text = tl_pack_take_text (self, section);
  else
    field.integer = tl_unzigzag (tl_cursor_leb (section));

  if (field.role == TL_ROLE_SUMMARY ? field.kind != TL_VALUE_TEXT : field.name == NULL)
    tl_cursor_fail (section);
  return field;
}

static gboolean
read_arguments (TlUnpacking *self, TlCursor *section)
{
  TlPacker packer;

  tl_packer_init (&packer, self->trace);
  while (tl_cursor_more (section))
    {
      for (guint64 n_left = tl_cursor_leb (section); n_left > 0; n_left--)
        {
          TlField field = take_field (self, section);

          if (section->failed)
            return FALSE;
          if (packer.n_fields + 1 == TL_MAX_FIELDS)
            tl_packer_extend (&packer, tl_packer_finish (&packer));
          tl_packer_add_fields (&packer, &field, 1);
        }
      *tl_vector_add (&self->arguments, TlArguments) = tl_packer_finish (&packer);
    }
  return TRUE;
}

static gboolean
read_property (TlUnpacking *self, TlCursor *section)
{
  TlField property = take_field (self, section);

  if (section->failed || property.role == TL_ROLE_SUMMARY || self->trace->properties->len == MAX_PROPERTIES)
    return FALSE;
  tl_trace_set_property (self->trace, property);
  return TRUE;
}

static gboolean
read_diagnostic (TlUnpacking *self, TlCursor *section)
{
  TlAnomaly anomaly = { tl_pack_take_text (self, section) };
  TlDiagnostic diagnostic = { &anomaly };

  anomaly.severity = tl_pack_take_below (section, TL_SEVERITY_DAMAGE + 1);
  anomaly.message = tl_pack_take_text (self, section);
  diagnostic.count = tl_cursor_leb (section);
  diagnostic.first_position = tl_cursor_leb (section);
  diagnostic.subject = tl_pack_take_text (self, section);
  diagnostic.source = tl_pack_take_below (section, self->n_sources);

  /* An empty message would translate to the header of the catalog. */
  if (section->failed || anomaly.kind == NULL || anomaly.message == NULL || *anomaly.message == '\0'
      || self->trace->diagnostics.list->len >= MAX_DIAGNOSTICS)
    return FALSE;
  tl_trace_copy_diagnostic (self->trace, &diagnostic);
  return TRUE;
}

static gboolean
read_module_state (TlUnpacking *self, TlCursor *section)
{
  guint32 module = tl_pack_take_below (section, self->trace->modules.len);
  TlModuleState state = { TL_MODULE_LOADED, tl_pack_take_text (self, section) };

  state.message = tl_pack_take_text (self, section);
  state.is_stripped = tl_pack_take_below (section, 2) != 0;
  if (!section->failed)
    tl_trace_set_module_state (self->trace, module, &state);
  return TRUE;
}

static gboolean
read_symbol (TlUnpacking *self, TlCursor *section)
{
  guint32 address = tl_pack_take_below (section, self->trace->addresses.len);
  TlSymbol symbol = { .outside = tl_pack_take_below (section, 2) != 0 };
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (TlSourceFrame));

  symbol.function_offset = tl_cursor_leb (section);
  symbol.binary = tl_pack_take_text (self, section);
  for (; tl_cursor_more (section) && symbol.n_frames < TL_MAX_FRAMES; symbol.n_frames++)
    {
      TlSourceFrame frame = { tl_pack_take_text (self, section) };

      frame.file = tl_pack_take_text (self, section);
      frame.line = tl_cursor_leb (section);
      frame.declaration_file = tl_pack_take_text (self, section);
      frame.declaration_line = tl_cursor_leb (section);
      frame.checksum = tl_pack_take_text (self, section);
      g_array_append_val (frames, frame);
    }

  if (!section->failed)
    tl_trace_name_address (self->trace, address, &symbol, (const TlSourceFrame *) frames->data);
  return TRUE;
}

static gboolean
read_counter (TlUnpacking *self, TlCursor *section)
{
  TlName name = tl_pack_take_below (section, self->trace->names.len);
  TlCounter *counter = tl_trace_add_counter (self->trace, name, tl_pack_take_below (section, 2) != 0);

  counter->kind = tl_pack_take_below (section, TL_COUNTER_TOTAL + 1);
  counter->group = tl_pack_take_text (self, section);
  return TRUE;
}

/* The values are those of the last counter. */
static gboolean
read_values (TlUnpacking *self, TlCursor *section)
{
  GPtrArray *counters = self->trace->counters;
  TlCounter *counter = counters->len > 0 ? g_ptr_array_index (counters, counters->len - 1) : NULL;
  TlCursor times = tl_cursor_split (section, tl_cursor_leb (section));
  TlCounterValue value = { 0 };

  while (counter != NULL && tl_cursor_more (&times))
    {
      TlTime earliest = counter->values.len > 0
                            ? tl_vector_row (&counter->values, TlCounterValue, counter->values.len - 1)->time
                            : TL_TIME_MIN;

      value.time = (TlTime) ((guint64) value.time + tl_unzigzag (tl_cursor_leb (&times)));
      value.integer = (gint64) ((guint64) value.integer + tl_unzigzag (tl_cursor_leb (section)));
      if (times.failed || section->failed || value.time < earliest
          || !tl_trace_can_reach (self->trace, value.time))
        return FALSE;
      tl_counter_append (counter, value);
    }
  return counter != NULL;
}

static gboolean
read_end (TlUnpacking *self, TlCursor *section)
{
  self->has_ended = TRUE;
  return TRUE;
}

static gboolean
skip_section (TlUnpacking *self, TlCursor *section)
{
  tl_trace_report (self->trace, &tl_pack_unknown_part);
  return TRUE;
}

static TlSectionFunc *
find_reader (const char *name)
{
  static const struct
  {
    const char *name;
    TlSectionFunc *read;
  } readers[] = {
    { TL_PACK_SLICES, tl_pack_read_slices },
    { TL_PACK_SYMBOL, read_symbol },
    { TL_PACK_TEXTS, read_texts },
    { TL_PACK_ARGUMENTS, read_arguments },
    { TL_PACK_ROWS, tl_pack_read_rows },
    { TL_PACK_SPAN, read_span },
    { TL_PACK_PROPERTY, read_property },
    { TL_PACK_DIAGNOSTIC, read_diagnostic },
    { TL_PACK_MODULE_STATE, read_module_state },
    { TL_PACK_COUNTER, read_counter },
    { TL_PACK_VALUES, read_values },
    { TL_PACK_END, read_end },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (readers); i++)
    if (g_str_equal (readers[i].name, name))
      return readers[i].read;
  return skip_section;
}

gboolean
tl_pack_read_chunk (TlUnpacking *self, TlCursor chunk)
{
  while (tl_cursor_more (&chunk) && !self->has_ended)
    {
      TlSectionFunc *read = find_reader (tl_cursor_string (&chunk));
      TlCursor section = tl_cursor_split (&chunk, tl_cursor_leb (&chunk));

      if (chunk.failed || (!self->has_span && read != read_span) || !read (self, &section) || section.failed)
        return FALSE;
    }
  return TRUE;
}
