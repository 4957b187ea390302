#include "ui/timeline/tl-history.h"

#define MAX_ENTRIES 200
#define PAUSE_US 700000

void
tl_history_clear (TlHistory *self)
{
  g_queue_clear_full (&self->back, g_free);
  g_queue_clear_full (&self->forward, g_free);
}

void
tl_history_leave (TlHistory *self, TlViewpoint from, gboolean is_glide)
{
  gint64 now = g_get_monotonic_time ();
  gboolean continues = is_glide && self->last_glide != 0 && now - self->last_glide < PAUSE_US;

  self->last_glide = is_glide ? now : 0;
  if (continues)
    return;

  g_queue_clear_full (&self->forward, g_free);
  g_queue_push_head (&self->back, g_memdup2 (&from, sizeof from));
  if (self->back.length > MAX_ENTRIES)
    g_free (g_queue_pop_tail (&self->back));
}

gboolean
tl_history_go (TlHistory *self, gboolean forward, TlViewpoint *current)
{
  g_autofree TlViewpoint *next = g_queue_pop_head (forward ? &self->forward : &self->back);

  if (next == NULL)
    return FALSE;

  g_queue_push_head (forward ? &self->back : &self->forward, g_memdup2 (current, sizeof *current));
  self->last_glide = 0;
  *current = *next;
  return TRUE;
}
