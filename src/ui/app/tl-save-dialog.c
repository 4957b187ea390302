#include "config.h"

#include <glib/gi18n.h>

#include "export/tl-export.h"
#include "ui/app/tl-save-dialog.h"
#include "ui/widgets/tl-dialogs.h"
#include "ui/widgets/tl-widgets.h"

/* The dialog's window owns it. */
typedef struct
{
  GtkWidget *view;
  TlSelection *selection;
  GCancellable *cancellable;
  GFile *file;
  gboolean is_waiting; /* for the symbols */
} Dialog;

static void
dialog_free (gpointer data)
{
  Dialog *self = data;

  g_clear_weak_pointer (&self->view);
  g_object_unref (self->selection);
  g_object_unref (self->cancellable);
  g_clear_object (&self->file);
  g_free (self);
}

static Dialog *
get_dialog (gpointer window)
{
  return g_object_get_data (window, "dialog");
}

static gpointer
get_part (gpointer window, const char *id)
{
  return g_object_get_data (window, id);
}

static TlExportFormat
get_format (gpointer window)
{
  return adw_combo_row_get_selected (get_part (window, "format"));
}

static void
describe_format (gpointer window)
{
  gtk_label_set_text (get_part (window, "contents"), _ (tl_export_formats[get_format (window)].contents));
}

/* @status says what it is busy with, or is NULL. */
static void
set_status (gpointer window, const char *status, const char *problem)
{
  gtk_widget_set_sensitive (get_part (window, "save"), status == NULL);
  gtk_widget_set_sensitive (get_part (window, "choices"), status == NULL);
  gtk_label_set_text (get_part (window, "problem"), problem != NULL ? problem : "");
  gtk_widget_set_visible (get_part (window, "problem"), problem != NULL);
  if (status != NULL)
    gtk_label_set_text (get_part (window, "contents"), status);
  else
    describe_format (window);
}

static void
on_written (GObject *unused, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkWindow) window = data;
  g_autoptr (GError) error = NULL;
  Dialog *self = get_dialog (window);

  if (tl_export_write_finish (result, &error) && self->view != NULL)
    {
      tl_widget_report_saving (self->view, self->file, NULL);
      gtk_window_destroy (window);
    }
  else if (error != NULL && !g_cancellable_is_cancelled (self->cancellable))
    set_status (window, NULL, error->message);
}

static void
write_once_resolved (gpointer window)
{
  Dialog *self = get_dialog (window);
  const GArray *user_marks = tl_user_marks_get_list (tl_selection_get_user_marks (self->selection));
  GArray *threads = tl_selection_get_options (self->selection)->threads;
  g_autoptr (TlQuery) query = NULL;
  g_autoptr (GArray) marks = NULL;

  if (!self->is_waiting || g_cancellable_is_cancelled (self->cancellable)
      || tl_document_is_resolving (tl_selection_get_document (self->selection)))
    return;

  self->is_waiting = FALSE;
  marks = tl_exported_marks_new ();
  for (const TlUserMark *mark = (const TlUserMark *) user_marks->data; marks->len < user_marks->len; mark++)
    g_array_append_val (marks, ((TlExportedMark){ mark->span, g_strdup (mark->note) }));

  query = tl_query_new ();
  if (gtk_switch_get_active (get_part (window, "range")))
    query->range = tl_selection_get_range (self->selection);
  if (gtk_switch_get_active (get_part (window, "threads")) && threads != NULL)
    query->threads = g_array_ref (threads);

  set_status (window, _ ("Saving…"), NULL);
  tl_export_write_async (&(TlExport){ get_format (window), tl_selection_get_snapshot (self->selection), query,
                                      marks, g_file_peek_path (self->file), self->cancellable },
                         on_written, g_object_ref (window));
}

static void
on_destination_chosen (gpointer window, GFile *file)
{
  Dialog *self = get_dialog (window);

  if (g_file_peek_path (file) == NULL)
    {
      set_status (window, NULL, _ ("Choose a folder of this computer."));
      return;
    }

  g_set_object (&self->file, file);
  self->is_waiting = TRUE;
  set_status (window, _ ("Waiting for symbols…"), NULL);
  write_once_resolved (window);
}

static void
on_save (gpointer window)
{
  gboolean is_part = gtk_switch_get_active (get_part (window, "range"))
                     || gtk_switch_get_active (get_part (window, "threads"));
  g_autofree char *stem =
      tl_selection_dup_file_name (get_dialog (window)->selection, is_part ? "part" : "all");
  g_autofree char *name = g_strconcat (stem, tl_export_formats[get_format (window)].suffix, NULL);

  tl_choose_destination (window, _ ("Choose Where to Save"), name, on_destination_chosen);
}

static void
offer_parts (gpointer window, TlSelection *selection)
{
  TlRange range = tl_selection_get_range (selection);
  const GArray *threads = tl_selection_get_options (selection)->threads;
  g_autofree char *span = !tl_range_is_all (range) ? tl_selection_describe_range (selection, range) : NULL;
  g_autofree char *count =
      threads != NULL ? g_strdup_printf (ngettext ("%u thread", "%u threads", threads->len), threads->len)
                      : NULL;

  g_object_set (get_part (window, "range_row"), "sensitive", span != NULL, "subtitle",
                span != NULL ? span : _ ("No range is selected on the timeline"), NULL);
  g_object_set (get_part (window, "threads_row"), "sensitive", count != NULL, "subtitle",
                count != NULL ? count : _ ("No threads are chosen above the panels"), NULL);
  gtk_switch_set_active (get_part (window, "range"), span != NULL);
  gtk_switch_set_active (get_part (window, "threads"), count != NULL);
}

void
tl_save_dialog_show (GtkWidget *view, TlSelection *selection)
{
  static const char *const parts[] = { "save",    "choices",     "format",   "range",  "range_row",
                                       "threads", "threads_row", "contents", "problem" };
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource ("/io/github/tracelathe/Tracelathe/tl-save-dialog.ui");
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);
  GObject *window = gtk_builder_get_object (builder, "dialog");
  Dialog *self = g_new (Dialog, 1);

  *self = (Dialog){ .selection = g_object_ref (selection), .cancellable = g_cancellable_new () };
  g_set_weak_pointer (&self->view, view);
  g_object_set_data_full (window, "dialog", self, dialog_free);
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    g_object_set_data (window, parts[i], gtk_builder_get_object (builder, parts[i]));

  for (TlExportFormat format = 0; format < TL_N_EXPORT_FORMATS; format++)
    gtk_string_list_append (titles, _ (tl_export_formats[format].title));
  adw_combo_row_set_model (get_part (window, "format"), G_LIST_MODEL (titles));
  offer_parts (window, selection);
  describe_format (window);

  g_signal_connect_object (get_part (window, "format"), "notify::selected", G_CALLBACK (describe_format),
                           window, G_CONNECT_SWAPPED);
  g_signal_connect_object (get_part (window, "save"), "clicked", G_CALLBACK (on_save), window,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_document (selection), "symbols-changed",
                           G_CALLBACK (write_once_resolved), window, G_CONNECT_SWAPPED);
  g_signal_connect_object (window, "unrealize", G_CALLBACK (g_cancellable_cancel), self->cancellable,
                           G_CONNECT_SWAPPED);
  gtk_window_set_transient_for (GTK_WINDOW (window), GTK_WINDOW (gtk_widget_get_root (view)));
  gtk_window_set_focus (GTK_WINDOW (window), get_part (window, "save"));
  gtk_window_present (GTK_WINDOW (window));
}
