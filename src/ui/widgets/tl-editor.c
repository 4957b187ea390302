#include "ui/widgets/tl-editor.h"

#include <glib/gi18n.h>

#include "base/system/tl-host.h"
#include "document/tl-settings.h"
#include "ui/widgets/tl-widgets.h"

/* The command is split into words first, so that a path from a trace stays one word, and no shell sees it. */
static gboolean
run_command (const char *command, const char *path, guint line, GError **error)
{
  g_autofree char *number = g_strdup_printf ("%u", MAX (line, 1));
  g_auto (GStrv) words = NULL;

  if (!g_shell_parse_argv (command, NULL, &words, error))
    return FALSE;

  for (char **word = words; *word != NULL; word++)
    {
      GString *text = g_string_new (*word);

      g_string_replace (text, "%l", number, 0);
      g_string_replace (text, "%f", path, 0);
      g_free (*word);
      *word = g_string_free (text, FALSE);
    }

  return g_spawn_async (NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, error);
}

/* A trace may name any file as a source, so the program for its own type could be one that runs it. In a
 * sandbox, the portal asks which program to use. */
static gboolean
run_default (const char *path, GError **error)
{
  g_autoptr (GAppInfo) editor = g_app_info_get_default_for_type ("text/plain", FALSE);
  g_autofree char *mapped = tl_host_map (path);
  g_autoptr (GFile) file = g_file_new_for_path (mapped);
  g_autofree char *uri = g_file_get_uri (file);

  if (tl_host_is_sandboxed ())
    return g_app_info_launch_default_for_uri (uri, NULL, error);
  if (editor != NULL)
    return g_app_info_launch (editor, &(GList){ file }, NULL, error);

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("there is no program for text files"));
  return FALSE;
}

void
tl_editor_open (GtkWidget *widget, const char *path, guint line)
{
  g_autofree char *command = g_settings_get_string (tl_settings_get (), TL_KEY_EDITOR_COMMAND);
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  if (*command != '\0' ? run_command (command, path, line, &error) : run_default (path, &error))
    return;

  text = g_strdup_printf (_ ("Cannot start an editor: %s"), error->message);
  tl_widget_notify (widget, text, _ ("_Preferences"), "win.preferences");
}
