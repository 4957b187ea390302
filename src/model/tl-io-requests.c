#include "model/tl-io-requests.h"

#include <glib/gi18n.h>

#include "model/tl-arguments.h"
#include "model/tl-metadata.h"

static const TlFieldInfo fields[] = {
  TL_FIELD (TlIoRequest, created, TL_TYPE_TIME),
  TL_FIELD (TlIoRequest, started, TL_TYPE_LATE_TIME),
  TL_FIELD (TlIoRequest, end, TL_TYPE_LATE_TIME),
  TL_FIELD (TlIoRequest, offset, TL_TYPE_BYTES),
  TL_FIELD (TlIoRequest, size, TL_TYPE_BYTES),
  TL_FIELD (TlIoRequest, transferred, TL_TYPE_BYTES),
  TL_FIELD (TlIoRequest, thread, TL_TYPE_ROW, &tl_threads_table),
  TL_FIELD (TlIoRequest, metadata, TL_TYPE_ROW, &tl_metadata_stacks_table),
  TL_FIELD (TlIoRequest, callstack, TL_TYPE_ROW, &tl_callstacks_table),
  TL_FIELD (TlIoRequest, chunk, TL_TYPE_ADDRESS),
  TL_FIELD (TlIoRequest, backend, TL_TYPE_ROW, &tl_names_table),
  TL_FIELD (TlIoRequest, chunk_type, TL_TYPE_NUMBER),
  TL_FIELD (TlIoRequest, result, TL_TYPE_NUMBER),
  { NULL },
};

const TlTableInfo tl_io_requests_table = { TL_TABLE (io_requests, TlIoRequest), fields };

const char *const tl_io_result_names[] = { "completed", "failed", "unresolved" };

TlIoOutcome
tl_io_request_get_outcome (const TlIoRequest *request, const TlSnapshot *snapshot)
{
  TlTime started = tl_snapshot_get_late_time (snapshot, &request->started);
  TlTime end = tl_snapshot_get_late_time (snapshot, &request->end);
  TlIoOutcome outcome = { .has_started = started != TL_TIME_OPEN,
                          .has_ended = end != TL_TIME_OPEN,
                          .end = end != TL_TIME_OPEN ? end : snapshot->last };

  if (outcome.has_started || outcome.has_ended)
    outcome.queue_time = MIN (started, end) - request->created;
  if (outcome.has_started)
    outcome.backend = request->backend;
  if (outcome.has_ended)
    {
      outcome.has_failed = request->result != TL_IO_COMPLETED;
      outcome.transferred = request->transferred;
      outcome.read_time = outcome.has_started ? end - started : 0;
    }

  return outcome;
}

static const char *
find_innermost_text (const TlTrace *trace, guint32 stack, const char *name)
{
  for (; stack != 0; stack = tl_trace_get_metadata_stack (trace, stack)->parent)
    {
      TlArguments set =
          tl_trace_get_metadata_value (trace, tl_trace_get_metadata_stack (trace, stack)->value)->fields;
      const char *text = NULL;
      TlField field;

      if (!tl_trace_find_argument (trace, set, name, TL_ROLE_NONE, &field))
        continue;
      if (field.kind == TL_VALUE_NAME)
        text = tl_trace_get_name (trace, field.late_name);
      else if (field.kind == TL_VALUE_TEXT)
        text = field.text;
      if (text != NULL && *text != '\0' && !g_str_equal (text, "None"))
        return text;
    }

  return NULL;
}

const char *
tl_io_find_name (const TlTrace *trace, guint32 metadata)
{
  const char *package = find_innermost_text (trace, metadata, "Package");

  return package != NULL ? package : find_innermost_text (trace, metadata, "Tag");
}

char *
tl_io_chunk_type_dup_name (guint8 type)
{
  static const char *const names[] = { "Invalid",           "ExportBundleData",     "BulkData",
                                       "OptionalBulkData",  "MemoryMappedBulkData", "ScriptObjects",
                                       "ContainerHeader",   "ExternalFile",         "ShaderCodeLibrary",
                                       "ShaderCode",        "PackageStoreEntry",    "DerivedData",
                                       "EditorDerivedData", "PackageResource" };

  return type < G_N_ELEMENTS (names) ? g_strdup (names[type]) : g_strdup_printf ("%u", type);
}

static TlSliceLook
get_look (const TlSnapshot *snapshot, guint32 row)
{
  const TlIoRequest *request = tl_snapshot_get_io_request (snapshot, row);
  TlIoOutcome outcome = tl_io_request_get_outcome (request, snapshot);

  return (TlSliceLook){ tl_io_find_name (snapshot->trace, request->metadata), outcome.has_failed,
                        .queued_until =
                            outcome.has_started || outcome.has_failed
                                ? request->created + (outcome.has_started ? outcome.queue_time : 0)
                                : outcome.end };
}

static char *
dup_name (const TlSnapshot *snapshot, guint32 row)
{
  const TlIoRequest *request = tl_snapshot_get_io_request (snapshot, row);
  const char *name = tl_io_find_name (snapshot->trace, request->metadata);

  return name != NULL ? g_strdup (name) : tl_io_chunk_type_dup_name (request->chunk_type);
}

const TlTrackType tl_io_request_track_type = { N_ ("IoStore Requests"), N_ ("IoStore request"),
                                               TL_LAYOUT_PACKED,        &tl_io_requests_table,
                                               .dup_name = dup_name,    .get_look = get_look };

TlInstance
tl_instance_for_io_request (const TlSnapshot *snapshot, guint32 row)
{
  const TlIoRequest *request = tl_snapshot_get_io_request (snapshot, row);

  return (TlInstance){ request->created, row,
                       tl_snapshot_find_source_track (snapshot, &tl_io_request_track_type, request->thread) };
}
