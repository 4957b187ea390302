/* Drives the window with real clicks, through xdotool. */

#include "document/tl-settings.h"
#include "model/tl-files.h"
#include "reports/modules/tl-module-counts.h"
#include "tl-driver.h"
#include "ui/app/tl-application.h"
#include "ui/table/tl-table-view.h"
#include "ui/timeline/tl-timeline.h"

static GApplication *application;

static char *
dup_shared_folder (void)
{
  g_autofree char *folder = g_build_filename (g_getenv ("TRACELATHE_SHARED"), "traces", "utrace", NULL);

  if (g_file_test (folder, G_FILE_TEST_IS_DIR))
    return g_steal_pointer (&folder);
  g_test_skip ("../shared/traces is missing");
  return NULL;
}

static void
click_longest_read (TlWindow *window)
{
  const TlSnapshot *snapshot = tl_driver_get_scene (window)->snapshot;
  TlSubject longest = TL_NO_SUBJECT;
  TlRange widest = { 0 }, span;

  for (guint32 i = 0; i < snapshot->file_ops.len; i++)
    {
      TlSubject subject = tl_subject_for_file_op (snapshot, i);

      if (tl_snapshot_get_file_op (snapshot, i)->kind == TL_FILE_READ
          && tl_subject_get_span (subject, snapshot, &span) && span.to - span.from > widest.to - widest.from)
        {
          longest = subject;
          widest = span;
        }
    }
  tl_driver_point_at_slice (window, longest);
  tl_driver_send ("click 1");
}

static TlSubject
find_blocking_load (TlWindow *window)
{
  const TlSnapshot *snapshot = tl_driver_get_scene (window)->snapshot;
  TlSubject subject = { TL_SUBJECT_SLICE, 0, tl_snapshot_find_track (snapshot, &tl_scope_track_type, 0), 1 };

  while (g_strcmp0 (tl_subject_get_shared_name (subject, snapshot), "BlockingLoad") != 0)
    subject.id++;
  return subject;
}

static gboolean
timer_has_count (TlWindow *window, const char *name, const char *count)
{
  GtkWidget *view = tl_driver_await (window, "timers");
  TlLiveReport *live = view != NULL ? tl_table_view_get_live_report (view) : NULL;

  for (guint32 i = 0; live != NULL && i < tl_live_report_get_n_rows (live); i++)
    {
      g_autofree char *row_name = tl_table_dup_text (tl_live_report_get_table (live), i, 0);
      g_autofree char *row_count = tl_table_dup_text (tl_live_report_get_table (live), i, 2);

      if (g_str_equal (row_name, name))
        return g_str_equal (row_count, count);
    }
  return FALSE;
}

static void
keep_text (GObject *clipboard, GAsyncResult *result, gpointer slot)
{
  *(char **) slot = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
}

static char *
read_clipboard (TlWindow *window)
{
  char *text = NULL;

  tl_driver_await (window, "Copied");
  gdk_clipboard_read_text_async (gtk_widget_get_clipboard (GTK_WIDGET (window)), NULL, keep_text, &text);
  WAIT_UNTIL (text != NULL);
  return text;
}

static void
test_selection (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  const TlScene *scene = tl_driver_get_scene (window);
  TlSubject subject = find_blocking_load (window);
  TlSlice slice = tl_subject_get_slice (subject, scene->snapshot);
  TlRange whole = scene->view;

  tl_driver_point_at_slice (window, subject);
  tl_driver_send ("click 1");
  WAIT_UNTIL (tl_driver_shows (window, "details", "BlockingLoad"));
  tl_driver_send ("key Down");
  WAIT_UNTIL (tl_driver_shows (window, "details", "LoadAsset"));
  tl_driver_send ("key Up Right");
  WAIT_UNTIL (tl_driver_shows (window, "details", "WaitForVSync"));

  tl_driver_send ("key Left f");
  WAIT_UNTIL (scene->view.to - scene->view.from < 2 * (slice.end - slice.start));
  g_assert_true (scene->view.from <= slice.start && scene->view.to >= slice.end);
  tl_driver_send ("key alt+Left");
  WAIT_UNTIL (scene->view.from == whole.from && scene->view.to == whole.to);

  tl_driver_point_at_slice (window, subject);
  tl_driver_send ("click --repeat 90 --delay 1 4");
  WAIT_UNTIL (scene->view.to - scene->view.from < 20);
  g_assert_true (scene->view.from > slice.start && scene->view.to < slice.end);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_search (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  TlSubject subject = find_blocking_load (window);

  tl_driver_send ("key ctrl+f");
  tl_driver_send ("type vsync");
  WAIT_UNTIL (tl_driver_shows (window, "TlSearchBar", "60 matches"));
  tl_driver_send ("key Return");
  WAIT_UNTIL (tl_driver_shows (window, "TlSearchBar", "1 of 60")
              && tl_driver_shows (window, "details", "WaitForVSync"));
  tl_driver_send ("key shift+Return");
  WAIT_UNTIL (tl_driver_shows (window, "TlSearchBar", "60 of 60"));

  tl_driver_send ("key Escape");
  tl_driver_send ("key Home");
  tl_driver_point_at_slice (window, subject);
  tl_driver_send ("click --repeat 2 --delay 40 1");
  WAIT_UNTIL (tl_driver_shows (window, "TlSearchBar", "1 match"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_range (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  const TlScene *scene = tl_driver_get_scene (window);
  TlRange first = tl_snapshot_get_frame_span (scene->snapshot, TL_FRAME_GAME, 10);
  TlRange last = tl_snapshot_get_frame_span (scene->snapshot, TL_FRAME_GAME, 19);
  g_autofree char *copied = NULL;

  tl_driver_show_tab (window, "Timers");
  WAIT_UNTIL (timer_has_count (window, "Tick", "60"));

  /* The drag misses the frames' edges, and snaps to them. */
  tl_driver_drag_range (window, first.from, last.to, 2);
  WAIT_UNTIL (timer_has_count (window, "Tick", "10"));

  tl_driver_point_at_slice (window, find_blocking_load (window));
  tl_driver_send ("click 1 key Return");
  WAIT_UNTIL (timer_has_count (window, "Tick", "1"));
  tl_driver_click_text (tl_driver_await (window, "timers"), "BlockingLoad");
  tl_driver_send ("key ctrl+c");
  copied = read_clipboard (window);
  g_assert_true (g_pattern_match_simple ("Timer\tCount\t*\nBlockingLoad\t1\t*\n", copied));

  /* The first Escape dismisses the toast. */
  tl_driver_send ("key Escape Escape");
  WAIT_UNTIL (timer_has_count (window, "Tick", "60"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_tracks (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  const TlScene *scene = tl_driver_get_scene (window);
  int y;

  tl_driver_zoom_to_demo_hitch (window);
  y = tl_scene_find_thread_row (scene, 0)->y;
  tl_driver_click (tl_driver_await (window, "TlTimeline"), 60,
                   tl_scene_get_lane_y (scene, tl_scene_find_thread_row (scene, 0), 0) + 5);
  WAIT_UNTIL (tl_scene_find_thread_row (scene, 0)->n_lanes == 1);
  tl_driver_send ("key space alt+Down");
  WAIT_UNTIL (tl_scene_find_thread_row (scene, 0)->n_lanes == 4
              && tl_scene_find_thread_row (scene, 0)->y > y);
  tl_driver_send ("key p");
  WAIT_UNTIL (!tl_scene_row_scrolls (scene, tl_scene_find_thread_row (scene, 0)));
  tl_driver_send ("key h");
  WAIT_UNTIL (tl_scene_find_thread_row (scene, 0)->height == 0);
  tl_driver_send ("key shift+h");
  WAIT_UNTIL (tl_scene_find_thread_row (scene, 0)->height > 0);

  tl_driver_click (tl_driver_await (window, "track-filter"), 60, 10);
  tl_driver_send ("type loadingt");
  WAIT_UNTIL (tl_scene_find_thread_row (scene, 1)->height == 0
              || tl_scene_find_thread_row (scene, 2)->height == 0);
  g_assert_cmpstr (((const TlSceneRow *) g_ptr_array_index (scene->rows, scene->rows->len - 1))->name, ==,
                   "LoadingThread");
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_hitch (void)
{
  g_autofree char *folder = dup_shared_folder ();
  g_autofree char *finding = NULL;
  TlWindow *window;

  if (folder == NULL)
    return;

  window = tl_driver_open (application, folder, "engine-5.8-win64-smoke.utrace");
  tl_driver_click_text (window, "Frame 275");
  tl_driver_await (window, "Frame 275 took");
  tl_driver_click_text (window, "Copy Finding");
  finding = read_clipboard (window);
  g_assert_true (g_pattern_match_simple (
      "*\nFrame 275 took 31.0 ms*\n1. MDSMassMovementProcessor_0 on GameThread: *", finding));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_summary_is_of_play (void)
{
  g_autofree char *folder = dup_shared_folder ();
  TlWindow *window;

  if (folder == NULL)
    return;

  window = tl_driver_open (application, folder, "engine-5.8-win64-smoke.utrace");
  WAIT_UNTIL (tl_driver_shows (window, "summary", "3.89 ms")
              && tl_driver_shows (window, "summary", "19.2 ms"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
assert_new_process_has_symbols (const char *folder)
{
  g_autofree char *cli = g_build_filename (g_getenv ("TRACELATHE_BUILD_DIR"), "tracelathe-cli", NULL);
  const char *arguments[] = { cli, "report", "addresses", "writer-5.6-game.utrace", NULL };
  g_autofree char *output = NULL;

  g_settings_sync ();
  g_assert_true (g_spawn_sync (folder, (char **) arguments, NULL, 0, NULL, NULL, &output, NULL, NULL, NULL));
  g_assert_nonnull (strstr (output, "game::Texture::load"));
}

static void
filter_panel (TlWindow *window, const char *text)
{
  g_object_set (tl_driver_await (tl_driver_await (window, "TlPanels"), "GtkSearchEntry"), "text", text, NULL);
}

static void
test_game (void)
{
  g_autofree char *folder = dup_shared_folder ();
  g_autofree char *traces = g_build_filename (g_getenv ("TRACELATHE_SHARED"), "traces", NULL);
  g_autofree char *symbols = g_build_filename (folder, "symbols", NULL);
  g_autofree char *plugin = g_build_filename (symbols, "libSamplePlugin.so", NULL);
  g_autofree char *impostor = g_build_filename (g_get_user_cache_dir (), "libSampleGame.so", NULL);
  g_autofree char *missing = NULL;
  g_autofree char *found = NULL;
  g_autoptr (GtkWidget) earlier_offer = NULL;
  TlWindow *window;
  guint n_installed;

  if (folder == NULL)
    return;

  window = tl_driver_open (application, folder, "writer-5.6-game.utrace");
  click_longest_read (window);
  WAIT_UNTIL (tl_driver_shows (window, "details", "../../../SampleGame/Content/Paks/Main.pak"));

  /* This machine may have the debug packages of the very libraries that were recorded. */
  n_installed = tl_count_served_modules (tl_document_get_snapshot (tl_window_get_document (window)), NULL);
  g_assert_cmpuint (n_installed, <=, 2);
  missing = g_strdup_printf ("Not found: %u", 5 - n_installed);
  found = g_strdup_printf ("Symbols %u/5", 2 + n_installed);
  tl_driver_click_text (window, "Symbols ");
  tl_driver_await (window, missing);
  tl_driver_click_text (tl_driver_await (window, "modules"), "libSampleGame.so");
  WAIT_UNTIL (tl_driver_shows (window, "module-details", "libSampleGame.so.debug"));

  /* The plug-in under the library's name is another build of it. */
  g_assert_cmpint (symlink (plugin, impostor), ==, 0);
  gtk_widget_activate_action (tl_driver_await (window, "modules"), "modules.add-folder", "s",
                              g_get_user_cache_dir ());
  WAIT_UNTIL (tl_driver_shows (window, "modules", "Mismatch")
              && tl_driver_shows (window, "module-details", "Use Anyway"));

  /* The first folder's toast has the same button, and takes a moment to leave. */
  earlier_offer = g_object_ref (tl_driver_await (window, "Search Subfolders"));
  gtk_widget_activate_action (tl_driver_await (window, "modules"), "modules.add-folder", "s", traces);
  WAIT_UNTIL (!gtk_widget_get_mapped (earlier_offer));
  tl_driver_click_text (window, "Search Subfolders");
  tl_driver_await (window, "Found symbols for 2 modules");
  tl_driver_await (window, found);
  tl_driver_click_text (window, "Save for Every Trace");

  tl_driver_show_tab (window, "Memory");
  WAIT_UNTIL (tl_driver_shows (window, "allocations", "Video memory 5.0 GiB"));
  tl_driver_click_text (tl_driver_await (window, "allocations"), "SM_Rock");
  WAIT_UNTIL (tl_driver_shows (window, "details", "Group of allocations")
              && tl_driver_shows (window, "details", "Its Largest Block"));
  tl_driver_click_text (tl_driver_await (tl_driver_await (window, "TlPanels"), "GtkStackSwitcher"), "Blocks");
  WAIT_UNTIL (tl_driver_shows (window, "blocks", "SM_Rock"));
  filter_panel (window, "T_Blätter");
  WAIT_UNTIL (tl_driver_find (tl_driver_await (window, "blocks"), "SM_Rock") == NULL);
  tl_driver_click_text (tl_driver_await (window, "blocks"), "T_Blätter");
  WAIT_UNTIL (tl_driver_shows (window, "details", "/Game/T_Blätter"));
  g_assert_nonnull (tl_driver_await (tl_driver_await (window, "details"), "game::Texture::load"));
  g_assert_nonnull (tl_driver_await (tl_driver_await (window, "details"), ", inlined"));

  assert_new_process_has_symbols (folder);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_demo (void)
{
  TlWindow *window = tl_driver_open_demo (application);

  WAIT_UNTIL (tl_driver_shows (window, "summary", "WaitForVSync")
              && tl_driver_shows (window, "summary", "Frame 37"));
  tl_driver_show_tab (window, "Memory");
  tl_driver_click_text (tl_driver_await (tl_driver_await (window, "TlPanels"), "GtkStackSwitcher"), "Blocks");
  tl_driver_await (window, "blocks");
  tl_driver_click_text (tl_driver_await (window, "blocks"), "LoadingThread");
  WAIT_UNTIL (tl_driver_shows (window, "details", "decode_asset"));

  tl_driver_show_tab (window, "Metadata");
  WAIT_UNTIL (tl_driver_shows (window, "metadata-tree", "Class=Document"));
  tl_driver_click_text (window, "Schema");
  WAIT_UNTIL (tl_driver_shows (window, "metadata-types", "Package"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_panels (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  GtkWidget *graph;

  tl_driver_get_scene (window);
  tl_driver_show_tab (window, "Calls");
  WAIT_UNTIL ((graph = tl_driver_find (window, "TlFlameGraph")) != NULL);
  tl_driver_click (graph, 20, 5);
  tl_driver_send ("key Down");
  WAIT_UNTIL (tl_driver_shows (window, "details", "Tick")
              && tl_driver_shows (window, "details", "The longest instance"));

  tl_driver_click_text (window, "Call Tree");
  tl_driver_click_text (tl_driver_await (window, "call-tree"), "World");
  g_assert_true (tl_driver_shows (window, "call-tree", "Physics"));
  tl_driver_send ("key Left");
  WAIT_UNTIL (!tl_driver_shows (window, "call-tree", "Physics"));

  tl_driver_show_tab (window, "Timers");
  tl_driver_click_text (window, "Callees");
  WAIT_UNTIL (tl_driver_shows (window, "callees", "Physics"));

  tl_driver_show_tab (window, "Log");
  WAIT_UNTIL (tl_driver_shows (window, "logs", "Entering the forest"));
  g_object_set (gtk_widget_get_ancestor (tl_driver_await (window, "All Categories"), GTK_TYPE_DROP_DOWN),
                "selected", 1, NULL);
  WAIT_UNTIL (tl_driver_shows (window, "logs", "An asset is missing")
              && !tl_driver_shows (window, "logs", "Entering"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_findings (void)
{
  TlWindow *window = tl_driver_open_demo (application);

  tl_driver_get_scene (window);
  tl_driver_show_tab (window, "Findings");

  /* The demo's timing decides their order, and so which are in view. */
  filter_panel (window, "failed");
  tl_driver_click_text (tl_driver_await (window, "findings"), "1 attempt to open it failed");
  WAIT_UNTIL (tl_driver_shows (window, "details", "Missing.uasset")
              && tl_driver_shows (window, "details", "BlockingLoad"));

  filter_panel (window, "again");
  tl_driver_click_text (tl_driver_await (window, "findings"), "again, though");
  WAIT_UNTIL (tl_driver_find (window, "file-map") != NULL && tl_driver_shows (window, "details", "Offset"));
  tl_driver_click (tl_driver_await (window, "file-map"), 2, 2);
  tl_driver_send ("key Right");
  WAIT_UNTIL (tl_driver_shows (window, "details", "LoadingThread"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
drag_marker (TlWindow *window, TlSelection *selection, guint marker, TlTime to)
{
  const TlScene *scene = tl_driver_get_scene (window);
  GtkWidget *timeline = tl_driver_await (window, "TlTimeline");

  tl_driver_point_at (
      timeline, tl_scene_time_to_x (scene, tl_selection_get_markers (selection)->times[marker]) + 5, 10);
  tl_driver_send ("mousedown 1");
  tl_driver_point_at (timeline, tl_scene_time_to_x (scene, to) + 6, 10);
  tl_driver_send ("mouseup 1");
  WAIT_UNTIL (tl_selection_get_markers (selection)->times[marker] == to);
}

static void
test_leak (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  TlRows marks = tl_driver_get_scene (window)->snapshot->marks;
  TlSelection *selection;

  tl_driver_show_tab (window, "Memory");
  WAIT_UNTIL (tl_driver_shows (window, "allocations", "T_Banner"));
  selection =
      tl_live_report_get_selection (tl_table_view_get_live_report (tl_driver_await (window, "allocations")));
  g_object_set (gtk_widget_get_ancestor (tl_driver_await (window, "Live at the End"), GTK_TYPE_DROP_DOWN),
                "selected", 4, NULL);
  tl_selection_set_marker (selection, 1, tl_rows_get (marks, TlMark, 0)->time - 100000000);
  WAIT_UNTIL (tl_driver_shows (window, "TlLifetimeBar", "not freed before C")
              && !tl_driver_shows (window, "allocations", "T_Banner"));

  drag_marker (window, selection, 1, tl_rows_get (marks, TlMark, 1)->time);
  drag_marker (window, selection, 0, tl_rows_get (marks, TlMark, 0)->time);
  WAIT_UNTIL (tl_driver_shows (window, "TlLifetimeBar", "B: Leave castle")
              && tl_driver_shows (window, "allocations", "781.3 KiB"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static gboolean
has_setting (const char *key, const char *expected)
{
  g_autoptr (GVariant) value = g_settings_get_value (tl_settings_get (), key);
  g_autofree char *text = g_variant_print (value, FALSE);

  return g_str_equal (text, expected);
}

static void
test_preferences (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  GtkWidget *paths;
  GtkWindow *dialog;

  g_settings_reset (tl_settings_get (), TL_KEY_SYMBOL_PATHS);
  tl_driver_get_scene (window);
  tl_driver_send ("key ctrl+comma");
  dialog = g_list_model_get_item (gtk_window_get_toplevels (),
                                  g_list_model_get_n_items (gtk_window_get_toplevels ()) - 1);
  WAIT_UNTIL ((paths = tl_driver_find (dialog, "TlPathList")) != NULL);

  for (const char *const *path = (const char *const[]){ "/one", "/two", NULL }; *path != NULL; path++)
    {
      tl_driver_click (tl_driver_await (paths, "AdwEntryRow"), 200, 30);
      tl_driver_send ("type %s", *path);
      tl_driver_send ("key Return");
    }
  WAIT_UNTIL (has_setting (TL_KEY_SYMBOL_PATHS, "[('/one', true, false), ('/two', true, false)]"));
  tl_driver_await (paths, "Missing");
  tl_driver_click (tl_driver_await (paths, "GtkSwitch"), 10, 10);
  gtk_widget_activate_action (paths, "paths.down", "u", 0);
  WAIT_UNTIL (has_setting (TL_KEY_SYMBOL_PATHS, "[('/two', true, false), ('/one', false, false)]"));
  gtk_widget_activate_action (paths, "paths.remove", "u", 0);
  WAIT_UNTIL (has_setting (TL_KEY_SYMBOL_PATHS, "[('/one', false, false)]"));

  gtk_window_destroy (dialog);
  g_object_unref (dialog);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_unreadable (void)
{
  TlWindow *window = tl_driver_open (application, g_getenv ("TRACELATHE_BUILD_DIR"), "<b>missing.utrace");

  tl_driver_await (window, "<b>missing.utrace”: it does not exist.");
  gtk_window_destroy (GTK_WINDOW (window));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  application = tl_application_new (G_APPLICATION_NON_UNIQUE);
  g_assert_true (g_application_register (application, NULL, NULL));

  g_test_add_func ("/window/game", test_game);
  g_test_add_func ("/window/demo", test_demo);
  g_test_add_func ("/window/selection", test_selection);
  g_test_add_func ("/window/search", test_search);
  g_test_add_func ("/window/range", test_range);
  g_test_add_func ("/window/tracks", test_tracks);
  g_test_add_func ("/window/hitch", test_hitch);
  g_test_add_func ("/window/summary-is-of-play", test_summary_is_of_play);
  g_test_add_func ("/window/panels", test_panels);
  g_test_add_func ("/window/findings", test_findings);
  g_test_add_func ("/window/leak", test_leak);
  g_test_add_func ("/window/preferences", test_preferences);
  g_test_add_func ("/window/unreadable", test_unreadable);
  return g_test_run ();
}
