/* Address ranges, each with something that describes it: a symbol table, in any format. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  guint64 start;
  guint64 end;
  gconstpointer data;
} TlSpan;

typedef GArray TlSpanTable;

TlSpanTable *tl_span_table_new (void);
void tl_span_table_free (TlSpanTable *self);
void tl_span_table_add (TlSpanTable *self, guint64 start, guint64 size, gconstpointer data);

/* Call once, before finding. A span then ends where the next starts, if not before. Of spans that start
 * together, the one added last stands. */
void tl_span_table_seal (TlSpanTable *self);

/* The same for spans that were added in the order of their making. Each covers what it overlaps of earlier
 * ones, which keep the rest. */
void tl_span_table_seal_in_layers (TlSpanTable *self);

const TlSpan *tl_span_table_find (const TlSpanTable *self, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlSpanTable, tl_span_table_free)

G_END_DECLS
