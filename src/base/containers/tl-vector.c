#include "base/containers/tl-vector.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"

void
tl_vector_clear (TlVector *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (self->segments); i++)
    g_clear_pointer (&self->segments[i], tl_pages_free);
  self->len = 0;
}

void
tl_vector_grow (TlVector *self)
{
  guint32 n_rows = self->len + (1 << TL_VECTOR_FIRST_BITS);

  /* Raised a whole segment early, so that the job stops long before row numbers wrap. */
  if (n_rows > G_MAXINT32)
    tl_pages_take_failure (
        g_error_new (TL_ERROR, TL_ERROR_UNREADABLE, _ ("There are over 2 billion records of one kind")));

  self->segments[__builtin_ctz (n_rows) - TL_VECTOR_FIRST_BITS] =
      tl_pages_alloc ((gsize) n_rows * self->row_size);
}

guint32
tl_rows_count_below (TlRows rows, gsize offset, gint64 value)
{
  guint32 low = 0;
  guint32 high = rows.len;

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (G_STRUCT_MEMBER (gint64, tl_vector_at (rows.vector, middle), offset) < value)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}
