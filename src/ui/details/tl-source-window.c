#include "ui/details/tl-source-window.h"

#include <glib/gi18n.h>
#include <gtksourceview/gtksource.h>

#include "base/text/tl-text.h"
#include "document/tl-source-file.h"
#include "model/tl-samples.h"
#include "ui/details/tl-sample-gutter.h"

typedef struct
{
  AdwBin *slot;
  TlSelection *selection;
  char *recorded;
  guint line;
} Request;

static gboolean
scroll_to_cursor (gpointer view)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (view);
  GtkTextIter cursor;
  int y;

  gtk_text_buffer_get_iter_at_mark (buffer, &cursor, gtk_text_buffer_get_insert (buffer));
  gtk_text_view_get_line_yrange (view, &cursor, &y, NULL);
  gtk_adjustment_set_value (scroll, y - gtk_adjustment_get_page_size (scroll) * 0.4);
  return G_SOURCE_REMOVE;
}

/* A view measures its lines when idle, once it has a size. Only after that can it scroll to one. */
static gboolean
wait_for_size (GtkWidget *view, GdkFrameClock *clock, gpointer unused)
{
  if (gtk_widget_get_height (view) == 0)
    return G_SOURCE_CONTINUE;
  g_idle_add_full (G_PRIORITY_LOW, scroll_to_cursor, g_object_ref (view), g_object_unref);
  return G_SOURCE_REMOVE;
}

static GtkWidget *
make_view (const Request *request, const char *text)
{
  g_autoptr (GtkSourceBuffer) buffer = gtk_source_buffer_new (NULL);
  GtkWidget *view = g_object_new (GTK_SOURCE_TYPE_VIEW, "buffer", buffer, "editable", FALSE, "monospace",
                                  TRUE, "show-line-numbers", TRUE, "highlight-current-line", TRUE, NULL);
  gboolean is_dark = adw_style_manager_get_dark (adw_style_manager_get_default ());
  GtkWidget *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, NULL);
  GtkTextIter line;

  gtk_source_buffer_set_language (
      buffer, gtk_source_language_manager_guess_language (gtk_source_language_manager_get_default (),
                                                          request->recorded, NULL));
  gtk_source_buffer_set_style_scheme (
      buffer, gtk_source_style_scheme_manager_get_scheme (gtk_source_style_scheme_manager_get_default (),
                                                          is_dark ? "Adwaita-dark" : "Adwaita"));
  gtk_text_buffer_set_text (GTK_TEXT_BUFFER (buffer), text, -1);
  gtk_text_buffer_get_iter_at_line (GTK_TEXT_BUFFER (buffer), &line,
                                    (int) CLAMP (request->line, 1, G_MAXINT) - 1);
  gtk_text_buffer_place_cursor (GTK_TEXT_BUFFER (buffer), &line);
  if (tl_snapshot_has_samples (tl_selection_get_snapshot (request->selection)))
    tl_sample_gutter_attach (GTK_SOURCE_VIEW (view), request->selection, request->recorded);
  gtk_widget_add_tick_callback (view, wait_for_size, NULL, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (view), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Source"), -1);
  return scroller;
}

static void
add_warning (AdwBin *slot, TlSourceState state)
{
  GtkWidget *box = gtk_widget_get_parent (GTK_WIDGET (slot));
  GtkWidget *label = g_object_new (
      GTK_TYPE_LABEL, "wrap", TRUE, "xalign", 0.0, "label",
      state == TL_SOURCE_DIFFERS
          ? _ ("This file has changed since the program was built, so lines and samples may not match.")
          : _ ("This file is newer than the program. If it was edited, lines and samples may not match."),
      NULL);

  gtk_widget_add_css_class (label, "source-warning");
  gtk_box_insert_child_after (GTK_BOX (box), label, gtk_widget_get_prev_sibling (GTK_WIDGET (slot)));
}

static void
on_read (GObject *unused, GAsyncResult *result, gpointer data)
{
  g_autofree Request *request = data;
  g_autoptr (AdwBin) slot = request->slot;
  g_autoptr (TlSelection) selection = request->selection;
  g_autofree char *recorded = request->recorded;
  g_autoptr (GError) error = NULL;
  TlSourceState state;
  g_autofree char *text = tl_source_file_read_finish (result, &state, &error);
  g_autofree char *markup = text == NULL ? g_markup_escape_text (error->message, -1) : NULL;

  /* The window may have been closed meanwhile. */
  if (state != TL_SOURCE_SEEMS_CURRENT && gtk_widget_get_parent (GTK_WIDGET (slot)) != NULL)
    add_warning (slot, state);
  adw_bin_set_child (
      slot, text != NULL ? make_view (request, text)
                         : g_object_new (ADW_TYPE_STATUS_PAGE, "icon-name", "dialog-question-symbolic",
                                         "title", _ ("No Source to Show"), "description", markup, NULL));
}

void
tl_source_window_show (GtkWindow *parent, TlSelection *selection, const char *recorded, guint line)
{
  g_autofree char *name = tl_text_dup_printable (tl_text_get_basename (recorded));
  g_autofree char *title = g_strdup_printf ("%s:%u", name, line);
  Request request = { g_object_ref_sink (g_object_new (ADW_TYPE_BIN, "vexpand", TRUE, NULL)),
                      g_object_ref (selection), g_strdup (recorded), line };
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkEventController *keys = gtk_shortcut_controller_new ();
  GtkWindow *window =
      g_object_new (ADW_TYPE_WINDOW, "title", title, "transient-for", parent, "destroy-with-parent", TRUE,
                    "default-width", 860, "default-height", 600, "content", box, NULL);

  gtk_source_init ();
  gtk_box_append (GTK_BOX (box), adw_header_bar_new ());
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (request.slot));
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_shortcut_trigger_parse_string ("Escape|<Control>w"),
                        gtk_named_action_new ("window.close")));
  gtk_widget_add_controller (GTK_WIDGET (window), keys);
  tl_source_file_read_async (recorded, tl_selection_get_snapshot (selection), on_read,
                             g_memdup2 (&request, sizeof request));
  gtk_window_present (window);
}
