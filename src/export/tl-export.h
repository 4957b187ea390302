/* Writes a trace, or a range and some threads of it, to a file of our own format or of another tool. */

#pragma once

#include "query/tl-report.h"

G_BEGIN_DECLS

#define TL_EXPORT_OPTIONS                                                                                    \
  (TL_TAKES (FROM) | TL_TAKES (TO) | TL_TAKES (REGION) | TL_TAKES (FRAME) | TL_TAKES (THREAD))

typedef enum
{
  TL_EXPORT_PACK,
  TL_EXPORT_CHROME,
  TL_EXPORT_PPROF,
  TL_EXPORT_SQLITE,
  TL_N_EXPORT_FORMATS
} TlExportFormat;

typedef struct
{
  const char *title; /* marked with N_() */
  const char *suffix;
  const char *contents; /* sentences on what it has and what it leaves out; likewise */
} TlExportInfo;

extern const TlExportInfo tl_export_formats[TL_N_EXPORT_FORMATS];

/* A moment or a range that the user has marked. */
typedef struct
{
  TlRange span;
  const char *note;
} TlExportedMark;

typedef struct
{
  TlExportFormat format;
  TlSnapshot *snapshot;
  const TlQuery *query; /* with TL_EXPORT_OPTIONS, and for pprof those of a call tree */
  GArray *marks;        /* TlExportedMark */
  const char *path;
  GCancellable *cancellable;
} TlExport;

/* Goes by the ending of the name. */
gboolean tl_export_format_from_path (const char *path, TlExportFormat *format, GError **error);

/* The file appears whole or not at all. */
gboolean tl_export_write (const TlExport *self, GError **error);

/* The same off the main thread. It copies what it needs of @self. */
void tl_export_write_async (const TlExport *self, GAsyncReadyCallback callback, gpointer user_data);
gboolean tl_export_write_finish (GAsyncResult *result, GError **error);

/* An empty array of TlExportedMark, which owns their notes. */
GArray *tl_exported_marks_new (void);

G_END_DECLS
