/* Drives the window with real clicks, through xdotool. */

#include "model/tl-files.h"
#include "ui/timeline/tl-timeline.h"
#include "ui/tl-application.h"
#include "ui/tl-window.h"

#define WAIT_UNTIL(condition)                                                                                \
  for (gint64 deadline = g_get_monotonic_time () + (gint64) 30 * G_USEC_PER_SEC; !(condition); iterate ())   \
  g_assert_cmpint (g_get_monotonic_time (), <, deadline)

static GApplication *application;

static void
iterate (void)
{
  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (2000);
}

/* Finds a widget in view by its name or its type's, or a label by part of its text. */
static gpointer
find (gpointer widget, const char *text)
{
  gpointer found = NULL;

  if (widget == NULL || !gtk_widget_get_mapped (widget) || gtk_widget_get_width (widget) == 0)
    return NULL;
  if (GTK_IS_LABEL (widget) ? strstr (gtk_label_get_text (widget), text) != NULL
                            : g_str_equal (gtk_widget_get_name (widget), text))
    return widget;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling (child))
    found = find (child, text);
  return found;
}

/* Runs xdotool, then lets the window handle what it did and lay itself out. */
static void
run_xdotool (const char *command)
{
  gint64 start;

  g_assert_true (g_spawn_command_line_sync (command, NULL, NULL, NULL, NULL));
  start = g_get_monotonic_time ();
  WAIT_UNTIL (g_get_monotonic_time () - start > G_USEC_PER_SEC / 3 && !g_main_context_pending (NULL));
}

/* With no window manager, the window is at the corner of the screen. */
static void
click (GtkWidget *widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native (widget);
  g_autofree char *command = NULL;
  graphene_point_t point;
  double left, top;

  g_assert_true (gtk_widget_compute_point (widget, GTK_WIDGET (native),
                                           &GRAPHENE_POINT_INIT ((float) x, (float) y), &point));
  gtk_native_get_surface_transform (native, &left, &top);
  command = g_strdup_printf ("xdotool mousemove %d %d", (int) (point.x + left), (int) (point.y + top));
  run_xdotool (command);
  run_xdotool ("xdotool click 1");
}

static void
click_label (gpointer parent, const char *text)
{
  WAIT_UNTIL (find (parent, text) != NULL);
  click (find (parent, text), 20, 10);
}

static TlWindow *
open_trace (const char *folder, const char *name)
{
  g_autoptr (GFile) file = g_file_new_build_filename (folder, name, NULL);
  TlWindow *window = tl_window_new (GTK_APPLICATION (application));

  tl_window_open (window, file);
  WAIT_UNTIL (tl_window_get_document (window) == NULL
              || (!tl_document_is_loading (tl_window_get_document (window))
                  && !tl_document_is_resolving (tl_window_get_document (window))));
  return window;
}

static void
click_longest_read (TlWindow *window)
{
  TlSubject longest = TL_NO_SUBJECT;
  TlRange widest = { 0 }, span;
  const TlScene *scene;

  WAIT_UNTIL (find (window, "TlTimeline") != NULL);
  scene = tl_timeline_get_scene (find (window, "TlTimeline"));
  for (guint32 i = 0; i < scene->snapshot->file_ops.len; i++)
    {
      TlSubject subject = tl_subject_for_file_op (scene->snapshot, i);

      if (tl_snapshot_get_file_op (scene->snapshot, i)->kind == TL_FILE_READ
          && tl_subject_get_span (subject, scene->snapshot, &span)
          && span.to - span.from > widest.to - widest.from)
        {
          longest = subject;
          widest = span;
        }
    }
  click (find (window, "TlTimeline"), tl_scene_time_to_x (scene, widest.from / 2 + widest.to / 2),
         tl_scene_get_lane_y (scene, tl_scene_find_row (scene, longest.track), longest.lane) + 5);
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
test_game (void)
{
  g_autofree char *folder = g_build_filename (g_getenv ("TRACELATHE_SHARED"), "traces", "utrace", NULL);
  g_autofree char *symbols = g_build_filename (folder, "symbols", NULL);
  g_autofree char *plugin = g_build_filename (symbols, "libSamplePlugin.so", NULL);
  g_autofree char *impostor = g_build_filename (g_get_user_cache_dir (), "libSampleGame.so", NULL);
  TlWindow *window;

  if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
    {
      g_test_skip ("../shared/traces is missing");
      return;
    }

  window = open_trace (folder, "writer-5.6-game.utrace");
  click_longest_read (window);
  WAIT_UNTIL (find (find (window, "details"), "../../../SampleGame/Content/Paks/Main.pak") != NULL);

  click_label (window, "Symbols ");
  WAIT_UNTIL (find (find (window, "libSampleGame.so"), "Not found") != NULL);

  /* The plug-in under the library's name is another build of it. */
  g_assert_cmpint (symlink (plugin, impostor), ==, 0);
  gtk_widget_activate_action (find (window, "modules"), "modules.add-folder", "s", g_get_user_cache_dir ());
  WAIT_UNTIL (find (find (window, "libSampleGame.so"), "Mismatch") != NULL);
  gtk_widget_activate_action (find (window, "modules"), "modules.add-folder", "s", symbols);
  WAIT_UNTIL (find (find (window, "libSampleGame.so"), "Loaded") != NULL);
  gtk_widget_activate_action (find (window, "modules"), "modules.save-path", "s", symbols);

  click_label (find (window, "TlPanels"), "Memory");
  WAIT_UNTIL (find (find (window, "blocks"), "SM_Rock") != NULL);
  g_object_set (find (window, "GtkSearchEntry"), "text", "T_Blätter", NULL);
  WAIT_UNTIL (find (find (window, "blocks"), "SM_Rock") == NULL);
  click_label (find (window, "blocks"), "T_Blätter");
  WAIT_UNTIL (find (find (window, "details"), "/Game/T_Blätter") != NULL);
  g_assert_nonnull (find (find (window, "details"), "game::Texture::load"));
  g_assert_nonnull (find (find (window, "details"), ", inlined"));

  assert_new_process_has_symbols (folder);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_demo (void)
{
  TlWindow *window = open_trace (g_getenv ("TRACELATHE_BUILD_DIR"), "tests/demo.utrace");

  WAIT_UNTIL (find (find (window, "timers"), "WaitForVSync") != NULL);
  click_label (find (window, "TlPanels"), "Memory");
  WAIT_UNTIL (find (window, "blocks") != NULL);
  click_label (find (window, "blocks"), "LoadingThread");
  WAIT_UNTIL (find (find (window, "details"), "decode_asset") != NULL);

  click_label (find (window, "TlPanels"), "Metadata");
  WAIT_UNTIL (find (find (window, "metadata-types"), "Package") != NULL
              && find (find (window, "metadata"), "Class=Document") != NULL);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_unreadable (void)
{
  TlWindow *window = open_trace (g_getenv ("TRACELATHE_BUILD_DIR"), "<b>missing.utrace");

  WAIT_UNTIL (find (window, "<b>missing.utrace”: it does not exist.") != NULL);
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
  g_test_add_func ("/window/unreadable", test_unreadable);
  return g_test_run ();
}
