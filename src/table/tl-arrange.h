/* Filters, sorts and shortens any table, without running its report again. */

#pragma once

#include <gio/gio.h>

#include "table/tl-table.h"

#define TL_NO_LIMIT G_MAXUINT32

typedef struct
{
  const char *match;  /* a pattern for the name column */
  const char *filter; /* text to find in any column of text */
  int sort_column;    /* or -1 */
  gboolean descending;
  guint32 limit;
  gboolean as_outline; /* a tree keeps its shape, and folds; see tl-outline.h */
  gboolean unfolds_all;
  const GArray *toggled;
  gboolean measures; /* sets the result's `totals` and `bar_scale` */
} TlArrangement;

/* Reads COLUMN[:asc|:desc] into @self. A NULL @text keeps the table's own order. */
gboolean tl_arrangement_parse_sort (TlArrangement *self, const TlSchema *schema, const char *text,
                                    GError **error);

/* Ties sort by name, and unknown values last. */
TlTable *tl_table_arrange (TlTable *source, const TlArrangement *arrangement, GCancellable *cancellable,
                           GError **error);
