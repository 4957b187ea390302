#include "base/containers/tl-heap.h"

static inline gboolean
precedes (TlHeapItem a, TlHeapItem b)
{
  return a.key != b.key ? a.key < b.key : a.run < b.run;
}

GArray *
tl_heap_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (TlHeapItem));
}

void
tl_heap_push (GArray *heap, gint64 key, guint32 run)
{
  TlHeapItem item = { key, run };
  guint i = heap->len;
  TlHeapItem *items = &g_array_index (g_array_append_val (heap, item), TlHeapItem, 0);

  for (; i > 0 && precedes (item, items[(i - 1) / 2]); i = (i - 1) / 2)
    items[i] = items[(i - 1) / 2];
  items[i] = item;
}

TlHeapItem
tl_heap_pop (GArray *heap)
{
  TlHeapItem *items = &g_array_index (heap, TlHeapItem, 0);
  TlHeapItem first = items[0];
  guint len = heap->len - 1;
  guint i = 0;

  for (guint child = 1; child < len; child = 2 * i + 1)
    {
      child += child + 1 < len && precedes (items[child + 1], items[child]);
      if (!precedes (items[child], items[len]))
        break;
      items[i] = items[child];
      i = child;
    }

  items[i] = items[len];
  g_array_set_size (heap, len);
  return first;
}
