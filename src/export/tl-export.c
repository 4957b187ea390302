#include "config.h"

#include <glib/gi18n.h>

#include "base/system/tl-parallel.h"
#include "export/tl-export-private.h"
#include "sql/tl-sql.h"
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gstdio.h>

const TlExportInfo tl_export_formats[TL_N_EXPORT_FORMATS] = {
  [TL_EXPORT_PACK] = { N_ ("Tracelathe"), ".tltrace",
                       N_ ("The file has all events, the names and source lines that were found, and your "
                           "marks. "
                           "That includes command lines, "
                           "file paths, log messages and screenshots. It leaves out environment variables "
                           "and the contents of stacks.") },
  [TL_EXPORT_CHROME] = { N_ ("Chrome JSON"), ".json",
                         N_ ("The file has slices with their arguments and arrows, frames, file operations, "
                             "bookmarks, log messages and counters. "
                             "It leaves out samples, allocations, callstacks, context switches, tasks, asset "
                             "loading and the producer’s own totals.") },
  [TL_EXPORT_PPROF] = { N_ ("pprof"), ".pb.gz",
                        N_ ("The file has the call tree, with the names of functions and modules. It leaves "
                            "out "
                            "times, threads, addresses, source "
                            "lines and all other events.") },
  [TL_EXPORT_SQLITE] = { N_ ("SQLite"), ".db",
                         N_ ("The file has a table for each report, with the default options, and the "
                             "arguments of "
                             "slices. It leaves out "
                             "environment variables, instructions, screenshots’ pictures, the callstacks of "
                             "single events and the producer’s own totals.") },
};

typedef struct
{
  const TlExport *export;
  const char *path;
  int descriptor;
} Draft;

gboolean
tl_export_format_from_path (const char *path, TlExportFormat *format, GError **error)
{
  static const struct
  {
    const char *suffix;
    TlExportFormat format;
  } suffixes[] = { { ".json", TL_EXPORT_CHROME }, { ".json.gz", TL_EXPORT_CHROME },
                   { ".pb.gz", TL_EXPORT_PPROF }, { ".pprof", TL_EXPORT_PPROF },
                   { ".db", TL_EXPORT_SQLITE },   { ".sqlite", TL_EXPORT_SQLITE },
                   { ".tltrace", TL_EXPORT_PACK } };
  g_autofree char *lower = g_ascii_strdown (path, -1);

  for (gsize i = 0; i < G_N_ELEMENTS (suffixes); i++)
    if (g_str_has_suffix (lower, suffixes[i].suffix))
      {
        *format = suffixes[i].format;
        return TRUE;
      }

  g_set_error (error, TL_ERROR, TL_ERROR_USAGE,
               _ ("The name “%s” must end in .json, .json.gz, .pb.gz or .db."), path);
  return FALSE;
}

static gboolean
is_compressed (const TlExport *self)
{
  g_autofree char *lower = g_ascii_strdown (self->path, -1);

  return self->format == TL_EXPORT_PPROF
         || (self->format == TL_EXPORT_CHROME && g_str_has_suffix (lower, ".gz"));
}

static gboolean
write_draft (TlRun *run, gpointer data, GError **error)
{
  static TlExportFunc *const writers[] = { [TL_EXPORT_PACK] = tl_export_pack,
                                           [TL_EXPORT_CHROME] = tl_export_chrome,
                                           [TL_EXPORT_PPROF] = tl_export_pprof };
  const Draft *draft = data;
  g_autoptr (GOutputStream) file = g_unix_output_stream_new (draft->descriptor, FALSE);
  g_autoptr (GZlibCompressor) gzip =
      is_compressed (draft->export) ? g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1) : NULL;
  g_autoptr (GOutputStream) output =
      gzip != NULL ? g_converter_output_stream_new (file, G_CONVERTER (gzip)) : g_object_ref (file);

  if (run->when.range.from > run->snapshot->last || run->when.range.to <= run->snapshot->first
      || run->when.range.from >= run->when.range.to)
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_DATA, _ ("the range holds none of the trace"));
      return FALSE;
    }

  if (draft->export->format == TL_EXPORT_SQLITE)
    return tl_sql_write_database (run, draft->path, error);
  return writers[draft->export->format](draft->export, run, output, error)
         && g_output_stream_close (output, run->cancellable, error);
}

static gboolean
check_call (gboolean has_worked, GError **error)
{
  if (!has_worked)
    g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
  return has_worked;
}

/* The draft lies beside the file, and takes its name once it is whole. */
static gboolean
write_file (const TlExport *self, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (self->path);
  g_autofree char *path = g_build_filename (folder, ".tracelathe-XXXXXX", NULL);
  Draft draft = { self, path };
  GStatBuf old = { .st_mode = S_IFREG | 0666 };
  gboolean is_written;

  if (g_stat (self->path, &old) == 0 && !S_ISREG (old.st_mode))
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_UNREADABLE, _ ("it is not a regular file"));
      return FALSE;
    }

  draft.descriptor =
      g_mkstemp_full (path, O_RDWR | O_CLOEXEC, (int) (old.st_mode & 0666) | S_IRUSR | S_IWUSR);
  if (!check_call (draft.descriptor >= 0, error))
    return FALSE;

  is_written = tl_query_run (self->query, self->snapshot, self->cancellable, write_draft, &draft, error)
               && check_call (g_fsync (draft.descriptor) == 0 && g_rename (path, self->path) == 0, error);
  g_close (draft.descriptor, NULL);
  if (!is_written)
    g_unlink (path);
  return is_written;
}

gboolean
tl_export_write (const TlExport *self, GError **error)
{
  g_autofree char *name = g_filename_display_name (self->path);

  if (write_file (self, error))
    return TRUE;

  g_prefix_error (error, _ ("Cannot write “%s”: "), name);
  return FALSE;
}

static void
export_free (gpointer data)
{
  TlExport *self = data;

  tl_snapshot_unref (self->snapshot);
  tl_query_free ((TlQuery *) self->query);
  g_array_unref (self->marks);
  g_free ((char *) self->path);
  g_free (self);
}

static void
write_in_thread (GTask *task, gpointer unused, gpointer export, GCancellable *cancellable)
{
  GError *error = NULL;

  if (tl_export_write (export, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
tl_export_write_async (const TlExport *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, self->cancellable, callback, user_data);
  TlExport copy = { self->format,
                    tl_snapshot_ref (self->snapshot),
                    tl_query_copy (self->query),
                    g_array_ref (self->marks),
                    g_strdup (self->path),
                    self->cancellable };

  g_task_set_task_data (task, g_memdup2 (&copy, sizeof copy), export_free);
  tl_task_run_in_pool (task, write_in_thread);
}

gboolean
tl_export_write_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
clear_mark (gpointer mark)
{
  g_free ((char *) ((TlExportedMark *) mark)->note);
}

GArray *
tl_exported_marks_new (void)
{
  GArray *marks = g_array_new (FALSE, FALSE, sizeof (TlExportedMark));

  g_array_set_clear_func (marks, clear_mark);
  return marks;
}
