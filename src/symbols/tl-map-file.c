#include "symbols/tl-map-file.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/tl-error.h"
#include "base/tl-host.h"

gboolean
tl_symbol_source_refuse (GError **error, const char *clause)
{
  g_set_error_literal (error, TL_ERROR, TL_ERROR_UNREADABLE, clause);
  return FALSE;
}

GBytes *
tl_map_file (const char *host_path, GError **error)
{
  g_autofree char *path = tl_host_map (host_path);
  g_autoptr (GMappedFile) mapping = NULL;
  struct stat status;

  if (stat (path, &status) != 0 || access (path, R_OK) != 0)
    tl_symbol_source_refuse (error, g_strerror (errno));
  else if (!S_ISREG (status.st_mode))
    tl_symbol_source_refuse (error, _ ("it is not a regular file"));
  else if (status.st_size == 0)
    tl_symbol_source_refuse (error, _ ("it is empty"));
  else
    mapping = g_mapped_file_new (path, FALSE, error);
  return mapping != NULL ? g_mapped_file_get_bytes (mapping) : NULL;
}
