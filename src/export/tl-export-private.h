/* The writer of each format. The run has the range and the threads. */

#pragma once

#include "base/text/tl-error.h"
#include "export/tl-export.h"

G_BEGIN_DECLS

typedef gboolean TlExportFunc (const TlExport *export, const TlRun *run, GOutputStream *output,
                               GError **error);

TlExportFunc tl_export_pack;
TlExportFunc tl_export_chrome;
TlExportFunc tl_export_pprof;

G_END_DECLS
