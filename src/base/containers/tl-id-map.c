#include "base/containers/tl-id-map.h"

#include "base/system/tl-pages.h"

void
tl_id_map_clear (TlIdMap *self)
{
  tl_pages_free (self->slots);
  *self = (TlIdMap){ 0 };
}

static inline gsize
home_of (const TlIdMap *self, guint64 key)
{
  guint64 mixed = key * self->multiplier;

  return ((mixed ^ (mixed >> 32)) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)) >> self->shift;
}

static inline TlIdMapSlot *
find_slot (const TlIdMap *self, guint64 key)
{
  gsize i = home_of (self, key);

  while (self->slots[i].id != 0 && self->slots[i].key != key)
    i = (i + 1) & (self->capacity - 1);

  return &self->slots[i];
}

static void
grow (TlIdMap *self)
{
  tl_autopages TlIdMapSlot *old_slots = self->slots;
  gsize old_capacity = self->capacity;

  /* Keys come from traces. A random hash keeps a crafted one from making every key collide. */
  if (old_capacity == 0)
    self->multiplier = (guint64) g_random_int () << 32 | g_random_int () | 1;

  self->capacity = MAX (16, old_capacity * 2);
  self->shift = 64 - __builtin_ctzll (self->capacity);
  self->slots = tl_pages_new (TlIdMapSlot, self->capacity);

  for (gsize i = 0; i < old_capacity; i++)
    if (old_slots[i].id != 0)
      *find_slot (self, old_slots[i].key) = old_slots[i];
}

void
tl_id_map_prefetch (const TlIdMap *self, guint64 key)
{
  if (self->size == 0)
    return;
  __builtin_prefetch (&self->slots[home_of (self, key)]);
  __builtin_prefetch (&self->slots[(home_of (self, key) + 4) & (self->capacity - 1)]);
}

guint32
tl_id_map_lookup (const TlIdMap *self, guint64 key)
{
  return self->size > 0 ? find_slot (self, key)->id : 0;
}

guint32
tl_id_map_insert (TlIdMap *self, guint64 key, guint32 id)
{
  TlIdMapSlot *slot;
  guint32 previous;

  if (self->size * 8 >= self->capacity * 5)
    grow (self);

  slot = find_slot (self, key);
  previous = slot->id;
  self->size += previous == 0;
  *slot = (TlIdMapSlot){ key, id };
  return previous;
}

guint32
tl_id_map_remove (TlIdMap *self, guint64 key)
{
  gsize mask = self->capacity - 1;
  gsize hole;
  guint32 id;

  if (self->size == 0)
    return 0;

  hole = find_slot (self, key) - self->slots;
  id = self->slots[hole].id;
  if (id == 0)
    return 0;

  /* Pull later keys back over the hole, so that no tombstones build up. */
  for (gsize i = (hole + 1) & mask; self->slots[i].id != 0; i = (i + 1) & mask)
    if (((i - home_of (self, self->slots[i].key)) & mask) >= ((i - hole) & mask))
      {
        self->slots[hole] = self->slots[i];
        hole = i;
      }

  self->slots[hole].id = 0;
  self->size--;
  return id;
}
