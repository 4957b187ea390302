#include "base/system/tl-cache.h"

#include <glib/gstdio.h>

#define SCRATCH_PREFIX "scratch-"
#define STALE_SECONDS 86400

char *
tl_cache_dup_folder (void)
{
  return g_build_filename (g_get_user_cache_dir (), "tracelathe", NULL);
}

void
tl_cache_delete (const char *scratch_path)
{
  g_autoptr (GDir) entries = g_unlink (scratch_path) != 0 ? g_dir_open (scratch_path, 0, NULL) : NULL;

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
    {
      g_autofree char *path = g_build_filename (scratch_path, name, NULL);

      tl_cache_delete (path);
    }
  g_rmdir (scratch_path);
}

char *
tl_cache_dup_scratch_path (void)
{
  g_autofree char *folder = tl_cache_dup_folder ();
  g_autofree char *unique = g_uuid_string_random ();
  g_autoptr (GDir) entries = g_mkdir_with_parents (folder, 0700) == 0 ? g_dir_open (folder, 0, NULL) : NULL;

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      GStatBuf status;

      if (g_str_has_prefix (name, SCRATCH_PREFIX) && g_lstat (path, &status) == 0
          && status.st_mtime < time (NULL) - STALE_SECONDS)
        tl_cache_delete (path);
    }
  return g_strconcat (folder, "/" SCRATCH_PREFIX, unique, NULL);
}
