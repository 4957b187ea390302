#include "model/tl-snapshot.h"

#include "model/tl-tables.h"

static void
view_tracks (TlSnapshot *self)
{
  self->tracks = g_array_new (FALSE, FALSE, sizeof (TlTrackView));
  self->thread_tracks = tl_arena_new (&self->arena, TlThreadTracks, self->threads->len);

  for (guint i = 0; i < self->trace->tracks->len; i++)
    {
      TlTrackView view = tl_track_view (g_ptr_array_index (self->trace->tracks, i), self->last, &self->arena);

      g_array_append_val (self->tracks, view);
      if (view.kind == TL_TRACK_THREAD)
        self->thread_tracks[view.owner].scopes = i + 1;
      else if (view.kind == TL_TRACK_CUSTOM && tl_snapshot_get_track_thread (self, &view) != TL_ANY_THREAD)
        self->thread_tracks[tl_snapshot_get_track_thread (self, &view)].overlapping = i + 1;
      else if (view.kind == TL_TRACK_SAMPLES)
        self->thread_tracks[view.owner].samples = i + 1;
      else if (view.kind == TL_TRACK_FILES)
        self->thread_tracks[view.owner].files = i + 1;
      else if (view.kind == TL_TRACK_GAPS && view.owner != TL_ANY_THREAD && view.n_lanes > 0)
        self->thread_tracks[view.owner].gaps = i + 1;
      if (tl_track_view_has_labels (&view))
        self->n_slices += view.n_slices;
    }
}

static void
view_counters (TlSnapshot *self)
{
  self->counters = g_array_new (FALSE, FALSE, sizeof (TlCounterView));

  for (guint i = 0; i < self->trace->counters->len; i++)
    {
      TlCounterView view = tl_counter_view (g_ptr_array_index (self->trace->counters, i));

      if (view.values.len == 0)
        continue;
      g_array_append_val (self->counters, view);
      self->n_memory_graphs += view.kind != TL_COUNTER_PLAIN;
    }
}

TlSnapshot *
tl_snapshot_new (TlTrace *trace)
{
  TlSnapshot *self = g_atomic_rc_box_new0 (TlSnapshot);
  gboolean has_times = trace->first <= trace->last;

  self->trace = tl_trace_ref (trace);
  self->traits = trace->traits;
  self->is_complete = trace->is_complete;
  self->serial = ++trace->n_snapshots;
  self->origin = trace->origin;
  self->first = has_times ? trace->first : trace->origin;
  self->last = has_times ? trace->last : trace->origin;

  self->diagnostics = g_array_copy (trace->diagnostics.list);
  self->properties = g_array_copy (trace->properties);
  self->event_counts = g_array_copy (trace->event_counts);
  self->sample_events = g_array_copy (trace->sample_events);
  self->threads = g_array_copy (trace->threads);
  view_tracks (self);
  view_counters (self);

  for (const TlTableInfo *info = tl_trace_tables; info->row_size != 0; info++)
    if (info->snapshot_offset != TL_NOT_IN_SNAPSHOT)
      G_STRUCT_MEMBER (TlRows, self, info->snapshot_offset) =
          tl_vector_get_rows (tl_trace_get_table (trace, info));

  for (guint i = 0; i < self->event_counts->len; i++)
    self->n_events += g_array_index (self->event_counts, TlEventCount, i).count;
  self->n_labels = trace->labels.len;
  self->n_metadata_values = tl_pool_get_n_ids (&trace->metadata_values);
  self->n_metadata_stacks = tl_pool_get_n_ids (&trace->metadata_stacks);
  self->n_block_contexts = tl_pool_get_n_ids (&trace->block_contexts);
  self->n_sample_contexts = tl_pool_get_n_ids (&trace->sample_contexts);
  self->n_memory_events = trace->n_memory_events;

  return self;
}

static void
snapshot_clear (gpointer data)
{
  TlSnapshot *self = data;

  g_array_unref (self->diagnostics);
  g_array_unref (self->properties);
  g_array_unref (self->event_counts);
  g_array_unref (self->sample_events);
  g_array_unref (self->threads);
  g_array_unref (self->tracks);
  g_array_unref (self->counters);
  tl_arena_clear (&self->arena);
  tl_trace_unref (self->trace);
}

TlSnapshot *
tl_snapshot_ref (TlSnapshot *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
tl_snapshot_unref (TlSnapshot *self)
{
  g_atomic_rc_box_release_full (self, snapshot_clear);
}

guint32
tl_snapshot_count_frames (const TlSnapshot *self, TlRange range, guint32 *first)
{
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (self);
  guint32 end = tl_rows_count_below (self->frames[kind], offsetof (TlFrame, start), range.to);

  *first = tl_rows_count_below (self->frames[kind], offsetof (TlFrame, start), range.from);
  while (end > *first && tl_snapshot_get_frame_span (self, kind, end - 1).to == TL_TIME_OPEN)
    end--;
  return MAX (end, *first) - *first;
}

TlRange
tl_snapshot_bound (const TlSnapshot *self, TlRange range)
{
  TlTime from = CLAMP (range.from, self->first, self->last + 1);

  return (TlRange){ from, CLAMP (range.to, from, self->last + 1) };
}

gboolean
tl_snapshot_has_frames (const TlSnapshot *self)
{
  return self->frames[tl_snapshot_get_main_frame_kind (self)].len > 0;
}

gboolean
tl_snapshot_has_slices (const TlSnapshot *self)
{
  return self->n_slices > 0;
}

const char *
tl_snapshot_get_track_name (const TlSnapshot *self, const TlTrackView *track)
{
  guint32 thread = tl_snapshot_get_track_thread (self, track);

  return thread != TL_ANY_THREAD          ? tl_snapshot_get_thread (self, thread)->name
         : track->kind == TL_TRACK_CUSTOM ? tl_snapshot_get_custom_track (self, track)->name
                                          : "Regions";
}

int
tl_snapshot_find_track (const TlSnapshot *self, TlTrackKind kind, guint32 owner)
{
  for (guint i = 0; i < self->tracks->len; i++)
    if (tl_snapshot_get_track (self, i)->kind == kind && tl_snapshot_get_track (self, i)->owner == owner)
      return (int) i;

  return -1;
}

const TlDiagnostic *
tl_snapshot_find_diagnostic (const TlSnapshot *self, TlSeverity severity)
{
  for (guint i = 0; i < self->diagnostics->len; i++)
    if (g_array_index (self->diagnostics, TlDiagnostic, i).anomaly->severity == severity)
      return &g_array_index (self->diagnostics, TlDiagnostic, i);

  return NULL;
}
