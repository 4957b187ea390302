/* Every kind of symbol file, as the symbol worker opens it. */

#include "symbols/sources/tl-symbian-symbols.h"
#include "tl-fuzz.h"

#define N_ADDRESSES 512

const char *__lsan_default_suppressions (void);

/* libdwarf loses the error of a file that it cannot open, which a short-lived worker can afford. */
const char *
__lsan_default_suppressions (void)
{
  return "leak:libdwarf";
}

/* The seeds have their code in the first pages of an image. */
static void
look_up (TlSymbolSource *source, guint64 start)
{
  guint64 addresses[N_ADDRESSES];
  g_auto (TlLookUps) look_ups = { 0 };

  for (guint64 i = 0; i < N_ADDRESSES; i++)
    addresses[i] = MIN (start, G_MAXUINT64 / 2) + i * 9;
  tl_look_ups_init (&look_ups, addresses, N_ADDRESSES);
  tl_symbol_source_look_up (source, &look_ups);
  g_variant_unref (g_variant_ref_sink (tl_look_ups_serialize (&look_ups)));
}

static void
read_as_symbian (const char *path, TlQueryFlags flags, guint64 start)
{
  g_autoptr (TlSearchPaths) paths = tl_search_paths_new ();
  g_autoptr (TlSearchResult) searched = tl_search_result_new ();
  g_autoptr (TlSymbolSource) source = NULL;

  tl_search_paths_add (paths, &(TlSearchPath){ (char *) path });
  source = tl_symbian_symbols_open (
      &(TlSymbolRequest){ (char *) "Z:\\sys\\bin\\app.exe", .flags = flags, .paths = paths }, searched);
  if (source != NULL)
    look_up (source, start);
}

void
tl_fuzz (const char *path, TlCursor input)
{
  g_autoptr (TlSymbolSource) source = tl_symbol_source_open (path, NULL);

  if (source != NULL)
    {
      tl_symbol_source_prepare (source, (const char *[]){ NULL }, NULL);
      look_up (source, source->image_start);
      return;
    }
  read_as_symbian (path, TL_QUERY_ABSOLUTE, 0x80000000);
  read_as_symbian (path, 0, 0);
}
