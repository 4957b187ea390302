/* Requests for chunks of a packaged game's containers. Their bytes are uncompressed, and the reads of the
 * container files beneath them are file operations of their own, so the two are never added. */

#pragma once

#include "model/tl-subject.h"

G_BEGIN_DECLS

typedef enum
{
  TL_IO_COMPLETED,
  TL_IO_FAILED,
  TL_IO_UNRESOLVED, /* no backend has the chunk */
} TlIoResult;

typedef struct
{
  TlTime created;
  TlLateTime started;
  TlLateTime end;
  guint64 offset;
  guint64 size;        /* as requested, or TL_UNKNOWN_ID for the rest of the chunk */
  guint64 transferred; /* valid once `end` is set */
  guint32 thread;
  guint32 metadata;
  guint32 callstack;
  guint32 chunk;  /* a hash of its id */
  TlName backend; /* valid once `started` is set */
  guint8 chunk_type;
  guint8 result; /* a TlIoResult, valid once `end` is set */
} TlIoRequest;

/* A slice lasts from a request's creation to its end. */
extern const TlTrackType tl_io_request_track_type;

/* By TlIoResult. */
extern const char *const tl_io_result_names[];

/* How a request turned out, as far as a snapshot knows. */
typedef struct
{
  gboolean has_started;
  gboolean has_ended;
  gboolean has_failed;
  gint64 queue_time; /* until it started, or ended without a start; otherwise 0 */
  gint64 read_time;  /* 0 unless it both started and ended */
  TlTime end;        /* the end of the trace if it has not ended */
  guint64 transferred;
  TlName backend;
} TlIoOutcome;

TlIoOutcome tl_io_request_get_outcome (const TlIoRequest *request, const TlSnapshot *snapshot);

static inline const TlIoRequest *
tl_snapshot_get_io_request (const TlSnapshot *snapshot, guint32 row)
{
  return tl_rows_get (snapshot->io_requests, TlIoRequest, row);
}

/* The innermost package of a metadata stack, or else its innermost tag, or else NULL. Requests have no other
 * name. */
const char *tl_io_find_name (const TlTrace *trace, guint32 metadata);

/* Such as "BulkData", or the number of a type that is not known. */
char *tl_io_chunk_type_dup_name (guint8 type);

TlInstance tl_instance_for_io_request (const TlSnapshot *snapshot, guint32 row);

G_END_DECLS
