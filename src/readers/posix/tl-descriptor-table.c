#include "readers/posix/tl-descriptor-table.h"

#define BLOCK_SIZE 64

/* Tables share a block until one of them changes it. */
typedef struct
{
  grefcount references;
  guint64 closing_on_exec; /* a bit for each slot */
  TlOpening *openings[BLOCK_SIZE];
} Block;

struct _TlDescriptorTable
{
  GPtrArray *low; /* for the numbers below TL_MAX_INHERITED */
  guint n_low;
  GHashTable *high;
};

static void
block_unref (gpointer block)
{
  if (block != NULL && g_ref_count_dec (&((Block *) block)->references))
    g_free (block);
}

TlDescriptorTable *
tl_descriptor_table_copy (const TlDescriptorTable *other)
{
  TlDescriptorTable *self = g_rc_box_new0 (TlDescriptorTable);
  GHashTableIter iter;
  gpointer number, slot;

  self->low = g_ptr_array_new_with_free_func (block_unref);
  self->high = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  if (other == NULL)
    return self;

  g_ptr_array_extend (self->low, other->low, NULL, NULL);
  for (guint i = 0; i < self->low->len; i++)
    if (self->low->pdata[i] != NULL)
      g_ref_count_inc (&((Block *) self->low->pdata[i])->references);
  self->n_low = other->n_low;
  g_hash_table_iter_init (&iter, other->high);
  while (tl_descriptor_table_count (self) < TL_MAX_INHERITED
         && g_hash_table_iter_next (&iter, &number, &slot))
    g_hash_table_insert (self->high, number, g_memdup2 (slot, sizeof (TlDescriptorSlot)));
  return self;
}

TlDescriptorTable *
tl_descriptor_table_ref (TlDescriptorTable *self)
{
  return g_rc_box_acquire (self);
}

static void
table_clear (gpointer data)
{
  TlDescriptorTable *self = data;

  g_ptr_array_unref (self->low);
  g_hash_table_unref (self->high);
}

void
tl_descriptor_table_unref (TlDescriptorTable *self)
{
  g_rc_box_release_full (self, table_clear);
}

guint
tl_descriptor_table_count (const TlDescriptorTable *self)
{
  return self->n_low + g_hash_table_size (self->high);
}

guint
tl_descriptor_table_get_cost (const TlDescriptorTable *self)
{
  return self->low->len * BLOCK_SIZE + g_hash_table_size (self->high);
}

TlOpening *
tl_descriptor_table_get (const TlDescriptorTable *self, guint32 number)
{
  const Block *block = number / BLOCK_SIZE < self->low->len ? self->low->pdata[number / BLOCK_SIZE] : NULL;
  const TlDescriptorSlot *slot;

  if (block != NULL)
    return block->openings[number % BLOCK_SIZE];
  slot = g_hash_table_lookup (self->high, GUINT_TO_POINTER (number));
  return slot != NULL ? slot->opening : NULL;
}

static Block *
edit_block (TlDescriptorTable *self, guint index)
{
  Block *shared, *own;

  g_ptr_array_set_size (self->low, (int) MAX (self->low->len, index + 1));
  shared = self->low->pdata[index];
  if (shared != NULL && g_ref_count_compare (&shared->references, 1))
    return shared;

  own = shared != NULL ? g_memdup2 (shared, sizeof *shared) : g_new0 (Block, 1);
  g_ref_count_init (&own->references);
  block_unref (shared);
  return self->low->pdata[index] = own;
}

void
tl_descriptor_table_set (TlDescriptorTable *self, guint32 number, TlDescriptorSlot slot)
{
  if (number >= TL_MAX_INHERITED && slot.opening != NULL)
    g_hash_table_insert (self->high, GUINT_TO_POINTER (number), g_memdup2 (&slot, sizeof slot));
  else if (number >= TL_MAX_INHERITED)
    g_hash_table_remove (self->high, GUINT_TO_POINTER (number));
  else if (slot.opening != NULL || tl_descriptor_table_get (self, number) != NULL)
    {
      Block *block = edit_block (self, number / BLOCK_SIZE);
      guint place = number % BLOCK_SIZE;

      self->n_low += (slot.opening != NULL) - (block->openings[place] != NULL);
      block->openings[place] = slot.opening;
      block->closing_on_exec &= ~((guint64) 1 << place);
      block->closing_on_exec |= (guint64) (slot.opening != NULL && slot.closes_on_exec) << place;
    }
}

void
tl_descriptor_table_sweep (TlDescriptorTable *self, gboolean is_exec,
                           gboolean (*func) (guint32 number, TlDescriptorSlot *slot, gconstpointer data),
                           gconstpointer data)
{
  GHashTableIter iter;
  gpointer key, value;

  for (guint32 number = 0; number / BLOCK_SIZE < self->low->len; number++)
    {
      const Block *block = self->low->pdata[number / BLOCK_SIZE];
      TlDescriptorSlot before, slot;

      if (block == NULL || (is_exec && block->closing_on_exec == 0))
        {
          number += BLOCK_SIZE - 1 - number % BLOCK_SIZE;
          continue;
        }
      slot = before = (TlDescriptorSlot){ block->openings[number % BLOCK_SIZE],
                                          (block->closing_on_exec >> number % BLOCK_SIZE & 1) != 0 };
      if (slot.opening == NULL || (is_exec && !slot.closes_on_exec))
        continue;
      if (func (number, &slot, data))
        tl_descriptor_table_set (self, number, (TlDescriptorSlot){ 0 });
      else if (slot.closes_on_exec != before.closes_on_exec)
        tl_descriptor_table_set (self, number, slot);
    }

  g_hash_table_iter_init (&iter, self->high);
  while (g_hash_table_iter_next (&iter, &key, &value))
    if ((!is_exec || ((TlDescriptorSlot *) value)->closes_on_exec)
        && func (GPOINTER_TO_UINT (key), value, data))
      g_hash_table_iter_remove (&iter);
}
