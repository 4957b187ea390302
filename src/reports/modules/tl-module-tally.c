#include "reports/modules/tl-module-tally.h"

#include "base/containers/tl-sort.h"

static gboolean
is_missing (const TlModuleTally *tally)
{
  return tally->state->status > TL_MODULE_LOADED && tally->resolved + tally->unresolved > 0;
}

static int
compare_needs (gconstpointer first, gconstpointer second)
{
  const TlModuleTally *a = first, *b = second;

  if (is_missing (a) != is_missing (b))
    return is_missing (b) - is_missing (a);

  return a->unresolved != b->unresolved ? TL_COMPARE (b->unresolved, a->unresolved)
                                        : TL_COMPARE (b->resolved, a->resolved);
}

GArray *
tl_tally_modules (const TlSnapshot *snapshot)
{
  GArray *tallies = g_array_new (FALSE, FALSE, sizeof (TlModuleTally));

  for (guint32 i = 0; i < snapshot->modules.len; i++)
    {
      TlModuleTally tally = { i, tl_snapshot_get_module (snapshot, i)->state };

      g_array_append_val (tallies, tally);
    }

  for (guint32 i = 0; i < snapshot->addresses.len; i++)
    {
      const TlAddress *address = tl_snapshot_get_address (snapshot, i);
      const TlSymbol *symbol = address->symbol;

      if (address->module == TL_NO_MODULE || (symbol != NULL && symbol->outside))
        continue;

      if (symbol != NULL && symbol->n_frames > 0)
        g_array_index (tallies, TlModuleTally, address->module).resolved++;
      else
        g_array_index (tallies, TlModuleTally, address->module).unresolved++;
    }

  g_array_sort (tallies, compare_needs);
  return tallies;
}
