#include "reports/modules/tl-module-counts.h"

#include "base/containers/tl-sort.h"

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
