/* A map from 64-bit keys to non-zero 32-bit ids, in pages. It holds millions of live addresses in a
 * third of the memory that a GHashTable of boxed keys would. */

#pragma once

#include "base/containers/tl-vector.h"

typedef struct
{
  guint64 key;
  guint32 id;
} __attribute__ ((packed)) TlIdMapSlot;

/* All zeros is an empty map. */
typedef struct
{
  TlIdMapSlot *slots;
  gsize capacity;
  gsize size;
  guint64 multiplier;
  guint shift;
} TlIdMap;

void tl_id_map_clear (TlIdMap *self);

/* Each returns the id that @key had, or 0. */
guint32 tl_id_map_lookup (const TlIdMap *self, guint64 key);
guint32 tl_id_map_insert (TlIdMap *self, guint64 key, guint32 id);
guint32 tl_id_map_remove (TlIdMap *self, guint64 key);

/* Returns the row of @rows that @index has for @key. For a new key it appends a row of zeros, and sets
 * @is_new, which may be NULL. */
static inline gpointer
tl_vector_find_or_add (TlVector *rows, TlIdMap *index, guint64 key, gboolean *is_new)
{
  guint32 number = tl_id_map_lookup (index, key); /* rows are counted from 1 here, since 0 is none */

  if (is_new != NULL)
    *is_new = number == 0;
  if (G_LIKELY (number != 0))
    return tl_vector_at (rows, number - 1);

  tl_id_map_insert (index, key, rows->len + 1);
  return tl_vector_append (rows);
}

/* The row that tl_vector_find_or_add() made for @key, or NULL. */
static inline gpointer
tl_vector_find (const TlVector *rows, const TlIdMap *index, guint64 key)
{
  guint32 number = tl_id_map_lookup (index, key);

  return number != 0 ? tl_vector_at (rows, number - 1) : NULL;
}

/* Starts to load the memory that @key will need. */
void tl_id_map_prefetch (const TlIdMap *self, guint64 key);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlIdMap, tl_id_map_clear)
