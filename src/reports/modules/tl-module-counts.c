#include "reports/modules/tl-module-counts.h"

#include "base/containers/tl-sort.h"

#include <glib/gi18n.h>

static gboolean
is_missing (const TlModuleCount *module_count)
{
  return module_count->state->status > TL_MODULE_LOADED
         && module_count->resolved + module_count->unresolved > 0;
}

static int
compare_needs (gconstpointer first, gconstpointer second)
{
  const TlModuleCount *a = first, *b = second;

  if (is_missing (a) != is_missing (b))
    return is_missing (b) - is_missing (a);

  return a->unresolved != b->unresolved ? TL_COMPARE (b->unresolved, a->unresolved)
                                        : TL_COMPARE (b->resolved, a->resolved);
}

GArray *
tl_count_modules (const TlSnapshot *snapshot)
{
  GArray *module_counts = g_array_new (FALSE, FALSE, sizeof (TlModuleCount));

  for (guint32 i = 0; i < snapshot->modules.len; i++)
    {
      const TlModule *module = tl_snapshot_get_module (snapshot, i);
      TlModuleCount module_count = { i, module->state, module->n_named, module->n_unnamed };

      g_array_append_val (module_counts, module_count);
    }
  g_array_sort (module_counts, compare_needs);
  return module_counts;
}

guint
tl_count_served_modules (const TlSnapshot *snapshot, const char *root)
{
  guint count = 0;

  for (guint32 i = 0; i < snapshot->modules.len; i++)
    {
      const TlModuleState *state = tl_snapshot_get_module (snapshot, i)->state;
      gboolean is_from_root = root == NULL;

      for (guint nth = 0; nth < state->n_attempts; nth++)
        is_from_root |= state->attempts[nth].outcome == TL_ATTEMPT_USED
                        && g_strcmp0 (state->attempts[nth].root, root) == 0;
      count += is_from_root && tl_snapshot_get_module (snapshot, i)->n_named > 0;
    }

  return count;
}

TlModuleStanding
tl_module_count_get_standing (const TlModuleCount *self)
{
  static const TlModuleStanding standings[] = {
    [TL_MODULE_DISCOVERED] = TL_STANDING_SEARCHING, [TL_MODULE_PENDING] = TL_STANDING_SEARCHING,
    [TL_MODULE_LOADED] = TL_STANDING_LOADED,        [TL_MODULE_MISMATCH] = TL_STANDING_MISMATCH,
    [TL_MODULE_NOT_FOUND] = TL_STANDING_NOT_FOUND,  [TL_MODULE_FAILED] = TL_STANDING_FAILED,
  };

  if (self->resolved + self->unresolved == 0)
    return TL_STANDING_NOT_NEEDED;

  return self->state->status == TL_MODULE_LOADED && self->state->is_stripped ? TL_STANDING_STRIPPED
                                                                             : standings[self->state->status];
}

const char *
tl_module_standing_get_title (TlModuleStanding standing)
{
  static const char *const titles[TL_N_STANDINGS] = { N_ ("Not found"), N_ ("Mismatch"),  N_ ("Failed"),
                                                      N_ ("Stripped"),  N_ ("Searching"), N_ ("Loaded"),
                                                      N_ ("Not needed") };

  return _ (titles[standing]);
}
