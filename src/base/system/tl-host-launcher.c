#include "config.h"

#include "base/system/tl-host-launcher.h"

#include <dlfcn.h>
#include <glib/gi18n.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "base/text/tl-error.h"
#include "base/text/tl-text.h"

/* The dynamic loader of this process, without links. */
static char *
dup_loader (void)
{
  Dl_info loader = { 0 };

  return dladdr (GSIZE_TO_POINTER (getauxval (AT_BASE)), &loader) ? realpath (loader.dli_fname, NULL) : NULL;
}

/* The recorder needs the runtime's libraries. Naming them to the runtime's own loader keeps them out of the
 * environment, and so away from the program. */
static char *
dup_script (GError **error)
{
  g_autoptr (GKeyFile) info = g_key_file_new ();
  gboolean is_known = g_key_file_load_from_file (info, "/.flatpak-info", G_KEY_FILE_NONE, NULL);
  g_autofree char *app = is_known ? g_key_file_get_string (info, "Instance", "app-path", NULL) : NULL;
  g_autofree char *runtime = is_known ? g_key_file_get_string (info, "Instance", "runtime-path", NULL) : NULL;
  g_autofree char *loader = dup_loader ();
  g_autofree char *libraries = NULL;
  g_autoptr (GString) script = g_string_new ("#!/bin/sh\n# `tracelathe-cli run`, outside the sandbox.\napp=");

  if (app == NULL || runtime == NULL || loader == NULL || !g_str_has_prefix (loader, "/usr/")
      || !g_str_has_prefix (RECORDERDIR, "/app/"))
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_UNREADABLE,
                           _ ("The sandbox does not say where its files are on the host."));
      return NULL;
    }

  libraries = g_path_get_dirname (loader + strlen ("/usr"));
  tl_text_append_shell_word (script, app);
  g_string_append (script, "\nruntime=");
  tl_text_append_shell_word (script, runtime);
  g_string_append_printf (script,
                          "\nexec \"$runtime%s\" --library-path \"$app/lib:$runtime%s\" "
                          "\"$app%s/tracelathe-recorder\" \"$@\"\n",
                          loader + strlen ("/usr"), libraries, &RECORDERDIR[strlen ("/app")]);
  return g_string_free (g_steal_pointer (&script), FALSE);
}

char *
tl_host_launcher_dup_command (const char *folder, char *const *arguments, GError **error)
{
  g_autofree char *path = g_build_filename (g_get_user_data_dir (), "tracelathe-run", NULL);
  g_autofree char *script = dup_script (error);
  GString *command;

  if (script == NULL
      || !g_file_set_contents_full (path, script, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0700, error))
    return NULL;

  command = g_string_new (NULL);
  if (folder != NULL)
    {
      tl_text_append_shell_word (g_string_append (command, "cd "), folder);
      g_string_append (command, " && ");
    }
  tl_text_append_shell_word (command, path);
  for (; *arguments != NULL; arguments++)
    tl_text_append_shell_word (g_string_append_c (command, ' '), *arguments);
  return g_string_free (command, FALSE);
}
