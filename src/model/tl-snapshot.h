/* A trace as it was at one moment: row counts, lane tails and copies of the tables whose rows change. It is
 * immutable, so any thread can read it for as long as it likes while the loader goes on. */

#pragma once

#include "model/tl-messages.h"
#include "model/tl-track.h"
#include "model/tl-when.h"

/* Each is a track, or TL_NO_TRACK. */
typedef struct
{
  guint32 scopes;
  guint32 files;
  guint32 gaps;
  guint32 samples;
  guint32 overlapping; /* the scopes that do not nest */
  guint32 metadata;
  guint32 tasks;
  guint32 task_waits;
  guint32 loading;
  guint32 states;
  guint32 absences;
} TlThreadTracks;

#define TL_DECLARE_ROWS(name) TlRows name;

struct _TlSnapshot
{
  TlTrace *trace;
  TlArena arena;

  union
  {
    struct
    {
      TL_FOR_EACH_TABLE (TL_DECLARE_ROWS)
    };
    TlRows tables[TL_N_TABLES];
    TlRows frames[TL_N_FRAME_KINDS];
  };

  TlTime origin;
  TlTime first;
  TlTime last;
  TlRange cut;
  gboolean is_complete; /* no later snapshot holds more */
  guint serial;         /* counts the snapshots of its trace from 1 */

  GArray *diagnostics;   /* TlDiagnostic */
  GArray *properties;    /* TlField */
  GArray *tracks;        /* TlTrackView; a track keeps its index in later snapshots */
  GArray *counters;      /* TlCounterView; only those with values */
  guint n_memory_graphs; /* of the counters */
  TlThreadTracks *thread_tracks;
  const TlSortItem *link_ends; /* see tl-links.h */

  guint64 n_events;
  guint64 n_slices;
  guint32 n_memory_events;
  gboolean has_file_callstacks; /* in any source */
  gboolean has_symbolic_labels;
  gboolean has_times; /* likewise */
};

/* Only the thread that writes @trace may call this. */
TlSnapshot *tl_snapshot_new (TlTrace *trace);
TlSnapshot *tl_snapshot_ref (TlSnapshot *self);
void tl_snapshot_unref (TlSnapshot *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlSnapshot, tl_snapshot_unref)

static inline gconstpointer
tl_snapshot_get_row (const TlSnapshot *self, const TlTableInfo *table, guint32 row)
{
  g_assert (row < self->tables[table->id].len);
  return tl_vector_at (self->tables[table->id].vector, row);
}

static inline const char *
tl_snapshot_get_text (const TlSnapshot *self, TlText text)
{
  return tl_trace_get_text (self->trace, text);
}

static inline TlTime
tl_snapshot_get_late_time (const TlSnapshot *self, const TlLateTime *cell)
{
  TlTime time = cell->time;

  return time != TL_TIME_OPEN && cell->n_snapshots < self->serial ? time : TL_TIME_OPEN;
}

static inline const TlSource *
tl_snapshot_get_source (const TlSnapshot *self, guint32 source)
{
  return tl_rows_get (self->sources, TlSource, source);
}

static inline const TlProcess *
tl_snapshot_get_process (const TlSnapshot *self, guint32 process)
{
  return tl_rows_get (self->processes, TlProcess, process);
}

static inline const TlThread *
tl_snapshot_get_thread (const TlSnapshot *self, guint32 thread)
{
  return tl_rows_get (self->threads, TlThread, thread);
}

static inline const TlSource *
tl_snapshot_get_thread_source (const TlSnapshot *self, guint32 thread)
{
  return tl_snapshot_get_source (self, tl_snapshot_get_thread (self, thread)->source);
}

static inline const TlProcess *
tl_snapshot_get_thread_process (const TlSnapshot *self, guint32 thread)
{
  return tl_snapshot_get_process (self, tl_snapshot_get_thread (self, thread)->process);
}

/* The thread's own group, or else its process if that is a group, or else "". */
const char *tl_snapshot_get_thread_group (const TlSnapshot *self, guint32 thread);

static inline const TlTrackView *
tl_snapshot_get_track (const TlSnapshot *self, guint track)
{
  g_assert (track < self->tracks->len);
  return &g_array_index (self->tracks, TlTrackView, track);
}

/* The track of a thread's scopes, or NULL. */
static inline const TlTrackView *
tl_snapshot_get_thread_track (const TlSnapshot *self, guint32 thread)
{
  guint32 track = self->thread_tracks[thread].scopes;

  return track != TL_NO_TRACK ? tl_snapshot_get_track (self, track) : NULL;
}

/* The row of the track's process, or 0. */
guint32 tl_snapshot_get_track_process (const TlSnapshot *self, const TlTrackView *track);

/* What reports call a track. It is not translated. */
const char *tl_snapshot_get_track_name (const TlSnapshot *self, const TlTrackView *track);

/* Returns the first such track, or TL_NO_TRACK. */
guint32 tl_snapshot_find_track (const TlSnapshot *self, const TlTrackType *type, guint32 thread);

/* The same for a type that each recording has one track of. It finds that of the recording of @thread. */
guint32 tl_snapshot_find_source_track (const TlSnapshot *self, const TlTrackType *type, guint32 thread);

static inline const TlLabel *
tl_snapshot_get_label (const TlSnapshot *self, const TlSlice *slice)
{
  return tl_trace_get_label (self->trace, tl_slice_get_item (slice));
}

/* @range, cut to the trace. */
TlRange tl_snapshot_bound (const TlSnapshot *self, TlRange range);

gboolean tl_snapshot_has_slices (const TlSnapshot *self);
/* Graphs of memory do not count. */
gboolean tl_snapshot_has_counters (const TlSnapshot *self);

/* The first diagnostic of @severity, or NULL. */
const TlDiagnostic *tl_snapshot_find_diagnostic (const TlSnapshot *self, TlSeverity severity);

/* The translated text of a diagnostic. It starts with the name of its source, if there are several. */
char *tl_snapshot_describe_diagnostic (const TlSnapshot *self, const TlDiagnostic *diagnostic);

/* Translated. A trace of several recordings uses the general words. */
const char *tl_snapshot_get_timers_title (const TlSnapshot *self);
const char *tl_snapshot_get_marks_title (const TlSnapshot *self);
