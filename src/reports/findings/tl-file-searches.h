/* Finds the opens that fail, and gathers those of one cause: one search path, one name, or the loader. */

#pragma once

#include "reports/findings/tl-occurrences.h"

G_BEGIN_DECLS

typedef struct _TlFileSearches TlFileSearches;

TlFileSearches *tl_file_searches_new (TlCallerFinder *callers);
void tl_file_searches_free (TlFileSearches *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlFileSearches, tl_file_searches_free)

/* Takes each finished operation of the range. */
void tl_file_searches_judge (TlFileSearches *self, const TlFileStep *step);
void tl_file_searches_report (TlFileSearches *self);

G_END_DECLS
