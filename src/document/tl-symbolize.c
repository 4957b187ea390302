#include "document/tl-symbolize.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "document/tl-settings.h"
#include "symbols/tl-resolver.h"

typedef struct
{
  TlCell address;
  guint32 depth;
  TlSourceFrame frame;
} Item;

static const TlColumnSpec columns[] = {
  { "address", N_ ("Address"), TL_UNIT_ADDRESS, TL_MEMBER (Item, address) },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_MEMBER (Item, depth) },
  { "function", N_ ("Function"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Item, frame.function) },
  { "file", N_ ("File"), TL_UNIT_TEXT, TL_MEMBER (Item, frame.file) },
  { "line", N_ ("Line"), TL_UNIT_PLAIN, TL_COLUMN_NONZERO, TL_MEMBER (Item, frame.line) },
  { NULL },
};

const TlSchema tl_symbolize_schema = { columns, sizeof (Item) };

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
  for (guint32 i = 0; i < addresses->len; i++)
    {
      const TlAddress *address = tl_snapshot_get_address (snapshot, i);
      const TlSymbol *symbol = tl_address_get_symbol (address);

      for (guint32 depth = 0; depth < (symbol != NULL ? symbol->n_frames : 1); depth++)
        *tl_table_add (table, Item) =
            (Item){ tl_cell_uint (address->offset), depth,
                    symbol != NULL ? symbol->frames[depth] : (TlSourceFrame){ NULL } };
    }
  return table;
}
