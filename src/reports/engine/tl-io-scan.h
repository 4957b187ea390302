/* Goes through the IoStore requests that a question takes, and knows what each read again. */

#pragma once

#include "base/containers/tl-interval-set.h"
#include "model/tl-io-requests.h"
#include "query/tl-report.h"

G_BEGIN_DECLS

#define TL_TAKES_IO_REQUESTS (TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (METADATA))

typedef struct
{
  guint32 row; /* these four describe the current request */
  const TlIoRequest *request;
  TlIoOutcome outcome;
  guint64 reread_bytes; /* which earlier requests read too, even before the question's time */

  const TlRun *run;
  guint32 next;
  TlVector read; /* a TlIntervalSet for each chunk */
  TlPool chunks;
} TlIoScan;

TlIoScan tl_io_scan_begin (const TlRun *run);
gboolean tl_io_scan_next (TlIoScan *self);
void tl_io_scan_clear (TlIoScan *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlIoScan, tl_io_scan_clear)

G_END_DECLS
