/* Asks each server for one module's symbols, until one has them. A search then finds them among the
 * downloads. */

#pragma once

#include "symbols/tl-protocol.h"

G_BEGIN_DECLS

typedef struct
{
  TlSymbolRequest *query; /* its paths are the servers */
  char *pdb_name;
  gboolean is_companion; /* the file is not a symbol source by itself */

  /* For other threads to watch. */
  _Atomic guint64 received;
  _Atomic guint64 total;

  TlSearchResult *searched;
  gboolean succeeded;
  gboolean is_server_down; /* the one being asked, so its other paths are not tried */
} TlDownloadJob;

void tl_download_job_free (TlDownloadJob *self);

/* Blocks. */
void tl_download_job_run (TlDownloadJob *self, GCancellable *cancellable);

G_END_DECLS
