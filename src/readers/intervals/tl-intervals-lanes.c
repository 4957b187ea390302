/* Pairs begins with ends, and sorts each stage into the lanes of a track. */

#include <glib/gi18n.h>

#include "base/tl-pages.h"
#include "readers/intervals/tl-intervals-private.h"

static const TlAnomaly lone_end = { "unmatched-end", TL_SEVERITY_NOTE,
                                    N_ ("Slices end that began before the recording") };

static void
pair_edges (TlIntervals *self, TlStageState *stage)
{
  tl_autopages TlSortItem *order = tl_intervals_order_by_time (&stage->edges);
  tl_autopages guint32 *outer = tl_pages_new (guint32, stage->edges.len);
  g_auto (TlIdMap) innermost = { 0 };
  guint32 first = stage->slices.len;

  for (guint32 i = 0; i < stage->edges.len; i++)
    {
      const TlEdge *edge = tl_column_at (&stage->edges, order[i].row);
      TlInterval *slice;
      guint32 open;

      if (edge->label != TL_NO_LABEL)
        {
          *tl_column_add (&stage->slices, TlInterval) =
              (TlInterval){ edge->time, TL_TIME_OPEN, edge->label, edge->arguments };
          outer[stage->slices.len - first - 1] = tl_id_map_insert (&innermost, edge->key, stage->slices.len);
        }
      else if (edge->time == TL_TIME_OPEN)
        break;
      else if ((open = tl_id_map_remove (&innermost, edge->key)) == 0)
        tl_trace_report (self->trace, &lone_end);
      else
        {
          slice = tl_column_at (&stage->slices, open - 1);
          slice->end = edge->time;
          slice->arguments = slice->arguments != 0 ? slice->arguments : edge->arguments;
          if (outer[open - first - 1] != 0)
            tl_id_map_insert (&innermost, edge->key, outer[open - first - 1]);
        }
    }
  tl_column_clear (&stage->edges);
}

static int
compare_ends (gconstpointer first, gconstpointer second, gpointer slices)
{
  return TL_COMPARE (tl_column_row (slices, TlInterval, ((const TlSortItem *) second)->row)->end,
                     tl_column_row (slices, TlInterval, ((const TlSortItem *) first)->row)->end);
}

/* Of slices that start together, the longest is outermost. */
static TlSortItem *
order_slices (TlColumn *slices)
{
  TlSortItem *order = tl_intervals_order_by_time (slices);

  for (guint32 first = 0, end = 0; first < slices->len; first = end)
    {
      while (end < slices->len && order[end].key == order[first].key)
        end++;
      if (end - first > 1)
        g_qsort_with_data (order + first, (int) (end - first), sizeof *order, compare_ends, slices);
    }
  return order;
}

static char *
dup_device_name (guint64 device)
{
  return device != TL_UNKNOWN_ID ? g_strdup_printf ("GPU %" G_GUINT64_FORMAT, device) : g_strdup ("GPU");
}

static TlBand
describe_queue (TlIntervals *self, const TlStageState *stage, const char *process)
{
  g_autofree char *device = dup_device_name (stage->key.id);
  char *name = stage->name != NULL ? g_strdup (stage->name)
               : stage->key.queue != TL_UNKNOWN_ID
                   ? g_strdup_printf ("%s Queue %" G_GUINT64_FORMAT, device, stage->key.queue)
                   : g_strconcat (device, " Copies", NULL);

  return (TlBand){ tl_trace_take_text (self->trace, name),
                   tl_trace_take_text (self->trace, g_strjoin (", ", device, process, NULL)),
                   TL_ANY_THREAD,
                   TRUE,
                   tl_intervals_get_process (self, stage),
                   stage->key.id,
                   stage->key.queue };
}

static TlTrack *
add_band (TlIntervals *self, const TlStageState *stage, gboolean names_process, guint32 *index)
{
  const char *process = names_process ? tl_intervals_get_process_name (self, stage) : NULL;
  TlBand *band = tl_column_append (&self->trace->bands);

  *band = stage->key.kind == TL_STAGE_QUEUE  ? describe_queue (self, stage, process)
          : stage->key.kind == TL_STAGE_BAND ? (TlBand){ stage->name, process, TL_ANY_THREAD }
                                             : (TlBand){ .thread = stage->thread };
  *index = self->trace->tracks->len;
  return tl_trace_add_track (self->trace, TL_TRACK_BAND, self->trace->bands.len - 1);
}

static void
close_slice (TlLane *lane, const TlInterval *slice, TlTime drawn_to)
{
  if (lane != NULL)
    lane->open_arguments = slice->arguments;
  tl_track_close (lane, MIN (slice->end, drawn_to), slice->end != TL_TIME_OPEN);
}

/* Returns FALSE if the slice sticks out of the one that it starts in. A lane is a depth, and ends with its
 * latest slice. */
static gboolean
nest (TlTrack *track, const TlInterval *slice)
{
  TlTime limit;
  TlLane *lane;

  while (track->depth > 0 && tl_lane_get_end (tl_track_get_lane (track, track->depth - 1)) <= slice->start)
    track->depth--;
  limit =
      track->depth > 0 ? tl_lane_get_end (tl_track_get_lane (track, track->depth - 1)) : track->trace->last;
  if (slice->end > limit && slice->end != TL_TIME_OPEN)
    return FALSE;
  lane = tl_track_push (track, slice->start, slice->label);
  close_slice (lane, slice, limit);
  return TRUE;
}

static void
build_stage (TlIntervals *self, TlStageState *stage, gboolean names_process)
{
  tl_autopages TlSortItem *order = NULL;
  TlTrack *nested = NULL, *packed = NULL;

  pair_edges (self, stage);
  order = order_slices (&stage->slices);
  if (stage->key.kind == TL_STAGE_THREAD && stage->slices.len > 0)
    {
      stage->track = self->trace->tracks->len;
      nested = tl_trace_add_track (self->trace, TL_TRACK_THREAD, stage->thread);
    }

  for (guint32 i = 0; i < stage->slices.len; i++)
    {
      const TlInterval *slice = tl_column_at (&stage->slices, order[i].row);

      if (nested != NULL && nest (nested, slice))
        continue;
      if (packed == NULL)
        packed = add_band (self, stage, names_process, nested != NULL ? &stage->overflow : &stage->track);
      close_slice (tl_track_open (packed, slice->start, slice->label), slice, self->trace->last);
    }
  tl_column_clear (&stage->slices);
}

static gboolean
has_several_processes (TlIntervals *self, gboolean among_queues)
{
  const TlStageState *first = NULL;

  for (TlStage i = 1; i < self->stages->len; i++)
    {
      const TlStageState *stage = tl_intervals_get_state (self, i);

      if (among_queues != (stage->key.kind == TL_STAGE_QUEUE))
        continue;
      if (first != NULL && tl_intervals_get_process (self, first) != tl_intervals_get_process (self, stage))
        return TRUE;
      first = stage;
    }
  return FALSE;
}

void
tl_intervals_build_lanes (TlIntervals *self)
{
  const gboolean names_process[] = { has_several_processes (self, FALSE),
                                     has_several_processes (self, TRUE) };

  for (TlStage i = 1; i < self->stages->len; i++)
    {
      TlStageState *stage = tl_intervals_get_state (self, i);
      TlThread *thread = tl_intervals_edit_thread (self, i);

      if (thread != NULL)
        thread->process = tl_intervals_get_process_name (self, stage);
      if (thread != NULL && thread->process != NULL && *thread->group == '\0' && names_process[FALSE])
        thread->group = thread->process;
      build_stage (self, stage, names_process[stage->key.kind == TL_STAGE_QUEUE]);
    }
}
