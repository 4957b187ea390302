#pragma once

#include <glib.h>

typedef struct
{
  guint64 key;
  guint32 row;
} __attribute__ ((packed)) TlSortItem;

/* A stable sort by ascending key, in linear time, with its scratch space in pages. */
void tl_sort (TlSortItem *items, gsize n_items);

/* How many of the sorted @items have a key below @key. */
gsize tl_sort_count_below (const TlSortItem *items, gsize n_items, guint64 key);

/* These return keys that order as their arguments do. */

static inline guint64
tl_sort_key_from_int (gint64 value)
{
  return (guint64) value ^ ((guint64) 1 << 63);
}

static inline guint64
tl_sort_key_from_double (double value)
{
  guint64 bits;

  memcpy (&bits, &value, sizeof bits);
  return bits >> 63 ? ~bits : bits | (guint64) 1 << 63;
}

/* The index of the @percent-th percentile, by nearest rank, among @count sorted values. */
static inline guint64
tl_nearest_rank (guint64 count, guint percent)
{
  return (count * percent + 99) / 100 - 1;
}

#define TL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
