#include "tl-fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  int descriptor = memfd_create ("input", MFD_CLOEXEC);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", descriptor);

  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  if (write (descriptor, data, size) != (gssize) size)
    g_error ("The input cannot be stored: %s", g_strerror (errno));
  tl_fuzz (path, tl_cursor (data, size));
  close (descriptor);
  return 0;
}
