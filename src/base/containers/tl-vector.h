/* An append-only array whose rows never move, so that other threads can read the rows they were told
 * about while one thread appends. Segments double in size: a short vector costs little. */

#pragma once

#include <glib.h>

#define TL_VECTOR_FIRST_BITS 4

typedef struct
{
  guint32 row_size;
  guint32 len; /* the writer's; readers use a TlRows */
  guint8 *segments[33 - TL_VECTOR_FIRST_BITS];
} TlVector;

/* The rows that a vector had at one moment. */
typedef struct
{
  const TlVector *vector;
  guint32 len;
} TlRows;

#define TL_VECTOR_INIT(Type) ((TlVector){ .row_size = sizeof (Type) })

void tl_vector_clear (TlVector *self);
void tl_vector_grow (TlVector *self);

static inline gpointer
tl_vector_at (const TlVector *self, guint32 row)
{
  guint64 shifted = (guint64) row + (1 << TL_VECTOR_FIRST_BITS);
  int top = 63 - __builtin_clzll (shifted);

  return self->segments[top - TL_VECTOR_FIRST_BITS] + (shifted ^ ((guint64) 1 << top)) * self->row_size;
}

/* Returns the new row, zeroed. */
static inline gpointer
tl_vector_append (TlVector *self)
{
  guint32 shifted = self->len + (1 << TL_VECTOR_FIRST_BITS);

  if (G_UNLIKELY ((shifted & (shifted - 1)) == 0))
    tl_vector_grow (self);

  return tl_vector_at (self, self->len++);
}

static inline TlRows
tl_vector_get_rows (const TlVector *self)
{
  return (TlRows){ self, self->len };
}

#define tl_vector_row(self, Type, row) ((Type *) tl_vector_at ((self), (row)))
#define tl_vector_add(self, Type) ((Type *) tl_vector_append (self))
#define tl_rows_get(rows, Type, row) ((const Type *) tl_vector_at ((rows).vector, (row)))

/* The number of leading rows whose gint64 at @offset is below @value. The rows must ascend by it. */
guint32 tl_rows_count_below (TlRows rows, gsize offset, gint64 value);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlVector, tl_vector_clear)
