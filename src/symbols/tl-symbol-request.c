/* Which places are searched for a module. */

#include <sys/utsname.h>

#include "symbols/tl-layouts.h"
#include "symbols/tl-protocol.h"

/* Without an identity, a file at the same path on another machine is probably another build. */
static gboolean
trusts_recorded_path (const TlSource *source, const TlModule *module)
{
  return module->identity != NULL || source->host == NULL || g_str_equal (source->host, g_get_host_name ());
}

/* perf record --buildid-mmap neither caches the vdso nor records its build id. A 32-bit program has another.
 */
static gboolean
may_have_our_vdso (const TlSource *source, const TlModule *module)
{
  struct utsname system;

  return g_str_equal (module->name, TL_VDSO_NAME)
         && (module->identity != NULL
             || (uname (&system) == 0 && g_strcmp0 (source->kernel_release, system.release) == 0
                 && module->base > G_MAXUINT32));
}

static TlSearchPaths *
list_places (const TlSource *source, const TlModule *module, const TlSearchPaths *paths)
{
  g_autofree char *recorded =
      trusts_recorded_path (source, module) ? tl_dup_recorded_folder (module->name) : NULL;
  g_autofree char *cache = source->symbol_cache != NULL && module->identity != NULL
                               ? g_build_filename (g_get_home_dir (), source->symbol_cache, NULL)
                               : NULL;
  TlSearchPaths *all = tl_search_paths_new ();

  tl_search_paths_add_all (all, paths);
  if (recorded != NULL)
    tl_search_paths_add (all, &(TlSearchPath){ recorded, TL_ORIGIN_RECORDED });
  if (cache != NULL)
    tl_search_paths_add (all, &(TlSearchPath){ cache, TL_ORIGIN_SYSTEM });
  if (module->kind == TL_IMAGE_KERNEL && module->identity != NULL)
    tl_search_paths_add (
        all, &(TlSearchPath){ TL_RUNNING_KERNEL_SYMBOLS, TL_ORIGIN_SYSTEM, 0, (char *) module->name });
  if (may_have_our_vdso (source, module))
    tl_search_paths_add (all, &(TlSearchPath){ TL_RUNNING_VDSO, TL_ORIGIN_SYSTEM, 0, (char *) module->name });
  return all;
}

TlSymbolRequest *
tl_symbol_request_new (const TlSnapshot *snapshot, const TlModule *module, const TlSearchPaths *paths,
                       gboolean for_servers)
{
  const TlSource *source = tl_snapshot_get_source (snapshot, module->source);
  static const TlQueryFlags flags[] = {
    [TL_OFFSETS_IN_FILE] = TL_QUERY_FILE_OFFSETS, [TL_OFFSETS_ABSOLUTE] = TL_QUERY_ABSOLUTE
  };
  TlSymbolRequest query = { g_strdup (module->name),
                            g_strdup (module->identity),
                            g_strdup (source->platform),
                            g_strdup (source->application),
                            module->kind,
                            flags[module->offsets],
                            tl_search_paths_new (),
                            g_strdup (module->anchor),
                            g_strdup (module->symbols) };
  g_autoptr (TlSearchPaths) all = list_places (source, module, paths);
  g_autofree char *downloads = tl_dup_downloads_folder ();
  gboolean has_servers = FALSE;

  for (guint i = 0; i < all->len; i++)
    {
      const TlSearchPath *path = tl_search_paths_get (all, i);

      if (!tl_search_path_applies (path, module->name))
        continue;
      has_servers |= tl_location_is_server (path->location);
      if (tl_location_is_server (path->location) == for_servers)
        tl_search_paths_add (query.paths, path);
    }
  if (has_servers && !for_servers)
    tl_search_paths_add (query.paths, &(TlSearchPath){ downloads, TL_ORIGIN_DOWNLOADS });
  return g_memdup2 (&query, sizeof query);
}
