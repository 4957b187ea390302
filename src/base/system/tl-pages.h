/* The one source of bulk memory. Within a process-wide budget it is ordinary memory; beyond that it is
 * backed by unlinked files in the cache folder, which is how a trace larger than RAM opens. */

#pragma once

#include <glib.h>

void tl_pages_set_budget (guint64 bytes);
/* How much of the budget is taken, from 0 to 1. */
double tl_pages_get_share_in_use (void);

/* Returns zeroed memory that never moves. It does not fail: when the cache disk is full it overdraws the
 * budget, and leaves the error for tl_pages_check(), so that appending a row needs no error path. */
gpointer tl_pages_alloc (gsize size);
void tl_pages_free (gpointer memory);

/* Hands over the first failure on the calling thread. Long jobs call it as they go. */
gboolean tl_pages_check (GError **error);
void tl_pages_take_failure (GError *failure);

static inline void
tl_pages_clear (gpointer pointer)
{
  tl_pages_free (*(gpointer *) pointer);
}

/* Like g_autofree, for memory from tl_pages_alloc(). */
#define tl_autopages __attribute__ ((cleanup (tl_pages_clear)))
#define tl_pages_new(Type, n) ((Type *) tl_pages_alloc (sizeof (Type) * (gsize) (n)))
