#include "ui/panels/tl-range-button.h"

#include <glib/gi18n.h>

static gboolean
get_offered_range (TlSelection *selection, TlRange *range)
{
  return tl_subject_get_span (tl_selection_get_subject (selection), tl_selection_get_snapshot (selection),
                              range)
         && range->to > range->from;
}

static void
update (GtkWidget *button, TlSelection *selection)
{
  gtk_widget_set_sensitive (button, get_offered_range (selection, &(TlRange){ 0 }));
}

static void
on_clicked (TlSelection *selection)
{
  TlRange range;

  if (get_offered_range (selection, &range))
    tl_selection_set_range (selection, range);
}

GtkWidget *
tl_range_button_new (TlSelection *selection)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, "label",
                                    _ ("Limit to the Selection"), "tooltip-text",
                                    _ ("Let the panels cover only the time of what is selected"), NULL);

  gtk_widget_add_css_class (button, "range-button");
  g_signal_connect_object (button, "clicked", G_CALLBACK (on_clicked), selection, G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (update), button, G_CONNECT_SWAPPED);

  update (button, selection);
  return button;
}
