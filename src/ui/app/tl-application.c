#include "ui/app/tl-application.h"

#include <glib/gi18n.h>

#include "base/system/tl-install.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-units.h"
#include "config.h"
#include "ui/app/tl-opening.h"
#include "ui/app/tl-welcome.h"
#include "ui/app/tl-window.h"
#include "ui/widgets/tl-dialogs.h"
#include "ui/widgets/tl-inner-names.h"

static void
on_quit (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  for (GList *windows; (windows = gtk_application_get_windows (application)) != NULL;)
    gtk_window_destroy (windows->data);
}

static void
on_about (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  tl_show_about (gtk_application_get_active_window (application));
}

static void
on_open_uri (GSimpleAction *action, GVariant *uri, gpointer application)
{
  g_autoptr (GFile) file = g_file_new_for_uri (g_variant_get_string (uri, NULL));

  tl_open (application, file);
}

static void
on_demo (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  g_autofree char *path = tl_install_find ("tests/demo.utrace", DEMODIR);
  g_autoptr (GFile) file = g_file_new_for_path (path);

  tl_open (application, file);
}

static void
on_startup (GtkApplication *application)
{
  static const GActionEntry actions[] = {
    { "quit", on_quit }, { "about", on_about }, { "open-uri", on_open_uri, "s" }, { "demo", on_demo }
  };
  static const char *const accelerators[][3] = { { "app.quit", "<Control>q" },
                                                 { "window.close", "<Control>w" },
                                                 { "win.open", "<Control>o" },
                                                 { "win.preferences", "<Control>comma" },
                                                 { "win.open-folder", "<Control><Shift>o" },
                                                 { "win.compare", "<Control>d" },
                                                 { "win.save-as", "<Control><Shift>e" },
                                                 { "win.record", "<Control>r" },
                                                 { "win.record-program", "<Control><Shift>r" },
                                                 { "win.add-trace", "<Control><Shift>a" },
                                                 { "win.stop", "<Control>period" },
                                                 { "win.find", "<Control>f" },
                                                 { "win.query", "<Control>l" },
                                                 { "win.focus-timeline", "<Control>t" },
                                                 { "win.toggle-details", "F9" },
                                                 { "win.only-timeline", "<Control>1" },
                                                 { "win.only-panels", "<Control>2" },
                                                 { "win.shortcuts", "<Control>question" } };

  gtk_window_set_default_icon_name (APP_ID);
  tl_inner_names_install ();
  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions), application);
  for (gsize i = 0; i < G_N_ELEMENTS (accelerators); i++)
    gtk_application_set_accels_for_action (application, accelerators[i][0], &accelerators[i][1]);
}

static void
on_activate (GtkApplication *application)
{
  if (gtk_application_get_active_window (application) != NULL)
    gtk_window_present (gtk_application_get_active_window (application));
  else
    tl_window_show_welcome (tl_window_new (application), tl_welcome_new ());
}

static void
on_open (GtkApplication *application, GFile **files, int n_files)
{
  for (int i = 0; i < n_files; i++)
    tl_open (application, files[i]);
}

static int
on_local_options (GApplication *application, GVariantDict *options)
{
  g_autoptr (GError) error = NULL;
  const char *size;
  guint64 bytes;

  if (g_variant_dict_contains (options, "version"))
    {
      g_print ("tracelathe %s\n", PACKAGE_VERSION);
      return 0;
    }
  if (!g_variant_dict_lookup (options, "memory-budget", "&s", &size))
    return -1;
  if (!tl_parse_bytes (size, &bytes, &error))
    {
      g_printerr ("%s\n", error->message);
      return 2;
    }

  /* The budget is the process's, so this cannot hand the trace to one that runs already. */
  g_application_set_flags (application, g_application_get_flags (application) | G_APPLICATION_NON_UNIQUE);
  tl_pages_set_budget (bytes);
  return -1;
}

GApplication *
tl_application_new (GApplicationFlags flags)
{
  AdwApplication *application = adw_application_new (APP_ID, flags | G_APPLICATION_HANDLES_OPEN);

  g_application_set_option_context_parameter_string (G_APPLICATION (application), _ ("[TRACE…]"));
  g_application_add_main_option (G_APPLICATION (application), "memory-budget", 0, G_OPTION_FLAG_NONE,
                                 G_OPTION_ARG_STRING, _ ("Beyond this, keep traces in the cache folder"),
                                 _ ("SIZE"));
  g_application_add_main_option (G_APPLICATION (application), "version", 0, G_OPTION_FLAG_NONE,
                                 G_OPTION_ARG_NONE, _ ("Print the version"), NULL);
  g_signal_connect (application, "handle-local-options", G_CALLBACK (on_local_options), NULL);
  tl_protect_open_traces (tl_is_open);
  g_signal_connect (application, "startup", G_CALLBACK (on_startup), NULL);
  g_signal_connect (application, "activate", G_CALLBACK (on_activate), NULL);
  g_signal_connect (application, "open", G_CALLBACK (on_open), NULL);
  return G_APPLICATION (application);
}
