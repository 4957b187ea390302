#include "reports/frames/tl-frame-times.h"

#include "base/system/tl-pages.h"
#include "base/system/tl-parallel.h"
#include "base/text/tl-pattern.h"
#include "model/tl-frames.h"
#include "query/tl-slice-scan.h"

/* A job measures a batch of consecutive frames, in a table of at most this many cells. */
#define MOST_CELLS (1 << 18)
#define FEWEST_JOBS 16

#define NO_COLUMN G_MAXUINT32

typedef struct
{
  TlFrameTime *cells; /* by frame, then by column */
  guint32 *used;      /* the cells that are not zeros */
  guint32 n_used;
  guint32 *n_running; /* by column */
} Sheet;

typedef struct
{
  const TlRun *run;
  const TlChosenFrame *frames;
  GArray *batches; /* the position of each one's first frame, and then the number of frames */
  guint32 batch_size;
  guint32 *columns; /* by label */
  guint32 *timers;  /* by column */
  guint32 n_columns;
  Sheet sheets[TL_MAX_WORKERS];
  GMutex lock;
  TlFrameTimeFunc func;
  gpointer user_data;
} Plan;

typedef struct
{
  const Plan *plan;
  Sheet *sheet;
  const TlChosenFrame *frames;
  guint32 n_frames;
  guint32 near; /* the frame of the last slice, where the next one most likely is too */
} Batch;

GArray *
tl_run_list_frames (const TlRun *run)
{
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (run->snapshot);
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (TlChosenFrame));

  for (guint32 i = 0; i < run->snapshot->frames[kind].len; i++)
    {
      TlChosenFrame frame = { i, tl_snapshot_get_frame_span (run->snapshot, kind, i) };

      if (frame.span.to != TL_TIME_OPEN && tl_range_contains (run->when.range, frame.span.from)
          && tl_when_overlaps (&run->when, frame.span.from, frame.span.to))
        g_array_append_val (frames, frame);
    }

  return frames;
}

/* The first frame that ends after @time, or the number of frames. */
static guint32
find_frame (Batch *self, TlTime time)
{
  guint32 low = 0, high = self->n_frames;

  if (self->near < high && tl_range_contains (self->frames[self->near].span, time))
    return self->near;

  while (low < high)
    if (self->frames[low + (high - low) / 2].span.to <= time)
      low += (high - low) / 2 + 1;
    else
      high = low + (high - low) / 2;

  return self->near = low;
}

static TlFrameTime *
enter_cell (Batch *self, guint32 frame, guint32 column)
{
  guint32 index = frame * self->plan->n_columns + column;
  TlFrameTime *cell = &self->sheet->cells[index];

  if (cell->count++ == 0)
    self->sheet->used[self->sheet->n_used++] = index;

  return cell;
}

/* @column is the slice's own, and @parent that of the slice around it. Either may be NO_COLUMN. */
static void
count_slice (Batch *self, const TlSliceScan *scan, guint32 column, guint32 parent)
{
  const TlSlice *slice = &scan->slice;

  for (guint32 i = find_frame (self, slice->start);
       i < self->n_frames && tl_range_overlaps (self->frames[i].span, slice->start, slice->end); i++)
    {
      gint64 part = tl_range_clip (self->frames[i].span, slice->start, slice->end);
      TlFrameTime *cell;

      if (parent != NO_COLUMN && part > 0)
        self->sheet->cells[i * self->plan->n_columns + parent].self -= part;
      if (column == NO_COLUMN)
        continue;

      cell = enter_cell (self, i, column);
      cell->inclusive += self->sheet->n_running[column] == 0 ? part : 0;
      cell->self += scan->own_time == scan->duration
                        ? part
                        : (gint64) ((double) scan->own_time * (double) part / (double) scan->duration);
      if (part >= cell->longest_duration)
        {
          cell->longest_duration = part;
          cell->longest = tl_slice_scan_get_instance (scan);
        }
    }
}

static void
scan_track (Batch *self, guint track)
{
  const TlRun *run = self->plan->run;
  const guint32 *columns = self->plan->columns;
  guint32 *n_running = self->sheet->n_running;
  TlWhen when = { { self->frames[0].span.from, self->frames[self->n_frames - 1].span.to } };
  g_auto (TlSliceScan) scan = tl_slice_scan_begin (run->snapshot, track, &when, run->cancellable);
  /* Only the measured slices around the scan's position, so that the others cost little. */
  g_autofree struct
  {
    guint32 column;
    guint depth;
  } *open = g_malloc_n (tl_slice_scan_get_depth_limit (&scan) + 1, sizeof *open);
  guint n_open = 0;

  while (tl_slice_scan_next (&scan))
    {
      guint32 column = scan.is_finished ? columns[tl_slice_get_item (&scan.slice)] : NO_COLUMN, parent;

      while (n_open > 0 && open[n_open - 1].depth >= scan.depth)
        n_running[open[--n_open].column]--;

      parent = n_open > 0 && open[n_open - 1].depth + 1 == scan.depth ? open[n_open - 1].column : NO_COLUMN;
      if (column != NO_COLUMN || parent != NO_COLUMN)
        count_slice (self, &scan, column, parent);
      if (column != NO_COLUMN)
        {
          open[n_open].column = column;
          open[n_open++].depth = scan.depth;
          n_running[column]++;
        }
    }

  while (n_open > 0)
    n_running[open[--n_open].column]--;
}

static void
measure_batch (guint job, guint worker, gpointer data)
{
  Plan *plan = data;
  const TlSnapshot *snapshot = plan->run->snapshot;
  guint32 first = g_array_index (plan->batches, guint32, job);
  Sheet *sheet = &plan->sheets[worker];
  Batch batch = { plan, sheet, plan->frames + first,
                  g_array_index (plan->batches, guint32, job + 1) - first };

  if (sheet->cells == NULL)
    *sheet = (Sheet){ tl_pages_new (TlFrameTime, (gsize) plan->batch_size * plan->n_columns),
                      tl_pages_new (guint32, (gsize) plan->batch_size * plan->n_columns), 0,
                      tl_pages_new (guint32, plan->n_columns) };

  for (guint i = 0; i < snapshot->tracks->len && !g_cancellable_is_cancelled (plan->run->cancellable); i++)
    if (tl_run_takes_track (plan->run, tl_snapshot_get_track (snapshot, i)))
      scan_track (&batch, i);

  g_mutex_lock (&plan->lock);
  while (sheet->n_used > 0)
    {
      guint32 index = sheet->used[--sheet->n_used];

      plan->func (plan->timers[index % plan->n_columns], first + index / plan->n_columns,
                  &sheet->cells[index], plan->user_data);
      sheet->cells[index] = (TlFrameTime){ 0 };
    }
  g_mutex_unlock (&plan->lock);
}

static void
choose_columns (Plan *plan, const TlTimerSet *timers, const guint8 *wanted)
{
  tl_autopages guint32 *by_timer = tl_pages_new (guint32, timers->n_timers);

  for (guint32 i = 0; i < timers->n_timers; i++)
    if ((by_timer[i] = wanted == NULL || wanted[i] ? plan->n_columns : NO_COLUMN) != NO_COLUMN)
      plan->timers[plan->n_columns++] = i;

  for (guint32 i = 0; i < timers->n_labels; i++)
    plan->columns[i] =
        tl_pattern_match (plan->run->category, tl_trace_get_label (plan->run->snapshot->trace, i)->category)
            ? by_timer[timers->by_label[i]]
            : NO_COLUMN;
}

void
tl_run_measure_frames (const TlRun *run, const GArray *frames, const TlTimerSet *timers, const guint8 *wanted,
                       TlFrameTimeFunc func, gpointer user_data)
{
  tl_autopages guint32 *columns = tl_pages_new (guint32, timers->n_labels);
  tl_autopages guint32 *timers_by_column = tl_pages_new (guint32, timers->n_timers);
  g_autoptr (GArray) batches = g_array_new (FALSE, FALSE, sizeof (guint32));
  Plan plan = { run,
                (const TlChosenFrame *) (gconstpointer) frames->data,
                batches,
                .columns = columns,
                .timers = timers_by_column,
                .func = func,
                .user_data = user_data };

  choose_columns (&plan, timers, wanted);
  if (plan.n_columns == 0)
    return;

  plan.batch_size = MAX (MIN (MOST_CELLS / plan.n_columns, frames->len / FEWEST_JOBS), 1);
  for (guint32 i = 0, first = 0; i <= frames->len; i++)
    if (i == 0 || i == frames->len || i - first == plan.batch_size
        || plan.frames[i].index != plan.frames[i - 1].index + 1)
      {
        first = i;
        g_array_append_val (batches, first);
      }

  g_mutex_init (&plan.lock);
  tl_parallel_run (batches->len - 1, measure_batch, &plan);
  g_mutex_clear (&plan.lock);

  for (Sheet *sheet = plan.sheets; sheet < plan.sheets + TL_MAX_WORKERS; sheet++)
    {
      tl_pages_free (sheet->cells);
      tl_pages_free (sheet->used);
      tl_pages_free (sheet->n_running);
    }
}
