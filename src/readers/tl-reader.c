#include "readers/tl-reader.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "base/text/tl-scan.h"
#include "readers/ctf/tl-ctf.h"
#include "readers/heaptrack/tl-heaptrack.h"
#include "readers/json/tl-chrome.h"
#include "readers/pack/tl-pack.h"
#include "readers/perf/tl-perf.h"
#include "readers/perfetto/tl-perfetto.h"
#include "readers/profiles/tl-profiles.h"
#include "readers/rocm/tl-rocm.h"
#include "readers/strace/tl-strace.h"
#include "readers/symbian/tl-symbian.h"
#include "readers/tl-archive.h"
#include "readers/tl-decompressor.h"
#include "readers/tltrace/tl-tltrace.h"
#include "readers/utrace/tl-utrace.h"
#include "readers/v8/tl-v8-profile.h"

/* An archive comes first, since another reader could mistake a member's bytes for a trace. Readers that take
 * much without a magic number come last. */
const TlReader *const tl_readers[] = {
  &tl_archive_reader,    &tl_utrace_reader,        &tl_tltrace_reader,
  &tl_pack_reader,       &tl_perf_file_reader,     &tl_perf_pipe_reader,
  &tl_symbian_reader,    &tl_rocm_database_reader, &tl_rocm_csv_reader,
  &tl_rocm_json_reader,  &tl_ctf_reader,           &tl_gperftools_reader,
  &tl_heaptrack_reader,  &tl_perfetto_reader,      &tl_pprof_reader,
  &tl_cpuprofile_reader, &tl_perf_script_reader,   &tl_folded_reader,
  &tl_strace_reader,     &tl_chrome_reader,        NULL,
};

const TlAnomaly tl_unreadable_part = { "unreadable-file", TL_SEVERITY_DAMAGE,
                                       N_ ("Files of the folder could not be read") };

const TlAnomaly tl_excessive_inflation = {
  "inflation-limit", TL_SEVERITY_DAMAGE,
  N_ ("The data unpacks to far more than any trace of its size, so the rest of it is not read")
};

static const TlAnomaly cut_compression = {
  "truncated-gzip", TL_SEVERITY_DAMAGE,
  N_ ("The compressed data is cut short, so the end of the trace is lost")
};
static const TlAnomaly bad_compression = {
  "damaged-gzip", TL_SEVERITY_DAMAGE,
  N_ ("The compressed data is damaged, so the trace may be wrong or incomplete")
};
static const TlAnomaly read_error = { "read-error", TL_SEVERITY_DAMAGE,
                                      N_ ("The file could not be read to its end") };

static TlCursor
fill_head (GInputStream *stream, gsize wanted, GCancellable *cancellable, GError **error)
{
  GBufferedInputStream *buffered = G_BUFFERED_INPUT_STREAM (stream);
  gconstpointer bytes;
  gsize size;

  g_buffered_input_stream_set_buffer_size (buffered, wanted);
  while (g_buffered_input_stream_get_available (buffered) < wanted
         && g_buffered_input_stream_fill (buffered, -1, cancellable, error) > 0)
    continue;
  bytes = g_buffered_input_stream_peek_buffer (buffered, &size);
  return tl_cursor (bytes, size);
}

/* Wraps @source in a buffer that holds its first bytes. */
static GInputStream *
peek (GInputStream *source, TlCursor *head, GCancellable *cancellable, GError **error)
{
  g_autoptr (GInputStream) stream = g_buffered_input_stream_new_sized (source, TL_READER_HEAD_SIZE);
  g_autoptr (GError) failure = NULL;

  *head = fill_head (stream, TL_READER_HEAD_SIZE, cancellable, &failure);

  /* A failure after the first bytes comes up again when the reader gets that far. */
  if (!tl_cursor_more (head) && failure != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }

  return g_steal_pointer (&stream);
}

static gboolean
is_sure_of (const TlReader *reader, TlCursor head)
{
  return reader != NULL && (reader->is_sure == NULL || reader->is_sure (head));
}

static const TlReader *
find_reader (TlCursor head, gboolean is_long)
{
  for (const TlReader *const *reader = tl_readers; *reader != NULL; reader++)
    if ((!is_long || (*reader)->may_start_late) && (*reader)->recognise (head))
      return *reader;
  return NULL;
}

static const char *
explain_refusal (TlCursor head)
{
  if (!tl_cursor_more (&head))
    return _ ("it is empty");
  if (tl_cursor_starts_with (head, "\xff\xfe") || tl_cursor_starts_with (head, "\xfe\xff"))
    return _ ("it is UTF-16 text, so save it as UTF-8");
  if (tl_cursor_starts_with (head, "7z\xbc\xaf") || tl_cursor_starts_with (head, "Rar!"))
    return _ ("it is an archive other than zip or tar, so unpack it first");
  if (tl_decompressor_recognise (head))
    return _ ("it is compressed twice, so decompress it first");
  if (tl_cursor_starts_with (head, "heap profile:"))
    return _ ("it is a heap profile in text, so convert it with “pprof -proto”");
  return _ ("it is not an Unreal trace, a profile of perf, pprof, V8, heaptrack or Symbian, folded stacks, "
            "an strace log, or a "
            "Tracelathe, Perfetto, ROCm, Chrome or CTF trace");
}

const TlReader *
tl_reader_open (GInputStream *source, gsize max_head_size, GInputStream **stream, gboolean *is_sure,
                GCancellable *cancellable, GError **error)
{
  g_autoptr (TlDecompressor) decompressor = NULL;
  const TlReader *reader;
  TlCursor head;
  g_autoptr (GInputStream) content = peek (source, &head, cancellable, error);

  if (content != NULL && tl_decompressor_recognise (head))
    {
      g_autoptr (GInputStream) compressed = g_steal_pointer (&content);

      decompressor = tl_decompressor_new (compressed, head);
      content = peek (G_INPUT_STREAM (decompressor), &head, cancellable, error);
    }
  if (content == NULL)
    return NULL;

  if (tl_cursor_skip (&head, TL_UTF8_BOM))
    g_input_stream_skip (content, strlen (TL_UTF8_BOM), cancellable, NULL);
  reader = find_reader (head, FALSE);
  if (!is_sure_of (reader, head) && max_head_size > TL_READER_HEAD_SIZE)
    {
      head = fill_head (content, max_head_size, cancellable, NULL);
      if (!is_sure_of (reader, head) && find_reader (head, TRUE) != NULL)
        reader = find_reader (head, TRUE);
    }
  if (reader != NULL)
    {
      if (decompressor != NULL)
        tl_decompressor_allow_size (decompressor, reader->allowed_size);
      if (is_sure != NULL)
        *is_sure = is_sure_of (reader, head);
      *stream = g_steal_pointer (&content);
      return reader;
    }

  tl_reading_refuse (error, "%s", explain_refusal (head));
  return NULL;
}

gboolean
tl_reader_joins_all (const char *name, const char *other)
{
  return TRUE;
}

gboolean
tl_reading_refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (TL_ERROR, TL_ERROR_UNREADABLE, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
tl_reading_refuse_empty (TlReading *self, const char *reason, GError **error)
{
  const GArray *diagnostics = self->trace->diagnostics.list;

  for (guint i = 0; i < diagnostics->len; i++)
    {
      const TlDiagnostic *diagnostic = &g_array_index (diagnostics, TlDiagnostic, i);
      g_autofree char *damage =
          diagnostic->anomaly->severity == TL_SEVERITY_DAMAGE ? tl_diagnostic_to_string (diagnostic) : NULL;

      if (damage != NULL)
        return tl_reading_refuse (error, "%s. %s", reason, damage);
    }

  return tl_reading_refuse (error, "%s", reason);
}

gssize
tl_reading_read (TlReading *self, guint8 *buffer, gsize size, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gssize n_read;

  if (!tl_pages_check (error))
    return -1;

  do
    n_read = g_input_stream_read (self->stream, buffer, size, self->cancellable, &failure);
  while (n_read == 0 && self->await_more != NULL && self->await_more (self));
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return -1;

  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
    tl_trace_report (self->trace, &cut_compression);
  else if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_INVALID_DATA))
    tl_trace_report (self->trace, &bad_compression);
  else if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE))
    tl_trace_report (self->trace, &tl_excessive_inflation);
  else if (failure != NULL)
    tl_trace_report (self->trace, &read_error);

  return MAX (n_read, 0);
}
