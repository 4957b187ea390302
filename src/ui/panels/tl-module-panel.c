/* Each module's symbol status, and the means to mend it. */

#include <adwaita.h>
#include <glib/gi18n.h>

#include "document/tl-settings.h"
#include "reports/modules/tl-module-counts.h"
#include "ui/panels/tl-module-details.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-dialogs.h"
#include "ui/widgets/tl-widgets.h"

#define TOAST_SECONDS 15

#define TL_TYPE_MODULE_PANEL (tl_module_panel_get_type ())
G_DECLARE_FINAL_TYPE (TlModulePanel, tl_module_panel, TL, MODULE_PANEL, AdwBin)

struct _TlModulePanel
{
  AdwBin parent_instance;

  TlSelection *selection;
  GArray *selected;          /* the rows of modules */
  gconstpointer shown_state; /* of the one that the details are of */
  guint32 locating;
  char *added_folder; /* until the search in it has ended */
  gboolean added_subfolders;

  GtkWidget *table;
  GtkScrolledWindow *details;
  GtkWidget *counts[TL_N_STANDINGS];
  GtkWidget *cancel_button;
  AdwToastOverlay *toasts;
  AdwToast *toast; /* weak */
};

G_DEFINE_FINAL_TYPE (TlModulePanel, tl_module_panel, ADW_TYPE_BIN)

static TlDocument *
get_document (TlModulePanel *self)
{
  return tl_selection_get_document (self->selection);
}

static const TlModule *
get_module (TlModulePanel *self, guint32 module)
{
  return tl_snapshot_get_module (tl_selection_get_snapshot (self->selection), module);
}

static void
on_toast_dismissed (TlModulePanel *self, AdwToast *toast)
{
  if (toast == self->toast)
    g_clear_weak_pointer (&self->toast);
}

/* Says what a new folder has brought, and offers the next step. */
static void
report_folder (TlModulePanel *self)
{
  g_autofree char *folder = g_steal_pointer (&self->added_folder);
  g_autofree char *shown = tl_location_to_string (folder);
  guint n_served = tl_count_served_modules (tl_selection_get_snapshot (self->selection), shown);
  g_autofree char *found = g_strdup_printf (
      ngettext ("Found symbols for %u module", "Found symbols for %u modules", n_served), n_served);
  AdwToast *toast =
      adw_toast_new (n_served > 0             ? found
                     : self->added_subfolders ? _ ("Found no symbols in this folder or below it")
                                              : _ ("Found no symbols in this folder"));

  if (n_served > 0 || !self->added_subfolders)
    g_object_set (toast, "button-label",
                  n_served > 0 ? _ ("_Save for Every Trace") : _ ("_Search Subfolders"), "action-name",
                  n_served > 0 ? "modules.save-path" : "modules.add-tree", "action-target",
                  g_variant_new_string (shown), NULL);
  adw_toast_set_timeout (toast, TOAST_SECONDS);
  if (self->toast != NULL)
    adw_toast_dismiss (self->toast);
  g_set_weak_pointer (&self->toast, toast);
  g_signal_connect_object (toast, "dismissed", G_CALLBACK (on_toast_dismissed), self, G_CONNECT_SWAPPED);
  adw_toast_overlay_add_toast (self->toasts, toast);
}

static void
on_symbols_changed (TlModulePanel *self)
{
  gtk_widget_set_visible (self->cancel_button, tl_document_is_downloading (get_document (self)));
  if (self->added_folder != NULL && !tl_document_is_resolving (get_document (self)))
    report_folder (self);
}

/* The other modules that lack symbols are looked for in @folder too. */
static void
add_folder (TlModulePanel *self, const char *folder, gboolean with_subfolders)
{
  tl_document_add_path (get_document (self), &(TlSearchPath){ (char *) folder, TL_ORIGIN_THIS_TRACE,
                                                              with_subfolders ? TL_PATH_RECURSIVE : 0 });
  g_free (self->added_folder);
  self->added_folder = g_strdup (folder);
  self->added_subfolders = with_subfolders;
  on_symbols_changed (self);
}

static void
save_folder (TlModulePanel *self, const char *folder)
{
  tl_settings_save_path (folder, self->added_subfolders);
  tl_document_remove_path (get_document (self), folder);
}

static void
on_folder_chosen (gpointer self, GFile *folder)
{
  if (g_file_peek_path (folder) != NULL)
    add_folder (self, g_file_peek_path (folder), FALSE);
}

static void
on_folder_of_several_chosen (gpointer data, GFile *folder)
{
  TlModulePanel *self = data;

  if (g_file_peek_path (folder) != NULL)
    add_folder (self, g_file_peek_path (folder), TRUE);
}

static void
on_file_chosen (gpointer data, GFile *file)
{
  TlModulePanel *self = data;
  g_autoptr (GFile) folder = g_file_get_parent (file);

  if (g_file_peek_path (file) == NULL)
    return;
  /* One of these files describes many modules, and those beside it may be another ROM's. */
  if (get_module (self, self->locating)->kind == TL_IMAGE_COMPOSITE)
    {
      tl_document_add_path (get_document (self),
                            &(TlSearchPath){ (char *) g_file_peek_path (file), TL_ORIGIN_THIS_TRACE });
      return;
    }
  tl_document_add_path (get_document (self),
                        &(TlSearchPath){ (char *) g_file_peek_path (file), TL_ORIGIN_THIS_TRACE, 0,
                                         (char *) get_module (self, self->locating)->name });
  on_folder_chosen (self, folder);
}

static void
locate (TlModulePanel *self, guint32 module)
{
  self->locating = module;
  if (module < tl_selection_get_snapshot (self->selection)->modules.len)
    tl_choose_file (self, _ ("Locate a Binary or Debug File"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
                    on_file_chosen);
}

static void
on_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  TlModulePanel *self = TL_MODULE_PANEL (widget);

  if (g_str_equal (name, "modules.choose-folder"))
    tl_choose_file (self, _ ("Add a Symbol Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                    on_folder_chosen);
  else if (g_str_equal (name, "modules.add-folder") || g_str_equal (name, "modules.add-tree"))
    add_folder (self, g_variant_get_string (parameter, NULL), g_str_equal (name, "modules.add-tree"));
  else if (g_str_equal (name, "modules.save-path"))
    save_folder (self, g_variant_get_string (parameter, NULL));
  else if (g_str_equal (name, "modules.retry"))
    tl_document_search_again (get_document (self));
  else if (g_str_equal (name, "modules.cancel-downloads"))
    tl_document_cancel_downloads (get_document (self));
  else if (g_str_equal (name, "modules.filter"))
    tl_table_view_set_filter (self->table, g_variant_get_string (parameter, NULL));
  else if (g_str_equal (name, "modules.locate"))
    locate (self, g_variant_get_uint32 (parameter));
  else if (self->selected->len == 1)
    locate (self, g_array_index (self->selected, guint32, 0));
  else
    tl_choose_file (self, _ ("Locate a Folder of Binaries or Debug Files"),
                    GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL, on_folder_of_several_chosen);
}

static void
on_force (GtkWidget *widget, const char *name, GVariant *parameter)
{
  TlSearchPath path = { .origin = TL_ORIGIN_THIS_TRACE, .flags = TL_PATH_FORCED };

  g_variant_get (parameter, "(&s&s)", &path.module, &path.location);
  tl_document_add_path (get_document (TL_MODULE_PANEL (widget)), &path);
}

static void
show_details (TlModulePanel *self)
{
  self->shown_state =
      self->selected->len == 1 ? get_module (self, g_array_index (self->selected, guint32, 0))->state : NULL;
  gtk_scrolled_window_set_child (
      self->details, tl_module_details_new (tl_selection_get_snapshot (self->selection), self->selected));
}

/* The details stay while the table is filled again and has no row selected. */
static void
on_rows_selected (TlModulePanel *self)
{
  g_autoptr (GtkBitset) rows = gtk_selection_model_get_selection (tl_table_view_get_rows (self->table));
  const TlTable *table = tl_live_report_get_table (tl_table_view_get_live_report (self->table));

  if (gtk_bitset_is_empty (rows))
    return;

  g_array_set_size (self->selected, gtk_bitset_get_size (rows));
  for (guint i = 0; i < self->selected->len; i++)
    g_array_index (self->selected, guint32, i) =
        tl_table_get_subject (table, gtk_bitset_get_nth (rows, i)).id;
  show_details (self);
}

static void
on_listed (TlModulePanel *self, TlLiveReport *live)
{
  const TlTable *table = tl_live_report_get_table (live);
  guint counts[TL_N_STANDINGS] = { 0 };

  for (guint32 i = 0; table != NULL && i < table->source->items.len; i++)
    counts[tl_module_count_get_standing (tl_vector_at (&table->source->items, i))]++;
  for (TlModuleStanding standing = 0; standing < TL_N_STANDINGS; standing++)
    {
      g_autofree char *label =
          g_strdup_printf (_ ("%s: %u"), tl_module_standing_get_title (standing), counts[standing]);

      g_object_set (self->counts[standing], "label", label, "visible", counts[standing] > 0, NULL);
    }

  /* The first row is the module that lacks the most names. */
  if (self->selected->len == 0 && tl_live_report_get_n_rows (live) > 0)
    g_array_append_vals (self->selected, (guint32[]){ tl_table_get_subject (table, 0).id }, 1);
  if (self->selected->len == 1
      && self->shown_state != get_module (self, g_array_index (self->selected, guint32, 0))->state)
    show_details (self);
}

static void
tl_module_panel_finalize (GObject *object)
{
  TlModulePanel *self = TL_MODULE_PANEL (object);

  g_object_unref (self->selection);
  g_array_unref (self->selected);
  g_free (self->added_folder);
  g_clear_weak_pointer (&self->toast);

  G_OBJECT_CLASS (tl_module_panel_parent_class)->finalize (object);
}

static void
tl_module_panel_class_init (TlModulePanelClass *class)
{
  static const char *const actions[][2] = {
    { "modules.choose-folder" },  { "modules.add-folder", "s" }, { "modules.add-tree", "s" },
    { "modules.save-path", "s" }, { "modules.retry" },           { "modules.cancel-downloads" },
    { "modules.filter", "s" },    { "modules.locate", "u" },     { "modules.locate-selected" },
  };

  G_OBJECT_CLASS (class)->finalize = tl_module_panel_finalize;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), "modules.force", "(ss)", on_force);
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), actions[i][0], actions[i][1], on_action);
}

static void
tl_module_panel_init (TlModulePanel *self)
{
  self->selected = g_array_new (FALSE, FALSE, sizeof (guint32));
}

static GtkWidget *
add_button (GtkBox *bar, const char *label, const char *action, GVariant *target)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", label, "use-underline", TRUE, "action-target",
                                    target, "action-name", action, NULL);

  gtk_box_append (bar, button);
  return button;
}

static GtkWidget *
make_bar (TlModulePanel *self)
{
  GtkBox *bar = g_object_new (GTK_TYPE_BOX, "spacing", 6, "css-classes",
                              (const char *[]){ "panel-bar", "module-counts", NULL }, NULL);

  for (TlModuleStanding standing = 0; standing < TL_N_STANDINGS; standing++)
    {
      self->counts[standing] = add_button (bar, "", "modules.filter",
                                           g_variant_new_string (tl_module_standing_get_title (standing)));
      g_object_set (self->counts[standing], "has-frame", FALSE, "visible", FALSE, "tooltip-text",
                    _ ("List only these modules"), NULL);
    }
  gtk_box_append (bar, g_object_new (ADW_TYPE_BIN, "hexpand", TRUE, NULL));
  self->cancel_button = add_button (bar, _ ("_Cancel Downloads"), "modules.cancel-downloads", NULL);
  add_button (bar, _ ("_Retry"), "modules.retry", NULL);
  add_button (bar, _ ("_Add Folder…"), "modules.choose-folder", NULL);
  return GTK_WIDGET (bar);
}

GtkWidget *
tl_modules_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  static const char *const columns[] = { "name", "symbols", "resolved", "unresolved", "symbol_file", NULL };
  TlModulePanel *self = g_object_new (TL_TYPE_MODULE_PANEL, NULL);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));

  self->selection = g_object_ref (selection);
  self->table = tl_table_view_new_with_columns (selection, report, controls, columns);
  self->details = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                                "width-request", 460, "vexpand", TRUE, NULL);
  self->toasts = g_object_new (ADW_TYPE_TOAST_OVERLAY, "child", box, NULL);
  tl_widget_set_accessible_name (self->details, _ ("Details"));
  gtk_box_append (box, tl_split_new (self->table, GTK_WIDGET (self->details), TRUE));
  gtk_box_append (box, make_bar (self));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->toasts));

  g_signal_connect_object (tl_table_view_get_rows (self->table), "selection-changed",
                           G_CALLBACK (on_rows_selected), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_table_view_get_live_report (self->table), "changed", G_CALLBACK (on_listed),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (get_document (self), "symbols-changed", G_CALLBACK (on_symbols_changed), self,
                           G_CONNECT_SWAPPED);
  on_symbols_changed (self);
  show_details (self);
  return GTK_WIDGET (self);
}
