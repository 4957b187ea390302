#include <glib/gi18n.h>

#include "base/system/tl-out-of-memory.h"
#include "base/text/tl-locale.h"
#include "base/text/tl-units.h"
#include "ui/app/tl-application.h"

int
main (int argc, char **argv)
{
  g_autoptr (GApplication) application = NULL;
  int status;

  tl_locale_init (LC_ALL, "");
  tl_format_always_group_digits ();
  g_set_application_name (_ ("Tracelathe"));
  tl_exit_when_out_of_memory (_ ("Tracelathe ran out of memory. A lower --memory-budget keeps more of a "
                                 "trace in the cache folder.\n"),
                              EXIT_FAILURE);
  application = tl_application_new (G_APPLICATION_DEFAULT_FLAGS);
  status = g_application_run (application, argc, argv);
  g_settings_sync ();
  return status;
}
