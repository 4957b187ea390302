/* Drives a fuzz target where there is no libFuzzer: it runs each file that is named, once. */

#include "tl-fuzz.h"

int
main (int argc, char **argv)
{
  for (int i = 1; i < argc; i++)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *content = NULL;
      gsize size;

      g_file_get_contents (argv[i], &content, &size, &error);
      g_assert_no_error (error);
      LLVMFuzzerTestOneInput ((const guint8 *) content, size);
      g_print ("%s\n", argv[i]);
    }
  return 0;
}
