/* The modules, and the places where their symbols were looked for. */

#include <glib/gi18n.h>

#include "reports/modules/tl-module-counts.h"
#include "reports/tl-reports.h"

typedef struct
{
  guint32 module;
  const char *title;
  TlAttempt attempt;
  const char *outcome;
} Place;

typedef struct
{
  TlModuleCount count;
  TlModuleState state;
  const char *title, *identity, *status, *path;
  TlCell base, size;
} Record;

static void
load_module (const TlTable *table, gconstpointer item, gpointer record)
{
  const TlModuleCount *count = item;
  const TlModule *module = tl_snapshot_get_module (table->snapshot, count->module);

  *(Record *) record = (Record){ .count = *count,
                                 .state = *count->state,
                                 .title = tl_module_get_title (module),
                                 .identity = module->identity,
                                 .status = tl_module_status_get_name (count->state->status),
                                 .path = module->name,
                                 .base = tl_cell_uint (module->base),
                                 .size = tl_cell_uint (module->size) };
}

static TlCell
get_standing (gconstpointer record, TlRow *row)
{
  return tl_cell_text (
      tl_module_standing_get_title (tl_module_count_get_standing (&((const Record *) record)->count)));
}

static TlTone
get_standing_tone (TlCell cell)
{
  static const TlTone tones[TL_N_STANDINGS] = { TL_TONE_WARNING, TL_TONE_WARNING, TL_TONE_BAD,
                                                TL_TONE_WARNING, TL_TONE_QUIET,   TL_TONE_GOOD,
                                                TL_TONE_QUIET };

  for (TlModuleStanding standing = 0; standing < TL_N_STANDINGS; standing++)
    if (cell.text == tl_module_standing_get_title (standing))
      return tones[standing];

  return TL_TONE_PLAIN;
}

static const TlColumnSpec module_columns[] = {
  { "name", N_ ("Module"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Record, title) },
  { "base", N_ ("Base"), TL_UNIT_ADDRESS, TL_MEMBER (Record, base) },
  { "size", N_ ("Size"), TL_UNIT_BYTES, TL_MEMBER (Record, size) },
  { "identity", N_ ("Identity"), TL_UNIT_TEXT, TL_MEMBER (Record, identity) },
  { "status", N_ ("Status"), TL_UNIT_TEXT, TL_MEMBER (Record, status) },
  { "symbol_file", N_ ("Symbol File"), TL_UNIT_TEXT, TL_MEMBER (Record, state.symbol_file) },
  { "resolved", N_ ("Resolved"), TL_UNIT_COUNT, TL_MEMBER (Record, count.resolved) },
  { "unresolved", N_ ("Unresolved"), TL_UNIT_COUNT, TL_MEMBER (Record, count.unresolved) },
  { "message", N_ ("Message"), TL_UNIT_TEXT, TL_MEMBER (Record, state.message) },
  { "path", N_ ("Recorded Path"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Record, path) },
  { "symbols", N_ ("Symbols"), TL_UNIT_TEXT, TL_COLUMN_MINOR, .get = get_standing,
    .get_tone = get_standing_tone },
  { NULL },
};

static const TlColumnSpec place_columns[] = {
  { "module", N_ ("Module"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Place, title) },
  { "path", N_ ("Path"), TL_UNIT_TEXT, TL_MEMBER (Place, attempt.path) },
  { "outcome", N_ ("Outcome"), TL_UNIT_TEXT, TL_MEMBER (Place, outcome) },
  { "detail", N_ ("Detail"), TL_UNIT_TEXT, TL_MEMBER (Place, attempt.detail) },
  { NULL },
};

/* Both kinds of item start with the module. */
static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_MODULE, *(const guint32 *) item };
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
        *tl_table_add (run->table, Place) =
            (Place){ .module = module,
                     .title = tl_module_get_title (tl_snapshot_get_module (run->snapshot, module)),
                     .attempt = state->attempts[i],
                     .outcome = tl_attempt_outcome_get_name (state->attempts[i].outcome) };
    }

  return TRUE;
}

const TlReport tl_modules_report = {
  .name = "modules",
  .title = N_ ("Modules"),
  .summary = N_ ("Each module, and how its symbols fared"),
  .schema = { module_columns, sizeof (TlModuleCount), get_subject, TL_LOAD (load_module, Record) },
  .needs_symbols = tl_report_always,
  .lists_modules = TRUE,
  .data = &tl_modules_table,
  .run = collect_modules,
};

const TlReport tl_symbol_search_report = {
  .name = "symbol-search",
  .title = N_ ("Places Tried"),
  .summary = N_ ("Each place where symbols were looked for"),
  .schema = { place_columns, sizeof (Place), get_subject },
  .needs_symbols = tl_report_always,
  .lists_modules = TRUE,
  .data = &tl_modules_table,
  .run = collect_places,
};
