#include "ui/panels/tl-module-panel.h"

#include <glib/gi18n.h>

#include "document/tl-settings.h"
#include "reports/modules/tl-module-counts.h"
#include "ui/widgets/tl-dialogs.h"
#include "ui/widgets/tl-widgets.h"

/* An editor loads over a thousand modules, and a list box makes a widget for each. */
#define ROWS_PER_PAGE 50
#define ROWS_PER_STEP 4
#define REFRESH_DELAY_MS 100

struct _TlModulePanel
{
  AdwBin parent_instance;

  TlSelection *selection;
  GtkListBox *list;
  GtkLabel *totals;
  GtkWidget *more_button;
  GtkWidget *cancel_button;
  AdwToastOverlay *toasts;
  GHashTable *expanded; /* modules */
  guint max_rows;
  guint refresh_source;
  guint32 locating;
};

G_DEFINE_FINAL_TYPE (TlModulePanel, tl_module_panel, ADW_TYPE_BIN)

static const struct
{
  const char *title, *style;
} statuses[] = {
  [TL_MODULE_DISCOVERED] = { N_ ("Discovered"), "dim-label" },
  [TL_MODULE_PENDING] = { N_ ("Searching…"), "dim-label" },
  [TL_MODULE_LOADED] = { N_ ("Loaded"), "success" },
  [TL_MODULE_MISMATCH] = { N_ ("Mismatch"), "warning" },
  [TL_MODULE_NOT_FOUND] = { N_ ("Not found"), "warning" },
  [TL_MODULE_FAILED] = { N_ ("Failed"), "error" },
};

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

/* The other modules that lack symbols are looked for in @folder too. */
static void
add_folder (TlModulePanel *self, const char *folder)
{
  g_autofree char *shown = tl_location_to_string (folder);
  AdwToast *toast = adw_toast_new (_ ("Search this folder for every trace?"));

  tl_document_add_path (get_document (self), &(TlSearchPath){ (char *) folder, TL_ORIGIN_THIS_TRACE });
  adw_toast_set_button_label (toast, _ ("_Save Path"));
  adw_toast_set_action_name (toast, "modules.save-path");
  adw_toast_set_action_target (toast, "s", shown);
  adw_toast_set_timeout (toast, 15);
  adw_toast_overlay_add_toast (self->toasts, toast);
}

static void
save_folder (TlModulePanel *self, const char *folder)
{
  tl_settings_save_path (folder);
  tl_document_remove_path (get_document (self), folder);
}

static void
on_folder_chosen (gpointer self, GFile *folder)
{
  if (g_file_peek_path (folder) != NULL)
    add_folder (self, g_file_peek_path (folder));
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
on_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  TlModulePanel *self = TL_MODULE_PANEL (widget);

  if (g_str_equal (name, "modules.choose-folder"))
    tl_choose_file (self, _ ("Add a Symbol Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                    on_folder_chosen);
  else if (g_str_equal (name, "modules.add-folder"))
    add_folder (self, g_variant_get_string (parameter, NULL));
  else if (g_str_equal (name, "modules.save-path"))
    save_folder (self, g_variant_get_string (parameter, NULL));
  else if (g_str_equal (name, "modules.retry"))
    tl_document_search_again (get_document (self));
  else if (g_str_equal (name, "modules.cancel-downloads"))
    tl_document_cancel_downloads (get_document (self));
  else if ((self->locating = g_variant_get_uint32 (parameter))
           < tl_selection_get_snapshot (self->selection)->modules.len)
    tl_choose_file (self, _ ("Locate a Binary or Debug File"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
                    on_file_chosen);
}

static void
on_force (GtkWidget *widget, const char *name, GVariant *parameter)
{
  TlSearchPath path = { .origin = TL_ORIGIN_THIS_TRACE, .flags = TL_PATH_FORCED };

  g_variant_get (parameter, "(&s&s)", &path.module, &path.location);
  tl_document_add_path (get_document (TL_MODULE_PANEL (widget)), &path);
}

static AdwActionRow *
add_line (AdwExpanderRow *row, const char *title, const char *subtitle)
{
  GtkWidget *line = adw_action_row_new ();

  tl_row_set_text (line, title, subtitle);
  adw_expander_row_add_row (row, line);
  return ADW_ACTION_ROW (line);
}

/* The places are listed only when asked for, since there are dozens for each module. */
static void
on_expanded (AdwExpanderRow *row, GParamSpec *spec, TlModulePanel *self)
{
  const TlModule *module = g_object_get_data (G_OBJECT (row), "module");
  const TlModuleState *state = module->state;

  if (adw_expander_row_get_expanded (row))
    g_hash_table_add (self->expanded, (gpointer) module);
  else
    g_hash_table_remove (self->expanded, module);
  if (g_object_get_data (G_OBJECT (row), "is-filled") != NULL)
    return;

  g_object_set_data (G_OBJECT (row), "is-filled", row);
  add_line (row, module->identity != NULL ? module->identity : _ ("None recorded"), _ ("Identity"));
  for (guint i = 0; i < state->n_attempts; i++)
    {
      const TlAttempt *attempt = &state->attempts[i];
      g_autofree char *reason =
          attempt->detail != NULL ? g_strdup_printf (
              attempt->outcome == TL_ATTEMPT_USED ? _ ("Used: %s") : _ ("Not used: %s"), attempt->detail)
                                  : NULL;
      AdwActionRow *line = add_line (row, attempt->path,
                                     reason != NULL                        ? reason
                                     : attempt->outcome == TL_ATTEMPT_USED ? _ ("Used")
                                                                           : _ ("Not there"));

      if (attempt->outcome == TL_ATTEMPT_MISMATCH && state->status == TL_MODULE_MISMATCH
          && !tl_location_is_server (attempt->path))
        adw_action_row_add_suffix (line, g_object_new (GTK_TYPE_BUTTON, "label", _ ("Use Anyway"), "valign",
                                                       GTK_ALIGN_CENTER, "action-target",
                                                       g_variant_new ("(ss)", module->name, attempt->path),
                                                       "action-name", "modules.force", NULL));
    }
}

static gboolean
is_hidden (const TlModuleState *state)
{
  for (guint i = 0; state->status != TL_MODULE_LOADED && i < state->n_attempts; i++)
    if (state->attempts[i].outcome == TL_ATTEMPT_HIDDEN)
      return TRUE;
  return FALSE;
}

static GtkWidget *
make_row (TlModulePanel *self, const TlModuleCount *module_count)
{
  const TlModule *module = get_module (self, module_count->module);
  const TlModuleState *state = module_count->state;
  guint n_addresses = module_count->resolved + module_count->unresolved;
  g_autofree char *count =
      n_addresses > 0
          ? g_strdup_printf (ngettext ("%u of %u address named", "%u of %u addresses named", n_addresses),
                             module_count->resolved, n_addresses)
          : g_strdup (_ ("No addresses"));
  GtkWidget *row = g_object_new (ADW_TYPE_EXPANDER_ROW, "name", tl_module_get_title (module), NULL);
  GtkWidget *suffix = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  gboolean is_stripped = state->status == TL_MODULE_LOADED && state->is_stripped;
  GtkWidget *status =
      g_object_new (GTK_TYPE_LABEL, "label", is_stripped ? _ ("Stripped") : _ (statuses[state->status].title),
                    "width-chars", 10, "xalign", 0.0, NULL);
  GtkWidget *counter = gtk_label_new (count);
  GtkWidget *locate =
      g_object_new (GTK_TYPE_BUTTON, "label", _ ("Locate…"), "valign", GTK_ALIGN_CENTER, "action-target",
                    g_variant_new_uint32 (module_count->module), "action-name", "modules.locate", NULL);

  tl_row_set_text (row, tl_module_get_title (module),
                   state->message != NULL ? state->message : state->symbol_file);
  if (n_addresses == 0)
    gtk_widget_add_css_class (status, "dim-label");
  else
    gtk_widget_add_css_class (status, is_stripped ? "warning" : statuses[state->status].style);
  gtk_widget_add_css_class (counter, "dim-label");
  gtk_box_append (GTK_BOX (suffix), counter);
  gtk_box_append (GTK_BOX (suffix), status);
  if (is_hidden (state))
    gtk_box_prepend (GTK_BOX (suffix),
                     g_object_new (GTK_TYPE_BUTTON, "label", _ ("Give Access…"), "valign", GTK_ALIGN_CENTER,
                                   "action-name", "modules.choose-folder", NULL));
  gtk_box_append (GTK_BOX (suffix), locate);
  adw_expander_row_add_action (ADW_EXPANDER_ROW (row), suffix);

  g_object_set_data (G_OBJECT (row), "module", (gpointer) module);
  g_signal_connect_object (row, "notify::expanded", G_CALLBACK (on_expanded), self, 0);
  adw_expander_row_set_expanded (ADW_EXPANDER_ROW (row), g_hash_table_contains (self->expanded, module));
  return row;
}

static gboolean
shows_count (GtkListBoxRow *row, const TlModuleCount *module_count)
{
  const TlModuleCount *shown = g_object_get_data (G_OBJECT (row), "count");

  return shown->module == module_count->module && shown->state == module_count->state
         && shown->resolved == module_count->resolved && shown->unresolved == module_count->unresolved;
}

static GtkListBoxRow *
find_row (TlModulePanel *self, int first, const TlModuleCount *module_count)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (self->list, first++)) != NULL
         && !shows_count (row, module_count))
    continue;
  return row;
}

/* Keeps the rows that are current, and places only a few others at a time. Returns whether that was all. */
static gboolean
update_rows (TlModulePanel *self, const GArray *module_counts)
{
  int n_rows = (int) MIN (module_counts->len, self->max_rows), n_placed = 0;
  GtkListBoxRow *row;

  for (int i = 0; i < n_rows; i++)
    {
      const TlModuleCount *module_count = &g_array_index (module_counts, TlModuleCount, i);
      GtkListBoxRow *current = find_row (self, i, module_count);
      GtkWidget *made;

      /* Rows that lie before a current one are outdated, or have moved down and are made again there. */
      while (current != NULL && (row = gtk_list_box_get_row_at_index (self->list, i)) != current)
        gtk_list_box_remove (self->list, GTK_WIDGET (row));
      if (current != NULL)
        continue;
      if (n_placed++ == ROWS_PER_STEP)
        return FALSE;

      row = gtk_list_box_get_row_at_index (self->list, i);
      if (row != NULL
          && g_object_get_data (G_OBJECT (row), "module") == get_module (self, module_count->module))
        gtk_list_box_remove (self->list, GTK_WIDGET (row));
      made = make_row (self, module_count);
      g_object_set_data_full (G_OBJECT (made), "count", g_memdup2 (module_count, sizeof *module_count),
                              g_free);
      gtk_list_box_insert (self->list, made, i);
    }

  while ((row = gtk_list_box_get_row_at_index (self->list, n_rows)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  return TRUE;
}

static gboolean
refresh (gpointer data)
{
  TlModulePanel *self = data;
  g_autoptr (GArray) module_counts = tl_count_modules (tl_selection_get_snapshot (self->selection));
  g_autoptr (GString) totals = g_string_new (NULL);
  guint n_named = 0, n_addresses = 0;

  self->refresh_source = update_rows (self, module_counts) ? 0 : g_idle_add (refresh, self);
  for (guint i = 0; i < module_counts->len; i++)
    {
      const TlModuleCount *module_count = &g_array_index (module_counts, TlModuleCount, i);

      n_named += module_count->resolved;
      n_addresses += module_count->resolved + module_count->unresolved;
    }

  g_string_printf (totals, ngettext ("%u of %u address named", "%u of %u addresses named", n_addresses),
                   n_named, n_addresses);
  if (module_counts->len > self->max_rows)
    g_string_append_printf (g_string_append (totals, " · "),
                            _ ("Showing the %u modules of %u that matter most"), self->max_rows,
                            module_counts->len);
  gtk_label_set_text (self->totals, totals->str);
  gtk_widget_set_visible (self->more_button, module_counts->len > self->max_rows);
  gtk_widget_set_visible (self->cancel_button, tl_document_is_downloading (get_document (self)));
  return G_SOURCE_REMOVE;
}

static void
queue_refresh (TlModulePanel *self)
{
  if (self->refresh_source == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->refresh_source = g_timeout_add (REFRESH_DELAY_MS, refresh, self);
}

static void
on_show_more (GtkWidget *widget, const char *name, GVariant *parameter)
{
  TL_MODULE_PANEL (widget)->max_rows += ROWS_PER_PAGE;
  queue_refresh (TL_MODULE_PANEL (widget));
}

static void
on_unmapped (TlModulePanel *self)
{
  g_clear_handle_id (&self->refresh_source, g_source_remove);
}

static void
tl_module_panel_finalize (GObject *object)
{
  g_object_unref (TL_MODULE_PANEL (object)->selection);
  g_hash_table_unref (TL_MODULE_PANEL (object)->expanded);
  G_OBJECT_CLASS (tl_module_panel_parent_class)->finalize (object);
}

static void
tl_module_panel_class_init (TlModulePanelClass *class)
{
  static const char *const actions[][2] = {
    { "modules.choose-folder" }, { "modules.add-folder", "s" },  { "modules.save-path", "s" },
    { "modules.retry" },         { "modules.cancel-downloads" }, { "modules.locate", "u" },
  };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_module_panel_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-module-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, TlModulePanel, list);
  gtk_widget_class_bind_template_child (widget_class, TlModulePanel, totals);
  gtk_widget_class_bind_template_child (widget_class, TlModulePanel, more_button);
  gtk_widget_class_bind_template_child (widget_class, TlModulePanel, cancel_button);
  gtk_widget_class_install_action (widget_class, "modules.show-more", NULL, on_show_more);
  gtk_widget_class_bind_template_child (widget_class, TlModulePanel, toasts);
  gtk_widget_class_install_action (widget_class, "modules.force", "(ss)", on_force);
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_class_install_action (widget_class, actions[i][0], actions[i][1], on_action);
}

static void
tl_module_panel_init (TlModulePanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->max_rows = ROWS_PER_PAGE;
  self->expanded = g_hash_table_new (NULL, NULL);
  g_signal_connect (self, "map", G_CALLBACK (queue_refresh), NULL);
  g_signal_connect (self, "unmap", G_CALLBACK (on_unmapped), NULL);
}

GtkWidget *
tl_module_panel_new (TlSelection *selection)
{
  TlModulePanel *self = g_object_new (TL_TYPE_MODULE_PANEL, "name", "modules", NULL);

  self->selection = g_object_ref (selection);
  g_signal_connect_object (get_document (self), "symbols-changed", G_CALLBACK (queue_refresh), self,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
