#include "query/tl-timer-set.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"

TlTimerSet
tl_timer_set_make (const TlSnapshot *snapshot, TlTimerGrouping grouping)
{
  TlTimerSet self = { snapshot->labels.len, 0, tl_pages_new (guint32, snapshot->labels.len),
                      tl_pages_new (const TlLabel *, snapshot->labels.len) };
  g_autoptr (GString) key = g_string_new (NULL);
  g_auto (TlPool) keys;

  tl_pool_init (&keys);
  for (guint32 i = 0; i < self.n_labels; i++)
    {
      const TlLabel *label = tl_trace_get_label (snapshot->trace, i);

      g_string_assign (key, grouping == TL_TIMERS_BY_NAME ? "" : label->category);
      g_string_append (g_string_append_c (key, '\0'), label->name);
      self.by_label[i] = tl_pool_add (&keys, key->str, key->len) - 1;
      if (self.by_label[i] == self.n_timers)
        self.labels[self.n_timers++] = label;
    }

  return self;
}

void
tl_timer_set_clear (TlTimerSet *self)
{
  g_clear_pointer (&self->by_label, tl_pages_free);
  g_clear_pointer (&self->labels, tl_pages_free);
}

gboolean
tl_timer_set_find_name (const TlTimerSet *self, const char *name, guint32 *timer, GError **error)
{
  for (*timer = 0; *timer < self->n_timers; (*timer)++)
    if (g_str_equal (self->labels[*timer]->name, name))
      return TRUE;

  g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA, _ ("no timer is called “%s”"), name);
  return FALSE;
}
