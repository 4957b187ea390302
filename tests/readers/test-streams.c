/* Properties of every format that streams, on the files of samples.py. */

#include "readers/tl-reader.h"
#include "reports/tl-reports.h"
#include "table/tl-printer.h"
#include "tl-questions.h"

#define N_ROUNDS 20

G_DECLARE_FINAL_TYPE (TlTrickle, tl_trickle, TL, TRICKLE, GFilterInputStream)

/* Gives at most `most` bytes a read. */
struct _TlTrickle
{
  GFilterInputStream parent_instance;
  int most;
};

G_DEFINE_FINAL_TYPE (TlTrickle, tl_trickle, G_TYPE_FILTER_INPUT_STREAM)

static gssize
tl_trickle_read (GInputStream *stream, void *buffer, gsize size, GCancellable *cancellable, GError **error)
{
  gsize piece = g_test_rand_int_range (1, TL_TRICKLE (stream)->most + 1);

  return g_input_stream_read (G_FILTER_INPUT_STREAM (stream)->base_stream, buffer, MIN (size, piece),
                              cancellable, error);
}

static void
tl_trickle_class_init (TlTrickleClass *class)
{
  G_INPUT_STREAM_CLASS (class)->read_fn = tl_trickle_read;
}

static void
tl_trickle_init (TlTrickle *self)
{
}

/* Takes @base. */
static GInputStream *
trickle (GInputStream *base, int most)
{
  g_autoptr (GInputStream) owned = base;
  TlTrickle *self = g_object_new (tl_trickle_get_type (), "base-stream", owned, NULL);

  self->most = most;
  return G_INPUT_STREAM (self);
}

static GBytes *
read_sample (const char *format)
{
  g_autofree char *name = g_strconcat (format, ".sample", NULL);
  g_autoptr (GFile) file = g_file_new_build_filename (g_getenv ("TRACELATHE_BUILD_DIR"), "tests", name, NULL);
  GBytes *bytes = g_file_load_bytes (file, NULL, NULL, NULL);

  g_assert_nonnull (bytes);
  return bytes;
}

static GBytes *
compress (GBytes *bytes)
{
  g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_autoptr (GOutputStream) output = g_converter_output_stream_new (memory, G_CONVERTER (gzip));

  g_assert_true (g_output_stream_write_all (output, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                                            NULL, NULL, NULL));
  g_assert_true (g_output_stream_close (output, NULL, NULL));
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
}

/* The reads are cut twice, since recognising a format puts a buffer between the two. */
static TlSnapshot *
load (GBytes *bytes, int most)
{
  g_autoptr (GInputStream) source = trickle (g_memory_input_stream_new_from_bytes (bytes), most);
  g_autoptr (TlTrace) trace = tl_trace_new ();
  g_autoptr (GInputStream) stream = NULL;
  const TlReader *reader = tl_reader_open (source, TL_READER_HEAD_SIZE, &stream, NULL, NULL, NULL);

  if (reader == NULL || reader->needs_file)
    return NULL;
  stream = trickle (stream, most);
  if (!reader->read (&(TlReading){ stream, NULL, trace }, NULL))
    return NULL;
  trace->is_complete = TRUE;
  return tl_snapshot_new (trace);
}

static GBytes *
print_every_report (TlSnapshot *snapshot)
{
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();

  g_assert_nonnull (snapshot);
  g_assert_null (tl_snapshot_find_diagnostic (snapshot, TL_SEVERITY_DAMAGE));
  for (const TlReport *const *report = tl_report_get_all (); *report != NULL; report++)
    {
      g_autoptr (TlTable) table =
          tl_report_has_data (*report, snapshot) ? tl_test_ask (snapshot, "%s", (*report)->name) : NULL;

      g_assert_true (table == NULL || tl_table_print (table, TL_FORMAT_CSV, output, NULL, NULL));
    }
  g_output_stream_close (output, NULL, NULL);
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (output));
}

static void
test_reads_of_any_size (gconstpointer format)
{
  g_autoptr (GBytes) plain = read_sample (format);
  g_autoptr (GBytes) compressed = compress (plain);
  g_autoptr (TlSnapshot) whole = load (plain, G_MAXINT - 1);
  g_autoptr (GBytes) expected = print_every_report (whole);

  for (int round = 0; round < N_ROUNDS; round++)
    {
      g_autoptr (TlSnapshot) snapshot = load (round % 2 == 0 ? plain : compressed, 1 << round / 2);
      g_autoptr (GBytes) printed = print_every_report (snapshot);

      g_assert_true (g_bytes_equal (printed, expected));
    }
}

/* Each is a report, the columns that tell its events apart, and last a measure that stays empty until the
 * event has ended. */
static const char *const listings[][2] = {
  { "slices", "start_ns duration_ns" },
  { "marks", "time_ns text" },
  { "logs", "time_ns text" },
  { "counters", "time_ns value" },
  { "samples", "time_ns address" },
  { "file-ops", "start_ns op actual_size" },
  { "gpu-ops", "start_ns kind duration_ns" },
};

static GStrv
list_events (TlSnapshot *snapshot, gsize listing)
{
  g_autoptr (TlTable) table =
      snapshot != NULL && tl_report_has_data (tl_report_find (listings[listing][0], NULL), snapshot)
          ? tl_test_ask (snapshot, "%s", listings[listing][0])
          : NULL;
  g_autofree char *cells = table != NULL ? tl_test_dup_cells (table, listings[listing][1]) : g_strdup ("");

  return g_strsplit (cells, ";", -1);
}

/* Each event of the whole can vouch for one of the part. Those that have ended choose first. */
static void
assert_among (GStrv part, GStrv whole, gsize size)
{
  g_autofree gboolean *is_taken = g_new0 (gboolean, g_strv_length (whole) + 1);

  for (int is_open = FALSE; is_open <= TRUE; is_open++)
    for (char **event = part; *event != NULL && **event != '\0'; event++)
      {
        guint i = 0;

        if (g_str_has_suffix (*event, ",") != is_open)
          continue;
        while (whole[i] != NULL
               && (is_taken[i]
                   || !(is_open ? g_str_has_prefix (whole[i], *event) : g_str_equal (whole[i], *event))))
          i++;
        if (whole[i] == NULL)
          g_error ("The first %" G_GSIZE_FORMAT " bytes have the event “%s”, which the whole lacks", size,
                   *event);
        is_taken[i] = TRUE;
      }
}

static void
test_prefixes_invent_nothing (gconstpointer format)
{
  g_autoptr (GBytes) bytes = read_sample (format);
  g_autoptr (TlSnapshot) whole = load (bytes, G_MAXINT - 1);
  gsize size = g_bytes_get_size (bytes);
  int longest_step = g_test_slow () ? 1 : (int) size / 500 + 1;
  GStrv events[G_N_ELEMENTS (listings)];
  guint n_compared = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (listings); i++)
    events[i] = list_events (whole, i);
  for (gsize cut = 0; cut < size; cut += g_test_rand_int_range (1, longest_step + 1))
    {
      g_autoptr (GBytes) prefix = g_bytes_new_from_bytes (bytes, 0, cut);
      g_autoptr (TlSnapshot) snapshot = load (prefix, G_MAXINT - 1);

      for (gsize i = 0; i < G_N_ELEMENTS (listings); i++)
        {
          g_auto (GStrv) part = list_events (snapshot, i);

          assert_among (part, events[i], cut);
          n_compared += g_strv_length (part);
        }
    }
  /* A profile without times has no listing. */
  for (gsize i = 0; i < G_N_ELEMENTS (listings); i++)
    g_assert_true (n_compared > 0 || events[i][0] == NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (listings); i++)
    g_strfreev (events[i]);
}

int
main (int argc, char **argv)
{
  static const char *const formats[] = { "tltrace",     "utrace",     "strace",      "perf",
                                         "symbian",     "chrome",     "rocprof-csv", "rocprof-json",
                                         "perfetto",    "pprof",      "gperftools",  "folded",
                                         "perf-script", "cpuprofile", "heaptrack" };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_autofree char *reads = g_strconcat ("/streams/reads/", formats[i], NULL);
      g_autofree char *prefixes = g_strconcat ("/streams/prefixes/", formats[i], NULL);

      g_test_add_data_func (reads, formats[i], test_reads_of_any_size);
      /* V8 writes all times after all samples, so a cut leaves samples whose times are a guess. */
      if (!g_str_equal (formats[i], "cpuprofile"))
        g_test_add_data_func (prefixes, formats[i], test_prefixes_invent_nothing);
    }
  return g_test_run ();
}
