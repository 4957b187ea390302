#include "model/tl-trace.h"

#include <glib/gi18n.h>

#include "model/tl-address-space.h"
#include "model/tl-samples.h"
#include "model/tl-tables.h"

const TlAnomaly tl_impossible_time = { "impossible-time", TL_SEVERITY_DAMAGE,
                                       N_ ("Times that are months from the others were ignored") };

const char *const tl_log_level_names[] = { "NoLogging", "Fatal",   "Error",       "Warning", "Display",
                                           "Log",       "Verbose", "VeryVerbose", NULL };

TlTrace *
tl_trace_new (void)
{
  TlTrace *self = g_atomic_rc_box_new0 (TlTrace);

  self->first = TL_TIME_MAX;
  self->last = TL_TIME_MIN;
  tl_diagnostics_init (&self->diagnostics);
  tl_pool_init (&self->strings);
  tl_pool_init (&self->argument_texts);
  tl_pool_init (&self->metadata_values);
  tl_pool_init (&self->metadata_stacks);
  tl_pool_init (&self->block_contexts);
  tl_pool_init (&self->sample_contexts);
  g_mutex_init (&self->symbols_lock);

  self->properties = g_array_new (FALSE, FALSE, sizeof (TlField));
  self->event_counts = g_array_new (FALSE, FALSE, sizeof (TlEventCount));
  self->threads = g_array_new (FALSE, FALSE, sizeof (TlThread));
  self->sample_events = g_array_new (FALSE, FALSE, sizeof (TlSampleEvent));
  self->sample_lanes = g_ptr_array_new ();
  self->tracks = g_ptr_array_new_with_free_func ((GDestroyNotify) tl_track_free);
  self->counters = g_ptr_array_new_with_free_func ((GDestroyNotify) tl_counter_free);

  for (const TlTableInfo *info = tl_trace_tables; info->row_size != 0; info++)
    {
      tl_trace_get_table (self, info)->row_size = info->row_size;
      if (info->has_none_row)
        tl_vector_append (tl_trace_get_table (self, info));
    }

  return self;
}

static void
trace_clear (gpointer data)
{
  TlTrace *self = data;

  for (const TlTableInfo *info = tl_trace_tables; info->row_size != 0; info++)
    tl_vector_clear (tl_trace_get_table (self, info));

  g_datalist_clear (&self->caches);

  g_array_unref (self->properties);
  g_array_unref (self->event_counts);
  g_array_unref (self->threads);
  g_ptr_array_unref (self->tracks);
  g_ptr_array_unref (self->counters);
  tl_diagnostics_clear (&self->diagnostics);
  tl_pool_clear (&self->strings);
  tl_pool_clear (&self->argument_texts);
  tl_pool_clear (&self->metadata_values);
  tl_pool_clear (&self->metadata_stacks);
  tl_pool_clear (&self->block_contexts);
  tl_pool_clear (&self->sample_contexts);
  g_array_unref (self->sample_events);
  g_ptr_array_unref (self->sample_lanes);
  g_clear_pointer (&self->space_index, tl_address_space_index_free);
  tl_id_map_clear (&self->stack_nodes_by_key);
  tl_id_map_clear (&self->callstacks_by_node);
  g_mutex_clear (&self->symbols_lock);
  tl_arena_clear (&self->symbols_arena);
  tl_arena_clear (&self->arena);
}

TlTrace *
tl_trace_ref (TlTrace *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
tl_trace_unref (TlTrace *self)
{
  g_atomic_rc_box_release_full (self, trace_clear);
}

const char *
tl_trace_intern_span (TlTrace *self, TlCursor text)
{
  gsize size = tl_cursor_left (&text);

  if (!g_utf8_validate_len ((const char *) text.at, size, NULL))
    return tl_trace_take_text (self, g_utf8_make_valid ((const char *) text.at, (gssize) size));
  return tl_pool_get (&self->strings, tl_pool_add (&self->strings, text.at, size));
}

const char *
tl_trace_take_text (TlTrace *self, char *text)
{
  g_autofree char *owned = text;

  return tl_trace_intern (self, owned);
}

void
tl_trace_set_property (TlTrace *self, TlField property)
{
  for (guint i = 0; i < self->properties->len; i++)
    if (g_str_equal (g_array_index (self->properties, TlField, i).name, property.name))
      {
        g_array_index (self->properties, TlField, i) = property;
        return;
      }

  g_array_append_val (self->properties, property);
}

TlName
tl_trace_add_name (TlTrace *self, const char *text)
{
  atomic_init (tl_vector_add (&self->names, TlNameCell), text);
  return self->names.len - 1;
}

void
tl_trace_set_name (TlTrace *self, TlName name, const char *text)
{
  *tl_vector_row (&self->names, TlNameCell, name) = text;
}

const char *
tl_trace_get_name (const TlTrace *self, TlName name)
{
  return *tl_vector_row (&self->names, TlNameCell, name);
}

guint32
tl_trace_add_label (TlTrace *self, const TlLabel *label)
{
  tl_vector_append (&self->labels);
  tl_trace_set_label (self, self->labels.len - 1, label);
  return self->labels.len - 1;
}

void
tl_trace_set_label (TlTrace *self, guint32 id, const TlLabel *label)
{
  *tl_vector_row (&self->labels, TlLabelCell, id) = tl_arena_copy (&self->arena, label, sizeof *label);
}

/* Whichever thread first sees that the address has a new symbol, or has lost it, renames the label. */
static const TlLabel *
follow_symbol (TlTrace *self, TlLabelCell *cell, const TlLabel *label)
{
  const TlSymbol *symbol = tl_address_get_symbol (tl_vector_at (&self->addresses, label->address - 1));
  const TlSourceFrame *frame = symbol != NULL ? &symbol->frames[symbol->n_frames - 1] : NULL;
  const TlLabel *original = label->original != NULL ? label->original : label;
  TlLabel *renamed;

  if (frame == NULL || frame->function == NULL)
    symbol = NULL;
  if (symbol == label->symbol)
    return label;
  if (symbol == NULL)
    {
      *cell = original;
      return original;
    }
  renamed = tl_trace_alloc_for_symbols (self, sizeof *renamed);
  *renamed = (TlLabel){ .name = frame->function,
                        .category = label->category,
                        .file = frame->file,
                        .line = frame->line,
                        .address = label->address,
                        .symbol = symbol,
                        .original = original };
  *cell = renamed;
  return renamed;
}

const TlLabel *
tl_trace_get_label (const TlTrace *self, guint32 id)
{
  TlLabelCell *cell = tl_vector_at (&self->labels, id);
  const TlLabel *label = *cell;

  return G_LIKELY (label->address == 0) ? label : follow_symbol ((TlTrace *) self, cell, label);
}

guint32
tl_trace_add_thread (TlTrace *self, guint64 id)
{
  TlThread thread = { .id = id,
                      .name = tl_trace_take_text (self, g_strdup_printf ("Thread %" G_GUINT64_FORMAT, id)),
                      .group = "" };

  g_array_append_val (self->threads, thread);
  return self->threads->len - 1;
}

TlCounter *
tl_trace_add_counter (TlTrace *self, TlName name, gboolean is_real)
{
  TlCounter *counter = tl_counter_new (name, is_real);

  g_ptr_array_add (self->counters, counter);
  return counter;
}

TlCounter *
tl_trace_add_memory_graph (TlTrace *self, TlName name, TlCounterKind kind)
{
  TlCounter *counter = tl_trace_add_counter (self, name, FALSE);

  counter->kind = kind;
  return counter;
}
