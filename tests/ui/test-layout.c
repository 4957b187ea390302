/* How the window uses its space, and that its two ways of drawing agree. */

#include "document/tl-settings.h"
#include "model/tl-frames.h"
#include "tl-driver.h"
#include "ui/app/tl-application.h"
#include "ui/draw/tl-flame-graph.h"
#include "ui/table/tl-table-view.h"
#include "ui/timeline/tl-painter.h"

#define CAPTURE "utrace/engine-5.8-win64-smoke.utrace"

static GApplication *application;

static TlWindow *
open_capture (int width, int height)
{
  g_settings_set (tl_settings_get (), TL_KEY_WINDOW_SIZE, "(ii)", width, height);
  return tl_driver_open_shared (application, CAPTURE);
}

static void
close_window (TlWindow *window)
{
  gtk_window_destroy (GTK_WINDOW (window));
  g_settings_reset (tl_settings_get (), TL_KEY_WINDOW_SIZE);
  g_settings_reset (tl_settings_get (), TL_KEY_COMPACT_TRACKS);
}

static gboolean
is_in_view (const TlScene *scene, const TlSceneRow *row, guint lane)
{
  int y = tl_scene_get_lane_y (scene, row, lane);

  return row->height > 0 && lane < row->n_lanes && y >= tl_scene_get_top (scene)
         && y + row->lane_height <= scene->height;
}

static const TlSceneRow *
find_row (const TlScene *scene, const char *name)
{
  for (guint i = 0; i < scene->all_rows->len; i++)
    if (g_strcmp0 (g_array_index (scene->all_rows, TlSceneRow, i).name, name) == 0)
      return &g_array_index (scene->all_rows, TlSceneRow, i);

  g_assert_not_reached ();
}

static void
test_wait_beside_its_cause (void)
{
  TlWindow *window = open_capture (1280, 720);
  const TlScene *scene;

  if (window == NULL)
    return;

  scene = tl_driver_get_scene (window);
  g_assert_cmpint (scene->view.from - scene->snapshot->origin, >, 11000000000);
  tl_driver_send ("key ctrl+f");
  tl_driver_send ("type '#6'");
  tl_driver_send ("key Return");
  tl_driver_send ("key Escape f");
  WAIT_UNTIL (tl_driver_shows (window, "details", "Frame 6"));
  tl_driver_settle ();
  g_assert_true (is_in_view (scene, find_row (scene, "GameThread"), 0));
  g_assert_true (is_in_view (scene, find_row (scene, "GameThread"), 3));
  g_assert_true (is_in_view (scene, find_row (scene, "Foreground Worker #0"), 0));
  close_window (window);
}

static void
test_compact (void)
{
  TlWindow *window = open_capture (1920, 1080);
  const TlScene *scene;
  guint n_threads = 0;

  if (window == NULL)
    return;

  scene = tl_driver_get_scene (window);
  tl_driver_send ("key c");
  WAIT_UNTIL (scene->is_compact);
  for (guint i = 0; i < scene->rows->len; i++)
    {
      const TlSceneRow *row = g_ptr_array_index (scene->rows, i);

      n_threads += row->thread >= 0 && is_in_view (scene, row, row->n_lanes - 1);
    }
  g_assert_cmpuint (n_threads, >=, 12);
  close_window (window);
}

/* Far enough in, no frame has a blocking load, so the game thread needs fewer lanes. */
static void
test_steady_under_the_pointer (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  const TlScene *scene = tl_driver_get_scene (window);
  GtkWidget *timeline = tl_driver_await (window, "TlTimeline");
  const guint n_lanes = 4;
  int y;

  tl_driver_zoom_to_demo_hitch (window);
  WAIT_UNTIL (find_row (scene, "GameThread")->n_lanes == n_lanes);
  y = tl_scene_get_row_y (tl_driver_get_scene (window), find_row (scene, "Files"));

  tl_driver_point_at (timeline, tl_scene_get_left (scene) + 200, y + 10);
  tl_driver_send ("click --repeat 24 --delay 5 4");
  tl_driver_settle ();
  g_assert_cmpint (tl_scene_get_row_y (scene, find_row (scene, "Files")), ==, y);

  tl_driver_point_at (tl_driver_await (window, "TlPanels"), 900, 10);
  tl_driver_send ("key w");
  WAIT_UNTIL (tl_scene_find_thread_row (scene, 0)->n_lanes < n_lanes);
  g_assert_cmpint (tl_scene_get_row_y (scene, find_row (scene, "Files")), <, y);
  g_assert_cmpuint (tl_scene_find_row (scene, TL_EMPTY_ROWS_KEY)->n_members, >, 0);
  close_window (window);
}

static void
test_whole_window (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  const TlScene *scene = tl_driver_get_scene (window);
  int height = scene->height;

  g_assert_null (tl_driver_find (window, "details"));
  tl_driver_send ("key ctrl+1");
  WAIT_UNTIL (tl_driver_find (window, "TlPanels") == NULL && scene->height > height + 200);
  tl_driver_send ("key ctrl+2");
  WAIT_UNTIL (tl_driver_find (window, "TlTimeline") == NULL && tl_driver_find (window, "TlPanels") != NULL);
  tl_driver_click_text (tl_driver_await (window, "summary"), "Frame 37");
  WAIT_UNTIL (tl_driver_shows (window, "details", "Frame 37") && scene->height == height);
  close_window (window);
}

static void
test_table (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  GtkWidget *table;

  tl_driver_show_tab (window, "Log");
  table = tl_driver_await (window, "logs");
  g_assert_true (gtk_widget_has_css_class (tl_driver_await (table, "Warning"), "warning"));

  tl_driver_show_tab (window, "Timers");
  table = tl_driver_await (window, "timers");
  g_assert_true (gtk_widget_has_css_class (
      gtk_widget_get_first_child (gtk_widget_get_next_sibling (gtk_widget_get_next_sibling (
          gtk_widget_get_parent (gtk_widget_get_parent (tl_driver_await (table, "Tick")))))),
      "bar-20"));
  tl_driver_settle ();
  g_assert_cmpint (gtk_widget_get_width (tl_driver_await (table, "Tick")), <, 200);

  /* The demo has 60 frames, each with one Tick and one Physics. */
  tl_table_view_set_filter (table, "ic");
  tl_driver_await (table, "120");
  g_assert_null (tl_driver_find (table, "Shortest"));
  gtk_widget_activate_action (table, "table.show-min_ns", NULL);
  tl_driver_await (table, "Shortest");
  close_window (window);
}

static void
test_flame_menu (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  TlFlameGraph *graph;

  tl_driver_show_tab (window, "Calls");
  graph = tl_driver_await (window, "TlFlameGraph");
  tl_driver_settle ();
  tl_driver_point_at (graph, 20, 1.5 * tl_drawing_get_line_height (graph));
  tl_driver_send ("click 3");
  g_assert_cmpstr (tl_flame_graph_get_selected (graph)->name, ==, "Tick");
  tl_driver_choose (window, "Hide This Function");
  tl_driver_await (window, "1 function is hidden");
  tl_driver_click (graph, 20, 1.5 * tl_drawing_get_line_height (graph));
  g_assert_cmpstr (tl_flame_graph_get_selected (graph)->name, !=, "Tick");
  close_window (window);
}

/* Text that does not fit fades out on the canvas and is cut by cairo, and the two round a blend differently.
 */
static void
test_canvas_agrees_with_cairo (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  const TlScene *scene = tl_driver_get_scene (window);
  g_autoptr (TlCanvas) canvas =
      tl_canvas_new (gtk_widget_get_pango_context (tl_driver_await (window, "TlTimeline")));
  TlEmphasis emphasis = { tl_subject_for_frame (scene->snapshot, TL_FRAME_GAME, 37),
                          tl_snapshot_get_frame_span (scene->snapshot, TL_FRAME_GAME, 20) };

  for (gboolean is_dark = FALSE; is_dark <= TRUE; is_dark++)
    {
      TlPalette palette = tl_palette_make (is_dark, FALSE);
      cairo_surface_t *by_cairo =
                          cairo_image_surface_create (CAIRO_FORMAT_RGB24, scene->width, scene->height),
                      *by_canvas;
      guint n_different = 0, n_painted = 0;

      tl_canvas_begin_on (canvas, by_cairo, scene->width, scene->height, &palette);
      tl_paint_scene (canvas, scene, &emphasis);
      tl_canvas_end (canvas);
      cairo_surface_flush (by_cairo);
      by_canvas = tl_canvas_begin_image (canvas, scene->width, scene->height, 1, &palette);
      tl_paint_scene (canvas, scene, &emphasis);
      tl_canvas_end (canvas);

      for (gsize i = 0; i < (gsize) scene->width * scene->height * 4; i += 4)
        {
          const guint8 *a = cairo_image_surface_get_data (by_cairo) + i,
                       *b = cairo_image_surface_get_data (by_canvas) + i;

          n_different += ABS (a[0] - b[0]) > 4 || ABS (a[1] - b[1]) > 4 || ABS (a[2] - b[2]) > 4;
          n_painted += a[0] != (palette.background & 0xff);
        }
      g_test_message ("%u of %u painted pixels differ", n_different, n_painted);
      g_assert_cmpuint (n_painted, >, 100000);
      g_assert_cmpuint (n_different, <, n_painted / 500);
      cairo_surface_destroy (by_cairo);
    }

  close_window (window);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  application = tl_application_new (G_APPLICATION_NON_UNIQUE);
  g_assert_true (g_application_register (application, NULL, NULL));

  g_test_add_func ("/layout/wait-beside-its-cause", test_wait_beside_its_cause);
  g_test_add_func ("/layout/compact", test_compact);
  g_test_add_func ("/layout/steady-under-the-pointer", test_steady_under_the_pointer);
  g_test_add_func ("/layout/whole-window", test_whole_window);
  g_test_add_func ("/layout/table", test_table);
  g_test_add_func ("/layout/flame-menu", test_flame_menu);
  g_test_add_func ("/layout/canvas-agrees-with-cairo", test_canvas_agrees_with_cairo);
  return g_test_run ();
}
