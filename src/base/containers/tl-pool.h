/* Interns byte strings: equal bytes get one copy and one id. Ids count up from 1. */

#pragma once

#include "base/containers/tl-arena.h"
#include "base/containers/tl-id-map.h"
#include "base/containers/tl-vector.h"

typedef struct
{
  TlArena arena;
  TlVector entries;
  TlIdMap by_hash;
} TlPool;

guint64 tl_hash_bytes (gconstpointer data, gsize size);

void tl_pool_init (TlPool *self);
void tl_pool_clear (TlPool *self);
guint32 tl_pool_add (TlPool *self, gconstpointer data, gsize size);

/* The same for text, which is made valid UTF-8. A pool that takes text this way must take nothing else. */
guint32 tl_pool_add_text (TlPool *self, const char *text, gsize size);

/* Adds a copy without looking for an equal one, for bytes that hardly ever repeat. */
guint32 tl_pool_append (TlPool *self, gconstpointer data, gsize size);

/* Safe on any thread that was told of @id. The copy is aligned, and followed by a NUL. */
gconstpointer tl_pool_get (const TlPool *self, guint32 id);

/* One more than the highest id. */
static inline guint32
tl_pool_get_n_ids (const TlPool *self)
{
  return self->entries.len;
}

/* Returns the pool's copy of @text, made valid UTF-8. NULL stays NULL. */
const char *tl_pool_intern (TlPool *self, const char *text);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlPool, tl_pool_clear)
