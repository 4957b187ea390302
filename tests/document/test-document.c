/* What goes wrong around an open trace: cancelling, full disks, and files that change. */

#include <glib/gstdio.h>
#include <malloc.h>
#include <sys/resource.h>

#include "document/tl-document.h"
#include "document/tl-jobs.h"
#include "reports/tl-reports.h"
#include "symbols/tl-worker.h"
#include "tl-questions.h"

#define N_ROUNDS 200
#define N_WARM_UPS 20
#define OLD_CONTENT "what was there"

/* G_TEST_OPTION_ISOLATE_DIRS would give one too, but it leaks on purpose. */
static char *scratch;

static char *
dup_built (const char *name)
{
  return g_build_filename (g_getenv ("TRACELATHE_BUILD_DIR"), "tests", name, NULL);
}

static void
remove_scratch (gpointer path)
{
  g_remove (path);
  g_free (path);
}

/* The file is removed when the test ends. */
static char *
dup_scratch (const char *name)
{
  g_test_queue_destroy (remove_scratch, g_build_filename (scratch, name, NULL));
  return g_build_filename (scratch, name, NULL);
}

static guint
count_entries (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder) != NULL)
    count++;
  return count;
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer slot)
{
  *(GAsyncResult **) slot = g_object_ref (result);
}

static void
run_for (gint64 microseconds)
{
  for (gint64 end = g_get_monotonic_time () + microseconds; g_get_monotonic_time () < end; g_usleep (50))
    g_main_context_iteration (NULL, FALSE);
}

static void
note_gone (gpointer is_gone, GObject *document)
{
  *(_Atomic gboolean *) is_gone = TRUE;
}

/* The steps are so timed that they meet the loader and the resolver in any state. */
static void
open_and_close (GFile *file, const char *folder)
{
  g_autoptr (GCancellable) loading = g_cancellable_new ();
  TlDocument *document = tl_document_new (file);
  _Atomic gboolean is_gone = FALSE;

  g_object_weak_ref (G_OBJECT (document), note_gone, &is_gone);
  tl_document_load_async (document, loading, NULL, NULL);
  tl_document_start_symbols (document, TRUE);
  tl_document_prepare_for (document, tl_report_find ("timers", NULL));
  for (int step = g_test_rand_int_range (0, 8); step > 0; step--)
    {
      run_for (1 << g_test_rand_int_range (0, 15));
      if (g_test_rand_int_range (0, 8) == 0)
        g_cancellable_cancel (loading);
      else if (g_test_rand_bit ())
        tl_document_add_path (document, &(TlSearchPath){ (char *) folder });
      else
        tl_document_remove_path (document, folder);
    }
  tl_document_close (document);
  g_object_unref (document);
  while (!is_gone)
    run_for (100);
}

static gsize
measure_heap (void)
{
  struct mallinfo2 heap = mallinfo2 ();

  return heap.uordblks + heap.hblkhd;
}

static void
test_open_cancel_close (void)
{
  g_autofree char *demo = dup_built ("demo.utrace");
  g_autofree char *generator = dup_built ("tracelathe-generate");
  g_autofree char *large = dup_scratch ("large.utrace");
  g_autofree char *folder = dup_built (NULL);
  guint n_descriptors = 0;
  gsize heap = 0;

  g_assert_true (g_spawn_sync (NULL, (char *[]){ generator, large, "1000000", NULL }, NULL,
                               G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL, NULL, NULL));
  for (guint round = 0; round < N_WARM_UPS + N_ROUNDS; round++)
    {
      g_autoptr (GFile) file = g_file_new_for_path (round % 2 == 0 ? demo : large);

      if (round == N_WARM_UPS)
        {
          run_for (G_USEC_PER_SEC / 2);
          n_descriptors = count_entries ("/proc/self/fd");
          heap = measure_heap ();
        }
      open_and_close (file, folder);
    }
  for (guint tries = 0; tries == 0 || (tries < 20 && count_entries ("/proc/self/fd") > n_descriptors);
       tries++)
    run_for (G_USEC_PER_SEC / 2);
  g_assert_cmpuint (count_entries ("/proc/self/fd"), <=, n_descriptors);
  /* GLib's threads and caches come and go, while one trace takes megabytes. */
  g_assert_cmpuint (measure_heap (), <=, heap + (256 << 10));
}

static void
assert_export_fails (const char *path, TlTable *table)
{
  g_autoptr (GBytes) picture = g_bytes_new_take (g_malloc0 (9999), 9999);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  struct rlimit before;

  getrlimit (RLIMIT_FSIZE, &before);
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 100, before.rlim_max });
  if (table != NULL)
    tl_table_export_async (table, TL_FORMAT_CSV, file, NULL, keep_result, &result);
  else
    tl_bytes_export_async (picture, file, NULL, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  setrlimit (RLIMIT_FSIZE, &before);
  g_assert_null (tl_export_finish (result, &error));
  g_assert_nonnull (strstr (error->message, g_strerror (EFBIG)));
}

static void
test_failed_export (void)
{
  g_autofree char *demo = dup_built ("demo.utrace");
  g_autoptr (GFile) trace = g_file_new_for_path (demo);
  g_autoptr (TlSnapshot) snapshot = tl_load (&(TlLoad){ trace }, NULL);
  g_autoptr (TlTable) table = tl_test_ask (snapshot, "slices");
  g_auto (GStrv) paths = g_new0 (char *, 5);

  signal (SIGXFSZ, SIG_IGN);
  for (guint i = 0; i < 4; i++)
    paths[i] = dup_scratch ((const char *[]){ "plain", "linked", "symbolic", "new" }[i]);
  for (guint n_files = 1; n_files <= 3; n_files += 2)
    {
      g_assert_true (g_file_set_contents (paths[0], OLD_CONTENT, -1, NULL));
      g_assert_true (n_files == 1 || (link (paths[0], paths[1]) == 0 && symlink (paths[0], paths[2]) == 0));
      for (char **path = paths; *path != NULL; path++)
        {
          g_autofree char *content = NULL;

          assert_export_fails (*path, table);
          assert_export_fails (*path, NULL);
          g_file_get_contents (*path, &content, NULL, NULL);
          g_assert_cmpstr (content, ==, path < paths + n_files ? OLD_CONTENT : NULL);
        }
      g_assert_cmpuint (count_entries (scratch), ==, n_files);
    }
}

static void
test_debug_file_cut_while_open (void)
{
  g_autofree char *demo = dup_built ("tracelathe-demo");
  g_autofree char *copy = dup_scratch ("program");
  g_autoptr (GFile) from = g_file_new_for_path (demo);
  g_autoptr (GFile) to = g_file_new_for_path (copy);
  g_autoptr (TlSearchPaths) paths = tl_search_paths_new ();
  g_autoptr (TlTrace) trace = tl_trace_new ();
  g_autoptr (TlSnapshot) snapshot = tl_snapshot_new (trace);
  g_autoptr (TlSymbolRequest) query =
      tl_symbol_request_new (snapshot, &(TlModule){ copy, .kind = TL_IMAGE_ELF }, paths, FALSE);
  g_autoptr (GArray) offsets = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (TlWorker) worker = tl_worker_new ();
  g_autoptr (TlSearchResult) searched = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *gaps = NULL;
  gboolean is_damaged;

  for (guint64 offset = 0; offset < 1 << 17; offset += 256)
    g_array_append_val (offsets, offset);
  /* A sanitizer would report the signal that ends the worker. */
  g_setenv ("ASAN_OPTIONS", "handle_sigbus=0", TRUE);
  g_setenv ("TSAN_OPTIONS", "handle_sigbus=0", TRUE);
  g_assert_true (g_file_copy (from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, NULL));
  searched = tl_worker_locate (worker, query, NULL, NULL);
  g_assert_cmpint (searched->detail, ==, TL_DETAIL_LINES);

  g_assert_cmpint (truncate (copy, 0), ==, 0);
  g_assert_null (tl_worker_look_up (worker, offsets, trace, &gaps, &is_damaged, NULL, &error));
  g_assert_nonnull (strstr (error->message, "changed meanwhile"));
}

int
main (int argc, char **argv)
{
  int status;

  g_test_init (&argc, &argv, NULL);
  scratch = g_dir_make_tmp ("tracelathe-XXXXXX", NULL);
  g_assert_nonnull (scratch);
  g_test_add_func ("/document/debug-file-cut-while-open", test_debug_file_cut_while_open);
  g_test_add_func ("/document/failed-export", test_failed_export);
  g_test_add_func ("/document/open-cancel-close", test_open_cancel_close);
  status = g_test_run ();
  remove_scratch (scratch);
  return status;
}
