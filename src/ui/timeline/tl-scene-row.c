#include "ui/timeline/tl-scene-row.h"

#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-text.h"
#include "model/tl-files.h"
#include "model/tl-gpu.h"
#include "model/tl-io-requests.h"
#include "model/tl-loading.h"
#include "model/tl-scheduling.h"
#include "model/tl-screenshots.h"

/* The most lanes that show at first. */
#define MAIN_THREAD_LANES 16
#define THREAD_LANES 8
#define REGION_LANES 2
#define OTHER_TRACK_LANES 4

/* Groups of counters or files that are larger than this start collapsed. */
#define LARGEST_OPEN_GROUP 12

typedef enum
{
  KEY_TRACK = 1,
  KEY_THREAD,
  KEY_NAMED_GROUP,
  KEY_PROCESS,
  KEY_FILE,
  KEY_COUNTER,
  KEY_IDLE,
  KEY_FILES,
  KEY_COUNTERS,
  KEY_FILE_GRAPH,
  KEY_FILE_LOAD,
  KEY_LOG,
  KEY_USER_GRAPH,
  KEY_CPUS,
  N_KEY_KINDS
} KeyKind;

G_STATIC_ASSERT (N_KEY_KINDS <= TL_EMPTY_ROWS_KEY);

typedef struct
{
  GArray *rows;
  const TlSnapshot *snapshot;
  const TlDerivedTracks *derived_tracks;
  gboolean has_processes; /* several have tracks, so each is a group */
  gboolean files_by_path;
  gboolean has_listed_stacks;
  guint8 *is_listed; /* by track, for those that have a row of their own */
  TlIdMap groups;    /* by key, to a row plus one */
} Lister;

/* @id is a number, or a pointer to interned text, which has at most 48 bits. */
static TlRowKey
make_key (KeyKind kind, guint64 id)
{
  return id << 4 | kind;
}

static TlSceneRow *
add_row (Lister *self, TlSceneRowKind kind, TlRowKey key, const char *name, TlRowKey group)
{
  TlSceneRow row = { kind, key, group, name, .thread = -1, .track = -1, .gaps = -1, .n_lanes = 1 };

  return &g_array_index (g_array_append_val (self->rows, row), TlSceneRow, self->rows->len - 1);
}

/* Counts a member of a group, which is added if this is the first. */
static TlRowKey
join_group (Lister *self, TlRowKey key, const char *name, guint largest_open)
{
  TlSceneRow *group;

  if (tl_id_map_lookup (&self->groups, key) == 0)
    {
      add_row (self, TL_ROW_GROUP, key, name, 0);
      tl_id_map_insert (&self->groups, key, self->rows->len);
    }

  group = &g_array_index (self->rows, TlSceneRow, tl_id_map_lookup (&self->groups, key) - 1);
  group->is_collapsed = ++group->n_members > largest_open;
  return key;
}

static TlSceneRow *
get_group (Lister *self, TlRowKey key)
{
  return &g_array_index (self->rows, TlSceneRow, tl_id_map_lookup (&self->groups, key) - 1);
}

/* Returns the group called @name if there is a name, or else that of the process if it needs one, or else 0.
 */
static TlRowKey
join_process (Lister *self, guint32 process, const char *name)
{
  const TlProcess *row = tl_snapshot_get_process (self->snapshot, process);
  TlRowKey key;

  if (name != NULL && *name != '\0')
    {
      key = join_group (self, make_key (KEY_NAMED_GROUP, (guintptr) name ^ (guint64) row->source << 48), name,
                        G_MAXUINT);
      if (self->snapshot->sources.len > 1)
        get_group (self, key)->detail = row->title;
      return key;
    }
  if (row->title == NULL || !(self->has_processes || row->is_group))
    return 0;

  key = join_group (self, make_key (KEY_PROCESS, process), row->title, G_MAXUINT);
  get_group (self, key)->detail = row->command;
  get_group (self, key)->process = process;
  return key;
}

/* With several recordings, a row says which format it is from. */
static void
show_track (Lister *self, TlSceneRow *row, guint32 track, guint max_lanes)
{
  if (track == TL_NO_TRACK)
    return;

  row->track = (int) track;
  row->contents = *tl_snapshot_get_track (self->snapshot, track);
  row->n_lanes = CLAMP (row->contents.n_lanes, 1, max_lanes);
  if (self->snapshot->sources.len > 1)
    row->detail = tl_snapshot_get_source (self->snapshot, row->contents.info->source)->format;
}

static TlSceneRow *
add_track (Lister *self, guint32 track, const char *name, TlRowKey group, guint max_lanes)
{
  const TlTrackType *type = tl_snapshot_get_track (self->snapshot, track)->type;
  TlSceneRow *row =
      add_row (self, TL_ROW_LANES, make_key (KEY_TRACK, track), name != NULL ? name : _ (type->title), group);

  show_track (self, row, track, max_lanes);
  self->is_listed[track] = TRUE;
  return row;
}

/* For the first track of a type that belongs to no thread. Those of later recordings go with their process.
 */
static void
add_top_track (Lister *self, const TlTrackType *type, gboolean is_pinned)
{
  guint32 track = tl_snapshot_find_track (self->snapshot, type, TL_ANY_THREAD);

  if (track != TL_NO_TRACK)
    add_track (self, track, NULL, 0, REGION_LANES)->is_pinned = is_pinned;
}

static const TlDerivedThread *
get_derived_thread (Lister *self, guint32 thread)
{
  static const TlDerivedThread unknown;

  return self->derived_tracks != NULL && thread < self->derived_tracks->snapshot->threads.len
             ? &self->derived_tracks->threads[thread]
             : &unknown;
}

static void
add_file_track (Lister *self, guint32 thread, const char *name, TlRowKey group)
{
  add_track (self, self->snapshot->thread_tracks[thread].files, name, group, THREAD_LANES)->failures =
      get_derived_thread (self, thread)->failures;
}

/* Only the first sampled thread, which is the busiest, starts expanded. */
static void
offer_stacks (Lister *self, TlSceneRow *row, guint32 thread)
{
  row->stack_depth = get_derived_thread (self, thread)->stack_depth;
  row->is_collapsed = row->is_annex || self->has_listed_stacks;
  self->has_listed_stacks = TRUE;
}

static void
add_thread (Lister *self, guint32 thread, TlRowKey group, guint max_lanes)
{
  TlThreadTracks tracks = self->snapshot->thread_tracks[thread];
  const struct
  {
    guint32 track;
    guint max_lanes;
    gboolean can_lead;
  } parts[] = {
    { tracks.scopes, max_lanes, TRUE },        { tracks.samples, 1, TRUE },
    { tracks.tasks, OTHER_TRACK_LANES, TRUE }, { tracks.states, 1, TRUE },
    { tracks.task_waits, REGION_LANES },       { tracks.loading, OTHER_TRACK_LANES },
    { tracks.metadata, OTHER_TRACK_LANES },    { tracks.overlapping, REGION_LANES },
  };
  TlSceneRow *row = add_row (self, TL_ROW_LANES, make_key (KEY_THREAD, thread),
                             tl_snapshot_get_thread (self->snapshot, thread)->name, group);

  row->thread = (int) thread;
  row->gaps = tracks.gaps != TL_NO_TRACK ? (int) tracks.gaps : -1;

  /* The first track that the thread has is its own row, unless that needs its title to be understood. */
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      if (parts[i].track == TL_NO_TRACK)
        continue;

      if (parts[i].can_lead && row->track < 0 && !row->is_annex)
        show_track (self, row, parts[i].track, parts[i].max_lanes);
      else
        (row = add_track (self, parts[i].track, NULL, group, parts[i].max_lanes))->is_annex = TRUE;

      if (parts[i].track == tracks.samples)
        offer_stacks (self, row, thread);
    }

  if (tracks.files != TL_NO_TRACK && self->has_processes && !self->files_by_path)
    add_file_track (self, thread, NULL, group);
}

static void
add_files (Lister *self)
{
  for (guint i = 0; self->files_by_path && i < self->derived_tracks->files->len; i++)
    {
      const TlFileLanes *file = &g_array_index (self->derived_tracks->files, TlFileLanes, i);
      TlRowKey group = join_group (self, KEY_FILES, _ ("Files"), G_MAXUINT);
      TlSceneRow *row =
          add_row (self, TL_ROW_LANES, make_key (KEY_FILE, (guintptr) file->path),
                   file->path != NULL ? tl_text_get_basename (file->path) : _ ("Other files"), group);

      row->path = file->path;
      row->contents = file->ops;
      row->failures = file->failures;
      row->n_lanes = file->ops.n_lanes;
    }

  for (guint i = 0; !self->files_by_path && !self->has_processes && i < self->snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (self->snapshot, i);

      if (track->type == &tl_file_track_type)
        add_file_track (self, track->thread, tl_snapshot_get_thread (self->snapshot, track->thread)->name,
                        join_group (self, KEY_FILES, _ ("Files"), LARGEST_OPEN_GROUP));
    }
}

static void
add_graph (Lister *self, TlRowKey key, const char *name, TlRowKey group, TlCounterView counter, TlUnit unit)
{
  TlSceneRow *row = add_row (self, TL_ROW_GRAPH, key, name, group);

  row->counter = counter;
  row->unit = unit;
  row->n_lanes = 2;
}

/* Operations that never overlap would only draw a barcode. */
static gboolean
says_anything (const TlCounter *graph, TlFileGraph kind)
{
  TlCounterView view = tl_counter_view (graph);

  return view.values.len > 0
         && (kind != TL_FILE_GRAPH_IN_FLIGHT
             || tl_counter_view_get_extremes (&view, 0, view.values.len).high > 1);
}

static void
add_user_graphs (Lister *self, const GArray *graphs)
{
  for (guint i = 0; graphs != NULL && i < graphs->len; i++)
    {
      const TlGraph *graph = &g_array_index (graphs, TlGraph, i), *overlaid[TL_MAX_OVERLAID];
      guint n_overlaid = tl_graphs_find (graphs, graph->slot, overlaid);
      TlSceneRow *row;

      if (graph->slot == TL_OVERVIEW_SLOT || graph != overlaid[0])
        continue;

      row = add_row (self, TL_ROW_GRAPH, make_key (KEY_USER_GRAPH, graph->slot), graph->name, 0);
      row->counter = tl_graph_get_values (graph, self->snapshot, &row->unit);
      row->slot = graph->slot;
      row->n_lanes = MAX (n_overlaid + 1, 4);
    }
}

static void
add_file_graphs (Lister *self)
{
  static const char *const names[] = { N_ ("Read per second"), N_ ("Written per second"),
                                       N_ ("Operations in flight") };

  for (guint i = 0; self->derived_tracks != NULL && i < TL_N_FILE_GRAPHS; i++)
    if (says_anything (self->derived_tracks->file_graphs[i], i))
      add_graph (self, make_key (KEY_FILE_GRAPH, i), _ (names[i]),
                 join_group (self, KEY_FILE_LOAD, _ ("File Load"),
                             tl_snapshot_has_frames (self->snapshot) ? 0 : G_MAXUINT),
                 tl_counter_view (self->derived_tracks->file_graphs[i]),
                 i == TL_FILE_GRAPH_IN_FLIGHT ? TL_UNIT_COUNT : TL_UNIT_BYTES);
}

static void
add_graphs (Lister *self)
{
  static const struct
  {
    TlCounterKind kind;
    const char *group;
  } kinds[] = { { TL_COUNTER_ROOT_HEAP },
                { TL_COUNTER_SWAP },
                { TL_COUNTER_HEAP, N_ ("Heaps") },
                { TL_COUNTER_TAG, N_ ("Tags") },
                { TL_COUNTER_TOTAL, N_ ("Memory") },
                { TL_COUNTER_PLAIN, N_ ("Counters") } };
  const TlSnapshot *snapshot = self->snapshot;

  for (gsize k = 0; k < G_N_ELEMENTS (kinds); k++)
    for (guint i = 0; i < snapshot->counters->len; i++)
      {
        TlCounterView counter = g_array_index (snapshot->counters, TlCounterView, i);

        if (counter.kind == kinds[k].kind)
          add_graph (
              self, make_key (KEY_COUNTER, counter.name), tl_trace_get_name (snapshot->trace, counter.name),
              kinds[k].group != NULL ? join_group (self, make_key (KEY_COUNTERS, k),
                                                   _ (counter.group != NULL ? counter.group : kinds[k].group),
                                                   LARGEST_OPEN_GROUP / 3)
                                     : 0,
              counter, counter.kind == TL_COUNTER_PLAIN ? TL_UNIT_PLAIN : TL_UNIT_BYTES);
      }
}

static guint64
count_samples (const TlSnapshot *snapshot, guint32 thread)
{
  guint32 track = snapshot->thread_tracks[thread].samples;

  return track != TL_NO_TRACK ? tl_snapshot_get_track (snapshot, track)->n_slices : 0;
}

static gboolean
is_idle (Lister *self, guint32 thread)
{
  TlThreadTracks tracks = self->snapshot->thread_tracks[thread];

  if (tl_snapshot_get_thread (self->snapshot, thread)->is_summary)
    return TRUE;
  if (tracks.tasks != TL_NO_TRACK || tracks.loading != TL_NO_TRACK
      || (tracks.metadata != TL_NO_TRACK && tracks.scopes == TL_NO_TRACK))
    return FALSE;
  if (tracks.samples != TL_NO_TRACK || (tracks.states != TL_NO_TRACK && tracks.scopes == TL_NO_TRACK))
    return tl_snapshot_get_thread (self->snapshot, thread)->is_idle;
  if (tracks.scopes == TL_NO_TRACK)
    return tracks.gaps == TL_NO_TRACK && !(self->has_processes && tracks.files != TL_NO_TRACK);

  /* However brief a command is, it belongs with its command line. */
  if (self->has_processes && tl_snapshot_get_thread_process (self->snapshot, thread)->start != TL_TIME_OPEN)
    return FALSE;
  return tracks.gaps == TL_NO_TRACK && get_derived_thread (self, thread)->is_idle;
}

/* In a profile the busiest come first. */
static int
compare_threads (gconstpointer first, gconstpointer second, gpointer snapshot)
{
  const TlThread *a = tl_snapshot_get_thread (snapshot, *(const guint32 *) first);
  const TlThread *b = tl_snapshot_get_thread (snapshot, *(const guint32 *) second);

  int by_samples = TL_COMPARE (count_samples (snapshot, *(const guint32 *) second),
                               count_samples (snapshot, *(const guint32 *) first));

  if (by_samples != 0)
    return by_samples;
  return a->sort_hint != b->sort_hint ? TL_COMPARE (a->sort_hint, b->sort_hint) : TL_COMPARE (a->id, b->id);
}

static gboolean
has_row_with_thread (const TlSnapshot *snapshot, guint32 index)
{
  guint32 thread = tl_snapshot_get_track (snapshot, index)->thread;
  const TlThreadTracks *tracks = thread != TL_ANY_THREAD ? &snapshot->thread_tracks[thread] : NULL;

  return tracks != NULL
         && (index == tracks->scopes || index == tracks->files || index == tracks->samples
             || index == tracks->overlapping || index == tracks->metadata || index == tracks->tasks
             || index == tracks->task_waits || index == tracks->loading || index == tracks->states
             || index == tracks->absences
             || tl_snapshot_get_track (snapshot, index)->type == &tl_gap_track_type);
}

/* Adds the tracks that have no place of their own, or of those only the ones of @type. */
static void
add_other_tracks (Lister *self, const TlTrackType *type)
{
  for (guint32 i = 0; i < self->snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (self->snapshot, i);

      if ((type == NULL || track->type == type) && !self->is_listed[i]
          && !has_row_with_thread (self->snapshot, i))
        add_track (
            self, i, track->info->name,
            join_process (self, tl_snapshot_get_track_process (self->snapshot, track), track->info->group),
            OTHER_TRACK_LANES);
    }
}

static void
add_cpus (Lister *self)
{
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, self->snapshot->tracks->len);
  guint32 count = 0;

  for (guint32 i = 0; i < self->snapshot->tracks->len; i++)
    if (tl_snapshot_get_track (self->snapshot, i)->type == &tl_cpu_track_type)
      order[count++] = (TlSortItem){ tl_snapshot_get_track (self->snapshot, i)->info->device, i };

  tl_sort (order, count);
  for (guint32 i = 0; i < count; i++)
    add_track (self, order[i].row, tl_snapshot_get_track (self->snapshot, order[i].row)->info->name,
               join_group (self, KEY_CPUS, _ ("CPUs"), LARGEST_OPEN_GROUP / 3), 1);
}

static gboolean
has_several_processes (const TlSnapshot *snapshot)
{
  for (guint32 i = 1; i < snapshot->threads.len; i++)
    if (tl_snapshot_get_thread (snapshot, i)->process != tl_snapshot_get_thread (snapshot, 0)->process)
      return TRUE;
  return snapshot->sources.len > 1;
}

static void
add_other_threads (Lister *self, guint32 main_thread)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 i = 0; i < self->snapshot->threads.len; i++)
    if (i != main_thread)
      g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_threads, (gpointer) self->snapshot);

  for (gboolean lists_idle = FALSE; lists_idle <= TRUE; lists_idle++)
    for (guint i = 0; i < order->len; i++)
      {
        guint32 thread = g_array_index (order, guint32, i);
        const TlThread *row = tl_snapshot_get_thread (self->snapshot, thread);

        if (lists_idle != is_idle (self, thread))
          continue;
        /* Its row in the group of files says all there is. */
        if (lists_idle && self->snapshot->threads.len == 1
            && self->snapshot->thread_tracks[thread].scopes == TL_NO_TRACK)
          continue;
        add_thread (self, thread,
                    lists_idle ? join_group (self, KEY_IDLE, _ ("Idle Threads"), 0)
                               : join_process (self, row->process, row->group),
                    THREAD_LANES);
      }
}

void
tl_scene_rows_list (GArray *rows, const TlSnapshot *snapshot, const TlDerivedTracks *derived_tracks,
                    const GArray *graphs, gboolean files_by_path)
{
  g_autofree guint8 *is_listed = g_new0 (guint8, snapshot->tracks->len + 1);
  Lister self = { .rows = g_array_set_size (rows, 0),
                  .snapshot = snapshot,
                  .derived_tracks = derived_tracks,
                  .has_processes = has_several_processes (snapshot),
                  .files_by_path = files_by_path && derived_tracks != NULL,
                  .is_listed = is_listed };
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (snapshot);
  guint32 main_thread = tl_snapshot_has_frames (snapshot)
                            ? tl_rows_get (snapshot->frames[kind], TlFrame, 0)->thread
                            : TL_ANY_THREAD;

  add_top_track (&self, &tl_region_track_type, TRUE);
  add_top_track (&self, &tl_frame_track_types[TL_FRAME_GAME], TRUE);
  add_user_graphs (&self, graphs);
  add_top_track (&self, &tl_frame_track_types[TL_FRAME_RENDERING], kind == TL_FRAME_RENDERING);
  add_top_track (&self, &tl_gap_track_type, FALSE);
  add_top_track (&self, &tl_screenshot_track_type, FALSE);
  if (snapshot->logs.len > 0)
    add_row (&self, TL_ROW_LOG, KEY_LOG, _ ("Log"), 0);
  if (main_thread != TL_ANY_THREAD)
    add_thread (&self, main_thread,
                join_process (&self, tl_snapshot_get_thread (snapshot, main_thread)->process, NULL),
                MAIN_THREAD_LANES);

  /* Whoever opens a GPU trace looks at its queues first, and then at the thread that feeds them. */
  add_other_tracks (&self, &tl_queue_track_type);
  if (main_thread == TL_ANY_THREAD && derived_tracks != NULL
      && (main_thread = derived_tracks->launching_thread) != TL_ANY_THREAD)
    add_thread (&self, main_thread,
                join_process (&self, tl_snapshot_get_thread (snapshot, main_thread)->process,
                              tl_snapshot_get_thread (snapshot, main_thread)->group),
                MAIN_THREAD_LANES);
  add_cpus (&self);
  add_other_tracks (&self, &tl_load_request_track_type);
  add_other_tracks (&self, &tl_io_request_track_type);
  add_files (&self);
  add_file_graphs (&self);
  add_graphs (&self);
  add_other_tracks (&self, NULL);
  add_other_threads (&self, main_thread);
  add_row (&self, TL_ROW_GROUP, TL_EMPTY_ROWS_KEY, _ ("Nothing in View"), 0)->is_collapsed = TRUE;
  tl_id_map_clear (&self.groups);
}

gboolean
tl_scene_row_can_collapse (const TlSceneRow *row)
{
  return row->kind == TL_ROW_GROUP || row->kind == TL_ROW_GRAPH || row->contents.n_lanes > 1
         || row->stack_depth > 1;
}
