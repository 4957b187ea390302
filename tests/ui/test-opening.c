/* The ways to a trace: the welcome page, folders, dropping, and opening one twice. */

#include "tl-driver.h"
#include "ui/app/tl-application.h"

static GApplication *application;

static guint
count_windows (void)
{
  return g_list_length (gtk_application_get_windows (GTK_APPLICATION (application)));
}

static GtkWindow *
get_window (void)
{
  return gtk_application_get_active_window (GTK_APPLICATION (application));
}

static void
wait_for_trace (const char *name)
{
  WAIT_UNTIL (tl_driver_find (get_window (), "TlTimeline") != NULL
              && g_str_equal (gtk_window_get_title (get_window ()), name));
  tl_driver_settle ();
}

static gboolean
has_focus (const char *title)
{
  g_autofree char *output = NULL;

  g_assert_true (
      g_spawn_command_line_sync ("xdotool getwindowfocus getwindowname", &output, NULL, NULL, NULL));
  return strstr (output, title) != NULL;
}

static void
close_all (void)
{
  g_action_group_activate_action (G_ACTION_GROUP (application), "quit", NULL);
  tl_driver_settle ();
}

/* Copies the demo to @path below the home folder. */
static GFile *
plant (const char *path)
{
  g_autoptr (GFile) demo =
      g_file_new_build_filename (g_getenv ("TRACELATHE_BUILD_DIR"), "tests", "demo.utrace", NULL);
  GFile *file = g_file_new_build_filename (g_get_home_dir (), path, NULL);
  g_autoptr (GFile) folder = g_file_get_parent (file);

  g_file_make_directory_with_parents (folder, NULL, NULL);
  g_assert_true (g_file_copy (demo, file, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, NULL));
  return file;
}

static void
test_welcome (void)
{
  g_autoptr (GFile) stored = plant ("UnrealEngine/UnrealTrace/Store/001/20260102_030405.utrace");

  g_application_activate (application);
  tl_driver_click_text (get_window (), "Try the Demo");
  wait_for_trace ("demo.utrace");
  close_all ();

  g_application_activate (application);
  WAIT_UNTIL (tl_driver_find (tl_driver_await (get_window (), "TlWelcome"), "demo.utrace") != NULL);
  tl_driver_click_text (get_window (), "20260102_030405.utrace");
  wait_for_trace ("20260102_030405.utrace");
  g_assert_cmpuint (count_windows (), ==, 1);
  close_all ();
}

static void
test_twice (void)
{
  g_autoptr (GFile) first = plant ("twice/first.utrace");
  g_autoptr (GFile) second = plant ("twice/second.utrace");
  g_autoptr (GFile) link = g_file_new_build_filename (g_get_home_dir (), "link", NULL);

  g_assert_true (g_file_make_symbolic_link (link, g_file_peek_path (first), NULL, NULL));
  g_application_open (application, &first, 1, "");
  wait_for_trace ("first.utrace");
  g_application_open (application, &second, 1, "");
  wait_for_trace ("second.utrace");

  /* X refuses a change of focus that is older than the last, and GTK dates it by the latest input. */
  tl_driver_send ("key shift");
  g_application_open (application, &link, 1, "");
  WAIT_UNTIL (has_focus ("first.utrace"));
  g_assert_cmpuint (count_windows (), ==, 2);
  close_all ();
}

static void
test_folder (void)
{
  g_autoptr (GFile) first = plant ("Game/Saved/Profiling/<i>Forêt.utrace");
  g_autoptr (GFile) folder = g_file_new_build_filename (g_get_home_dir (), "Game", NULL);
  g_autoptr (GFile) other = g_file_get_child (folder, "notes.utrace");
  g_autoptr (GFile) second = NULL;

  g_assert_true (g_file_set_contents (g_file_peek_path (other), "These are not events.", -1, NULL));
  g_application_open (application, &folder, 1, "");
  wait_for_trace ("<i>Forêt.utrace");
  close_all ();

  second = plant ("Game/no-suffix");
  g_application_open (application, &folder, 1, "");
  WAIT_UNTIL (tl_driver_find (get_window (), "<i>Forêt.utrace") != NULL);
  g_assert_null (tl_driver_find (get_window (), "notes.utrace"));
  tl_driver_click_text (get_window (), "no-suffix");
  wait_for_trace ("no-suffix");
  close_all ();
}

static void
test_drop (void)
{
  g_autoptr (GFile) file = plant ("dropped.utrace");
  g_autofree char *uri = g_file_get_uri (file);
  g_autoptr (GBytes) uris = g_bytes_new (uri, strlen (uri));
  g_autoptr (GdkContentProvider) content = gdk_content_provider_new_for_bytes ("text/uri-list", uris);
  GtkWidget *source =
      g_object_new (GTK_TYPE_WINDOW, "decorated", FALSE, "default-width", 100, "default-height", 100, NULL);

  g_application_activate (application);
  tl_driver_settle ();
  gtk_widget_add_controller (
      source, g_object_new (GTK_TYPE_DRAG_SOURCE, "content", content, "actions", GDK_ACTION_COPY, NULL));
  gtk_window_present (GTK_WINDOW (source));
  tl_driver_settle ();

  tl_driver_send ("mousemove 40 40 mousedown 1");
  for (int x = 70; x < 400; x *= 2)
    tl_driver_send ("mousemove %d %d", x, x);
  tl_driver_send ("mouseup 1");
  wait_for_trace ("dropped.utrace");
  gtk_window_destroy (GTK_WINDOW (source));
  close_all ();
}

static void
test_geometry (void)
{
  g_autoptr (GFile) file = plant ("geometry.utrace");
  GtkWidget *panels;
  int width, height;

  g_application_open (application, &file, 1, "");
  wait_for_trace ("geometry.utrace");
  gtk_window_set_default_size (get_window (), 1200, 800);
  tl_driver_settle ();

  panels = tl_driver_await (get_window (), "TlPanels");
  tl_driver_point_at (panels, 900, -2);
  tl_driver_send ("mousedown 1");
  tl_driver_send ("mousemove_relative -- 0 -150");
  tl_driver_send ("mouseup 1 key F9");
  width = gtk_widget_get_width (panels);
  height = gtk_widget_get_height (panels);
  g_assert_true (width <= 1200 && height > 420);
  close_all ();

  g_application_open (application, &file, 1, "");
  wait_for_trace ("geometry.utrace");
  panels = tl_driver_await (get_window (), "TlPanels");
  g_assert_cmpint (gtk_widget_get_width (panels), ==, width);
  g_assert_cmpint (gtk_widget_get_height (panels), ==, height);
  g_assert_null (tl_driver_find (get_window (), "details"));
  close_all ();
}

int
main (int argc, char **argv)
{
  g_autofree char *home = g_dir_make_tmp (NULL, NULL);

  g_setenv ("HOME", home, TRUE);
  g_test_init (&argc, &argv, NULL);
  application = tl_application_new (G_APPLICATION_NON_UNIQUE);
  g_assert_true (g_application_register (application, NULL, NULL));

  g_test_add_func ("/opening/welcome", test_welcome);
  g_test_add_func ("/opening/twice", test_twice);
  g_test_add_func ("/opening/folder", test_folder);
  g_test_add_func ("/opening/drop", test_drop);
  g_test_add_func ("/opening/geometry", test_geometry);
  return g_test_run ();
}
