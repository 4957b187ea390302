/* What the window remembers of a trace. */

#include <glib/gstdio.h>

#include "document/tl-session.h"
#include "model/tl-frames.h"
#include "tl-driver.h"
#include "ui/app/tl-application.h"

static GApplication *application;

static void
copy_file (const char *folder, const char *name, const char *to)
{
  g_autofree char *from = g_build_filename (folder, name, NULL);
  g_autofree char *bytes = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (from, &bytes, &size, NULL));
  g_assert_true (g_file_set_contents (to, bytes, (gssize) size, NULL));
}

static char *
dup_only_session (void)
{
  g_autofree char *folder = g_build_filename (g_get_user_state_dir (), "tracelathe", "sessions", NULL);
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  const char *name = entries != NULL ? g_dir_read_name (entries) : NULL;

  return name != NULL ? g_build_filename (folder, name, NULL) : NULL;
}

static void
test_reopening (void)
{
  g_autofree char *renamed = g_build_filename (g_get_tmp_dir (), "renamed é.utrace", NULL);
  TlWindow *window = tl_driver_open_demo (application);
  const TlScene *scene = tl_driver_get_scene (window);
  TlRange marked = { tl_snapshot_get_frame_span (scene->snapshot, TL_FRAME_GAME, 10).from,
                     tl_snapshot_get_frame_span (scene->snapshot, TL_FRAME_GAME, 20).from },
          view;
  g_autoptr (TlSearchPaths) paths = NULL;

  tl_driver_drag_range (window, marked.from, marked.to, 0);
  tl_driver_send ("key m");
  tl_driver_send ("type '[a] <b>; slow'");
  tl_driver_send ("key Return");
  marked = g_array_index (scene->user_marks, TlUserMark, 0).span;
  tl_driver_send ("key f");
  tl_driver_click (tl_driver_await (window, "TlTimeline"), 60,
                   tl_scene_get_lane_y (scene, tl_scene_find_thread_row (scene, 0), 0) + 5);
  tl_driver_show_tab (window, "Timers");
  tl_driver_click_text (tl_driver_await (window, "timers"), "Physics");
  tl_driver_send ("key g");
  tl_document_add_path (tl_window_get_document (window),
                        &(TlSearchPath){ "/own/\xff", TL_ORIGIN_THIS_TRACE, TL_PATH_RECURSIVE });
  view = scene->view;
  gtk_window_destroy (GTK_WINDOW (window));

  copy_file (g_getenv ("TRACELATHE_BUILD_DIR"), "tests/demo.utrace", renamed);
  window = tl_driver_reopen (application, renamed, NULL);
  g_assert_cmpint (gtk_widget_get_width (tl_driver_await (window, "details")), <,
                   gtk_widget_get_width (GTK_WIDGET (window)) / 3);
  scene = tl_driver_get_scene (window);
  WAIT_UNTIL (tl_driver_shows (window, "timers", "Physics") && tl_driver_shows (window, "filters", "Range")
              && tl_driver_shows (window, "details", "Physics"));
  g_assert_cmpmem (&scene->view, sizeof view, &view, sizeof view);
  g_assert_cmpuint (scene->user_marks->len, ==, 1);
  g_assert_cmpmem (&g_array_index (scene->user_marks, TlUserMark, 0).span, sizeof marked, &marked,
                   sizeof marked);
  g_assert_cmpstr (g_array_index (scene->user_marks, TlUserMark, 0).note, ==, "[a] <b>; slow");
  g_assert_true (tl_scene_find_thread_row (scene, 0)->is_collapsed);
  g_assert_cmpstr (tl_scene_find_graph_row (scene, 1)->name, ==, "Physics");
  paths = tl_document_dup_search_paths (tl_window_get_document (window));
  g_assert_cmpstr (tl_search_paths_get (paths, 0)->location, ==, "/own/\xff");
  g_assert_cmpint (tl_search_paths_get (paths, 0)->flags, ==, TL_PATH_RECURSIVE);
  gtk_window_destroy (GTK_WINDOW (window));
}

/* Returns the path of the session that a change to the window leaves. */
static char *
leave_session (TlWindow *window)
{
  tl_driver_get_scene (window);
  tl_driver_send ("key w");
  gtk_window_destroy (GTK_WINDOW (window));
  return dup_only_session ();
}

static void
test_glance (void)
{
  TlWindow *window = tl_driver_open_demo (application);

  tl_driver_get_scene (window);
  gtk_window_destroy (GTK_WINDOW (window));
  g_assert_null (dup_only_session ());
}

static void
test_damage (void)
{
  static const char *const cases[][2] = {
    { "\x01\xff", "is damaged" },
    { "[Tracelathe Session]\nversion=1\n[Mark 1]\nfrom=1", "is damaged" },
    { "[Tracelathe Session]\nversion=2\n[End]\n", "a later release" },
  };
  g_autofree char *path = leave_session (tl_driver_open_demo (application));
  g_autofree char *kept = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      TlWindow *window;

      g_file_set_contents (path, cases[i][0], -1, NULL);
      window = tl_driver_reopen (application, g_getenv ("TRACELATHE_BUILD_DIR"), "tests/demo.utrace");
      tl_driver_await (window, cases[i][1]);
      g_free (leave_session (window));
    }

  g_file_get_contents (path, &kept, NULL, NULL);
  g_assert_cmpstr (kept, ==, cases[2][0]);
}

/* The trace and the session's file never change, and neither may the name that ties them together. */
static void
test_version_1 (void)
{
  g_autofree char *path = g_build_filename (g_get_user_state_dir (), "tracelathe", "sessions",
                                            "829264f46e5fd0a32248a8541b9b445c.ini", NULL);
  g_autofree char *folder = g_path_get_dirname (path);
  const TlScene *scene;
  TlWindow *window;

  g_mkdir_with_parents (folder, 0700);
  copy_file (g_getenv ("TRACELATHE_TESTS"), "ui/session-version-1.ini", path);
  window = tl_driver_reopen (application, g_getenv ("TRACELATHE_TESTS"), "ui/session-version-1.json");
  scene = tl_driver_get_scene (window);
  WAIT_UNTIL (tl_driver_shows (window, "slices", "Load") && tl_driver_shows (window, "filters", "Timer: Load")
              && tl_driver_shows (window, "filters", "Range: 2.00 ms")
              && tl_driver_shows (window, "filters", "Thread: Main")
              && tl_driver_shows (window, "details", "Parse"));
  g_assert_cmpint (scene->view.from, ==, 1000000);
  g_assert_cmpint (scene->view.to, ==, 6000000);
  g_assert_cmpstr (g_array_index (scene->user_marks, TlUserMark, 0).note, ==, "Größe");
  g_assert_cmpuint (tl_scene_find_graph_row (scene, 1)->n_lanes, ==, 7);
  g_assert_true (tl_scene_find_thread_row (scene, 0)->is_pinned);
  g_assert_cmpint (tl_scene_find_thread_row (scene, 1)->height, ==, 0);
  gtk_window_destroy (GTK_WINDOW (window));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  application = tl_application_new (G_APPLICATION_NON_UNIQUE);
  g_assert_true (g_application_register (application, NULL, NULL));

  g_test_add_func ("/sessions/reopening", test_reopening);
  g_test_add_func ("/sessions/glance", test_glance);
  g_test_add_func ("/sessions/damage", test_damage);
  g_test_add_func ("/sessions/version-1", test_version_1);
  return g_test_run ();
}
