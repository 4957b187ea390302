/* The modules, and the places where their symbols were looked for. */

#include <glib/gi18n.h>

#include "reports/modules/tl-module-counts.h"
#include "reports/tl-reports.h"

typedef struct
{
  guint32 module;
  const TlAttempt *attempt;
} Place;

static const TlColumnSpec module_columns[] = {
  { "name", N_ ("Module"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "base", N_ ("Base"), TL_UNIT_ADDRESS },
  { "size", N_ ("Size"), TL_UNIT_BYTES },
  { "identity", N_ ("Identity"), TL_UNIT_TEXT },
  { "status", N_ ("Status"), TL_UNIT_TEXT },
  { "symbol_file", N_ ("Symbol File"), TL_UNIT_TEXT },
  { "resolved", N_ ("Resolved"), TL_UNIT_COUNT },
  { "unresolved", N_ ("Unresolved"), TL_UNIT_COUNT },
  { "message", N_ ("Message"), TL_UNIT_TEXT },
  { "path", N_ ("Recorded Path"), TL_UNIT_TEXT, TL_COLUMN_MINOR },
  { NULL },
};

static const TlColumnSpec place_columns[] = {
  { "module", N_ ("Module"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "path", N_ ("Path"), TL_UNIT_TEXT },
  { "outcome", N_ ("Outcome"), TL_UNIT_TEXT },
  { "detail", N_ ("Detail"), TL_UNIT_TEXT },
  { NULL },
};

static void
fill_module (const TlTable *table, gconstpointer item, TlRow *row)
{
  const TlModuleCount *module_count = item;
  const TlModule *module = tl_snapshot_get_module (table->snapshot, module_count->module);

  tl_row_set (row, tl_cell_text (tl_module_get_title (module)), tl_cell_uint (module->base),
              tl_cell_uint (module->size), tl_cell_text (module->identity),
              tl_cell_text (tl_module_status_get_name (module_count->state->status)),
              tl_cell_text (module_count->state->symbol_file), tl_cell_uint (module_count->resolved),
              tl_cell_uint (module_count->unresolved), tl_cell_text (module_count->state->message),
              tl_cell_text (module->name));
}

static void
fill_place (const TlTable *table, gconstpointer item, TlRow *row)
{
  const Place *place = item;

  tl_row_set (row,
              tl_cell_text (tl_module_get_title (tl_snapshot_get_module (table->snapshot, place->module))),
              tl_cell_text (place->attempt->path),
              tl_cell_text (tl_attempt_outcome_get_name (place->attempt->outcome)),
              tl_cell_text (place->attempt->detail));
}

/* Both kinds of item start with the module. */
static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_MODULE, *(const guint32 *) item };
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->modules.len > 0;
}

static gboolean
collect_modules (TlRun *run, GError **error)
{
  g_autoptr (GArray) module_counts = tl_count_modules (run->snapshot);

  for (guint i = 0; i < module_counts->len; i++)
    *tl_table_add (run->table, TlModuleCount) = g_array_index (module_counts, TlModuleCount, i);
  return TRUE;
}

static gboolean
collect_places (TlRun *run, GError **error)
{
  for (guint32 module = 0; module < run->snapshot->modules.len; module++)
    {
      const TlModuleState *state = tl_snapshot_get_module (run->snapshot, module)->state;

      for (guint i = 0; i < state->n_attempts; i++)
        *tl_table_add (run->table, Place) = (Place){ module, &state->attempts[i] };
    }

  return TRUE;
}

const TlReport tl_modules_report = {
  .name = "modules",
  .title = N_ ("Modules"),
  .summary = N_ ("Each module, and how its symbols fared"),
  .schema = { module_columns, sizeof (TlModuleCount), fill_module, get_subject },
  .needs_symbols = tl_report_always,
  .lists_modules = TRUE,
  .has_data = has_data,
  .run = collect_modules,
};

const TlReport tl_symbol_search_report = {
  .name = "symbol-search",
  .title = N_ ("Places Tried"),
  .summary = N_ ("Each place where symbols were looked for"),
  .schema = { place_columns, sizeof (Place), fill_place, get_subject },
  .needs_symbols = tl_report_always,
  .lists_modules = TRUE,
  .hint = "modules",
  .has_data = has_data,
  .run = collect_places,
};
