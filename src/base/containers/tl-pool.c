#include "base/containers/tl-pool.h"

typedef struct
{
  gconstpointer data;
  gsize size;
} Entry;

void
tl_pool_init (TlPool *self)
{
  *self = (TlPool){ .entries = TL_VECTOR_INIT (Entry) };
  tl_vector_append (&self->entries);
}

void
tl_pool_clear (TlPool *self)
{
  tl_arena_clear (&self->arena);
  tl_vector_clear (&self->entries);
  tl_id_map_clear (&self->by_hash);
}

guint64
tl_hash_bytes (gconstpointer data, gsize size)
{
  const guint8 *bytes = data;
  /* An address that differs between runs is seed enough to keep collisions from being planned. */
  guint64 hash = (guintptr) tl_hash_bytes ^ size;

  for (gsize at = 0; at < size; at += 8)
    {
      guint64 word = 0;

      if (size - at >= 8)
        memcpy (&word, bytes + at, 8);
      else
        memcpy (&word, bytes + at, size - at);
      hash = (hash ^ word) * G_GUINT64_CONSTANT (0xff51afd7ed558ccd);
      hash = (hash ^ (hash >> 29)) * G_GUINT64_CONSTANT (0xc4ceb9fe1a85ec53);
    }

  return hash;
}

/* Returns 0 if the bytes are new. @hash is then where they belong. */
static inline guint32
find (const TlPool *self, gconstpointer data, gsize size, guint64 *hash)
{
  guint32 id;

  for (*hash = tl_hash_bytes (data, size); (id = tl_id_map_lookup (&self->by_hash, *hash)) != 0; (*hash)++)
    {
      const Entry *entry = tl_vector_at (&self->entries, id);

      if (entry->size == size && memcmp (entry->data, data, size) == 0)
        break;
    }
  return id;
}

guint32
tl_pool_append (TlPool *self, gconstpointer data, gsize size)
{
  *tl_vector_add (&self->entries, Entry) =
      (Entry){ memcpy (tl_arena_alloc (&self->arena, size + 1), data, size), size };
  return self->entries.len - 1;
}

static guint32
insert (TlPool *self, gconstpointer data, gsize size, guint64 hash)
{
  guint32 id = tl_pool_append (self, data, size);

  tl_id_map_insert (&self->by_hash, hash, id);
  return id;
}

guint32
tl_pool_add (TlPool *self, gconstpointer data, gsize size)
{
  guint64 hash;
  guint32 id = find (self, data, size, &hash);

  return id != 0 ? id : insert (self, data, size, hash);
}

guint32
tl_pool_add_text (TlPool *self, const char *text, gsize size)
{
  g_autofree char *repaired = NULL;
  guint64 hash;
  guint32 id = find (self, text, size, &hash);

  if (id != 0)
    return id;
  if (g_utf8_validate_len (text, size, NULL))
    return insert (self, text, size, hash);

  repaired = g_utf8_make_valid (text, (gssize) size);
  return tl_pool_add (self, repaired, strlen (repaired));
}

gconstpointer
tl_pool_get (const TlPool *self, guint32 id)
{
  return tl_vector_row (&self->entries, Entry, id)->data;
}

const char *
tl_pool_intern (TlPool *self, const char *text)
{
  return text != NULL ? tl_pool_get (self, tl_pool_add_text (self, text, strlen (text))) : NULL;
}
