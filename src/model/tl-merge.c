/* Each row of an added recording is copied to the end of the same table. Its description says which of its
 * fields are times to shift, and which are ids to renumber. */

#include "model/tl-merge.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "model/tl-address-space.h"
#include "model/tl-align.h"
#include "model/tl-arguments.h"
#include "model/tl-merge-processes.h"
#include "model/tl-samples.h"

static const TlAnomaly sampled_twice = {
  "sampled-twice", TL_SEVERITY_ADVICE,
  N_ ("An earlier recording samples the same process with the same event. Profiles add the two up, so time "
      "that both cover counts twice")
};

typedef struct
{
  TlTrace *trace;
  const TlSnapshot *other;
  gint64 shift;
  TlText *texts;                     /* by the other's id */
  guint32 bases[TL_N_TABLES];        /* what to add to the other's ids */
  gboolean is_left_out[TL_N_TABLES]; /* see `if_already_filled` */
  guint32 argument_base;
  GCancellable *cancellable;
} Merger;

static void
warn (Merger *self, const TlAnomaly *anomaly)
{
  TlDiagnostics *diagnostics = &self->trace->diagnostics;

  diagnostics->source = self->bases[TL_TABLE_sources];
  tl_diagnostics_add (diagnostics, anomaly, 1);
  diagnostics->source = 0;
}

static guint32
convert_arguments (const Merger *self, TlArguments set)
{
  return set != 0 ? set + self->argument_base : 0;
}

static TlTime
convert_time (const Merger *self, TlTime time)
{
  return time != TL_TIME_OPEN ? time + self->shift : time;
}

static void convert_row (Merger *self, const TlTableInfo *table, gpointer row);

static void
convert_field (Merger *self, const TlFieldInfo *field, gpointer row)
{
  gpointer cell = G_STRUCT_MEMBER_P (row, field->offset);
  TlArena *arena = &self->trace->arena;

  switch (field->type)
    {
    case TL_TYPE_NUMBER:
    case TL_TYPE_BYTES:
    case TL_TYPE_ADDRESS:
    case TL_TYPE_BOOLEAN:
      break;
    case TL_TYPE_TIME:
      *(TlTime *) cell = convert_time (self, *(TlTime *) cell);
      break;
    case TL_TYPE_LATE_TIME:
      *(TlLateTime *) cell = (TlLateTime){ convert_time (self, ((TlLateTime *) cell)->time) };
      break;
    case TL_TYPE_TEXT:
      *(TlText *) cell = self->texts[*(TlText *) cell];
      break;
    case TL_TYPE_ARGUMENTS:
      *(TlArguments *) cell = convert_arguments (self, *(TlArguments *) cell);
      break;
    case TL_TYPE_ROW:
      if (!tl_table_info_is_none (field->target, tl_field_info_get (field, row)))
        tl_field_info_set (field, row, tl_field_info_get (field, row) + self->bases[field->target->id]);
      break;
    case TL_TYPE_STRING:
      *(const char **) cell = tl_trace_intern (self->trace, *(const char **) cell);
      break;
    case TL_TYPE_BLOB:
      *(TlCursor *) cell = tl_cursor (tl_arena_copy (arena, ((TlCursor *) cell)->at, tl_cursor_left (cell)),
                                      tl_cursor_left (cell));
      break;
    case TL_TYPE_RECORD:
      *(gpointer *) cell = tl_arena_copy (arena, *(gpointer *) cell, field->target->row_size);
      convert_row (self, field->target, *(gpointer *) cell);
      break;
    }
}

static void
convert_row (Merger *self, const TlTableInfo *table, gpointer row)
{
  for (const TlFieldInfo *field = table->fields; field->name != NULL; field++)
    convert_field (self, field, row);
}

static void
copy_table (Merger *self, const TlTableInfo *table)
{
  TlVector *rows = &self->trace->tables[table->id];

  for (guint32 i = table->has_none_row; i < self->other->tables[table->id].len; i++)
    {
      guint32 id = tl_trace_add_row (self->trace, table, tl_snapshot_get_row (self->other, table, i));

      g_assert (id == i + self->bases[table->id]);
      convert_row (self, table, tl_vector_at (rows, id));
    }
}

static void
copy_lane (const Merger *self, const TlLaneView *from, TlLane *to, guint32 item_base)
{
  TlLaneIter iter;

  for (tl_lane_iter_init (&iter, from, 0); iter.ordinal < tl_lane_view_get_size (from);
       tl_lane_iter_advance (&iter))
    {
      const TlSlice *slice = tl_lane_iter_get (&iter);

      tl_lane_begin (to, slice->start + self->shift, slice->item + item_base);
      to->open_arguments = convert_arguments (self, tl_lane_view_get_arguments (from, iter.ordinal));
      tl_lane_end (to, slice->end + self->shift);
    }
}

static void
copy_track (Merger *self, guint32 index)
{
  const TlTrackView *view = tl_snapshot_get_track (self->other, index);
  const TlTableInfo *items = view->type->items;
  TlTrack *track = tl_trace_attach_track (self->trace, index + self->bases[TL_TABLE_track_infos]);
  gboolean has_items = items != NULL && !self->is_left_out[items->id];
  TlLane *lane = NULL;

  if (items != NULL && !has_items)
    track->info->type = view->type->without_items;
  g_assert (track->info->type != NULL);

  for (guint i = 0; i < view->n_lanes && !g_cancellable_is_cancelled (self->cancellable); i++)
    {
      lane = view->lanes[i].depth > 0 ? tl_track_get_lane_below (track, lane) : tl_track_add_lane (track);
      if (lane == NULL)
        return;
      copy_lane (self, &view->lanes[i], lane, has_items ? self->bases[items->id] : 0);
    }
}

static void
copy_counters (Merger *self)
{
  g_auto (TlIdMap) taken = { 0 };

  for (guint i = 0; i < self->trace->counters->len; i++)
    tl_id_map_insert (
        &taken,
        (guintptr) tl_trace_get_name (self->trace, ((TlCounter *) self->trace->counters->pdata[i])->name), 1);

  for (guint i = 0; i < self->other->counters->len; i++)
    {
      const TlCounterView *view = &g_array_index (self->other->counters, TlCounterView, i);
      TlCounter *counter =
          tl_trace_add_counter (self->trace, view->name + self->bases[TL_TABLE_names], view->is_real);
      const char *name = tl_trace_get_name (self->trace, counter->name);

      counter->kind = view->kind;
      counter->group = tl_trace_intern (self->trace, view->group);
      if (name != NULL && tl_id_map_lookup (&taken, (guintptr) name) != 0)
        {
          g_autofree char *longer =
              g_strdup_printf ("%s (%s)", name, tl_snapshot_get_source (self->other, 0)->name);

          tl_trace_set_name (self->trace, counter->name, longer);
        }
      for (guint32 row = 0; row < view->values.len; row++)
        {
          TlCounterValue value = *tl_rows_get (view->values, TlCounterValue, row);

          value.time += self->shift;
          tl_counter_append (counter, value);
        }
    }
}

/* The name of an added property starts with that of its recording. */
static void
copy_properties_and_diagnostics (Merger *self)
{
  for (guint i = 0; i < self->other->properties->len; i++)
    {
      TlField property = g_array_index (self->other->properties, TlField, i);

      property.name = tl_trace_take_text (
          self->trace,
          g_strdup_printf ("%s: %s", tl_snapshot_get_source (self->other, 0)->name, property.name));
      if (property.kind == TL_VALUE_TEXT)
        property.text = tl_trace_intern (self->trace, property.text);
      else if (property.kind == TL_VALUE_NAME && property.late_name != 0)
        property.late_name += self->bases[TL_TABLE_names];
      tl_trace_set_property (self->trace, property);
    }

  for (guint i = 0; i < self->other->diagnostics->len; i++)
    {
      TlDiagnostic diagnostic = g_array_index (self->other->diagnostics, TlDiagnostic, i);

      diagnostic.source = self->bases[TL_TABLE_sources];
      tl_trace_copy_diagnostic (self->trace, &diagnostic);
    }
}

/* The copied rows still point to states and symbols in the other trace. */
static void
copy_names_of_addresses (Merger *self)
{
  for (guint32 i = self->bases[TL_TABLE_modules]; i < self->trace->modules.len; i++)
    tl_trace_set_module_state (self->trace, i, tl_vector_row (&self->trace->modules, TlModule, i)->state);

  for (guint32 i = self->bases[TL_TABLE_addresses]; i < self->trace->addresses.len; i++)
    {
      const TlSymbol *symbol = tl_vector_row (&self->trace->addresses, TlAddress, i)->symbol;

      if (symbol != NULL)
        tl_trace_name_address (self->trace, i, symbol, symbol->frames);
    }
}

/* Tables with one warning, such as the blocks and the memory clock, are left out together. */
static void
choose_tables (Merger *self)
{
  for (TlTableId id = 0; id < TL_N_TABLES; id++)
    self->bases[id] = self->trace->tables[id].len - tl_tables[id]->has_none_row;

  for (TlTableId id = 0; id < TL_N_TABLES; id++)
    for (TlTableId sibling = 0; tl_tables[id]->if_already_filled != NULL && sibling < TL_N_TABLES; sibling++)
      if (tl_tables[sibling]->if_already_filled == tl_tables[id]->if_already_filled)
        self->is_left_out[id] |= self->bases[sibling] > 0;
}

/* The processes must have been joined. A format may give no process ids, but on a shared clock one thread id
 * is one thread. */
static gboolean
samples_a_process_again (const Merger *self, gboolean shares_clock)
{
  TlTrace *trace = self->trace;
  g_auto (TlIdMap) earlier = { 0 };

  for (guint32 i = 1; i < trace->sample_contexts.len; i++)
    {
      const TlSampleContext *context = tl_vector_at (&trace->sample_contexts, i);
      const TlThread *thread = tl_trace_edit_thread (trace, context->thread);
      guint64 owner = !shares_clock            ? thread->process
                      : thread->system_id != 0 ? thread->system_id
                                               : thread->id;
      guint64 key =
          owner << 32 | tl_trace_add_text (trace, tl_trace_edit_sample_event (trace, context->event)->name);

      if (owner == 0)
        continue;
      if (i <= self->bases[TL_TABLE_sample_contexts])
        tl_id_map_insert (&earlier, key, TRUE);
      else if (tl_id_map_lookup (&earlier, key) != 0)
        return TRUE;
    }
  return FALSE;
}

static void
merge_one (Merger *self, const TlPlacement *placement)
{
  TlTrace *trace = self->trace;
  const TlTrace *other = self->other->trace;
  tl_autopages TlText *texts = tl_pages_new (TlText, tl_pool_get_n_ids (&other->strings));
  TlSource *source;

  for (TlText text = 1; text < tl_pool_get_n_ids (&other->strings); text++)
    texts[text] = tl_trace_add_text (trace, tl_trace_get_text (other, text));
  self->texts = texts;
  choose_tables (self);
  self->argument_base = tl_trace_merge_arguments (trace, other, texts, self->bases[TL_TABLE_names]);

  copy_properties_and_diagnostics (self);
  if (placement->warning != NULL)
    warn (self, placement->warning);
  for (TlTableId id = 0; id < TL_N_TABLES; id++)
    if (!self->is_left_out[id])
      copy_table (self, tl_tables[id]);
    else if (self->other->tables[id].len > (guint32) tl_tables[id]->has_none_row)
      warn (self, tl_tables[id]->if_already_filled);
  for (guint32 i = 0; i < self->other->tracks->len; i++)
    copy_track (self, i);
  for (guint32 i = self->bases[TL_TABLE_threads]; i < trace->threads.len; i++)
    tl_trace_edit_thread (trace, i)->file_track = tl_trace_edit_thread (trace, i)->sample_track = NULL;
  copy_counters (self);
  copy_names_of_addresses (self);
  if (!self->is_left_out[TL_TABLE_blocks])
    trace->n_memory_events = other->n_memory_events;
  if (other->stack_copies.len > 0)
    tl_trace_index_addresses (trace, self->bases[TL_TABLE_addresses]);

  source = tl_vector_at (&trace->sources, self->bases[TL_TABLE_sources]);
  source->alignment = placement->alignment;
  source->shared_clock = placement->shared_clock;
  tl_trace_join_processes (trace, self->bases[TL_TABLE_processes] + 1);
  if (samples_a_process_again (self, placement->alignment == TL_ALIGNED_BY_CLOCK))
    warn (self, &sampled_twice);
  tl_trace_reach (trace, source->first);
  tl_trace_reach (trace, source->last);
  trace->origin = MIN (trace->origin, source->origin);
}

static gboolean
check_limits (const TlTrace *trace, const TlSnapshot *other, gint64 shift, GError **error)
{
  const char *name = tl_snapshot_get_source (other, 0)->name;
  TlTime first = MIN (other->origin, other->first) + shift, last = MAX (other->origin, other->last) + shift;

  if (trace->threads.len + other->threads.len > TL_MAX_THREADS)
    g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE,
                 _ ("Cannot add “%s”: the recordings have more than 65535 threads together."), name);
  else if (last - first > TL_TIME_REACH || !tl_trace_can_reach (trace, first)
           || !tl_trace_can_reach (trace, last))
    g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE,
                 _ ("Cannot add “%s”: the recordings would span more than 208 days together."), name);
  else
    return TRUE;
  return FALSE;
}

gboolean
tl_trace_merge (TlTrace *trace, const TlAddition *additions, guint n_additions, GCancellable *cancellable,
                GError **error)
{
  /* The snapshot gives the main source its times, which it keeps once others join it. */
  g_autoptr (TlSnapshot) alone = tl_snapshot_new (trace);
  g_autofree TlPlacement *placements = tl_align (trace->source, additions, n_additions);

  for (guint i = 0; i <= n_additions; i++)
    if ((i < n_additions ? additions[i].recording : alone)->sources.len > 1)
      {
        g_set_error_literal (
            error, TL_ERROR, TL_ERROR_UNREADABLE,
            _ ("A file that was packed from several recordings cannot share a timeline with another."));
        return FALSE;
      }

  tl_trace_reach (trace, alone->first);
  trace->diagnostics.position = 0;
  trace->cut = TL_RANGE_ALL;
  for (guint i = 0; i < n_additions; i++)
    {
      Merger merger = { trace, additions[i].recording, placements[i].shift, .cancellable = cancellable };

      if (!check_limits (trace, merger.other, merger.shift, error))
        return FALSE;
      merge_one (&merger, &placements[i]);
      if (!tl_pages_check (error) || g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
    }
  return TRUE;
}
