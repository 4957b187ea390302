#include "ui/timeline/tl-scene-row.h"

#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "base/text/tl-text.h"

/* How many lanes show at first. */
#define MAIN_THREAD_LANES 24
#define THREAD_LANES 8
#define REGION_LANES 2
#define CUSTOM_TRACK_LANES 4

/* Groups of counters or files that are larger than this start collapsed. */
#define LARGEST_OPEN_GROUP 12

typedef enum
{
  KEY_TRACK = 1,
  KEY_THREAD,
  KEY_THREAD_GROUP,
  KEY_FILE,
  KEY_COUNTER,
  KEY_IDLE,
  KEY_FILES,
  KEY_COUNTERS,
  KEY_FILE_GRAPH,
  KEY_FILE_LOAD,
  KEY_LOG
} KeyKind;

typedef struct
{
  GArray *rows;
  const TlSnapshot *snapshot;
  const TlDerivedTracks *derived_tracks;
  TlIdMap groups; /* by key, to a row plus one */
} Lister;

/* @id is a number, or a pointer to interned text. */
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

static TlRowKey
join_named_group (Lister *self, const char *name)
{
  return name != NULL && *name != '\0'
             ? join_group (self, make_key (KEY_THREAD_GROUP, (guintptr) name), name, G_MAXUINT)
             : 0;
}

static void
show_track (Lister *self, TlSceneRow *row, int track, guint max_lanes)
{
  if (track < 0)
    return;
  row->track = track;
  row->contents = *tl_snapshot_get_track (self->snapshot, track);
  row->n_lanes = CLAMP (row->contents.n_lanes, 1, max_lanes);
}

static void
add_track (Lister *self, TlTrackKind kind, guint32 owner, const char *name, gboolean is_pinned)
{
  int track = tl_snapshot_find_track (self->snapshot, kind, owner);
  TlSceneRow *row;

  if (track < 0)
    return;
  row = add_row (self, TL_ROW_LANES, make_key (KEY_TRACK, track), name, 0);
  row->is_pinned = is_pinned;
  show_track (self, row, track, REGION_LANES);
}

static const TlDerivedThread *
get_derived_tracks (Lister *self, guint32 thread)
{
  static const TlDerivedThread unknown;

  return self->derived_tracks != NULL && thread < self->derived_tracks->snapshot->threads->len
             ? &self->derived_tracks->threads[thread]
             : &unknown;
}

static void
add_thread (Lister *self, guint32 thread, TlRowKey group, guint max_lanes)
{
  TlThreadTracks tracks = self->snapshot->thread_tracks[thread];
  TlSceneRow *row = add_row (self, TL_ROW_LANES, make_key (KEY_THREAD, thread),
                             tl_snapshot_get_thread (self->snapshot, thread)->name, group);

  row->thread = (int) thread;
  row->gaps = (int) tracks.gaps - 1;
  show_track (self, row, (int) (tracks.scopes != 0 ? tracks.scopes : tracks.samples) - 1, max_lanes);
  if (tracks.overlapping != 0)
    show_track (
        self,
        add_row (self, TL_ROW_LANES, make_key (KEY_TRACK, tracks.overlapping - 1), _ ("Overlapping"), group),
        (int) tracks.overlapping - 1, REGION_LANES);
}

/* The depth that most frames reach, rather than that of the rare deep recursion. */
static guint
count_usual_lanes (Lister *self, guint32 thread, guint32 n_frames)
{
  const TlTrackView *track = tl_snapshot_get_thread_track (self->snapshot, thread);
  guint count = THREAD_LANES;

  while (track != NULL && count < MIN (track->n_lanes, MAIN_THREAD_LANES)
         && tl_lane_view_get_size (&track->lanes[count]) > n_frames / 2)
    count++;
  return count;
}

static void
add_files (Lister *self, gboolean by_path)
{
  for (guint i = 0; by_path && i < self->derived_tracks->files->len; i++)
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

  for (guint i = 0; !by_path && i < self->snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (self->snapshot, i);
      TlSceneRow *row;

      if (track->kind != TL_TRACK_FILES)
        continue;
      row = add_row (self, TL_ROW_LANES, make_key (KEY_TRACK, i),
                     tl_snapshot_get_thread (self->snapshot, track->owner)->name,
                     join_group (self, KEY_FILES, _ ("Files"), LARGEST_OPEN_GROUP));
      row->failures = get_derived_tracks (self, track->owner)->failures;
      show_track (self, row, (int) i, THREAD_LANES);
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

static void
add_file_graphs (Lister *self)
{
  static const char *const names[] = { N_ ("Read per second"), N_ ("Written per second"),
                                       N_ ("Operations in flight") };

  for (guint i = 0; self->derived_tracks != NULL && i < TL_N_FILE_GRAPHS; i++)
    if (self->derived_tracks->file_graphs[i]->values.len > 0)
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
                { TL_COUNTER_TAG, N_ ("LLM Tags") },
                { TL_COUNTER_PLAIN, N_ ("Counters") } };
  const TlSnapshot *snapshot = self->snapshot;

  for (gsize k = 0; k < G_N_ELEMENTS (kinds); k++)
    for (guint i = 0; i < snapshot->counters->len; i++)
      {
        TlCounterView counter = g_array_index (snapshot->counters, TlCounterView, i);

        if (counter.kind == kinds[k].kind)
          add_graph (self, make_key (KEY_COUNTER, counter.name),
                     tl_trace_get_name (snapshot->trace, counter.name),
                     kinds[k].group != NULL ? join_group (self, make_key (KEY_COUNTERS, k),
                                                          _ (kinds[k].group), LARGEST_OPEN_GROUP / 3)
                                            : 0,
                     counter, counter.kind == TL_COUNTER_PLAIN ? TL_UNIT_PLAIN : TL_UNIT_BYTES);
      }
}

static guint64
count_samples (const TlSnapshot *snapshot, guint32 thread)
{
  guint32 track = snapshot->thread_tracks[thread].samples;

  return track != 0 ? tl_snapshot_get_track (snapshot, track - 1)->n_slices : 0;
}

static gboolean
is_idle (Lister *self, guint32 thread)
{
  TlThreadTracks tracks = self->snapshot->thread_tracks[thread];

  if (tl_snapshot_get_thread (self->snapshot, thread)->is_summary)
    return TRUE;
  return tracks.samples != 0
             ? tl_snapshot_get_thread (self->snapshot, thread)->is_idle
             : tracks.gaps == 0 && (tracks.scopes == 0 || get_derived_tracks (self, thread)->is_idle);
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

/* Queues come first, as those who open a GPU trace look there. What overlaps in a thread follows that thread.
 */
static void
add_custom_tracks (Lister *self, gboolean lists_queues)
{
  for (guint i = 0; i < self->snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (self->snapshot, i);
      const TlCustomTrack *custom_track =
          track->kind == TL_TRACK_CUSTOM ? tl_snapshot_get_custom_track (self->snapshot, track) : NULL;

      if (custom_track != NULL && custom_track->is_queue == lists_queues
          && custom_track->thread == TL_ANY_THREAD)
        show_track (self,
                    add_row (self, TL_ROW_LANES, make_key (KEY_TRACK, i), custom_track->name,
                             join_named_group (self, custom_track->group)),
                    (int) i, CUSTOM_TRACK_LANES);
    }
}

static void
add_other_threads (Lister *self, guint32 main_thread)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 i = 0; i < self->snapshot->threads->len; i++)
    if (i != main_thread)
      g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_threads, (gpointer) self->snapshot);

  for (gboolean lists_idle = FALSE; lists_idle <= TRUE; lists_idle++)
    for (guint i = 0; i < order->len; i++)
      {
        guint32 thread = g_array_index (order, guint32, i);
        const char *group = tl_snapshot_get_thread (self->snapshot, thread)->group;

        if (lists_idle != is_idle (self, thread))
          continue;
        add_thread (self, thread,
                    lists_idle ? join_group (self, KEY_IDLE, _ ("Idle Threads"), 0)
                               : join_named_group (self, group),
                    THREAD_LANES);
      }
}

void
tl_scene_rows_list (GArray *rows, const TlSnapshot *snapshot, const TlDerivedTracks *derived_tracks,
                    gboolean files_by_path)
{

  Lister self = { g_array_set_size (rows, 0), snapshot, derived_tracks };
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (snapshot);
  guint32 main_thread = tl_snapshot_has_frames (snapshot)
                            ? tl_rows_get (snapshot->frames[kind], TlFrame, 0)->thread
                            : TL_ANY_THREAD;

  add_track (&self, TL_TRACK_REGIONS, 0, _ ("Regions"), TRUE);
  add_track (&self, TL_TRACK_FRAMES, TL_FRAME_GAME, _ ("Game Frames"), TRUE);
  add_track (&self, TL_TRACK_FRAMES, TL_FRAME_RENDERING, _ ("Rendering Frames"), kind == TL_FRAME_RENDERING);
  add_track (&self, TL_TRACK_GAPS, TL_ANY_THREAD, _ ("Lost Data"), FALSE);
  if (snapshot->logs.len > 0)
    add_row (&self, TL_ROW_LOG, KEY_LOG, _ ("Log"), 0);
  if (main_thread != TL_ANY_THREAD)
    add_thread (&self, main_thread, 0, count_usual_lanes (&self, main_thread, snapshot->frames[kind].len));
  add_custom_tracks (&self, TRUE);
  add_files (&self, files_by_path && derived_tracks != NULL);
  add_file_graphs (&self);
  add_graphs (&self);
  add_custom_tracks (&self, FALSE);
  add_other_threads (&self, main_thread);
  tl_id_map_clear (&self.groups);
}

gboolean
tl_scene_row_can_collapse (const TlSceneRow *row)
{
  return row->kind == TL_ROW_GROUP || row->kind == TL_ROW_GRAPH || row->contents.n_lanes > 1;
}
