/* The file operations that one finding rests on. */

#pragma once

#include "reports/calls/tl-callstack.h"
#include "reports/files/tl-file-scan.h"
#include "reports/findings/tl-findings.h"

G_BEGIN_DECLS

/* All zeros is none. */
typedef struct
{
  guint64 count;
  guint64 bytes;
  gint64 cost;
  guint32 costliest;
  gint64 highest_cost;
  gboolean by_program; /* at least one is not the loader's */
} TlOccurrences;

void tl_occurrences_add (TlOccurrences *self, const TlFileStep *step, guint64 bytes, gint64 cost);
void tl_occurrences_merge (TlOccurrences *self, const TlOccurrences *other);

/* Adds a finding to the table of @callers' run. Takes @sentence. */
void tl_occurrences_report (const TlOccurrences *self, TlCallerFinder *callers, TlFindingKind kind,
                            const char *subject, char *sentence);

/* The longest start that some paths share. All zeros is that of no path. */
typedef struct
{
  const char *first;
  gsize length;
} TlSharedStart;

void tl_shared_start_add (TlSharedStart *self, const char *path);

/* The folder that all the paths lie below, followed by a star and @rest; or the path, if they are all one. */
char *tl_shared_start_dup_pattern (const TlSharedStart *self, const char *rest);

G_END_DECLS
