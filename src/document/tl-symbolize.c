#include "document/tl-symbolize.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "document/tl-settings.h"
#include "symbols/tl-resolver.h"

typedef struct
{
  guint32 address;
  guint32 depth;
} Item;

static const TlColumnSpec columns[] = {
  { "address", N_ ("Address"), TL_UNIT_ADDRESS },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN },
  { "function", N_ ("Function"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "file", N_ ("File"), TL_UNIT_TEXT },
  { "line", N_ ("Line"), TL_UNIT_PLAIN },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;
  const TlAddress *address = tl_snapshot_get_address (table->snapshot, item->address);
  const TlSymbol *symbol = tl_address_get_symbol (address);
  TlSourceFrame frame = symbol != NULL ? symbol->frames[item->depth] : (TlSourceFrame){ NULL };

  tl_row_set (row, tl_cell_uint (address->offset), tl_cell_uint (item->depth), tl_cell_text (frame.function),
              tl_cell_text (frame.file), tl_cell_if (frame.line != 0, tl_cell_uint (frame.line)));
}

const TlSchema tl_symbolize_schema = { columns, sizeof (Item), fill };

static TlSnapshot *
resolve (const char *path, const GArray *addresses, const TlSearchPaths *extra_paths, gboolean demangle)
{
  g_autoptr (TlResolver) resolver =
      tl_resolver_new (TL_QUERY_VIRTUAL | (demangle ? 0 : TL_QUERY_KEEP_MANGLED));
  g_autoptr (TlTrace) trace = tl_trace_new ();
  g_autoptr (TlSearchPaths) usual = tl_settings_dup_search_paths ();
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  TlSearchPaths *paths = tl_search_paths_new ();
  TlModule module = { .name = tl_trace_intern (trace, absolute) };
  TlSnapshot *snapshot;

  tl_trace_add_module (trace, &module);
  for (guint i = 0; i < addresses->len; i++)
    tl_trace_add_address (trace, 0, g_array_index (addresses, guint64, i), FALSE);
  snapshot = tl_snapshot_new (trace);

  tl_search_paths_add (
      paths, &(TlSearchPath){ absolute, TL_ORIGIN_THIS_TRACE, TL_PATH_ESSENTIAL, (char *) module.name });
  tl_search_paths_add_all (paths, extra_paths);
  tl_search_paths_add_all (paths, usual);
  tl_resolver_set_paths (resolver, paths);
  tl_resolver_survey (resolver);
  tl_resolver_update (resolver, snapshot, TRUE);
  while (tl_resolver_is_busy (resolver))
    g_main_context_iteration (NULL, TRUE);
  return snapshot;
}

TlTable *
tl_symbolize (const char *path, const GArray *addresses, const TlSearchPaths *extra_paths, gboolean demangle,
              const char **warning, GError **error)
{
  g_autoptr (TlSnapshot) snapshot = resolve (path, addresses, extra_paths, demangle);
  const TlModuleState *state = tl_snapshot_get_module (snapshot, 0)->state;
  TlTable *table;

  if (state->symbol_file == NULL)
    {
      if (state->attempts[0].outcome == TL_ATTEMPT_ABSENT)
        g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE, _ ("Cannot open “%s”: %s."),
                     state->attempts[0].path, _ ("it is missing, or a folder"));
      else
        g_set_error_literal (error, TL_ERROR, TL_ERROR_UNREADABLE, state->message);
      return NULL;
    }

  *warning = state->message;
  table = tl_table_new (&tl_symbolize_schema, snapshot);
  for (Item item = { 0 }; item.address < addresses->len; item.address++)
    {
      const TlSymbol *symbol = tl_address_get_symbol (tl_snapshot_get_address (snapshot, item.address));

      for (item.depth = 0; item.depth < (symbol != NULL ? symbol->n_frames : 1); item.depth++)
        *tl_table_add (table, Item) = item;
    }
  return table;
}
