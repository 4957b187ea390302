/* A cut takes the events that overlap the range on the chosen threads, and then every row that those refer
 * to. */

#include "export/tl-pack-choice.h"

#include "base/system/tl-pages.h"
#include "model/tl-code.h"
#include "model/tl-files.h"
#include "model/tl-frames.h"
#include "model/tl-gpu.h"
#include "model/tl-io-requests.h"
#include "model/tl-links.h"
#include "model/tl-loading.h"
#include "model/tl-memory.h"
#include "model/tl-samples.h"
#include "model/tl-tasks.h"
#include "readers/pack/tl-pack-format.h"

typedef struct
{
  const TlTableInfo *table;
  guint32 id;
} Reference;

/* The tables whose rows are chosen by their times. Frames go with their slices. */
static const TlTableInfo *const event_tables[] = {
  &tl_marks_table,       &tl_logs_table,          &tl_screenshots_table, &tl_file_ops_table,
  &tl_io_requests_table, &tl_load_requests_table, &tl_load_steps_table,  &tl_samples_table,
  &tl_tasks_table,       &tl_swaps_table,         &tl_file_upkeep_table,
};

/* Without a choice, a run leaves out some threads that a packed file must have. */
static gboolean
takes_thread (const TlPackChoice *self, guint32 thread)
{
  return thread == TL_ANY_THREAD || tl_query_takes_all_threads (self->run->query)
         || self->run->threads[thread];
}

static gboolean
is_kept (const TlPackChoice *self, const TlTableInfo *table, guint32 id)
{
  return tl_pack_choice_get_number (self, table, id) != 0;
}

static void
keep (TlPackChoice *self, const TlTableInfo *table, guint32 id)
{
  if (!self->is_cut || tl_table_info_is_none (table, id) || id >= self->run->snapshot->tables[table->id].len
      || is_kept (self, table, id))
    return;
  self->numbers[table->id][id] = 1;
  g_array_append_val (self->unvisited, ((Reference){ table, id }));
}

/* The thread that a row is on, directly or by its context; or TL_ANY_THREAD. A frame is everybody's. */
static guint32
find_thread (const TlSnapshot *snapshot, const TlTableInfo *table, guint32 id)
{
  gconstpointer row = tl_snapshot_get_row (snapshot, table, id);

  if (table == &tl_threads_table)
    return id;
  for (const TlFieldInfo *field = table->fields;
       field->name != NULL && table->id >= (TlTableId) TL_N_FRAME_KINDS; field++)
    if (field->type == TL_TYPE_ROW
        && (g_str_equal (field->name, "thread") || g_str_equal (field->name, "context")))
      return field->target == &tl_threads_table
                 ? tl_field_info_get (field, row)
                 : find_thread (snapshot, field->target, tl_field_info_get (field, row));
  return TL_ANY_THREAD;
}

/* From a row's earliest time to its latest. It is open if its last time is, and has no start if all are. */
static TlRange
find_span (const TlTableInfo *table, gconstpointer row)
{
  TlRange span = { TL_TIME_OPEN, TL_TIME_OPEN };

  for (const TlFieldInfo *field = table->fields; field->name != NULL; field++)
    if (field->type == TL_TYPE_TIME || field->type == TL_TYPE_LATE_TIME)
      {
        span.to = G_STRUCT_MEMBER (TlTime, row, field->offset);
        span.from = MIN (span.from, span.to);
      }
  return span;
}

static void
reach (TlPackChoice *self, TlTime time)
{
  self->earliest = MIN (self->earliest, time);
  self->latest = MAX (self->latest, time);
}

static void
choose_events (TlPackChoice *self, const TlTableInfo *table)
{
  const TlSnapshot *snapshot = self->run->snapshot;

  for (guint32 id = table->has_none_row; id < snapshot->tables[table->id].len; id++)
    {
      TlRange span = find_span (table, tl_snapshot_get_row (snapshot, table, id));

      if (tl_range_overlaps (self->range, span.from, span.to)
          && takes_thread (self, find_thread (snapshot, table, id)))
        keep (self, table, id);
    }
}

gboolean
tl_pack_choice_takes_slice (const TlPackChoice *self, const TlTrackView *track, const TlSlice *slice)
{
  return !self->is_cut || track->thread != TL_ANY_THREAD || track->type->items == NULL
         || takes_thread (self,
                          find_thread (self->run->snapshot, track->type->items, tl_slice_get_item (slice)));
}

/* A slice that ends where the range starts is kept only if it is the parent of a moment there. */
static TlLanePart
find_part (const TlPackChoice *self, const TlLaneView *lane, gboolean has_child_at_start)
{
  TlLanePart part = { tl_lane_view_seek (lane, self->range.from) };
  TlLaneIter iter;

  tl_lane_iter_init (&iter, lane, part.first);
  part.first += !has_child_at_start && tl_lane_iter_get (&iter)->start < self->range.from
                && tl_lane_iter_get (&iter)->end == self->range.from;
  part.end = tl_lane_view_seek (lane, self->range.to);
  part.end += tl_lane_view_get (lane, part.end).start < self->range.to;
  return part;
}

static void
choose_slices (TlPackChoice *self, const TlTrackView *track, const TlLaneView *lane, TlLanePart part)
{
  TlLaneIter iter;

  for (tl_lane_iter_init (&iter, lane, part.first); iter.ordinal < part.end; tl_lane_iter_advance (&iter))
    {
      const TlSlice *slice = tl_lane_iter_get (&iter);

      if (!tl_pack_choice_takes_slice (self, track, slice))
        continue;
      self->n_slices += tl_track_view_has_labels (track);
      reach (self, slice->start);
      if (tl_slice_is_finished (slice))
        reach (self, slice->end);
      if (track->type->items != NULL)
        keep (self, track->type->items, tl_slice_get_item (slice));
    }
}

static void
choose_track (TlPackChoice *self, guint32 index)
{
  const TlTrackView *track = tl_snapshot_get_track (self->run->snapshot, index);
  gboolean has_child_at_start = FALSE;

  if (track->thread != TL_ANY_THREAD ? !takes_thread (self, track->thread)
                                     : track->type->is_work && !tl_query_takes_all_threads (self->run->query))
    return;

  keep (self, &tl_track_infos_table, index);
  self->parts[index] = g_new (TlLanePart, track->n_lanes + 1);
  for (guint i = track->n_lanes; i-- > 0;)
    {
      const TlLaneView *lane = &track->lanes[i];
      TlLanePart part = self->is_cut ? find_part (self, lane, has_child_at_start)
                                     : (TlLanePart){ 0, tl_lane_view_get_size (lane) };

      self->parts[index][i] = part;
      has_child_at_start = lane->depth > 0 && tl_lane_view_get (lane, part.first).end == self->range.from;
      if (self->is_cut)
        choose_slices (self, track, lane, part);
      else if (part.end > 0)
        {
          reach (self, tl_lane_view_get (lane, 0).start);
          reach (self, tl_lane_view_get (lane, part.end - 1).end);
        }
    }
}

static gboolean
keeps_instance (const TlPackChoice *self, TlInstance instance)
{
  guint32 lane, ordinal;

  return instance.track != TL_NO_TRACK && self->parts[instance.track] != NULL
         && instance.start >= self->earliest && instance.start < self->range.to
         && tl_track_view_find (tl_snapshot_get_track (self->run->snapshot, instance.track), instance, &lane,
                                &ordinal)
         && ordinal >= self->parts[instance.track][lane].first
         && ordinal < self->parts[instance.track][lane].end;
}

/* The blocks that are live at any time in the range, and the ticks that give their events their times. */
static void
choose_blocks (TlPackChoice *self)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  guint32 first_event =
      self->is_cut ? tl_snapshot_count_memory_events_before (snapshot, self->range.from) : 0;

  self->n_memory_events = self->is_cut ? tl_snapshot_count_memory_events_before (snapshot, self->range.to)
                                       : snapshot->n_memory_events;
  self->event_numbers = tl_pages_new (guint32, (gsize) self->n_memory_events + 1);
  for (guint32 id = 0; id < snapshot->blocks.len; id++)
    {
      const TlBlock *block = tl_snapshot_get_block (snapshot, id);

      if (block->alloc_event >= self->n_memory_events || block->free_event < first_event
          || !takes_thread (self, tl_snapshot_get_block_context (snapshot, block->context)->thread))
        continue;
      keep (self, &tl_blocks_table, id);
      self->event_numbers[block->alloc_event + 1] = 1;
      if (block->free_event < self->n_memory_events)
        self->event_numbers[block->free_event + 1] = 1;
    }
  for (guint32 event = 0; event < self->n_memory_events; event++)
    self->event_numbers[event + 1] += self->event_numbers[event];

  for (guint32 id = 0; id < snapshot->memory_clock.len; id++)
    {
      const TlMemoryTick *tick = tl_rows_get (snapshot->memory_clock, TlMemoryTick, id);
      gint64 end = id + 1 < snapshot->memory_clock.len
                       ? tl_rows_get (snapshot->memory_clock, TlMemoryTick, id + 1)->first_event
                       : G_MAXINT64;

      if (tl_range_contains (self->range, tick->time)
          || self->event_numbers[MIN (end, self->n_memory_events)]
                 > self->event_numbers[MIN (tick->first_event, self->n_memory_events)])
        keep (self, &tl_memory_clock_table, id);
    }
}

void
tl_pack_choice_copy_row (const TlPackChoice *self, const TlTableInfo *table, guint32 id, gpointer copy)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  TlSource *source = copy;
  TlModule *module = copy;
  TlLabel *label = copy;
  TlBlock *block = copy;

  if (table == &tl_labels_table)
    *label = *tl_trace_get_label (snapshot->trace, id);
  else
    memcpy (copy, tl_snapshot_get_row (snapshot, table, id), table->row_size);

  switch (table->id)
    {
    case TL_TABLE_sources:
      source->environment = NULL;
      source->first = CLAMP (source->first, self->first, self->last);
      source->last = CLAMP (source->last, self->first, self->last);
      break;
    case TL_TABLE_modules:
      module->has_names_in_trace = module->state->status == TL_MODULE_LOADED;
      break;
    case TL_TABLE_labels:
      *label = label->original != NULL ? *label->original : *label;
      label->address = label->has_address ? label->address : TL_NO_ROW;
      break;
    case TL_TABLE_tasks:
      ((TlTask *) copy)->last_edge = 0;
      break;
    case TL_TABLE_task_edges:
      memset (((TlTaskEdge *) copy)->earlier_edges, 0, sizeof ((TlTaskEdge *) copy)->earlier_edges);
      break;
    case TL_TABLE_memory_clock:
      ((TlMemoryTick *) copy)->first_event =
          self->event_numbers[MIN (((TlMemoryTick *) copy)->first_event, self->n_memory_events)];
      break;
    case TL_TABLE_blocks:
      block->alloc_event = self->event_numbers[block->alloc_event];
      if (block->free_event < self->n_memory_events)
        block->free_event = self->event_numbers[block->free_event];
      else
        {
          block->free_event = TL_NEVER_FREED;
          block->free_callstack = 0;
          block->free_thread = tl_snapshot_get_block_context (snapshot, block->context)->thread;
        }
      break;
    default:
      break;
    }
}

/* A reference to a track, or to the first operation on a file, is no reason to keep that. */
static void
keep_what_is_referred_to (TlPackChoice *self)
{
  while (self->unvisited->len > 0)
    {
      Reference next = g_array_index (self->unvisited, Reference, self->unvisited->len - 1);
      const TlTableInfo *layout = tl_pack_get_layout (next.table);
      g_autofree gpointer row = g_malloc (layout->row_size);

      g_array_set_size (self->unvisited, self->unvisited->len - 1);
      tl_pack_choice_copy_row (self, next.table, next.id, row);
      for (const TlFieldInfo *field = layout->fields; field->name != NULL; field++)
        if (field->type == TL_TYPE_ROW && field->target != &tl_track_infos_table
            && field->target != &tl_file_ops_table)
          keep (self, field->target, tl_field_info_get (field, row));
    }
}

/* These rows join two others, and are kept if both are. */
static void
choose_pairs (TlPackChoice *self)
{
  const TlSnapshot *snapshot = self->run->snapshot;

  for (guint32 id = 1; id < snapshot->task_edges.len; id++)
    if (is_kept (self, &tl_tasks_table, tl_rows_get (snapshot->task_edges, TlTaskEdge, id)->before)
        && is_kept (self, &tl_tasks_table, tl_rows_get (snapshot->task_edges, TlTaskEdge, id)->after))
      keep (self, &tl_task_edges_table, id);
  for (guint32 id = 0; id < snapshot->package_imports.len; id++)
    if (is_kept (self, &tl_packages_table,
                 tl_rows_get (snapshot->package_imports, TlPackageImport, id)->importer)
        && is_kept (self, &tl_packages_table,
                    tl_rows_get (snapshot->package_imports, TlPackageImport, id)->imported))
      keep (self, &tl_package_imports_table, id);
  for (guint32 id = 0; id < snapshot->links.len; id++)
    if (keeps_instance (self, tl_rows_get (snapshot->links, TlLink, id)->from)
        && keeps_instance (self, tl_rows_get (snapshot->links, TlLink, id)->to))
      keep (self, &tl_links_table, id);
}

static void
choose_rows (TlPackChoice *self)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  const TlTableInfo *const whole[] = { &tl_sources_table, &tl_modules_table, &tl_sample_events_table };

  for (gsize i = 0; i < G_N_ELEMENTS (whole); i++)
    for (guint32 id = 0; id < snapshot->tables[whole[i]->id].len; id++)
      keep (self, whole[i], id);
  for (guint32 id = 0; id < snapshot->threads.len; id++)
    if (takes_thread (self, id))
      keep (self, &tl_threads_table, id);
  for (guint i = 0; i < snapshot->counters->len; i++)
    keep (self, &tl_names_table, g_array_index (snapshot->counters, TlCounterView, i).name);
  for (gsize i = 0; i < G_N_ELEMENTS (event_tables); i++)
    choose_events (self, event_tables[i]);
  for (guint32 id = 0; id < snapshot->gpu_ops.len; id++)
    if (keeps_instance (self, tl_snapshot_get_gpu_op (snapshot, id)->slice))
      keep (self, &tl_gpu_ops_table, id);

  keep_what_is_referred_to (self);
  choose_pairs (self);
  keep_what_is_referred_to (self);
  for (TlTableId table = 0; table < TL_N_TABLES; table++)
    for (guint32 id = 0; id < snapshot->tables[table].len; id++)
      if (self->numbers[table][id] != 0)
        self->numbers[table][id] = ++self->n_rows[table];
}

void
tl_pack_choice_init (TlPackChoice *self, const TlRun *run)
{
  const TlSnapshot *snapshot = run->snapshot;
  TlRange range = run->when.range, bound = tl_snapshot_bound (snapshot, range);

  /* An end of the range that is outside the trace cuts nothing. */
  range.from = range.from <= snapshot->first ? snapshot->cut.from : range.from;
  range.to = range.to > snapshot->last ? snapshot->cut.to : range.to;
  *self = (TlPackChoice){ run,
                          !tl_range_is_all (range) || !tl_query_takes_all_threads (run->query),
                          range,
                          bound.from,
                          MIN (bound.to, snapshot->last),
                          .parts = g_new0 (TlLanePart *, snapshot->tracks->len),
                          .unvisited = g_array_new (FALSE, FALSE, sizeof (Reference)) };
  self->earliest = self->first;
  self->latest = self->last;
  for (TlTableId id = 0; self->is_cut && id < TL_N_TABLES; id++)
    self->numbers[id] = tl_pages_new (guint32, (gsize) snapshot->tables[id].len + 1);

  for (guint32 i = 0; i < snapshot->tracks->len; i++)
    choose_track (self, i);
  choose_blocks (self);
  if (self->is_cut)
    choose_rows (self);
}

void
tl_pack_choice_clear (TlPackChoice *self)
{
  for (TlTableId id = 0; id < TL_N_TABLES; id++)
    tl_pages_free (self->numbers[id]);
  for (guint i = 0; i < self->run->snapshot->tracks->len; i++)
    g_free (self->parts[i]);
  g_free (self->parts);
  tl_pages_free (self->event_numbers);
  g_array_unref (self->unvisited);
}
