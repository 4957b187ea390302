#include "ui/preferences/tl-path-list.h"

#include <glib/gi18n.h>

#include "base/system/tl-host.h"
#include "document/tl-settings.h"
#include "model/tl-code.h"
#include "reports/modules/tl-module-counts.h"
#include "ui/widgets/tl-dialogs.h"
#include "ui/widgets/tl-widgets.h"

struct _TlPathList
{
  AdwPreferencesGroup parent_instance;

  TlDocument *document;
  GtkListBox *list;
  guint rebuild_source;
};

G_DEFINE_FINAL_TYPE (TlPathList, tl_path_list, ADW_TYPE_PREFERENCES_GROUP)

static char *
describe (TlPathList *self, const TlSearchPath *path, const char *shown)
{
  static const char *const origins[] = { N_ ("For this trace"), N_ ("Saved"), N_ ("From the environment"),
                                         N_ ("The trace’s folder"), [TL_ORIGIN_SYSTEM] = N_ ("System") };
  GString *text = g_string_new (_ (origins[path->origin]));
  guint n_served = self->document != NULL && tl_document_get_snapshot (self->document) != NULL
                       ? tl_count_served_modules (tl_document_get_snapshot (self->document), shown)
                       : 0;

  if (path->flags & TL_PATH_RECURSIVE)
    g_string_append_printf (text, " · %s", _ ("with subfolders"));
  if (self->document != NULL)
    g_string_append_printf (g_string_append (text, " · "),
                            ngettext ("served %u module", "served %u modules", n_served), n_served);
  return g_string_free (text, FALSE);
}

static void
check_in_thread (GTask *task, gpointer source, gpointer path, GCancellable *cancellable)
{
  g_task_return_boolean (task, tl_host_test (path, G_FILE_TEST_EXISTS));
}

static void
on_checked (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkWidget) warning = data;

  gtk_widget_set_visible (warning, !g_task_propagate_boolean (G_TASK (result), NULL));
}

static void
show_if_missing (GtkWidget *warning, const char *path)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_checked, g_object_ref (warning));

  g_task_set_task_data (task, g_strdup (path), g_free);
  g_task_run_in_thread (task, check_in_thread);
}

static void
edit_saved (const char *action, guint index)
{
  g_autoptr (TlSearchPaths) paths = tl_settings_dup_saved_paths ();
  guint other = index + g_str_equal (action, "paths.down") - g_str_equal (action, "paths.up");
  TlSearchPath edited;

  if (index >= paths->len || other >= paths->len)
    return;

  edited = *tl_search_paths_get (paths, index);
  edited.flags ^= g_str_equal (action, "paths.switch")    ? TL_PATH_DISABLED
                  : g_str_equal (action, "paths.recurse") ? TL_PATH_RECURSIVE
                                                          : 0;
  *tl_search_paths_get (paths, index) = *tl_search_paths_get (paths, other);
  *tl_search_paths_get (paths, other) = edited;
  if (g_str_equal (action, "paths.remove"))
    g_array_remove_index (paths, index);
  tl_settings_set_saved_paths (paths);
}

static void
on_edit (GtkWidget *self, const char *action, GVariant *index)
{
  edit_saved (action, g_variant_get_uint32 (index));
}

static void
on_switched (GtkWidget *toggle, GParamSpec *spec, gpointer index)
{
  edit_saved ("paths.switch", GPOINTER_TO_UINT (index));
}

static void
on_forget (GtkWidget *self, const char *action, GVariant *location)
{
  tl_document_remove_path (TL_PATH_LIST (self)->document, g_variant_get_bytestring (location));
}

static void
add_controls (AdwActionRow *row, const TlSearchPath *path, guint index)
{
  const char *const items[][2] = {
    { _ ("Move _Up"), "paths.up" },
    { _ ("Move _Down"), "paths.down" },
    { path->flags & TL_PATH_RECURSIVE ? _ ("Skip _Subfolders") : _ ("Search _Subfolders"), "paths.recurse" },
    { _ ("_Remove"), "paths.remove" },
  };
  GtkWidget *toggle = g_object_new (GTK_TYPE_SWITCH, "active", !(path->flags & TL_PATH_DISABLED), "valign",
                                    GTK_ALIGN_CENTER, NULL);
  g_autoptr (GMenu) menu = g_menu_new ();
  GtkWidget *button;

  for (gsize i = 0; i < G_N_ELEMENTS (items); i++)
    {
      g_autofree char *action = g_strdup_printf ("%s(uint32 %u)", items[i][1], index);

      g_menu_append (menu, items[i][0], action);
    }
  button =
      g_object_new (GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic", "menu-model", menu, "has-frame",
                    FALSE, "valign", GTK_ALIGN_CENTER, "tooltip-text", _ ("Edit Path"), NULL);
  tl_widget_set_accessible_name (button, _ ("Edit Path"));
  tl_widget_set_accessible_name (toggle, _ ("Search This Path"));
  g_signal_connect (toggle, "notify::active", G_CALLBACK (on_switched), GUINT_TO_POINTER (index));
  adw_action_row_add_suffix (row, toggle);
  adw_action_row_add_suffix (row, button);
}

static GtkWidget *
make_row (TlPathList *self, const TlSearchPath *path, guint saved_index)
{
  g_autofree char *shown = tl_location_to_string (path->location);
  g_autofree char *subtitle = describe (self, path, shown);
  AdwActionRow *row = ADW_ACTION_ROW (adw_action_row_new ());
  GtkWidget *warning =
      g_object_new (GTK_TYPE_LABEL, "label",
                    tl_host_may_hide (path->location) ? _ ("Hidden by the sandbox") : _ ("Missing"),
                    "visible", FALSE, NULL);

  tl_row_set_text (row, shown, subtitle);
  gtk_widget_add_css_class (warning, "warning");
  adw_action_row_add_suffix (row, warning);
  if (!tl_location_is_server (path->location))
    show_if_missing (warning, path->location);

  if (path->origin == TL_ORIGIN_SAVED)
    add_controls (row, path, saved_index);
  else if (path->origin == TL_ORIGIN_THIS_TRACE)
    adw_action_row_add_suffix (
        row, tl_remove_button_new ("paths.forget", g_variant_new_bytestring (path->location)));
  return GTK_WIDGET (row);
}

static gboolean
rebuild (gpointer data)
{
  TlPathList *self = data;
  g_autoptr (TlSearchPaths) paths = self->document != NULL ? tl_document_dup_search_paths (self->document)
                                                           : tl_settings_dup_search_paths ();
  guint n_saved = 0;

  self->rebuild_source = 0;
  tl_list_box_trim (self->list, 1);
  for (guint i = 0; i < paths->len; i++)
    {
      gtk_list_box_insert (self->list, make_row (self, tl_search_paths_get (paths, i), n_saved), (int) i);
      n_saved += tl_search_paths_get (paths, i)->origin == TL_ORIGIN_SAVED;
    }
  return G_SOURCE_REMOVE;
}

/* Not at once, since the control that made the change is among the rows. */
static void
queue_rebuild (TlPathList *self)
{
  if (self->rebuild_source == 0)
    self->rebuild_source = g_idle_add (rebuild, self);
}

static void
on_symbols_changed (TlPathList *self)
{
  if (!tl_document_is_resolving (self->document))
    queue_rebuild (self);
}

void
tl_path_list_set_document (TlPathList *self, TlDocument *document)
{
  self->document = g_object_ref (document);
  g_signal_connect_object (document, "symbols-changed", G_CALLBACK (on_symbols_changed), self,
                           G_CONNECT_SWAPPED);
}

static void
save_file (gpointer self, GFile *file)
{
  if (g_file_peek_path (file) != NULL)
    tl_settings_save_path (g_file_peek_path (file), FALSE);
}

static void
on_choose (GtkWidget *self, const char *action, GVariant *parameter)
{
  tl_choose_file (self, _ ("Add a Symbol Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL, save_file);
}

static gboolean
on_dropped (TlPathList *self, const GValue *files)
{
  for (const GSList *link = g_value_get_boxed (files); link != NULL; link = link->next)
    save_file (self, link->data);
  return TRUE;
}

static void
on_typed (GtkEditable *entry)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (entry)));
  g_autoptr (GFile) file = g_file_parse_name (text);

  if (tl_location_is_server (text))
    tl_settings_save_path (text, FALSE);
  else if (*text != '\0')
    save_file (NULL, file);
  gtk_editable_set_text (entry, "");
}

static void
tl_path_list_dispose (GObject *object)
{
  g_clear_handle_id (&TL_PATH_LIST (object)->rebuild_source, g_source_remove);
  g_clear_object (&TL_PATH_LIST (object)->document);
  G_OBJECT_CLASS (tl_path_list_parent_class)->dispose (object);
}

static void
tl_path_list_class_init (TlPathListClass *class)
{
  static const char *const edits[] = { "paths.up", "paths.down", "paths.recurse", "paths.remove" };

  G_OBJECT_CLASS (class)->dispose = tl_path_list_dispose;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), "paths.choose", NULL, on_choose);
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), "paths.forget", "ay", on_forget);
  for (gsize i = 0; i < G_N_ELEMENTS (edits); i++)
    gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), edits[i], "u", on_edit);
}

static void
tl_path_list_init (TlPathList *self)
{
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
  GtkWidget *entry = g_object_new (ADW_TYPE_ENTRY_ROW, "title", _ ("Add a folder, a file or a server’s URL"),
                                   "show-apply-button", TRUE, NULL);

  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "boxed-list");
  gtk_list_box_append (self->list, entry);
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (self), GTK_WIDGET (self->list));
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drop));

  g_signal_connect (entry, "apply", G_CALLBACK (on_typed), NULL);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (on_dropped), self);
  g_signal_connect_object (tl_settings_get (), "changed::" TL_KEY_ENVIRONMENT_SERVERS,
                           G_CALLBACK (queue_rebuild), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_settings_get (), "changed::" TL_KEY_SYMBOL_PATHS, G_CALLBACK (queue_rebuild),
                           self, G_CONNECT_SWAPPED);
  queue_rebuild (self);
}
