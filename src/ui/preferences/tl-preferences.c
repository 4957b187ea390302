#include "ui/preferences/tl-preferences.h"

#include <glib/gi18n.h>

#include "document/tl-settings.h"
#include "ui/preferences/tl-path-list.h"
#include "ui/widgets/tl-widgets.h"

/* The rows of the list of mappings that add one. */
#define N_ENTRY_ROWS 2

struct _TlPreferences
{
  AdwPreferencesWindow parent_instance;

  TlPathList *paths;
  GtkListBox *mappings;
  GtkEditable *recorded_prefix;
  GtkEditable *local_folder;
  GtkSwitch *environment_servers;
  GtkSwitch *skip_frames;
  GtkSpinButton *frame_rate;
  GtkEditable *editor;
  GtkTextBuffer *patterns;
};

G_DEFINE_FINAL_TYPE (TlPreferences, tl_preferences, ADW_TYPE_PREFERENCES_WINDOW)

static void
list_mappings (TlPreferences *self)
{
  g_autoptr (GVariantIter) mappings = NULL;
  const char *from, *to;

  tl_list_box_trim (self->mappings, N_ENTRY_ROWS);
  g_settings_get (tl_settings_get (), TL_KEY_SOURCE_MAPPINGS, "a(ss)", &mappings);
  for (int i = 0; g_variant_iter_next (mappings, "(&s&s)", &from, &to); i++)
    {
      GtkWidget *row = adw_action_row_new ();

      tl_row_set_text (row, from, to);
      adw_action_row_add_suffix (ADW_ACTION_ROW (row),
                                 tl_remove_button_new ("preferences.unmap", g_variant_new_string (from)));
      gtk_list_box_insert (self->mappings, row, i);
    }
}

static void
on_unmap (GtkWidget *self, const char *action, GVariant *from)
{
  tl_settings_set_source_mapping (g_variant_get_string (from, NULL), NULL);
}

static void
on_mapping_typed (TlPreferences *self)
{
  g_autoptr (GFile) folder = g_file_parse_name (gtk_editable_get_text (self->local_folder));

  if (g_file_peek_path (folder) != NULL)
    tl_settings_set_source_mapping (gtk_editable_get_text (self->recorded_prefix), g_file_peek_path (folder));
  gtk_editable_set_text (self->recorded_prefix, "");
  gtk_editable_set_text (self->local_folder, "");
}

static void
on_patterns_edited (GtkTextBuffer *buffer)
{
  g_autoptr (GStrvBuilder) kept = g_strv_builder_new ();
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  g_auto (GStrv) patterns = NULL;

  g_object_get (buffer, "text", &text, NULL);
  lines = g_strsplit (text, "\n", -1);
  for (guint i = 0; lines[i] != NULL; i++)
    if (*g_strstrip (lines[i]) != '\0')
      g_strv_builder_add (kept, lines[i]);
  patterns = g_strv_builder_end (kept);
  g_settings_set_strv (tl_settings_get (), TL_KEY_FRAME_FILTER, (const char *const *) patterns);
}

static void
tl_preferences_class_init (TlPreferencesClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  g_type_ensure (TL_TYPE_PATH_LIST);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-preferences.ui");
  gtk_widget_class_bind_template_child (widget_class, TlPreferences, paths);
  gtk_widget_class_bind_template_child (widget_class, TlPreferences, mappings);
  gtk_widget_class_bind_template_child (widget_class, TlPreferences, recorded_prefix);
  gtk_widget_class_bind_template_child (widget_class, TlPreferences, local_folder);
  gtk_widget_class_bind_template_child (widget_class, TlPreferences, environment_servers);
  gtk_widget_class_bind_template_child (widget_class, TlPreferences, skip_frames);
  gtk_widget_class_bind_template_child (widget_class, TlPreferences, patterns);
  gtk_widget_class_bind_template_child (widget_class, TlPreferences, frame_rate);
  gtk_widget_class_bind_template_child (widget_class, TlPreferences, editor);
  gtk_widget_class_install_action (widget_class, "preferences.unmap", "s", on_unmap);
}

static void
tl_preferences_init (TlPreferences *self)
{
  g_auto (GStrv) patterns = g_settings_get_strv (tl_settings_get (), TL_KEY_FRAME_FILTER);
  g_autofree char *lines = g_strjoinv ("\n", patterns);

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_text_buffer_set_text (self->patterns, lines, -1);
  list_mappings (self);

  g_settings_bind (tl_settings_get (), TL_KEY_SKIP_FRAMES, self->skip_frames, "active",
                   G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (tl_settings_get (), TL_KEY_ENVIRONMENT_SERVERS, self->environment_servers, "active",
                   G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (tl_settings_get (), TL_KEY_TARGET_FRAME_RATE, self->frame_rate, "value",
                   G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (tl_settings_get (), TL_KEY_EDITOR_COMMAND, self->editor, "text", G_SETTINGS_BIND_DEFAULT);
  g_signal_connect (self->patterns, "changed", G_CALLBACK (on_patterns_edited), NULL);
  g_signal_connect_swapped (self->local_folder, "apply", G_CALLBACK (on_mapping_typed), self);
  g_signal_connect_object (tl_settings_get (), "changed::" TL_KEY_SOURCE_MAPPINGS, G_CALLBACK (list_mappings),
                           self, G_CONNECT_SWAPPED);
}

void
tl_preferences_show (GtkWindow *parent, TlDocument *document)
{
  TlPreferences *self =
      g_object_new (TL_TYPE_PREFERENCES, "transient-for", parent, "destroy-with-parent", TRUE, NULL);

  if (document != NULL)
    tl_path_list_set_document (self->paths, document);
  gtk_window_present (GTK_WINDOW (self));
}
