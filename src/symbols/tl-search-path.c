#include "symbols/tl-search-path.h"

#include "base/system/tl-cache.h"

static void
clear_path (gpointer data)
{
  TlSearchPath *path = data;

  g_free (path->location);
  g_free (path->module);
}

TlSearchPaths *
tl_search_paths_new (void)
{
  GArray *self = g_array_new (FALSE, FALSE, sizeof (TlSearchPath));

  g_array_set_clear_func (self, clear_path);
  return self;
}

void
tl_search_paths_free (TlSearchPaths *self)
{
  g_array_unref (self);
}

void
tl_search_paths_add (TlSearchPaths *self, const TlSearchPath *path)
{
  TlSearchPath copy = { g_strdup (path->location), path->origin, path->flags, g_strdup (path->module) };
  guint place = self->len;

  while (place > 0 && tl_search_paths_get (self, place - 1)->origin > path->origin)
    place--;
  g_array_insert_val (self, place, copy);
}

void
tl_search_paths_add_all (TlSearchPaths *self, const TlSearchPaths *others)
{
  for (guint i = 0; i < others->len; i++)
    tl_search_paths_add (self, tl_search_paths_get (others, i));
}

/* An entry such as "srv*CACHE*URL" names several places after its keywords. Among debuginfod's URLs, words
 * such as "ima:enforcing" say how signatures are to be checked. */
static void
add_variable (TlSearchPaths *self, const char *name, const char *separators, gboolean enables_servers)
{
  static const char *const keywords[] = { "", "srv", "symsrv", "symsrv.dll", "cache", NULL };
  g_auto (GStrv) parts = g_strsplit_set (g_getenv (name) != NULL ? g_getenv (name) : "", separators, -1);

  for (guint i = 0; parts[i] != NULL; i++)
    {
      char *location = g_strstrip (g_strdelimit (parts[i], "\"", ' '));
      g_autofree char *lower = g_ascii_strdown (location, -1);

      if (!g_strv_contains (keywords, lower) && !g_str_has_prefix (lower, "ima:"))
        tl_search_paths_add (
            self,
            &(TlSearchPath){ location, TL_ORIGIN_ENVIRONMENT,
                             tl_location_is_server (location) && !enables_servers ? TL_PATH_DISABLED : 0 });
    }
}

void
tl_search_paths_add_environment (TlSearchPaths *self, gboolean enables_servers)
{
  add_variable (self, "UE_INSIGHTS_SYMBOL_PATH", ";*", enables_servers);
  add_variable (self, "_NT_SYMBOL_PATH", ";*", enables_servers);
  add_variable (self, "DEBUGINFOD_URLS", " \t\n", enables_servers);
}

void
tl_search_paths_add_system (TlSearchPaths *self)
{
  tl_search_paths_add (self, &(TlSearchPath){ "/usr/lib/debug", TL_ORIGIN_SYSTEM });
}

gboolean
tl_location_is_server (const char *location)
{
  const char *scheme = g_uri_peek_scheme (location);

  return g_strcmp0 (scheme, "http") == 0 || g_strcmp0 (scheme, "https") == 0;
}

char *
tl_location_to_string (const char *location)
{
  g_autoptr (GUri) uri =
      tl_location_is_server (location) ? g_uri_parse (location, G_URI_FLAGS_ENCODED, NULL) : NULL;

  return uri != NULL ? g_uri_to_string_partial (uri, G_URI_HIDE_USERINFO) : g_utf8_make_valid (location, -1);
}

char *
tl_dup_downloads_folder (void)
{
  g_autofree char *cache = tl_cache_dup_folder ();

  return g_build_filename (cache, "symbols", NULL);
}
