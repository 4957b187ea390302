#include "document/tl-settings.h"

#include "base/system/tl-install.h"
#include "config.h"

GSettings *
tl_settings_get (void)
{
  static GSettings *settings;

  if (settings == NULL)
    {
      g_autofree char *compiled = tl_install_find ("data/gschemas.compiled", SCHEMADIR);
      g_autofree char *folder = g_path_get_dirname (compiled);
      g_autoptr (GSettingsSchemaSource) built =
          g_settings_schema_source_new_from_directory (folder, NULL, FALSE, NULL);
      g_autoptr (GSettingsSchema) schema =
          built != NULL ? g_settings_schema_source_lookup (built, APP_ID, FALSE) : NULL;

      settings = schema != NULL ? g_settings_new_full (schema, NULL, NULL) : g_settings_new (APP_ID);
    }
  return settings;
}

TlSearchPaths *
tl_settings_dup_saved_paths (void)
{
  TlSearchPaths *paths = tl_search_paths_new ();
  g_autoptr (GVariantIter) entries = NULL;
  gboolean is_enabled, is_recursive;
  char *location;

  g_settings_get (tl_settings_get (), TL_KEY_SYMBOL_PATHS, "a(sbb)", &entries);
  while (g_variant_iter_next (entries, "(&sbb)", &location, &is_enabled, &is_recursive))
    tl_search_paths_add (paths, &(TlSearchPath){ location, TL_ORIGIN_SAVED,
                                                 (is_enabled ? 0 : TL_PATH_DISABLED)
                                                     | (is_recursive ? TL_PATH_RECURSIVE : 0) });
  return paths;
}

void
tl_settings_set_saved_paths (const TlSearchPaths *paths)
{
  g_auto (GVariantBuilder) entries = G_VARIANT_BUILDER_INIT ((const GVariantType *) "a(sbb)");

  for (guint i = 0; i < paths->len; i++)
    {
      const TlSearchPath *path = tl_search_paths_get (paths, i);
      g_autofree char *location = g_utf8_make_valid (path->location, -1);

      g_variant_builder_add (&entries, "(sbb)", location, !(path->flags & TL_PATH_DISABLED),
                             (path->flags & TL_PATH_RECURSIVE) != 0);
    }
  g_settings_set (tl_settings_get (), TL_KEY_SYMBOL_PATHS, "a(sbb)", &entries);
}

void
tl_settings_save_path (const char *location, gboolean with_subfolders)
{
  g_autoptr (TlSearchPaths) paths = tl_settings_dup_saved_paths ();
  guint i = 0;

  while (i < paths->len && !g_str_equal (tl_search_paths_get (paths, i)->location, location))
    i++;
  if (i < paths->len)
    tl_search_paths_get (paths, i)->flags &= ~TL_PATH_DISABLED;
  else
    tl_search_paths_add (paths, &(TlSearchPath){ (char *) location, TL_ORIGIN_SAVED });
  if (with_subfolders)
    tl_search_paths_get (paths, i)->flags |= TL_PATH_RECURSIVE;
  tl_settings_set_saved_paths (paths);
}

TlSearchPaths *
tl_settings_dup_search_paths (void)
{
  TlSearchPaths *paths = tl_settings_dup_saved_paths ();

  tl_search_paths_add_environment (paths,
                                   g_settings_get_boolean (tl_settings_get (), TL_KEY_ENVIRONMENT_SERVERS));
  tl_search_paths_add_system (paths);
  return paths;
}

GStrv
tl_settings_dup_frame_filter (void)
{
  return g_settings_get_boolean (tl_settings_get (), TL_KEY_SKIP_FRAMES)
             ? g_settings_get_strv (tl_settings_get (), TL_KEY_FRAME_FILTER)
             : g_new0 (char *, 1);
}

void
tl_settings_add_frame_filter (TlQuery *query)
{
  g_auto (GStrv) patterns = tl_settings_dup_frame_filter ();

  for (guint i = 0; patterns[i] != NULL; i++)
    tl_query_add (query, TL_OPTION_SKIP_FRAMES, patterns[i]);
}

GStrv
tl_settings_map_source (const char *recorded)
{
  g_autoptr (GStrvBuilder) places = g_strv_builder_new ();
  g_autoptr (GVariantIter) mappings = NULL;
  g_autofree char *path = g_strdelimit (g_strdup (recorded), "\\", '/');
  const char *from, *to;

  g_settings_get (tl_settings_get (), TL_KEY_SOURCE_MAPPINGS, "a(ss)", &mappings);
  while (g_variant_iter_next (mappings, "(&s&s)", &from, &to))
    {
      g_autofree char *prefix = g_strdelimit (g_strdup (from), "\\", '/');
      g_autofree char *mapped =
          g_ascii_strncasecmp (path, prefix, strlen (prefix)) == 0
              ? g_build_filename (to, path[strlen (prefix)] != '\0' ? path + strlen (prefix) : NULL, NULL)
              : NULL;

      if (mapped != NULL)
        g_strv_builder_add (places, mapped);
    }
  if (path[0] == '/' && path[1] != '/')
    g_strv_builder_add (places, path);
  return g_strv_builder_end (places);
}

void
tl_settings_set_source_mapping (const char *from, const char *to)
{
  g_auto (GVariantBuilder) kept = G_VARIANT_BUILDER_INIT ((const GVariantType *) "a(ss)");
  g_autoptr (GVariantIter) mappings = NULL;
  const char *prefix, *folder;

  g_settings_get (tl_settings_get (), TL_KEY_SOURCE_MAPPINGS, "a(ss)", &mappings);
  while (g_variant_iter_next (mappings, "(&s&s)", &prefix, &folder))
    if (!g_str_equal (prefix, from))
      g_variant_builder_add (&kept, "(ss)", prefix, folder);
  if (to != NULL)
    g_variant_builder_add (&kept, "(ss)", from, to);
  g_settings_set (tl_settings_get (), TL_KEY_SOURCE_MAPPINGS, "a(ss)", &kept);
}

gint64
tl_settings_get_frame_budget (void)
{
  return (gint64) (1e9 / g_settings_get_int (tl_settings_get (), TL_KEY_TARGET_FRAME_RATE) + 0.5);
}
