/* The window's jobs beyond one finished Unreal trace: GPUs, profiles, comparisons and traces that grow. */

#include "tl-driver.h"
#include "ui/app/tl-application.h"
#include "ui/app/tl-opening.h"

static GApplication *application;

static void
test_launch (void)
{
  TlWindow *window = tl_driver_open_shared (application, "rocm/rocpd-bmm.db");

  if (window == NULL)
    return;
  WAIT_UNTIL (tl_driver_shows (window, "summary", "Idle while"));
  tl_driver_click_text (tl_driver_await (window, "summary"), "batched_matrix");
  WAIT_UNTIL (tl_driver_shows (window, "details", "Launched by")
              && tl_driver_shows (window, "details", "workgroup_x"));
  tl_driver_send ("key j");
  WAIT_UNTIL (tl_driver_shows (window, "details", "Launches")
              && tl_driver_shows (window, "details", "hipLaunchKernel"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_threads (void)
{
  TlWindow *window = tl_driver_open (application, g_getenv ("TRACELATHE_BUILD_DIR"), "tests/demo.utrace");
  GtkMenuButton *button;

  tl_driver_click_text (tl_driver_await (window, "TlPanels"), "Timers");
  WAIT_UNTIL (tl_driver_shows (window, "timers", "Tick"));
  button = GTK_MENU_BUTTON (gtk_widget_get_ancestor (
      tl_driver_await (tl_driver_await (window, "TlPanels"), "Threads"), GTK_TYPE_MENU_BUTTON));
  gtk_menu_button_popup (button);
  tl_driver_await (window, "RenderThread (");
  gtk_widget_activate (gtk_widget_get_parent (tl_driver_await (window, "RenderThread (")));
  WAIT_UNTIL (tl_driver_shows (window, "timers", "Lighting") && !tl_driver_shows (window, "timers", "Tick"));
  gtk_menu_button_popdown (button);
  tl_driver_settle ();
  gtk_window_destroy (GTK_WINDOW (window));
}

static const TlSnapshot *
await_sources (TlWindow *window, guint n_sources, TlAlignment last)
{
  const TlSnapshot *snapshot = NULL;

  WAIT_UNTIL ((snapshot = tl_document_get_snapshot (tl_window_get_document (window)))->is_complete
              && snapshot->sources.len == n_sources
              && tl_snapshot_get_source (snapshot, n_sources - 1)->alignment == last);
  tl_driver_settle ();
  return snapshot;
}

static void
add_trace (TlWindow *window, const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GArray) inputs = tl_added_inputs_new ();

  tl_added_inputs_append (inputs, &(TlAddedInput){ file });
  tl_window_set_added_inputs (window, inputs);
}

static GtkWindow *
open_alignment (TlWindow *window)
{
  g_assert_true (gtk_widget_activate_action (GTK_WIDGET (window), "win.align", NULL));
  return tl_driver_await_window ("Recordings");
}

static void
test_added_trace (void)
{
  TlWindow *window = tl_driver_open (application, g_getenv ("TRACELATHE_BUILD_DIR"), "tests/demo.utrace");
  guint64 n_alone = tl_document_get_snapshot (tl_window_get_document (window))->n_slices;
  g_autofree char *path = g_build_filename (g_get_tmp_dir (), "added.json", NULL);
  const TlSnapshot *snapshot;
  GtkWindow *dialog;

  add_trace (window, path);
  tl_driver_await (window, "added.json");
  await_sources (window, 1, TL_ALIGNED_AS_MAIN);

  g_file_set_contents (path, "[{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":1,\"dur\":2}]", -1,
                       NULL);
  add_trace (window, path);
  g_assert_cmpuint (await_sources (window, 2, TL_NOT_ALIGNED)->n_slices, ==, n_alone + 1);
  tl_driver_await (window, "The recordings are not aligned");

  dialog = open_alignment (window);
  gtk_editable_set_text (tl_driver_await (dialog, "GtkEntry"), "soon");
  g_signal_emit_by_name (gtk_window_get_default_widget (dialog), "clicked");
  tl_driver_await (dialog, "“soon” is not a time");
  gtk_editable_set_text (tl_driver_await (dialog, "GtkEntry"), "1.5s");
  g_signal_emit_by_name (gtk_window_get_default_widget (dialog), "clicked");
  snapshot = await_sources (window, 2, TL_ALIGNED_BY_USER);
  g_assert_cmpint (tl_snapshot_get_source (snapshot, 1)->origin - snapshot->origin, ==, 1500000000);

  dialog = open_alignment (window);
  g_assert_cmpstr (gtk_editable_get_text (tl_driver_await (dialog, "GtkEntry")), ==, "1500ms");
  g_signal_emit_by_name (gtk_widget_get_next_sibling (tl_driver_await (dialog, "GtkEntry")), "clicked");
  g_signal_emit_by_name (gtk_window_get_default_widget (dialog), "clicked");
  g_assert_cmpuint (await_sources (window, 1, TL_ALIGNED_AS_MAIN)->n_slices, ==, n_alone);
  gtk_window_destroy (GTK_WINDOW (window));
}

static GtkWindow *
open_program_dialog (TlWindow *window)
{
  gtk_widget_activate_action (GTK_WIDGET (window), "win.record-program", NULL);
  return tl_driver_await_window ("Record a Program");
}

static void
test_recorded_program (void)
{
  const char *command = "echo '<b>hello'; cksum /etc/passwd; sleep 600";
  TlWindow *window = tl_window_new (GTK_APPLICATION (application));
  GtkWindow *dialog;
  GtkTextBuffer *output;
  GtkTextIter start;

  gtk_window_present (GTK_WINDOW (window));
  dialog = open_program_dialog (window);
  tl_driver_click_text (dialog, "Memory");
  g_signal_emit_by_name (gtk_window_get_default_widget (dialog), "clicked");
  tl_driver_await (dialog, "Enter the command");
  gtk_editable_set_text (tl_driver_await (dialog, "AdwEntryRow"), command);
  g_signal_emit_by_name (gtk_window_get_default_widget (dialog), "clicked");

  output = gtk_text_view_get_buffer (tl_driver_await (window, "GtkTextView"));
  gtk_text_buffer_get_start_iter (output, &start);
  g_assert_true (gtk_text_iter_forward_search (&start, "<b>hello", 0, NULL, NULL, NULL));
  tl_driver_await (window, "Findings");
  g_assert_true (tl_document_is_loading (tl_window_get_document (window)));
  tl_driver_click_text (window, "Stop Recording");
  tl_driver_await (window, "Ended by a signal");
  WAIT_UNTIL (!tl_document_is_loading (tl_window_get_document (window)));
  g_assert_cmpuint (tl_document_get_snapshot (tl_window_get_document (window))->blocks.len, >, 0);

  dialog = open_program_dialog (window);
  g_assert_cmpstr (gtk_editable_get_text (tl_driver_await (dialog, "AdwEntryRow")), ==, command);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_comparison (void)
{
  TlWindow *window = tl_driver_open_shared (application, "rocm/rocpd-bmm.db");
  g_autoptr (GFile) base =
      g_file_new_build_filename (g_getenv ("TRACELATHE_SHARED"), "traces/rocm/rocpd-ck-gemm.db", NULL);

  if (window == NULL)
    return;
  tl_window_compare (window, base);
  tl_driver_click_text (tl_driver_await (window, "changes"), "Lower");
  WAIT_UNTIL (gtk_widget_is_sensitive (tl_driver_await (window, "Show in Base")));
  tl_driver_click_text (window, "Show in Base");
  tl_driver_await (window, "the base’s: rocpd-ck-gemm.db");
  WAIT_UNTIL (tl_driver_shows (window, "details", "The longest instance"));
  g_assert_cmpuint (g_list_model_get_n_items (gtk_window_get_toplevels ()), ==, 1);
  g_assert_true (tl_is_open (base));

  tl_driver_click_text (window, "Stop Comparing");
  WAIT_UNTIL (tl_driver_find (window, "changes") == NULL && tl_driver_find (window, "the base’s") == NULL);
  gtk_window_destroy (GTK_WINDOW (window));
}

/* Builds a program whose time is all in inlined code, profiles it, and then runs @afterwards in its folder.
 */
static TlWindow *
open_profile (const char *flags, const char *afterwards)
{
  static const char source[] =
      "static volatile double v = 1;\n"
      "static inline void inner (long n) { while (n--) v = v * 1.0000001 + 1e-9; }\n"
      "static inline void lesser (long n) { while (n--) v = v * 1.0000002 + 1e-9; }\n"
      "int main (void) { inner (40000000); lesser (10000000); }\n";
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *script = g_strdup_printf ("printf %%s \"$0\" >a.c && clang -O2 %s a.c -o a && "
                                             "perf record -q -N -e cpu-clock:u -o a.data ./a && %s",
                                             flags, afterwards);
  int status;

  if (g_spawn_sync (folder, (char *[]){ "sh", "-c", script, (char *) source, NULL }, NULL,
                    G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL)
      && status == 0)
    return tl_driver_open (application, folder, "a.data");
  g_test_skip ("perf cannot record here");
  return NULL;
}

static void
test_top_function (gconstpointer flags)
{
  TlWindow *window = open_profile (flags, "echo // >>a.c && touch -d tomorrow a.c");

  if (window == NULL)
    return;
  tl_driver_await (window, "TlFlameGraph");
  tl_driver_show_tab (window, "Summary");
  tl_driver_click_text (tl_driver_await (tl_driver_await (window, "summary"), "GtkListBox"), "lesser");
  WAIT_UNTIL (tl_driver_shows (window, "TlSidePane", "lesser"));
  tl_driver_click_text (tl_driver_await (window, "details"), "a.c:3");
  tl_driver_await (tl_driver_await (window, "TlSourcePane"),
                   strstr (flags, "dwarf-5") != NULL ? "has changed" : "is newer");
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_stripped (void)
{
  TlWindow *window = open_profile ("-s", "true");

  if (window == NULL)
    return;
  tl_driver_click_text (window, "Symbols ");
  WAIT_UNTIL (tl_driver_shows (window, "modules", "Stripped")
              && tl_driver_shows (window, "module-details", "its debug file"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static guint64
count_slices (TlWindow *window)
{
  const TlSnapshot *snapshot = tl_document_get_snapshot (tl_window_get_document (window));

  return snapshot != NULL ? snapshot->n_slices : 0;
}

static void
test_growing (void)
{
  TlWindow *whole = tl_driver_open (application, g_getenv ("TRACELATHE_BUILD_DIR"), "tests/demo.utrace");
  g_autoptr (GBytes) bytes =
      g_file_load_bytes (tl_document_get_file (tl_window_get_document (whole)), NULL, NULL, NULL);
  g_autoptr (GFileIOStream) stream = NULL;
  g_autoptr (GFile) file = g_file_new_tmp (NULL, &stream, NULL);
  GOutputStream *output = g_io_stream_get_output_stream (G_IO_STREAM (stream));
  TlWindow *window = tl_window_new (GTK_APPLICATION (application));
  gsize size, sent = g_bytes_get_size (bytes) / 2;
  const char *data = g_bytes_get_data (bytes, &size);

  g_output_stream_write_all (output, data, sent, NULL, NULL, NULL);
  tl_window_open (window, file);
  tl_document_set_follow (tl_window_get_document (window), TL_FOLLOW_UNTIL_TOLD);
  WAIT_UNTIL (count_slices (window) > 0);
  g_assert_cmpuint (count_slices (window), <, count_slices (whole));
  g_output_stream_write_all (output, data + sent, size - sent, NULL, NULL, NULL);
  WAIT_UNTIL (count_slices (window) == count_slices (whole));
  tl_driver_click_text (window, "Stop Following");
  WAIT_UNTIL (tl_document_get_snapshot (tl_window_get_document (window))->is_complete);
  g_assert_null (tl_snapshot_find_diagnostic (tl_document_get_snapshot (tl_window_get_document (window)),
                                              TL_SEVERITY_DAMAGE));
  gtk_window_destroy (GTK_WINDOW (window));
  gtk_window_destroy (GTK_WINDOW (whole));
  g_file_delete (file, NULL, NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  application = tl_application_new (G_APPLICATION_NON_UNIQUE);
  g_assert_true (g_application_register (application, NULL, NULL));

  g_test_add_func ("/runs/launch", test_launch);
  g_test_add_func ("/runs/threads", test_threads);
  g_test_add_func ("/runs/recorded-program", test_recorded_program);
  g_test_add_func ("/runs/added-trace", test_added_trace);
  g_test_add_func ("/runs/comparison", test_comparison);
  g_test_add_data_func ("/runs/top-function-and-checksum", "-gdwarf-5", test_top_function);
  g_test_add_data_func ("/runs/top-function-and-date", "-gdwarf-4", test_top_function);
  g_test_add_func ("/runs/stripped", test_stripped);
  g_test_add_func ("/runs/growing", test_growing);
  return g_test_run ();
}
