#include "ui/details/tl-details-pane.h"

#include <glib/gi18n.h>

#include "base/system/tl-parallel.h"
#include "base/text/tl-names.h"
#include "base/text/tl-text.h"
#include "document/tl-settings.h"
#include "ui/widgets/tl-reference-menu.h"
#include "ui/widgets/tl-widgets.h"

/* A longer value gets the whole width, below its name. */
#define LONGEST_BESIDE_NAME 40
#define LONGEST_TITLE 200
#define LONGEST_TOOLTIP 1000

struct _TlDetailsPane
{
  AdwBin parent_instance;

  TlSelection *selection;
  char *fingerprint; /* of what is shown */
  GtkScrolledWindow *scroller;
};

G_DEFINE_FINAL_TYPE (TlDetailsPane, tl_details_pane, ADW_TYPE_BIN)

static GtkWidget *
make_value (const char *text, const char *style)
{
  GtkWidget *label = tl_label_new (text, style);

  g_object_set (label, "selectable", TRUE, "max-width-chars", 30, "hexpand", TRUE, NULL);
  return label;
}

static gboolean
leads_anywhere (const TlReference *reference)
{
  return reference->kind != TL_REFERS_TO_NOTHING || reference->subject.kind != TL_SUBJECT_NONE;
}

static GtkWidget *
make_field (const TlDetailLine *line, TlSnapshot *snapshot)
{
  GtkWidget *label;

  if (!leads_anywhere (&line->reference))
    return make_value (line->value, NULL);

  label = tl_label_new (line->value, "accent");
  gtk_label_set_max_width_chars (GTK_LABEL (label), 30);
  /* One long word would wrap in the middle, and a link's whole text is a hover away. */
  if (strchr (line->value, ' ') == NULL)
    g_object_set (label, "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "tooltip-text", line->value,
                  NULL);
  return tl_link_new (label, line->value, &line->reference, snapshot);
}

static GtkWidget *
make_frame (const TlDetailLine *line, TlSnapshot *snapshot)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  g_autofree char *name = tl_name_shorten (line->name);
  g_autofree char *whole = tl_text_dup_excerpt (line->name, LONGEST_TOOLTIP);
  g_autofree char *inlined =
      line->frame.is_inlined ? g_strdup_printf (_ ("%s, inlined"), line->value != NULL ? line->value : "?")
                             : NULL;

  gtk_box_append (
      GTK_BOX (box),
      tl_label_new (name, line->frame.is_skipped || line->frame.source == NULL ? "dim-label" : NULL));
  if (inlined != NULL || line->value != NULL)
    gtk_box_append (GTK_BOX (box), tl_label_new (inlined != NULL ? inlined : line->value, "location"));
  if (!g_str_equal (name, line->name))
    gtk_widget_set_tooltip_text (box, whole);

  return leads_anywhere (&line->reference) ? tl_link_new (box, name, &line->reference, snapshot) : box;
}

static void
on_menu_wanted (GtkMenuButton *button, gpointer menu)
{
  gtk_menu_button_set_menu_model (button, menu);
}

static GtkWidget *
make_title (const TlDetails *details, TlSnapshot *snapshot)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  g_autofree char *start = tl_text_dup_excerpt (details->title, LONGEST_TITLE);
  GtkWidget *title = make_value (start, "title-4"), *button;
  g_autofree char *whole = tl_text_dup_excerpt (
      details->reference.name != NULL ? details->reference.name : details->title, LONGEST_TOOLTIP);
  GMenu *menu;

  /* The facts come first, so a long name is cut. */
  g_object_set (title, "ellipsize", PANGO_ELLIPSIZE_END, "lines", 3, "tooltip-text", whole, NULL);
  gtk_box_append (GTK_BOX (box), title);
  if (details->reference.kind == TL_REFERS_TO_NOTHING)
    return box;

  menu = g_menu_new ();
  tl_menu_add_reference (menu, &details->reference, snapshot, TL_MENU_ELSEWHERE);
  button =
      g_object_new (GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic", "has-frame", FALSE, "valign",
                    GTK_ALIGN_START, "tooltip-text", _ ("More Actions"), "name", "details-menu", NULL);
  tl_widget_set_accessible_name (button, _ ("More Actions"));
  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (button), on_menu_wanted, menu, g_object_unref);
  gtk_box_append (GTK_BOX (box), button);
  return box;
}

static void
decode_image (GTask *task, gpointer picture, gpointer bytes, GCancellable *cancellable)
{
  GError *error = NULL;
  GdkTexture *texture = gdk_texture_new_from_bytes (bytes, &error);

  if (texture != NULL)
    g_task_return_pointer (task, texture, g_object_unref);
  else
    g_task_return_error (task, error);
}

static void
on_image_decoded (GObject *unused, GAsyncResult *result, gpointer data)
{
  g_autoptr (AdwBin) slot = data;
  g_autoptr (GdkTexture) texture = g_task_propagate_pointer (G_TASK (result), NULL);

  adw_bin_set_child (slot, texture == NULL ? tl_label_new (_ ("The picture is damaged."), "dim-label")
                                           : g_object_new (GTK_TYPE_PICTURE, "name", "screenshot",
                                                           "paintable", texture, "alternative-text",
                                                           _ ("Screenshot"), "height-request", 160, NULL));
}

static GtkWidget *
make_image (GBytes *image)
{
  GtkWidget *slot = adw_bin_new ();
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_image_decoded, g_object_ref (slot));

  g_task_set_task_data (task, g_bytes_ref (image), (GDestroyNotify) g_bytes_unref);
  tl_task_run_in_pool (task, decode_image);
  return slot;
}

static GtkGrid *
make_grid (void)
{
  return g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 4, "valign", GTK_ALIGN_START,
                       NULL);
}

GtkWidget *
tl_details_grid_new (const TlDetails *details, TlSnapshot *snapshot)
{
  GtkGrid *outer = make_grid (), *grid = outer;
  int y = details->title != NULL ? 2 : 0;

  gtk_widget_add_css_class (GTK_WIDGET (grid), "details");
  if (details->title != NULL)
    {
      gtk_grid_attach (grid, make_title (details, snapshot), 0, 0, 2, 1);
      gtk_grid_attach (grid, tl_label_new (details->subtitle, "subtitle"), 0, 1, 2, 1);
    }

  if (details->image != NULL)
    gtk_grid_attach (grid, make_image (details->image), 0, y++, 2, 1);

  for (guint i = 0; i < details->lines->len; i++, y++)
    {
      const TlDetailLine *line = &g_array_index (details->lines, TlDetailLine, i);

      if (line->kind == TL_LINE_HEADING)
        {
          grid = outer;
          gtk_grid_attach (grid, tl_label_new (line->name, "heading"), 0, y, 2, 1);
        }
      else if (line->kind == TL_LINE_FOLD)
        {
          grid = make_grid ();
          gtk_grid_attach (outer, g_object_new (GTK_TYPE_EXPANDER, "label", line->name, "child", grid, NULL),
                           0, y, 2, 1);
          tl_widget_set_accessible_name (gtk_grid_get_child_at (outer, 0, y), line->name);
        }
      else if (line->kind == TL_LINE_FRAME)
        gtk_grid_attach (grid, make_frame (line, snapshot), 0, y, 2, 1);
      else if (line->name == NULL)
        gtk_grid_attach (grid, make_field (line, snapshot), 0, y, 2, 1);
      else if (strlen (line->value) > LONGEST_BESIDE_NAME)
        {
          gtk_grid_attach (grid, tl_label_new (line->name, "dim-label"), 0, y++, 2, 1);
          gtk_grid_attach (grid, make_field (line, snapshot), 0, y, 2, 1);
        }
      else
        {
          GtkWidget *name = tl_label_new (line->name, "dim-label");

          g_object_set (name, "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars",
                        (int) MIN (g_utf8_strlen (line->name, -1), 13), "max-width-chars", 13, NULL);
          gtk_grid_attach (grid, name, 0, y, 1, 1);
          gtk_grid_attach (grid, make_field (line, snapshot), 1, y, 1, 1);
        }
    }

  return GTK_WIDGET (outer);
}

static char *
dup_fingerprint (const TlDetails *details)
{
  GString *text =
      g_string_append (g_string_new (details->title), details->subtitle != NULL ? details->subtitle : "");

  for (guint i = 0; i < details->lines->len; i++)
    {
      const TlDetailLine *line = &g_array_index (details->lines, TlDetailLine, i);

      g_string_append_printf (text, "\n%s\n%s\n%d", line->name != NULL ? line->name : "",
                              line->value != NULL ? line->value : "", line->frame.is_skipped);
    }
  return g_string_free (text, FALSE);
}

/* Building the widgets again would lose the focus and any selected text, so it waits for a real change. */
static void
rebuild (TlDetailsPane *self)
{
  TlSubject subject = tl_selection_get_subject (self->selection);
  g_auto (GStrv) patterns = tl_settings_dup_frame_filter ();
  g_autoptr (TlFrameFilter) filter = tl_frame_filter_new ((const char *const *) patterns);
  g_autoptr (TlDetails) details =
      tl_details_new (subject, tl_selection_get_snapshot (self->selection), filter);
  g_autofree char *previous = g_steal_pointer (&self->fingerprint);
  const TlTable *row = tl_selection_get_row (self->selection);

  if (row != NULL)
    tl_details_prepend_row (details, subject, row, 0);
  self->fingerprint = dup_fingerprint (details);
  if (g_strcmp0 (previous, self->fingerprint) != 0)
    gtk_scrolled_window_set_child (self->scroller, subject.kind != TL_SUBJECT_NONE ? tl_details_grid_new (
                                                       details, tl_selection_get_snapshot (self->selection))
                                                                                   : NULL);
}

static void
on_subject_changed (TlDetailsPane *self)
{
  rebuild (self);
  gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller), 0);
}

static void
tl_details_pane_finalize (GObject *object)
{
  g_object_unref (TL_DETAILS_PANE (object)->selection);
  g_free (TL_DETAILS_PANE (object)->fingerprint);
  G_OBJECT_CLASS (tl_details_pane_parent_class)->finalize (object);
}

static void
tl_details_pane_class_init (TlDetailsPaneClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_details_pane_finalize;
}

static void
tl_details_pane_init (TlDetailsPane *self)
{
  self->scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                                 "width-request", 280, NULL);
  tl_widget_set_accessible_name (self->scroller, _ ("Details"));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->scroller));
}

GtkWidget *
tl_details_pane_new (TlSelection *selection)
{
  TlDetailsPane *self = g_object_new (TL_TYPE_DETAILS_PANE, "name", "details", NULL);

  self->selection = g_object_ref (selection);
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (on_subject_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_document (selection), "changed", G_CALLBACK (rebuild), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_document (selection), "symbols-changed", G_CALLBACK (rebuild),
                           self, G_CONNECT_SWAPPED);
  rebuild (self);
  return GTK_WIDGET (self);
}
