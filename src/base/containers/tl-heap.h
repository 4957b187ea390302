/* A binary min-heap in a GArray of TlHeapItem, for merging ordered runs. */

#pragma once

#include <glib.h>

typedef struct
{
  gint64 key;
  guint32 run; /* the lower wins a tie */
} TlHeapItem;

GArray *tl_heap_new (void);
void tl_heap_push (GArray *heap, gint64 key, guint32 run);
TlHeapItem tl_heap_pop (GArray *heap);

static inline const TlHeapItem *
tl_heap_peek (const GArray *heap)
{
  return heap->len > 0 ? &g_array_index (heap, TlHeapItem, 0) : NULL;
}
