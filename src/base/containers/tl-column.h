/* An append-only array whose rows never move, so that other threads can read the rows they were told
 * about while one thread appends. Segments double in size: a short column costs little. */

#pragma once

#include <glib.h>

#define TL_COLUMN_FIRST_BITS 4

typedef struct
{
  guint32 row_size;
  guint32 len; /* the writer's; readers use a TlRows */
  guint8 *segments[33 - TL_COLUMN_FIRST_BITS];
} TlColumn;

/* The rows that a column had at one moment. */
typedef struct
{
  const TlColumn *column;
  guint32 len;
} TlRows;

#define TL_COLUMN_INIT(Type) ((TlColumn){ .row_size = sizeof (Type) })

void tl_column_clear (TlColumn *self);
void tl_column_grow (TlColumn *self);

static inline gpointer
tl_column_at (const TlColumn *self, guint32 row)
{
  guint64 shifted = (guint64) row + (1 << TL_COLUMN_FIRST_BITS);
  int top = 63 - __builtin_clzll (shifted);

  return self->segments[top - TL_COLUMN_FIRST_BITS] + (shifted ^ ((guint64) 1 << top)) * self->row_size;
}

/* Returns the new row, zeroed. */
static inline gpointer
tl_column_append (TlColumn *self)
{
  guint32 shifted = self->len + (1 << TL_COLUMN_FIRST_BITS);

  if (G_UNLIKELY ((shifted & (shifted - 1)) == 0))
    tl_column_grow (self);

  return tl_column_at (self, self->len++);
}

static inline TlRows
tl_column_get_rows (const TlColumn *self)
{
  return (TlRows){ self, self->len };
}

#define tl_column_row(self, Type, row) ((Type *) tl_column_at ((self), (row)))
#define tl_column_add(self, Type) ((Type *) tl_column_append (self))
#define tl_rows_get(rows, Type, row) ((const Type *) tl_column_at ((rows).column, (row)))

/* The number of leading rows whose gint64 at @offset is below @value. The rows must ascend by it. */
guint32 tl_rows_count_below (TlRows rows, gsize offset, gint64 value);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlColumn, tl_column_clear)
