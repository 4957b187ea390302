#include "base/system/tl-install.h"

#include "base/text/tl-text.h"

char *
tl_install_find (const char *name, const char *installed_folder)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *beside = g_path_get_dirname (program != NULL ? program : installed_folder);
  const char *build_folder = g_getenv ("TRACELATHE_BUILD_DIR");
  g_autofree char *built = g_build_filename (build_folder != NULL ? build_folder : beside, name, NULL);

  return g_file_test (built, G_FILE_TEST_EXISTS)
             ? g_steal_pointer (&built)
             : g_build_filename (installed_folder, tl_text_get_basename (name), NULL);
}
