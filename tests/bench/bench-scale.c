/* bench-scale draw|hover|timers TRACE: the costs that must not grow with a trace. bench.py runs it. */

#include <time.h>

#include "base/containers/tl-sort.h"
#include "document/tl-loader.h"
#include "inspect/tl-details.h"
#include "model/tl-waits.h"
#include "query/tl-report.h"
#include "reports/tl-reports.h"
#include "ui/timeline/tl-painter.h"

#define WIDTH 1920
#define HEIGHT 1080
#define PAN_STEPS 21
#define PAN_PIXELS 80
#define N_RANGES 30

static double
get_ms (clockid_t clock)
{
  struct timespec time;

  clock_gettime (clock, &time);
  return (double) time.tv_sec * 1e3 + (double) time.tv_nsec / 1e6;
}

static int
compare_doubles (const void *a, const void *b)
{
  return TL_COMPARE (*(const double *) a, *(const double *) b);
}

static double
time_pan (TlCanvas *canvas, TlScene *scene, gint64 span)
{
  TlTime from = scene->snapshot->first + (scene->snapshot->last - scene->snapshot->first - span) / 3;
  TlPalette palette = tl_palette_make (FALSE, FALSE);
  double times[PAN_STEPS];

  for (int i = 0; i < PAN_STEPS; i++)
    {
      TlTime start = from + (i - PAN_STEPS / 2) * span * PAN_PIXELS / WIDTH;

      tl_scene_set_view (scene, (TlRange){ start, start + span });
      times[i] = -get_ms (CLOCK_THREAD_CPUTIME_ID);
      tl_canvas_begin_image (canvas, WIDTH, HEIGHT, 1, &palette);
      tl_paint_scene (canvas, scene, &(TlEmphasis){ .range = TL_RANGE_ALL });
      tl_canvas_end (canvas);
      times[i] += get_ms (CLOCK_THREAD_CPUTIME_ID);
    }

  qsort (times, PAN_STEPS, sizeof *times, compare_doubles);
  return times[PAN_STEPS / 2];
}

/* Prints the median of a pan at each zoom level. */
static void
bench_draw (TlSnapshot *snapshot)
{
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  g_autoptr (PangoFontDescription) font = pango_font_description_from_string ("Cantarell 9.35");
  g_autoptr (TlCanvas) canvas = NULL;
  g_auto (TlScene) scene;

  pango_context_set_font_description (context, font);
  canvas = tl_canvas_new (context);
  g_object_unref (context);
  tl_scene_init (&scene);

  scene.height = HEIGHT;
  scene.lane_height = tl_canvas_get_line_height (canvas);
  scene.derived_tracks = tl_derived_tracks_new (snapshot, NULL);

  /* Without a width the rows are not fitted, so the picture is full at every zoom level. */
  tl_scene_lay_out (&scene, snapshot);
  scene.width = WIDTH;

  for (gint64 span = snapshot->last - snapshot->first; span >= 10; span = span * 2 / 3)
    g_print ("%" G_GINT64_FORMAT " %f\n", span, time_pan (canvas, &scene, span));
}

/* Prints the slowest of many slices to describe, with its arrows. */
static void
bench_hover (TlSnapshot *snapshot)
{
  double worst = 0;

  for (guint32 track = 0; track < snapshot->tracks->len; track++)
    for (guint32 step = 0; step < 100 && tl_snapshot_get_track (snapshot, track)->n_slices > 0; step++)
      {
        TlSubject subject = { TL_SUBJECT_SLICE,
                              tl_lane_view_get_size (tl_snapshot_get_track (snapshot, track)->lanes) / 100
                                  * step,
                              track };
        double start = get_ms (CLOCK_THREAD_CPUTIME_ID);

        tl_details_free (tl_details_new (subject, snapshot, NULL));
        g_array_unref (tl_subject_list_all_links (subject, snapshot));
        worst = MAX (worst, get_ms (CLOCK_THREAD_CPUTIME_ID) - start);
      }

  g_print ("worst %f\n", worst);
}

static double
time_timers (TlSnapshot *snapshot, TlRange range)
{
  g_autoptr (TlQuery) query = tl_query_new ();
  double start = get_ms (CLOCK_MONOTONIC);

  query->range = range;
  tl_table_unref (tl_report_run (tl_report_find ("timers", NULL), snapshot, query, NULL, NULL));
  return get_ms (CLOCK_MONOTONIC) - start;
}

/* The slowest of a few timers, from the outermost to one in the depths. */
static double
time_series (TlSnapshot *snapshot)
{
  double worst = 0;

  for (guint32 label = 0; label < snapshot->labels.len; label = label * 8 + 1)
    {
      g_autoptr (TlQuery) query = tl_query_new ();
      double start = get_ms (CLOCK_MONOTONIC);

      tl_query_set (query, TL_OPTION_TIMER, tl_trace_get_label (snapshot->trace, label)->name);
      tl_table_unref (tl_report_run (tl_report_find ("timer-series", NULL), snapshot, query, NULL, NULL));
      worst = MAX (worst, get_ms (CLOCK_MONOTONIC) - start);
    }

  return worst;
}

/* The first answer builds the index, as the window does while it loads. */
static void
bench_timers (TlSnapshot *snapshot)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  double duration = (double) (snapshot->last - snapshot->first), worst;

  g_print ("unindexed %f\n", time_timers (snapshot, TL_RANGE_ALL));
  worst = time_timers (snapshot, TL_RANGE_ALL);
  for (int i = 0; i < N_RANGES; i++)
    {
      gint64 a = (gint64) g_rand_double_range (rand, 0, duration),
             b = (gint64) g_rand_double_range (rand, 0, duration);
      double time =
          time_timers (snapshot, (TlRange){ snapshot->first + MIN (a, b), snapshot->first + MAX (a, b) });

      worst = MAX (worst, time);
    }
  g_print ("worst %f\n", worst);
  g_print ("series %f\n", time_series (snapshot));
}

int
main (int argc, char **argv)
{
  g_autoptr (GFile) file = argc == 3 ? g_file_new_for_path (argv[2]) : NULL;
  g_autoptr (TlSnapshot) snapshot = file != NULL ? tl_load (&(TlLoad){ file }, NULL) : NULL;

  g_return_val_if_fail (snapshot != NULL, 2);

  if (g_str_equal (argv[1], "draw"))
    bench_draw (snapshot);
  else if (g_str_equal (argv[1], "hover"))
    bench_hover (snapshot);
  else
    bench_timers (snapshot);
  return 0;
}
