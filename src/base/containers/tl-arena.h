/* Small immutable records that are all freed together. One thread allocates at a time. */

#pragma once

#include <glib.h>

/* All zeros is an empty arena. */
typedef struct
{
  GSList *extents;
  guint8 *next;
  gsize room;
  gsize extent_size;
} TlArena;

void tl_arena_clear (TlArena *self);

gpointer tl_arena_alloc (TlArena *self, gsize size);
gpointer tl_arena_copy (TlArena *self, gconstpointer data, gsize size);
const char *tl_arena_strdup (TlArena *self, const char *text);

#define tl_arena_new(self, Type, n) ((Type *) tl_arena_alloc ((self), sizeof (Type) * (gsize) (n)))

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlArena, tl_arena_clear)
