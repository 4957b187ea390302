/* What a trace shows after the user stops its loading or takes its symbols away. */

#include "document/tl-document.h"
#include "readers/tl-reader.h"
#include "tl-questions.h"

G_DECLARE_FINAL_TYPE (TlStopper, tl_stopper, TL, STOPPER, GFilterInputStream)

/* Cancels in place of reporting the end. */
struct _TlStopper
{
  GFilterInputStream parent_instance;
  GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE (TlStopper, tl_stopper, G_TYPE_FILTER_INPUT_STREAM)

static gssize
tl_stopper_read (GInputStream *stream, void *buffer, gsize size, GCancellable *cancellable, GError **error)
{
  gssize n_read =
      g_input_stream_read (G_FILTER_INPUT_STREAM (stream)->base_stream, buffer, size, NULL, error);

  if (n_read == 0)
    g_cancellable_cancel (TL_STOPPER (stream)->cancellable);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? -1 : n_read;
}

static void
tl_stopper_class_init (TlStopperClass *class)
{
  G_INPUT_STREAM_CLASS (class)->read_fn = tl_stopper_read;
}

static void
tl_stopper_init (TlStopper *self)
{
}

static gboolean
wants_snapshot (TlReading *reading)
{
  return g_cancellable_is_cancelled (reading->cancellable);
}

static TlSnapshot *published;

static void
publish (TlReading *reading)
{
  g_clear_pointer (&published, tl_snapshot_unref);
  published = tl_snapshot_new (reading->trace);
}

static void
test_stop_loading (gconstpointer sample)
{
  g_autoptr (GFile) file =
      g_file_new_build_filename (g_getenv ("TRACELATHE_BUILD_DIR"), "tests", sample, NULL);
  g_autoptr (GFileInputStream) source = g_file_read (file, NULL, NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GInputStream) stream = NULL;
  const TlReader *reader =
      tl_reader_open (G_INPUT_STREAM (source), TL_READER_HEAD_SIZE, &stream, NULL, NULL, NULL);
  g_autoptr (TlStopper) stopper = g_object_new (tl_stopper_get_type (), "base-stream", stream, NULL);
  g_autoptr (TlTrace) trace = tl_trace_new ();
  g_autoptr (TlSnapshot) snapshot = NULL;

  stopper->cancellable = cancellable;
  reader->read (&(TlReading){ .stream = G_INPUT_STREAM (stopper),
                              .trace = trace,
                              .cancellable = cancellable,
                              .wants_snapshot = wants_snapshot,
                              .publish = publish },
                NULL);
  snapshot = g_steal_pointer (&published);
  g_assert_nonnull (snapshot);
  g_assert_cmpuint (snapshot->n_slices, >, 0);
}

static char *
dup_timer_names (TlDocument *document)
{
  g_autoptr (TlTable) table = NULL;

  while (tl_document_is_loading (document) || tl_document_is_resolving (document))
    g_main_context_iteration (NULL, TRUE);
  table = tl_test_ask (tl_document_get_snapshot (document), "timers");
  return tl_test_dup_cells (table, "name");
}

static void
test_names_go_with_their_symbols (void)
{
  g_autoptr (GFile) file =
      g_file_new_build_filename (g_getenv ("TRACELATHE_SHARED"), "traces/ctf/ust-glxgears-cyg-profile", NULL);
  g_autofree char *symbols = g_strconcat (g_file_peek_path (file), ".nm.txt", NULL);
  g_autoptr (TlDocument) document = tl_document_new (file);
  g_autofree char *before = NULL;
  g_autofree char *named = NULL;
  g_autofree char *after = NULL;

  if (!g_file_query_exists (file, NULL))
    {
      g_test_skip ("../shared/traces is missing");
      return;
    }
  tl_document_load_async (document, NULL, NULL, NULL);
  tl_document_start_symbols (document, FALSE);
  before = dup_timer_names (document);
  tl_document_add_path (document, &(TlSearchPath){ symbols });
  named = dup_timer_names (document);
  tl_document_remove_path (document, symbols);
  after = dup_timer_names (document);
  g_assert_nonnull (strstr (named, "draw_gears"));
  g_assert_null (strstr (before, "draw_gears"));
  g_assert_cmpstr (after, ==, before);
  tl_document_close (document);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/changes/stop-loading/chrome", "chrome.sample", test_stop_loading);
  g_test_add_data_func ("/changes/stop-loading/rocprof-csv", "rocprof-csv.sample", test_stop_loading);
  g_test_add_data_func ("/changes/stop-loading/rocprof-json", "rocprof-json.sample", test_stop_loading);
  g_test_add_func ("/changes/names-go-with-their-symbols", test_names_go_with_their_symbols);
  return g_test_run ();
}
