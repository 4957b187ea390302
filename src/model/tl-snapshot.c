#include "model/tl-snapshot.h"

#include <glib/gi18n.h>

#include "model/tl-files.h"
#include "model/tl-links.h"
#include "model/tl-loading.h"
#include "model/tl-metadata-track.h"
#include "model/tl-samples.h"
#include "model/tl-scheduling.h"
#include "model/tl-tasks.h"

static TlRows
copy_rows (TlSnapshot *self, const TlVector *rows)
{
  TlVector *copy = tl_arena_new (&self->arena, TlVector, 1);

  copy->row_size = rows->row_size;
  for (guint32 i = 0; i < rows->len; i++)
    memcpy (tl_vector_append (copy), tl_vector_at (rows, i), rows->row_size);
  return tl_vector_get_rows (copy);
}

static guint32 *
find_thread_slot (TlThreadTracks *tracks, const TlTrackView *view)
{
  const struct
  {
    const TlTrackType *type;
    guint32 *slot;
  } slots[] = {
    { &tl_scope_track_type, &tracks->scopes },         { &tl_slice_track_type, &tracks->overlapping },
    { &tl_sample_track_type, &tracks->samples },       { &tl_metadata_track_type, &tracks->metadata },
    { &tl_file_track_type, &tracks->files },           { &tl_task_track_type, &tracks->tasks },
    { &tl_task_wait_track_type, &tracks->task_waits }, { &tl_load_step_track_type, &tracks->loading },
    { &tl_thread_state_track_type, &tracks->states },  { &tl_absence_track_type, &tracks->absences },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (slots); i++)
    if (view->type == slots[i].type)
      return slots[i].slot;

  return view->type == &tl_gap_track_type && view->n_lanes > 0 ? &tracks->gaps : NULL;
}

static void
view_tracks (TlSnapshot *self)
{
  self->tracks = g_array_new (FALSE, FALSE, sizeof (TlTrackView));
  self->thread_tracks = tl_arena_new (&self->arena, TlThreadTracks, self->threads.len);
  for (guint32 i = 0; i < self->threads.len; i++)
    memset (&self->thread_tracks[i], 0xff, sizeof (TlThreadTracks));
  G_STATIC_ASSERT (TL_NO_TRACK == G_MAXUINT32);

  for (guint i = 0; i < self->trace->tracks->len; i++)
    {
      const TlTrack *track = g_ptr_array_index (self->trace->tracks, i);
      TlTrackView view =
          tl_track_view (track, tl_snapshot_get_source (self, track->info->source)->last, &self->arena);
      guint32 *slot =
          view.thread != TL_ANY_THREAD ? find_thread_slot (&self->thread_tracks[view.thread], &view) : NULL;

      g_array_append_val (self->tracks, view);
      if (slot != NULL)
        *slot = i;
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
  gboolean has_span = trace->first <= trace->last;

  self->trace = tl_trace_ref (trace);
  self->is_complete = trace->is_complete;
  self->serial = ++trace->n_snapshots;
  self->origin = trace->origin;
  self->cut = trace->cut;
  self->first = has_span ? trace->first : trace->origin;
  self->last = has_span ? trace->last : trace->origin;
  if (trace->sources.len == 1)
    {
      trace->source->origin = self->origin;
      trace->source->first = self->first;
      trace->source->last = self->last;
    }

  for (TlTableId id = 0; id < TL_N_TABLES; id++)
    self->tables[id] = tl_tables[id]->is_edited ? copy_rows (self, &trace->tables[id])
                                                : tl_vector_get_rows (&trace->tables[id]);
  self->diagnostics = g_array_copy (trace->diagnostics.list);
  self->properties = g_array_copy (trace->properties);
  self->link_ends = tl_trace_index_links (trace);
  self->n_memory_events = trace->n_memory_events;
  view_tracks (self);
  view_counters (self);

  for (guint32 i = 0; i < self->event_counts.len; i++)
    self->n_events += tl_rows_get (self->event_counts, TlEventCount, i)->count;
  for (guint32 i = 0; i < self->sources.len; i++)
    {
      self->has_file_callstacks |= tl_snapshot_get_source (self, i)->has_file_callstacks;
      self->has_times |= !tl_snapshot_get_source (self, i)->lacks_times;
      self->has_symbolic_labels |= tl_snapshot_get_source (self, i)->has_symbolic_labels;
    }
  return self;
}

static void
snapshot_clear (gpointer data)
{
  TlSnapshot *self = data;

  for (TlTableId id = 0; id < TL_N_TABLES; id++)
    if (tl_tables[id]->is_edited)
      tl_vector_clear ((TlVector *) self->tables[id].vector);
  g_array_unref (self->diagnostics);
  g_array_unref (self->properties);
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

TlRange
tl_snapshot_bound (const TlSnapshot *self, TlRange range)
{
  TlTime from = CLAMP (range.from, self->first, self->last + 1);

  return (TlRange){ from, CLAMP (range.to, from, self->last + 1) };
}

gboolean
tl_snapshot_has_counters (const TlSnapshot *self)
{
  return self->counters->len > self->n_memory_graphs;
}

gboolean
tl_snapshot_has_slices (const TlSnapshot *self)
{
  return self->n_slices > 0;
}

const char *
tl_snapshot_get_thread_group (const TlSnapshot *self, guint32 thread)
{
  const char *own = tl_snapshot_get_thread (self, thread)->group;
  const TlProcess *process = tl_snapshot_get_thread_process (self, thread);

  if (own != NULL)
    return own;
  return process->is_group && process->title != NULL ? process->title : "";
}

guint32
tl_snapshot_get_track_process (const TlSnapshot *self, const TlTrackView *track)
{
  return track->thread != TL_ANY_THREAD ? tl_snapshot_get_thread (self, track->thread)->process
                                        : track->info->process;
}

const char *
tl_snapshot_get_track_name (const TlSnapshot *self, const TlTrackView *track)
{
  if (track->info->name != NULL)
    return track->info->name;
  return track->thread != TL_ANY_THREAD ? tl_snapshot_get_thread (self, track->thread)->name
                                        : track->type->title;
}

guint32
tl_snapshot_find_track (const TlSnapshot *self, const TlTrackType *type, guint32 thread)
{
  for (guint32 i = 0; i < self->tracks->len; i++)
    if (tl_snapshot_get_track (self, i)->type == type && tl_snapshot_get_track (self, i)->thread == thread)
      return i;
  return TL_NO_TRACK;
}

guint32
tl_snapshot_find_source_track (const TlSnapshot *self, const TlTrackType *type, guint32 thread)
{
  for (guint32 i = 0; i < self->tracks->len; i++)
    if (tl_snapshot_get_track (self, i)->type == type
        && tl_snapshot_get_track (self, i)->info->source == tl_snapshot_get_thread (self, thread)->source)
      return i;

  return TL_NO_TRACK;
}

const TlDiagnostic *
tl_snapshot_find_diagnostic (const TlSnapshot *self, TlSeverity severity)
{
  for (guint i = 0; i < self->diagnostics->len; i++)
    if (g_array_index (self->diagnostics, TlDiagnostic, i).anomaly->severity == severity)
      return &g_array_index (self->diagnostics, TlDiagnostic, i);
  return NULL;
}

char *
tl_snapshot_describe_diagnostic (const TlSnapshot *self, const TlDiagnostic *diagnostic)
{
  g_autofree char *text = tl_diagnostic_to_string (diagnostic);

  if (self->sources.len == 1)
    return g_steal_pointer (&text);
  return g_strdup_printf (_ ("%s: %s"), tl_snapshot_get_source (self, diagnostic->source)->name, text);
}

const char *
tl_snapshot_get_timers_title (const TlSnapshot *self)
{
  const char *own = self->sources.len == 1 ? tl_snapshot_get_source (self, 0)->timers_title : NULL;

  return own != NULL ? _ (own) : _ ("Timers");
}

const char *
tl_snapshot_get_marks_title (const TlSnapshot *self)
{
  const char *own = self->sources.len == 1 ? tl_snapshot_get_source (self, 0)->marks_title : NULL;

  return own != NULL ? _ (own) : _ ("Bookmarks");
}
