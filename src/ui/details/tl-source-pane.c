#include "ui/details/tl-source-pane.h"

#include <glib/gi18n.h>
#include <gtksourceview/gtksource.h>

#include "base/text/tl-text.h"
#include "document/tl-source-file.h"
#include "model/tl-samples.h"
#include "ui/details/tl-sample-gutter.h"
#include "ui/widgets/tl-code-buffer.h"
#include "ui/widgets/tl-dialogs.h"
#include "ui/widgets/tl-editor.h"
#include "ui/widgets/tl-widgets.h"

struct _TlSourcePane
{
  AdwBin parent_instance;

  TlSelection *selection;
  char *recorded;
  guint line;
  gboolean is_for_editor;
  guint serial; /* of the latest request */

  GtkLabel *title;
  GtkLabel *warning;
  AdwBin *slot;
  GtkWidget *legend;
};

G_DEFINE_FINAL_TYPE (TlSourcePane, tl_source_pane, ADW_TYPE_BIN)

typedef struct
{
  TlSourcePane *pane;
  guint serial;
} Request;

static GtkWidget *
make_view (TlSourcePane *self, const char *text)
{
  g_autoptr (GtkSourceBuffer) buffer = tl_code_buffer_new (self->recorded);
  GtkWidget *view = g_object_new (GTK_SOURCE_TYPE_VIEW, "buffer", buffer, "editable", FALSE, "monospace",
                                  TRUE, "show-line-numbers", TRUE, "highlight-current-line", TRUE, NULL);

  GtkWidget *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, NULL);
  GtkTextIter line;

  gtk_text_buffer_set_text (GTK_TEXT_BUFFER (buffer), text, -1);
  gtk_text_buffer_get_iter_at_line (GTK_TEXT_BUFFER (buffer), &line,
                                    (int) CLAMP (self->line, 1, G_MAXINT) - 1);
  gtk_text_buffer_place_cursor (GTK_TEXT_BUFFER (buffer), &line);
  if (tl_snapshot_has_samples (tl_selection_get_snapshot (self->selection)))
    tl_sample_gutter_attach (GTK_SOURCE_VIEW (view), self->selection, self->recorded);
  tl_text_view_reveal_cursor (GTK_TEXT_VIEW (view));
  gtk_accessible_update_property (GTK_ACCESSIBLE (view), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Source"), -1);
  return scroller;
}

static GtkWidget *
make_absence (const GError *error)
{
  GtkBox *box =
      g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *label = tl_label_new (error->message, "notice");

  g_object_set (label, "xalign", 0.5, "justify", GTK_JUSTIFY_CENTER, NULL);
  gtk_box_append (box, label);
  gtk_box_append (box, g_object_new (GTK_TYPE_BUTTON, "label", _ ("_Locate…"), "use-underline", TRUE,
                                     "halign", GTK_ALIGN_CENTER, "action-name", "source.locate", NULL));
  return GTK_WIDGET (box);
}

static void
show_file (TlSourcePane *self, const TlSourceFile *file, const GError *error)
{
  g_autofree char *name = tl_text_dup_printable (tl_text_get_basename (self->recorded));
  g_autofree char *title = g_strdup_printf ("%s:%u", name, self->line);
  g_autofree char *place = tl_text_dup_printable (file != NULL ? file->path : self->recorded);

  g_object_set (self->title, "label", title, "tooltip-text", place, NULL);
  gtk_label_set_text (
      self->warning,
      file != NULL && file->state == TL_SOURCE_DIFFERS
          ? _ ("This file has changed since the program was built, so lines and samples may not match.")
          : _ ("This file is newer than the program. If it was edited, lines and samples may not match."));
  gtk_widget_set_visible (GTK_WIDGET (self->warning), file != NULL && file->state != TL_SOURCE_SEEMS_CURRENT);
  gtk_widget_set_visible (
      self->legend, file != NULL && tl_snapshot_has_samples (tl_selection_get_snapshot (self->selection)));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "source.edit", file != NULL);
  adw_bin_set_child (self->slot, file != NULL ? make_view (self, file->text) : make_absence (error));
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
}

static void
on_read (GObject *unused, GAsyncResult *result, gpointer data)
{
  g_autofree Request *request = data;
  g_autoptr (TlSourcePane) self = request->pane;
  g_autoptr (GError) error = NULL;
  g_autoptr (TlSourceFile) file = tl_source_file_read_finish (result, &error);

  /* The window may have been closed meanwhile. */
  if (request->serial != self->serial || gtk_widget_get_root (GTK_WIDGET (self)) == NULL)
    return;

  if (file != NULL && self->is_for_editor)
    tl_editor_open (GTK_WIDGET (self), file->path, self->line);
  if (file == NULL || !self->is_for_editor || gtk_widget_get_visible (GTK_WIDGET (self)))
    show_file (self, file, error);
}

static void
request_file (TlSourcePane *self, const char *recorded, guint line, gboolean is_for_editor)
{
  g_autofree char *previous = g_steal_pointer (&self->recorded);

  self->recorded = g_strdup (recorded);
  self->line = line;
  self->is_for_editor = is_for_editor;
  tl_source_file_read_async (recorded, tl_selection_get_document (self->selection), on_read,
                             g_memdup2 (&(Request){ g_object_ref (self), ++self->serial }, sizeof (Request)));
}

void
tl_source_pane_show (TlSourcePane *self, const char *recorded, guint line)
{
  request_file (self, recorded, line, FALSE);
}

void
tl_source_pane_edit (TlSourcePane *self, const char *recorded, guint line)
{
  request_file (self, recorded, line, TRUE);
}

static void
on_located (gpointer data, GFile *file)
{
  TlSourcePane *self = data;

  if (g_file_peek_path (file) == NULL)
    return;

  tl_source_file_locate (self->recorded, g_file_peek_path (file));
  tl_source_pane_show (self, self->recorded, self->line);
}

static void
on_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  TlSourcePane *self = TL_SOURCE_PANE (widget);

  if (g_str_equal (name, "source.locate"))
    tl_choose_file (self, _ ("Locate the Source File"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_located);
  else if (g_str_equal (name, "source.edit"))
    tl_source_pane_edit (self, self->recorded, self->line);
  else
    {
      gtk_widget_set_visible (widget, FALSE);
      adw_bin_set_child (self->slot, NULL);
    }
}

static void
tl_source_pane_finalize (GObject *object)
{
  g_object_unref (TL_SOURCE_PANE (object)->selection);
  g_free (TL_SOURCE_PANE (object)->recorded);

  G_OBJECT_CLASS (tl_source_pane_parent_class)->finalize (object);
}

static void
tl_source_pane_class_init (TlSourcePaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_source_pane_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-source-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, TlSourcePane, title);
  gtk_widget_class_bind_template_child (widget_class, TlSourcePane, warning);
  gtk_widget_class_bind_template_child (widget_class, TlSourcePane, slot);
  gtk_widget_class_bind_template_child (widget_class, TlSourcePane, legend);
  gtk_widget_class_install_action (widget_class, "source.locate", NULL, on_action);
  gtk_widget_class_install_action (widget_class, "source.edit", NULL, on_action);
  gtk_widget_class_install_action (widget_class, "source.close", NULL, on_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "source.close", NULL);
}

static void
tl_source_pane_init (TlSourcePane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
tl_source_pane_new (TlSelection *selection)
{
  TlSourcePane *self = g_object_new (TL_TYPE_SOURCE_PANE, NULL);

  self->selection = g_object_ref (selection);
  return GTK_WIDGET (self);
}
