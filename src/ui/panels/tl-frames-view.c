/* The frames, and beside them why the selected one, or else the worst, took as long as it did. */

#include <glib/gi18n.h>

#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

#define ROWS_IN_FINDING 5

enum
{
  NAME,
  THREAD,
  EXCESS,
  SELF,
  USUAL
};

static void
on_subject_changed (TlLiveReport *excess)
{
  TlSelection *selection = tl_live_report_get_selection (excess);
  const TlSnapshot *snapshot = tl_selection_get_snapshot (selection);
  TlSubject subject = tl_selection_get_subject (selection);
  g_autoptr (TlQuery) query = tl_query_new ();
  TlFrameKind kind;

  if (!tl_subject_is_frame (subject, snapshot, &kind))
    return;

  tl_query_add_value (query, kind == TL_FRAME_GAME ? TL_OPTION_FRAME : TL_OPTION_RENDERING_FRAME,
                      &(TlOptionValue){ .number = tl_subject_get_item (subject, snapshot) });
  tl_live_report_copy_options (excess, query, TL_TAKES (FRAME) | TL_TAKES (RENDERING_FRAME));
}

static const char *
get_caption (TlLiveReport *excess)
{
  return tl_live_report_get_table (excess) != NULL ? tl_live_report_get_table (excess)->caption : NULL;
}

static void
update_caption (GtkLabel *label, TlLiveReport *excess)
{
  gtk_label_set_text (label, get_caption (excess) != NULL ? get_caption (excess) : "");
}

static void
update_button (GtkWidget *button, TlLiveReport *excess)
{
  gtk_widget_set_sensitive (button, get_caption (excess) != NULL);
}

static void
on_copy (GtkWidget *button, TlLiveReport *excess)
{
  const TlTable *table = tl_live_report_get_table (excess);
  g_autofree char *trace =
      tl_document_dup_name (tl_selection_get_document (tl_live_report_get_selection (excess)));
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "%s\n%s.\n", trace, table->caption);
  for (guint32 i = 0; i < MIN (tl_table_get_n_rows (table), ROWS_IN_FINDING); i++)
    {
      g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);

      for (guint column = NAME; column <= USUAL; column++)
        g_ptr_array_add (cells, tl_table_dup_text (table, i, column));
      /* Translators: a rank, a timer, its thread, the time too much, its time in this frame, and its usual
       * time. */
      g_string_append_printf (text, _ ("%u. %s on %s: %s more than usual (%s instead of %s)\n"), i + 1,
                              (char *) cells->pdata[NAME], (char *) cells->pdata[THREAD],
                              (char *) cells->pdata[EXCESS], (char *) cells->pdata[SELF],
                              (char *) cells->pdata[USUAL]);
    }
  tl_widget_copy_text (button, text->str);
}

GtkWidget *
tl_frames_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  GtkWidget *frames = tl_table_view_new (selection, report, NULL);
  GtkWidget *ranking = tl_table_view_new (selection, "frame-excess", controls);
  TlLiveReport *excess = tl_table_view_get_live_report (ranking);
  GtkWidget *caption =
      g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", 22, NULL);
  GtkWidget *copy = gtk_button_new_with_mnemonic (_ ("_Copy Finding"));

  gtk_widget_add_css_class (caption, "heading");
  gtk_widget_set_sensitive (copy, FALSE);
  tl_controls_add (controls, copy);
  tl_controls_add (controls, caption);
  g_signal_connect_object (excess, "changed", G_CALLBACK (update_caption), caption, G_CONNECT_SWAPPED);
  g_signal_connect_object (excess, "changed", G_CALLBACK (update_button), copy, G_CONNECT_SWAPPED);
  g_signal_connect_object (copy, "clicked", G_CALLBACK (on_copy), excess, 0);
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (on_subject_changed), excess,
                           G_CONNECT_SWAPPED);
  on_subject_changed (excess);

  gtk_widget_set_size_request (frames, 470, -1);
  return tl_split_new (frames, ranking, FALSE);
}
