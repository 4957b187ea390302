#include "symbols/tl-map-file.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/tl-host.h"
#include "base/text/tl-error.h"

gboolean
tl_symbol_source_refuse (GError **error, const char *clause)
{
  g_set_error_literal (error, TL_ERROR, TL_ERROR_UNREADABLE, clause);
  return FALSE;
}

gboolean
tl_symbol_source_decline (GError **error, const char *clause)
{
  g_set_error_literal (error, TL_ERROR, TL_ERROR_UNUSABLE, clause);
  return FALSE;
}

/* The kernel maps a whole ELF file, which ends with its table of sections. */
static GBytes *
copy_own_vdso (GError **error)
{
  const ElfW (Ehdr) *header =
      (const ElfW (Ehdr) *) getauxval (AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */

  if (header != NULL)
    return g_bytes_new (header, header->e_shoff + (gsize) header->e_shnum * header->e_shentsize);
  tl_symbol_source_refuse (error, g_strerror (ENOENT));
  return NULL;
}

static GBytes *
map_regular_file (const char *host_path, GError **error)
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

GBytes *
tl_map_file (const char *host_path, GError **error)
{
  return g_str_equal (host_path, TL_RUNNING_VDSO) ? copy_own_vdso (error)
                                                  : map_regular_file (host_path, error);
}
