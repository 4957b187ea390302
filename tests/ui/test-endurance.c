/* The window under names that look like markup, and under opening and closing without end. */

#include "document/tl-settings.h"
#include "tl-driver.h"
#include "ui/app/tl-application.h"

#define NAME "=1 <b>&amp;]]> _x %n%s \"'\033[31m\n\xff"
#define SHOWN "=1 <b>&amp;]]> _x %n%s \"'\\u001b[31m\\n"
#define N_WARM_UPS 4

static GApplication *application;

static void
write_sample (const char *path)
{
  g_autofree char *program =
      g_build_filename (g_getenv ("TRACELATHE_BUILD_DIR"), "tests/tracelathe-sample", NULL);
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GSubprocess) process = NULL;

  g_subprocess_launcher_set_stdout_file_path (launcher, path);
  process = g_subprocess_launcher_spawn (launcher, NULL, program, NAME, NULL);
  g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
}

static void
check_picture (TlWindow *window)
{
  g_autofree char *path = g_build_filename (g_get_tmp_dir (), "picture.svg", NULL);
  g_autoptr (GMarkupParseContext) parser = g_markup_parse_context_new (&(GMarkupParser){ 0 }, 0, NULL, NULL);
  g_autofree char *picture = NULL;

  tl_driver_send ("key ctrl+t ctrl+shift+s");
  tl_driver_settle ();
  tl_driver_send ("key ctrl+a");
  tl_driver_send ("type %s", path);
  tl_driver_send ("key Return");
  tl_driver_await (window, "Saved “picture.svg”");
  g_assert_true (g_file_get_contents (path, &picture, NULL, NULL));
  g_assert_true (g_markup_parse_context_parse (parser, picture, -1, NULL));
  g_assert_null (strstr (picture, "<b>"));
}

/* Markup that does not parse is a warning, which is fatal here. */
static void
test_names_stay_text (void)
{
  static const char *const views[] = { "slices",   "timers", "call-tree", "findings", "files",
                                       "metadata", "logs",   "counters",  "modules",  "threads" };
  g_autofree char *path = g_build_filename (g_get_tmp_dir (), "<i>&.utrace", NULL);
  TlWindow *window;

  write_sample (path);
  window = tl_driver_open (application, path, NULL);
  WAIT_UNTIL (tl_driver_shows (window, "summary", SHOWN));
  for (gsize i = 0; i < G_N_ELEMENTS (views); i++)
    {
      gtk_widget_activate_action (GTK_WIDGET (window), "win.show-report", "s", views[i]);
      WAIT_UNTIL (tl_driver_shows (window, "TlPanels", SHOWN));
    }
  tl_driver_send ("key ctrl+t Right");
  WAIT_UNTIL (tl_driver_shows (window, "details", SHOWN));
  check_picture (window);
  gtk_window_destroy (GTK_WINDOW (window));
}

static guint
count_descriptors (void)
{
  g_autoptr (GDir) folder = g_dir_open ("/proc/self/fd", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder) != NULL)
    count++;
  return count;
}

static void
count_down (gpointer n_alive, GObject *object)
{
  g_atomic_int_add ((int *) n_alive, -1);
}

static void
test_opening_and_closing (void)
{
  g_autoptr (GFile) file =
      g_file_new_build_filename (g_getenv ("TRACELATHE_BUILD_DIR"), "tests/demo.utrace", NULL);
  guint n_rounds = g_test_slow () ? 200 : 20, n_descriptors = 0;
  static int n_alive;

  for (guint round = 0; round < N_WARM_UPS + n_rounds; round++)
    {
      TlWindow *window = tl_window_new (GTK_APPLICATION (application));
      gint64 end = g_get_monotonic_time () + (1 << g_test_rand_int_range (10, 19));

      tl_window_open (window, file);
      g_atomic_int_add (&n_alive, 2);
      g_object_weak_ref (G_OBJECT (window), count_down, &n_alive);
      g_object_weak_ref (G_OBJECT (tl_window_get_document (window)), count_down, &n_alive);
      WAIT_UNTIL (g_get_monotonic_time () > end);
      tl_settings_save_path (g_get_tmp_dir (), FALSE);
      if (g_test_rand_bit ())
        gtk_widget_activate_action (GTK_WIDGET (window), "win.stop", NULL);
      tl_driver_iterate ();
      g_settings_reset (tl_settings_get (), TL_KEY_SYMBOL_PATHS);
      gtk_window_destroy (GTK_WINDOW (window));
      WAIT_UNTIL (g_atomic_int_get (&n_alive) == 0);
      if (round < N_WARM_UPS)
        n_descriptors = MAX (n_descriptors, count_descriptors ());
    }
  WAIT_UNTIL (count_descriptors () <= n_descriptors);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  application = tl_application_new (G_APPLICATION_NON_UNIQUE);
  g_assert_true (g_application_register (application, NULL, NULL));
  g_test_add_func ("/endurance/opening-and-closing", test_opening_and_closing);
  g_test_add_func ("/endurance/names-stay-text", test_names_stay_text);
  return g_test_run ();
}
