/* A section of slices is a run of one lane. The runs of different lanes are decoded at the same time. */

#include "readers/pack/tl-pack-private.h"

typedef struct
{
  TlLane *lane;
  const TlTableInfo *items;
  guint order;
  TlCursor section;
} Run;

typedef struct
{
  TlUnpacking *unpacking;
  GArray *firsts; /* of each lane's runs, and then their number */
  _Atomic gboolean is_damaged;
} Filling;

void
tl_pack_begin_slices (TlUnpacking *self)
{
  self->runs = g_array_new (FALSE, FALSE, sizeof (Run));
  self->lanes = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
}

void
tl_pack_end_slices (TlUnpacking *self)
{
  g_array_unref (self->runs);
  g_hash_table_unref (self->lanes);
}

/* The first run of a lane adds it, after those that its track has. */
static TlLane *
provide_lane (TlUnpacking *self, TlTrack *track, guint64 index, guint64 depth)
{
  GPtrArray *lanes = g_hash_table_lookup (self->lanes, track);
  TlLane *above, *lane;

  if (lanes == NULL)
    g_hash_table_insert (self->lanes, track, lanes = g_ptr_array_new ());
  if (index != lanes->len)
    return index < lanes->len ? g_ptr_array_index (lanes, index) : NULL;

  above = index > 0 ? g_ptr_array_index (lanes, index - 1) : NULL;
  if (track->info->type->layout == TL_LAYOUT_NESTED || depth == 0)
    lane = tl_track_add_lane (track);
  else
    lane = above != NULL && track->info->type->layout == TL_LAYOUT_PACKED
               ? tl_track_get_lane_below (track, above)
               : NULL;

  if (lane != NULL)
    g_ptr_array_add (lanes, lane);
  return lane;
}

gboolean
tl_pack_read_slices (TlUnpacking *self, TlCursor *section)
{
  guint32 id = tl_pack_take_below (section, self->trace->tracks->len);
  guint64 index = tl_cursor_leb (section), depth = tl_cursor_leb (section);
  TlTrack *track = !section->failed ? g_ptr_array_index (self->trace->tracks, id) : NULL;
  TlLane *lane = track != NULL ? provide_lane (self, track, index, depth) : NULL;

  tl_pack_settle (self);
  if (lane == NULL || lane->depth != depth)
    return FALSE;
  g_array_append_val (self->runs, ((Run){ lane, track->info->type->items, self->runs->len, *section }));
  return TRUE;
}

static gboolean
decode_run (const TlUnpacking *self, const Run *run)
{
  TlCursor arguments = run->section;
  guint64 n_slices = tl_cursor_leb (&arguments);
  TlPackEncoding encoding = tl_pack_take_below (&arguments, TL_PACK_DIFFERENCES + 1);
  TlCursor gaps = tl_cursor_split (&arguments, tl_cursor_leb (&arguments));
  TlCursor durations = tl_cursor_split (&arguments, tl_cursor_leb (&arguments));
  TlCursor items = tl_cursor_split (&arguments, tl_cursor_leb (&arguments));
  guint64 first_item = run->items != NULL && run->items->has_none_row;
  guint64 n_items = run->items != NULL ? self->trace->tables[run->items->id].len : TL_SLICE_UNFINISHED;
  guint64 next_with_arguments = tl_cursor_more (&arguments) ? tl_cursor_leb (&arguments) : G_MAXUINT64;
  guint64 item = 0, set = 0;
  TlLane *lane = run->lane;
  TlTime time = MAX (tl_lane_get_end (lane), self->earliest), last = self->latest;

  /* A slice has a byte or more in each column. */
  if (arguments.failed || n_slices > tl_cursor_left (&gaps)
      || n_slices + (guint64) lane->n_leaves * TL_LEAF_SIZE >= G_MAXINT32)
    return FALSE;

  for (guint64 i = 0; i < n_slices; i++)
    {
      guint64 gap = tl_cursor_varied_leb (&gaps), duration = tl_cursor_varied_leb (&durations),
              stored = tl_cursor_varied_leb (&items);
      guint64 room = last - time;

      item = encoding == TL_PACK_PLAIN ? stored : item + tl_unzigzag (stored);
      if (G_UNLIKELY (gap > room || duration / 2 > room - gap || item < first_item || item >= n_items
                      || gaps.failed || durations.failed || items.failed))
        return FALSE;

      if (G_UNLIKELY (i == next_with_arguments))
        {
          set += tl_unzigzag (tl_cursor_leb (&arguments));
          if (set >= self->arguments.len)
            return FALSE;
          lane->open_arguments = *tl_vector_row (&self->arguments, TlArguments, set);
          next_with_arguments += tl_cursor_leb (&arguments);
        }
      tl_lane_begin (lane, time += (TlTime) gap, item | (duration % 2 != 0 ? TL_SLICE_UNFINISHED : 0));
      tl_lane_end (lane, time += (TlTime) (duration / 2));
    }
  return TRUE;
}

static void
fill_lane (guint job, guint worker, gpointer data)
{
  Filling *filling = data;
  TlUnpacking *self = filling->unpacking;
  const Run *run = &g_array_index (self->runs, Run, g_array_index (filling->firsts, guint, job));
  const Run *end = (const Run *) self->runs->data + g_array_index (filling->firsts, guint, job + 1);
  TlLane *lane = run->lane;

  lane->arena = &self->trace->worker_arenas[worker];
  while (run < end && decode_run (self, run))
    run++;

  if (run < end)
    filling->is_damaged = TRUE;
}

static int
compare_runs (gconstpointer a, gconstpointer b)
{
  const Run *first = a, *second = b;

  if (first->lane != second->lane)
    return (guintptr) first->lane < (guintptr) second->lane ? -1 : 1;
  return (int) first->order - (int) second->order;
}

gboolean
tl_pack_fill_lanes (TlUnpacking *self)
{
  g_autoptr (GArray) firsts = g_array_new (FALSE, FALSE, sizeof (guint));
  Filling filling = { self, firsts };

  g_array_sort (self->runs, compare_runs);
  for (guint i = 0; i <= self->runs->len; i++)
    if (i == 0 || i == self->runs->len
        || g_array_index (self->runs, Run, i).lane != g_array_index (self->runs, Run, i - 1).lane)
      g_array_append_val (firsts, i);

  tl_parallel_run (firsts->len - 1, fill_lane, &filling);
  g_array_set_size (self->runs, 0);
  return !filling.is_damaged;
}
