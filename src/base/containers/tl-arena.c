#include "base/containers/tl-arena.h"

#include "base/system/tl-pages.h"

#define FIRST_EXTENT ((gsize) 4 << 10)
#define LARGEST_EXTENT ((gsize) 32 << 20)

void
tl_arena_clear (TlArena *self)
{
  g_slist_free_full (self->extents, tl_pages_free);
  *self = (TlArena){ 0 };
}

gpointer
tl_arena_alloc (TlArena *self, gsize size)
{
  size = (size + 7) & ~(gsize) 7;

  if (size > self->room || self->next == NULL)
    {
      self->extent_size = CLAMP (self->extent_size * 4, FIRST_EXTENT, LARGEST_EXTENT);
      self->room = MAX (size, self->extent_size - 64);
      self->next = tl_pages_alloc (self->room);
      self->extents = g_slist_prepend (self->extents, self->next);
    }

  self->room -= size;
  self->next += size;
  return self->next - size;
}

gpointer
tl_arena_copy (TlArena *self, gconstpointer data, gsize size)
{
  gpointer copy = tl_arena_alloc (self, size);

  return size > 0 ? memcpy (copy, data, size) : copy;
}

const char *
tl_arena_strdup (TlArena *self, const char *text)
{
  return text != NULL ? tl_arena_copy (self, text, strlen (text) + 1) : NULL;
}
