#include "symbols/tl-span-table.h"

#include "base/containers/tl-heap.h"
#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"

TlSpanTable *
tl_span_table_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (TlSpan));
}

void
tl_span_table_free (TlSpanTable *self)
{
  g_array_unref (self);
}

void
tl_span_table_add (TlSpanTable *self, guint64 start, guint64 size, gconstpointer data)
{
  TlSpan span = { start, start + MIN (size, G_MAXUINT64 - start), data };

  g_array_append_val (self, span);
}

void
tl_span_table_seal (TlSpanTable *self)
{
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, self->len);
  g_autofree TlSpan *unsorted = g_memdup2 (self->data, self->len * sizeof (TlSpan));

  for (guint i = 0; i < self->len; i++)
    order[i] = (TlSortItem){ unsorted[i].start, i };
  tl_sort (order, self->len);
  for (guint i = 0; i < self->len; i++)
    g_array_index (self, TlSpan, i) = unsorted[order[i].row];
}

void
tl_span_table_seal_in_layers (TlSpanTable *self)
{
  guint n_spans = self->len, next = 0;
  g_autofree TlSpan *spans = g_array_steal (self, NULL);
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, n_spans);
  g_autoptr (GArray) open = tl_heap_new (); /* the latest on top */

  for (guint i = 0; i < n_spans; i++)
    order[i] = (TlSortItem){ spans[i].start, i };
  tl_sort (order, n_spans);
  for (guint64 at = 0; next < n_spans || open->len > 0;)
    {
      const TlSpan *top;
      guint64 end;

      at = open->len > 0 ? at : order[next].key;
      for (; next < n_spans && order[next].key <= at; next++)
        tl_heap_push (open, -(gint64) order[next].row, order[next].row);
      top = &spans[tl_heap_peek (open)->run];
      if (top->end <= at)
        {
          tl_heap_pop (open);
          continue;
        }
      end = next < n_spans ? MIN (top->end, order[next].key) : top->end;
      if (self->len > 0 && g_array_index (self, TlSpan, self->len - 1).data == top->data)
        g_array_index (self, TlSpan, self->len - 1).end = end;
      else
        tl_span_table_add (self, at, end - at, top->data);
      at = end;
    }
}

const TlSpan *
tl_span_table_find (const TlSpanTable *self, guint64 address)
{
  guint low = 0;

  for (guint high = self->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (self, TlSpan, middle).start <= address)
        low = middle + 1;
      else
        high = middle;
    }
  return low > 0 && address < g_array_index (self, TlSpan, low - 1).end
             ? &g_array_index (self, TlSpan, low - 1)
             : NULL;
}
