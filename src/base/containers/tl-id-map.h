/* A map from 64-bit keys to non-zero 32-bit ids, in pages. It holds millions of live addresses in a
 * third of the memory that a GHashTable of boxed keys would. */

#pragma once

#include <glib.h>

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

/* Starts to load the memory that @key will need. */
void tl_id_map_prefetch (const TlIdMap *self, guint64 key);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlIdMap, tl_id_map_clear)
