#include "readers/posix/tl-descriptor-table.h"

struct _TlDescriptorTable
{
  GArray *low; /* TlDescriptorSlot, by the numbers below TL_MAX_INHERITED */
  guint n_low;
  GHashTable *high;
};

TlDescriptorTable *
tl_descriptor_table_copy (const TlDescriptorTable *other)
{
  TlDescriptorTable *self = g_rc_box_new0 (TlDescriptorTable);
  GHashTableIter iter;
  gpointer number, slot;

  self->low = g_array_new (FALSE, TRUE, sizeof (TlDescriptorSlot));
  self->high = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  if (other == NULL)
    return self;

  g_array_append_vals (self->low, other->low->data, other->low->len);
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

  g_array_unref (self->low);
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
  return self->low->len + g_hash_table_size (self->high);
}

TlOpening *
tl_descriptor_table_get (const TlDescriptorTable *self, guint32 number)
{
  const TlDescriptorSlot *slot = number < self->low->len
                                     ? &g_array_index (self->low, TlDescriptorSlot, number)
                                     : g_hash_table_lookup (self->high, GUINT_TO_POINTER (number));

  return slot != NULL ? slot->opening : NULL;
}

/* A process that once had many descriptors should not pay for them at each fork. */
static void
trim (TlDescriptorTable *self)
{
  guint length = self->low->len;

  while (length > 0 && g_array_index (self->low, TlDescriptorSlot, length - 1).opening == NULL)
    length--;
  g_array_set_size (self->low, length);
}

void
tl_descriptor_table_set (TlDescriptorTable *self, guint32 number, TlDescriptorSlot slot)
{
  if (number >= TL_MAX_INHERITED && slot.opening != NULL)
    g_hash_table_insert (self->high, GUINT_TO_POINTER (number), g_memdup2 (&slot, sizeof slot));
  else if (number >= TL_MAX_INHERITED)
    g_hash_table_remove (self->high, GUINT_TO_POINTER (number));
  else if (number < self->low->len || slot.opening != NULL)
    {
      self->n_low += (slot.opening != NULL) - (tl_descriptor_table_get (self, number) != NULL);
      g_array_set_size (self->low, MAX (self->low->len, number + 1));
      g_array_index (self->low, TlDescriptorSlot, number) = slot;
      trim (self);
    }
}

void
tl_descriptor_table_sweep (TlDescriptorTable *self,
                           gboolean (*func) (guint32 number, TlDescriptorSlot *slot, gconstpointer data),
                           gconstpointer data)
{
  GHashTableIter iter;
  gpointer key, value;

  for (guint32 number = 0; number < self->low->len; number++)
    {
      TlDescriptorSlot *slot = &g_array_index (self->low, TlDescriptorSlot, number);

      if (slot->opening != NULL && func (number, slot, data))
        {
          slot->opening = NULL;
          self->n_low--;
        }
    }
  trim (self);

  g_hash_table_iter_init (&iter, self->high);
  while (g_hash_table_iter_next (&iter, &key, &value))
    if (func (GPOINTER_TO_UINT (key), value, data))
      g_hash_table_iter_remove (&iter);
}
