/* What a trace shows while it loads, and after the user stops its loading or takes its symbols away. */

#include "document/tl-document.h"
#include "readers/tl-reader.h"
#include "reports/tl-reports.h"
#include "table/tl-printer.h"
#include "tl-questions.h"

/* The magic number, and the record that describes the event. */
#define PERF_HEADER_SIZE (16 + 72)

G_DECLARE_FINAL_TYPE (TlStopper, tl_stopper, TL, STOPPER, GFilterInputStream)

/* Cancels in place of reporting the end. A slow one gives its bytes in small pieces. */
struct _TlStopper
{
  GFilterInputStream parent_instance;
  GCancellable *cancellable; /* or NULL */
  gboolean is_slow;
};

G_DEFINE_FINAL_TYPE (TlStopper, tl_stopper, G_TYPE_FILTER_INPUT_STREAM)

static gssize
tl_stopper_read (GInputStream *stream, void *buffer, gsize size, GCancellable *cancellable, GError **error)
{
  gssize n_read = g_input_stream_read (G_FILTER_INPUT_STREAM (stream)->base_stream, buffer,
                                       TL_STOPPER (stream)->is_slow ? MIN (size, 256) : size, NULL, error);

  if (TL_STOPPER (stream)->is_slow)
    g_usleep (200);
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

typedef struct
{
  GThreadPool *askers;
  guint n_snapshots;
} Audience;

static void
ask_everything (gpointer data, gpointer unused)
{
  g_autoptr (TlSnapshot) snapshot = data;

  for (const TlReport *const *report = tl_report_get_all (); *report != NULL; report++)
    {
      g_autoptr (TlTable) table =
          tl_report_has_data (*report, snapshot) ? tl_test_ask (snapshot, "%s", (*report)->name) : NULL;
      g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();

      g_assert_true (table == NULL || tl_table_print (table, TL_FORMAT_CSV, output, NULL, NULL));
    }
}

static Audience audience;

static gboolean
is_audience_idle (TlReading *reading)
{
  return g_thread_pool_unprocessed (audience.askers) == 0;
}

static void
hand_to_audience (TlReading *reading)
{
  audience.n_snapshots++;
  g_thread_pool_push (audience.askers, tl_snapshot_new (reading->trace), NULL);
}

/* A file of the build, of which all but the header is repeated. */
typedef struct
{
  const char *name;
  gsize header_size;
  guint n_copies;
} LongSample;

static GInputStream *
open_long_sample (const LongSample *sample)
{
  g_autoptr (GFile) file =
      g_file_new_build_filename (g_getenv ("TRACELATHE_BUILD_DIR"), "tests", sample->name, NULL);
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, NULL);
  g_autoptr (GBytes) body =
      g_bytes_new_from_bytes (bytes, sample->header_size, g_bytes_get_size (bytes) - sample->header_size);
  GInputStream *stream = g_memory_input_stream_new_from_bytes (bytes);

  for (guint i = 1; i < sample->n_copies; i++)
    g_memory_input_stream_add_bytes (G_MEMORY_INPUT_STREAM (stream), body);
  return stream;
}

/* ThreadSanitizer is the main judge of this one. */
static void
test_reports_beside_the_loader (gconstpointer sample)
{
  g_autoptr (GInputStream) source = open_long_sample (sample);
  g_autoptr (GInputStream) stream = NULL;
  const TlReader *reader = tl_reader_open (source, TL_READER_HEAD_SIZE, &stream, NULL, NULL, NULL);
  g_autoptr (TlStopper) slow = g_object_new (tl_stopper_get_type (), "base-stream", stream, NULL);
  g_autoptr (TlTrace) trace = tl_trace_new ();

  slow->is_slow = TRUE;
  audience = (Audience){ g_thread_pool_new (ask_everything, NULL, 2, TRUE, NULL) };
  g_assert_true (reader->read (&(TlReading){ .stream = G_INPUT_STREAM (slow),
                                             .trace = trace,
                                             .wants_snapshot = is_audience_idle,
                                             .publish = hand_to_audience },
                               NULL));
  g_thread_pool_free (audience.askers, FALSE, TRUE);
  g_assert_cmpuint (audience.n_snapshots, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/changes/stop-loading/chrome", "chrome.sample", test_stop_loading);
  g_test_add_data_func ("/changes/stop-loading/rocprof-csv", "rocprof-csv.sample", test_stop_loading);
  g_test_add_data_func ("/changes/stop-loading/rocprof-json", "rocprof-json.sample", test_stop_loading);
  g_test_add_func ("/changes/names-go-with-their-symbols", test_names_go_with_their_symbols);
  g_test_add_data_func ("/changes/beside-the-loader/utrace", &(LongSample){ "demo.utrace", 0, 1 },
                        test_reports_beside_the_loader);
  g_test_add_data_func ("/changes/beside-the-loader/strace", &(LongSample){ "strace.sample", 0, 100 },
                        test_reports_beside_the_loader);
  g_test_add_data_func ("/changes/beside-the-loader/perf",
                        &(LongSample){ "perf.sample", PERF_HEADER_SIZE, 500 },
                        test_reports_beside_the_loader);
  return g_test_run ();
}
