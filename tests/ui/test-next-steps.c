/* From one answer to the next, each in at most four actions of real input. */

#include "document/tl-settings.h"
#include "model/tl-frames.h"
#include "model/tl-messages.h"
#include "model/tl-screenshots.h"
#include "tl-driver.h"
#include "ui/app/tl-application.h"
#include "ui/table/tl-table-view.h"
#include "ui/timeline/tl-picking.h"

#define CAPTURE "utrace/engine-5.8-win64-smoke.utrace"

static GApplication *application;

static void
assert_graph_says (const TlScene *scene, guint32 frame, const char *expected)
{
  TlRange span = tl_snapshot_get_frame_span (scene->snapshot, TL_FRAME_GAME, frame);
  g_autofree char *text =
      tl_scene_describe_point (scene, tl_scene_time_to_x (scene, span.from / 2 + span.to / 2),
                               tl_scene_get_lane_y (scene, tl_scene_find_graph_row (scene, 1), 1));

  g_assert_true (tl_range_contains (scene->view, span.from));
  g_assert_true (g_pattern_match_simple (expected, text));
}

static void
test_growing_timer (void)
{
  TlWindow *window = tl_driver_open_shared (application, CAPTURE);
  const TlScene *scene;

  if (window == NULL)
    return;

  scene = tl_driver_get_scene (window);
  tl_driver_click_text (tl_driver_await (window, "summary"), "Grows steadily");
  WAIT_UNTIL (tl_driver_shows (window, "timer-series", "median per frame is 3.11 ms")
              && tl_driver_shows (window, "timer-series", "118 frames are over 4.00 ms"));
  WAIT_UNTIL (tl_scene_find_graph_row (scene, 1)->counter.values.len > 0);
  assert_graph_says (scene, 6, "LineBatchComponent: 1* µs in frame 6");
  assert_graph_says (scene, 274, "LineBatchComponent: 5.65 ms in frame 274");
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_wait (void)
{
  TlWindow *window = tl_driver_open_shared (application, CAPTURE);
  const TlScene *scene;

  if (window == NULL)
    return;

  scene = tl_driver_get_scene (window);
  tl_driver_click (
      tl_driver_await (window, "TlOverview"),
      6.5 / 303 * (gtk_widget_get_width (tl_driver_await (window, "TlOverview")) - scene->lane_height * 3.5),
      40);
  WAIT_UNTIL (tl_driver_shows (window, "details", "Frame 6"));
  tl_driver_click_text (tl_driver_await (window, "details"), "WaitImpl");
  WAIT_UNTIL (tl_driver_shows (window, "details", "FStats::AdvanceFrame")
              && tl_driver_shows (window, "details", "Inferred"));
  tl_driver_click_text (tl_driver_await (window, "details"), "ExecuteForegroundTask on Foreground Worker #0");
  WAIT_UNTIL (!tl_driver_shows (window, "details", "Inferred")
              && tl_driver_shows (window, "details", "ExecuteForegroundTask")
              && tl_driver_shows (window, "details", "Foreground Worker #0"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
follow_detail (TlWindow *window, const char *link, const char *expected)
{
  tl_driver_click_text (tl_driver_await (window, "details"), link);
  WAIT_UNTIL (tl_driver_shows (window, "details", expected));
  tl_driver_settle ();
}

static void
test_hitch_to_request (void)
{
  TlWindow *window = tl_driver_open_demo (application);

  tl_driver_get_scene (window);
  tl_driver_send ("key ctrl+f");
  tl_driver_send ("type '#20'");
  tl_driver_send ("key Return");
  WAIT_UNTIL (tl_driver_shows (window, "details", "Critical Path"));
  follow_detail (window, "WaitUntilTasksComplete", "Inside");
  g_assert_true (tl_driver_shows (window, "details", "Recorded"));
  follow_detail (window, "StreamVillage on Worker #0", "Started after");
  follow_detail (window, "Serialize /Game/Village/Houses", "Loading step");
  follow_detail (window, "/Game/Village/Houses (", "ExportBundleData");
  g_assert_true (tl_driver_shows (window, "details", "PakFile"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_screenshot (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  const TlScene *scene = tl_driver_get_scene (window);

  tl_driver_point_at_slice (
      window, (TlSubject){ TL_SUBJECT_SLICE, .track = tl_snapshot_find_source_track (
                                                 scene->snapshot, &tl_screenshot_track_type, 0) });
  tl_driver_send ("click 1");
  g_assert_cmpint (gdk_paintable_get_intrinsic_width (gtk_picture_get_paintable (
                       tl_driver_await (tl_driver_await (window, "details"), "screenshot"))),
                   ==, 160);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_operator (void)
{
  TlWindow *window = tl_driver_open_shared (application, "chrome-json/pytorch-mi300-bert.json.gz");

  if (window == NULL)
    return;

  tl_driver_click_text (tl_driver_await (window, "summary"), "aten::addmm");
  WAIT_UNTIL (tl_driver_shows (window, "gpu-operators", "174.1 µs")
              && tl_driver_shows (window, "details", "nn.Module: Linear"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static gboolean
has_line (GtkTextView *view, const char *text)
{
  GtkTextIter start;

  gtk_text_buffer_get_start_iter (gtk_text_view_get_buffer (view), &start);
  return gtk_text_iter_forward_search (&start, text, 0, NULL, NULL, NULL);
}

static void
test_instructions (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  char *script = "cc -O1 -g -pthread \"$TRACELATHE_TESTS/readers/programs/spin.c\" -o spin && "
                 "\"$TRACELATHE_BUILD_DIR/tracelathe-cli\" run --cpu -o a -- ./spin 20000000";
  g_autofree char *trace = g_build_filename (folder, "a", NULL),
                  *program = g_build_filename (folder, "spin", NULL);
  TlWindow *window;
  GtkTextView *view;
  int status;

  g_assert_true (g_spawn_sync (folder, (char *[]){ "/bin/sh", "-c", script, NULL }, NULL,
                               G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL,
                               NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);

  window = tl_driver_open (application, folder, "a");
  tl_driver_show_tab (window, "Profile");
  tl_driver_click_text (window, "Instructions");
  view = tl_driver_await (tl_driver_await (window, "instructions"), "GtkTextView");
  WAIT_UNTIL (has_line (view, "<getpid@plt>") && has_line (view, "spin.c:17  spin"));

  /* The program that is there now is not the recorded one. */
  g_assert_true (g_file_set_contents (program, "", 0, NULL));
  tl_document_search_again (tl_window_get_document (window));
  tl_driver_await (tl_driver_await (window, "instructions"), "Locate…");

  gtk_window_destroy (GTK_WINDOW (window));
  g_assert_cmpint (remove (trace) | remove (program) | remove (folder), ==, 0);
}

static void
test_profile_without_times (void)
{
  g_autofree char *folder = g_build_filename (g_getenv ("TRACELATHE_BUILD_DIR"), "tests", NULL);
  TlWindow *window = tl_driver_open (application, folder, "folded.sample");

  tl_driver_await (window, "TlFlameGraph");
  tl_driver_send ("key ctrl+f");
  g_assert_null (tl_driver_find (window, "TlTimeline"));
  g_assert_null (tl_driver_find (window, "Activity"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_argument (void)
{
  TlWindow *window = tl_driver_open_shared (application, CAPTURE);

  if (window == NULL)
    return;

  tl_driver_get_scene (window);
  tl_driver_send ("key ctrl+f");
  tl_driver_send ("type WhiteSquare");
  tl_driver_send ("key Return");
  WAIT_UNTIL (tl_driver_shows (window, "details", "11.1 ms")
              && tl_driver_shows (window, "details", "WhiteSquareTexture"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_headers (void)
{
  TlWindow *window = tl_driver_open_shared (application, "chrome-json/clang19-main.json");
  GtkWidget *menu;

  if (window == NULL)
    return;

  tl_driver_show_tab (window, "Timers");
  menu = gtk_widget_get_ancestor (tl_driver_await (window, "By Name"), GTK_TYPE_DROP_DOWN);
  tl_driver_click_text (menu, "By Name");
  tl_driver_choose (menu, "By Argument: detail");
  WAIT_UNTIL (!tl_live_report_is_busy (tl_table_view_get_live_report (tl_driver_await (window, "timers"))));
  tl_driver_settle ();
  tl_driver_click (
      gtk_widget_get_prev_sibling (tl_driver_await (tl_driver_await (window, "timers"), "Source")), 8, 8);
  WAIT_UNTIL (tl_driver_shows (window, "timers", "Analysis.h"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_asset (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  GtkTextBuffer *source;
  GtkTextIter line, end;
  g_autofree char *text = NULL;

  tl_driver_show_tab (window, "Metadata");
  tl_driver_click_text (tl_driver_await (window, "metadata-tree"), "Name=LICENSE");
  WAIT_UNTIL (tl_driver_shows (window, "file-ops", "LICENSE")
              && !tl_driver_shows (window, "file-ops", "README"));
  tl_driver_click_text (tl_driver_await (window, "file-ops"), "read");
  WAIT_UNTIL (tl_driver_shows (window, "details", "Transferred")
              && tl_driver_shows (window, "details", "LoadAsset"));
  tl_driver_click_text (tl_driver_await (window, "details"), "demo.c:");

  source = gtk_text_view_get_buffer (tl_driver_await (window, "GtkSourceView"));
  gtk_text_buffer_get_iter_at_mark (source, &line, gtk_text_buffer_get_insert (source));
  end = line;
  gtk_text_iter_forward_to_line_end (&end);
  text = gtk_text_iter_get_text (&line, &end);
  g_assert_nonnull (strstr (text, "\"LoadAsset\""));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_filters (void)
{
  TlWindow *window = tl_driver_open_demo (application);

  tl_driver_show_tab (window, "Metadata");
  tl_driver_click_text (tl_driver_await (window, "metadata-tree"), "Name=LICENSE");
  tl_driver_send ("click 3");
  tl_driver_choose (window, "Show Its File Operations");
  WAIT_UNTIL (tl_driver_shows (window, "filters", "Metadata: LICENSE")
              && tl_driver_shows (window, "file-ops", "LICENSE")
              && !tl_driver_shows (window, "file-ops", "README"));

  tl_driver_show_tab (window, "Timers");
  tl_driver_click_text (tl_driver_await (window, "timers"), "World");
  g_assert_true (tl_driver_shows (window, "timers", "“Metadata” does not apply"));
  tl_driver_send ("key shift+F10");
  tl_driver_choose (window, "Filter the Panels to It");
  WAIT_UNTIL (tl_driver_shows (window, "filters", "Timer: World")
              && tl_driver_shows (window, "timers", "Actor")
              && !tl_driver_shows (window, "timers", "WaitForVSync"));

  tl_driver_click_text (tl_driver_await (window, "filters"), "Timer:");
  WAIT_UNTIL (tl_driver_shows (window, "timers", "WaitForVSync"));
  g_assert_true (tl_driver_shows (window, "filters", "Metadata: LICENSE"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_counters (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  const TlScene *scene = tl_driver_get_scene (window);
  GtkWidget *timeline = tl_driver_await (window, "TlTimeline");
  const TlGraph *graphs[TL_MAX_OVERLAID];
  const TlSceneRow *row;
  guint n_lanes;

  tl_driver_show_tab (window, "Counters");
  tl_driver_click_text (tl_driver_await (window, "counter-stats"), "Actors");
  tl_driver_click_text (window, "Add a Graph");
  tl_driver_show_tab (window, "Timers");
  tl_driver_click_text (tl_driver_await (window, "timers"), "World");
  tl_driver_send ("click 3");
  tl_driver_choose (window, "Overlay on the Last Graph");
  WAIT_UNTIL (tl_graphs_find (scene->graphs, 1, graphs) == 2 && graphs[1]->series != NULL);

  row = tl_scene_find_graph_row (scene, 1);
  n_lanes = row->n_lanes;
  tl_driver_point_at (timeline, 500, tl_scene_get_row_y (scene, row) + row->height - 2);
  tl_driver_send ("mousedown 1");
  tl_driver_send ("mousemove_relative 0 %d", 3 * scene->lane_height);
  tl_driver_send ("mouseup 1");
  g_assert_cmpuint (tl_scene_find_graph_row (scene, 1)->n_lanes, ==, n_lanes + 3);

  tl_driver_send ("key Delete");
  WAIT_UNTIL (scene->graphs->len == 0);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
click_bookmark (TlWindow *window, guint32 row, const char *click)
{
  const TlScene *scene = tl_driver_get_scene (window);

  tl_driver_point_at (tl_driver_await (window, "TlTimeline"),
                      tl_scene_time_to_x (scene, tl_rows_get (scene->snapshot->marks, TlMark, row)->time) + 8,
                      tl_scene_get_ruler_height (scene) + 6);
  tl_driver_send ("%s", click);
}

/* The demo changes level between its two bookmarks, and that is its only blocking load. */
static void
test_two_ranges (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  const TlSnapshot *snapshot = tl_driver_get_scene (window)->snapshot;
  g_autofree char *first = NULL;
  TlLiveReport *changes;

  tl_driver_drag_range (window, tl_snapshot_get_frame_span (snapshot, TL_FRAME_GAME, 5).from,
                        tl_snapshot_get_frame_span (snapshot, TL_FRAME_GAME, 25).from, 0);
  tl_driver_send ("key b");
  click_bookmark (window, 0, "click 1");
  WAIT_UNTIL (tl_driver_shows (window, "details", "Change level"));
  click_bookmark (window, 1, "keydown shift click 1 keyup shift");

  changes = tl_table_view_get_live_report (tl_driver_await (window, "changes"));
  WAIT_UNTIL (tl_driver_shows (window, "changes", "Decode") && !tl_live_report_is_busy (changes));
  g_assert_cmpint (tl_live_report_get_query (changes)->range.from, ==,
                   tl_rows_get (snapshot->marks, TlMark, 0)->time);
  g_assert_cmpint (tl_live_report_get_query (changes)->range.to, ==,
                   tl_rows_get (snapshot->marks, TlMark, 1)->time);
  first = tl_table_dup_text (tl_live_report_get_table (changes), 0, 0);
  g_assert_cmpstr (first, ==, "Decode");
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_editor (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  g_autofree char *log = g_build_filename (g_get_tmp_dir (), "edited", NULL);
  g_autofree char *command =
      g_strdup_printf ("sh -c 'sed -n \"$2p\" \"$1\" >$0.part && mv $0.part $0' %s %%f %%l", log);
  g_autofree char *line = NULL;

  g_settings_set_string (tl_settings_get (), TL_KEY_EDITOR_COMMAND, command);
  tl_driver_show_tab (window, "Timers");
  tl_driver_click_text (tl_driver_await (window, "timers"), "World");
  tl_driver_send ("click 3");
  tl_driver_choose (window, "Open in the Editor");
  WAIT_UNTIL (line != NULL || g_file_get_contents (log, &line, NULL, NULL));
  g_assert_nonnull (strstr (line, "\"World\""));
  gtk_window_destroy (GTK_WINDOW (window));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  application = tl_application_new (G_APPLICATION_NON_UNIQUE);
  g_assert_true (g_application_register (application, NULL, NULL));

  g_test_add_func ("/next-steps/growing-timer", test_growing_timer);
  g_test_add_func ("/next-steps/wait", test_wait);
  g_test_add_func ("/next-steps/hitch-to-request", test_hitch_to_request);
  g_test_add_func ("/next-steps/screenshot", test_screenshot);
  g_test_add_func ("/next-steps/operator", test_operator);
  g_test_add_func ("/next-steps/instructions", test_instructions);
  g_test_add_func ("/next-steps/profile-without-times", test_profile_without_times);
  g_test_add_func ("/next-steps/argument", test_argument);
  g_test_add_func ("/next-steps/headers", test_headers);
  g_test_add_func ("/next-steps/asset", test_asset);
  g_test_add_func ("/next-steps/filters", test_filters);
  g_test_add_func ("/next-steps/counters", test_counters);
  g_test_add_func ("/next-steps/two-ranges", test_two_ranges);
  g_test_add_func ("/next-steps/editor", test_editor);
  return g_test_run ();
}
