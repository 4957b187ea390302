#include "base/containers/tl-sort.h"

#include "base/system/tl-pages.h"

#define DIGIT_BITS 8
#define N_DIGITS (1 << DIGIT_BITS)

/* For so few items, going through the digits costs more. */
#define MOST_INSERTED 48

static void
sort_by_insertion (TlSortItem *items, gsize n_items)
{
  for (gsize i = 1; i < n_items; i++)
    {
      TlSortItem item = items[i];
      gsize place = i;

      for (; place > 0 && items[place - 1].key > item.key; place--)
        items[place] = items[place - 1];
      items[place] = item;
    }
}

void
tl_sort (TlSortItem *items, gsize n_items)
{
  tl_autopages TlSortItem *scratch = NULL;
  TlSortItem *from = items;
  guint64 varying = 0;
  gboolean sorted = TRUE;

  for (gsize i = 1; i < n_items; i++)
    {
      varying |= items[i].key ^ items[0].key;
      sorted &= items[i - 1].key <= items[i].key;
    }
  if (sorted)
    return;

  if (n_items <= MOST_INSERTED)
    {
      sort_by_insertion (items, n_items);
      return;
    }

  scratch = tl_pages_new (TlSortItem, n_items);

  for (guint shift = 0; shift < 64; shift += DIGIT_BITS)
    {
      TlSortItem *to = from == items ? scratch : items;
      gsize starts[N_DIGITS + 1] = { 0 };

      if ((varying >> shift) % N_DIGITS == 0)
        continue;

      for (gsize i = 0; i < n_items; i++)
        starts[(from[i].key >> shift) % N_DIGITS + 1]++;
      for (guint digit = 1; digit < N_DIGITS; digit++)
        starts[digit] += starts[digit - 1];
      for (gsize i = 0; i < n_items; i++)
        to[starts[(from[i].key >> shift) % N_DIGITS]++] = from[i];
      from = to;
    }

  if (from != items)
    memcpy (items, from, n_items * sizeof *items);
}

gsize
tl_sort_count_below (const TlSortItem *items, gsize n_items, guint64 key)
{
  gsize low = 0, high = n_items;

  while (low < high)
    {
      gsize middle = low + (high - low) / 2;

      if (items[middle].key < key)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}
