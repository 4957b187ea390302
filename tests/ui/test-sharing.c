/* The Query tab, Save As, and the trend of a folder. */

#include "document/tl-settings.h"
#include "tl-driver.h"
#include "ui/app/tl-application.h"
#include "ui/app/tl-trend-window.h"

static GApplication *application;

static void
run_query (TlWindow *window, const char *sql)
{
  GtkWidget *editor = tl_driver_await (window, "query-editor");

  gtk_text_buffer_set_text (gtk_text_view_get_buffer (GTK_TEXT_VIEW (editor)), sql, -1);
  tl_driver_click (editor, 100, 60);
  tl_driver_send ("key ctrl+Return");
}

static void
activate_row (TlWindow *window, const char *text)
{
  tl_driver_click_text (tl_driver_await (window, "query-result"), text);
  tl_driver_send ("key Return");
}

static gint64
get_view_length (TlWindow *window)
{
  return tl_driver_get_scene (window)->view.to - tl_driver_get_scene (window)->view.from;
}

static void
test_query (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  g_auto (GStrv) history = NULL;

  tl_driver_click_text (window, "Summary");
  tl_driver_send ("key ctrl+l");
  WAIT_UNTIL (gtk_widget_is_focus (tl_driver_await (window, "query-editor")));
  run_query (window, "SELECT nmae FROM slices");
  tl_driver_await (window, "o such column: nmae, at line 1, column 8");

  run_query (window, "SELECT 'A moment' AS name, 300000000 AS start_ns, 2000000 AS duration_ns");
  activate_row (window, "A moment");
  WAIT_UNTIL (get_view_length (window) < 4000000);

  run_query (window, "SELECT name, id FROM slices WHERE name = 'Lighting' LIMIT 1");
  activate_row (window, "Lighting");
  WAIT_UNTIL (tl_driver_shows (window, "details", "Lighting"));

  run_query (window,
             "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n");
  tl_driver_click_text (tl_driver_await (window, "TlPanels"), "Cancel");
  tl_driver_await (window, "The query was cancelled");

  history = g_settings_get_strv (tl_settings_get (), TL_KEY_QUERY_HISTORY);
  g_assert_cmpuint (g_strv_length (history), ==, 4);
  g_assert_cmpstr (history[3], ==, "SELECT nmae FROM slices");
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_save_a_range (void)
{
  TlWindow *window = tl_driver_open_demo (application);
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autoptr (GFile) file = g_file_new_build_filename (folder, "part.tltrace", NULL);
  TlTime origin = tl_driver_get_scene (window)->snapshot->origin;
  const TlSnapshot *part;
  GtkWindow *chooser;

  tl_driver_drag_range (window, origin + 100000000, origin + 300000000, 0);
  tl_driver_send ("key m");
  tl_driver_send ("key Escape");
  gtk_widget_activate_action (GTK_WIDGET (window), "win.save-as", NULL);
  tl_driver_await (tl_driver_await_window ("Save As"), "leaves out environment variables");
  tl_driver_click_text (tl_driver_await_window ("Save As"), "Save…");

  chooser = tl_driver_await_window ("Choose Where to Save");
  tl_driver_point_at (chooser, 300, 300);
  tl_driver_send ("key ctrl+a type %s", g_file_peek_path (file));
  tl_driver_send ("key Return");
  tl_driver_await (window, "Saved “part.tltrace”");
  gtk_window_destroy (GTK_WINDOW (window));

  window = tl_driver_open (application, folder, "part.tltrace");
  part = tl_driver_get_scene (window)->snapshot;
  g_assert_cmpfloat_with_epsilon ((double) (part->last - part->first), 2e8, 3e7);
  g_assert_cmpuint (part->notes.len, ==, 1);
  gtk_widget_activate_action (GTK_WIDGET (window), "win.show-report", "s", "user-marks");
  tl_driver_await (tl_driver_await (window, "TlPanels"), "Marks");
  gtk_window_destroy (GTK_WINDOW (window));
  g_assert_true (g_file_delete (file, NULL, NULL) && rmdir (folder) == 0);
}

static void
test_trend (void)
{
  g_autofree char *path = g_dir_make_tmp (NULL, NULL);
  g_autoptr (GFile) folder = g_file_new_for_path (path);
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_object_unref);
  GtkWindow *trend, *window;

  for (int run = 7; run < 13; run++)
    {
      g_autofree char *name = g_strdup_printf ("run-%d.json", run);
      g_autofree char *json = g_strdup_printf ("[{\"ph\":\"X\",\"name\":\"Work\",\"ts\":0,\"dur\":%d}]",
                                               (run < 10 ? 1000 : 3000) + run % 2);

      g_ptr_array_add (files, g_file_get_child (folder, name));
      g_assert_true (g_file_set_contents (g_file_peek_path (files->pdata[files->len - 1]), json, -1, NULL));
    }

  trend = tl_trend_window_show (GTK_APPLICATION (application), folder);
  tl_driver_await (trend, "Rose in run-10.json");
  tl_driver_click_text (trend, "Compare");
  window = tl_driver_await_window ("run-10.json");
  tl_driver_await (window, "Base: run-9.json");
  gtk_window_destroy (window);
  gtk_window_destroy (trend);
  for (guint i = 0; i < files->len; i++)
    g_assert_true (g_file_delete (files->pdata[i], NULL, NULL));
  g_assert_true (g_file_delete (folder, NULL, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  application = tl_application_new (G_APPLICATION_NON_UNIQUE);
  g_assert_true (g_application_register (application, NULL, NULL));

  g_test_add_func ("/sharing/query", test_query);
  g_test_add_func ("/sharing/save-a-range", test_save_a_range);
  g_test_add_func ("/sharing/trend", test_trend);
  return g_test_run ();
}
