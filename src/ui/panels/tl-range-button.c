#include "ui/panels/tl-range-button.h"

#include <glib/gi18n.h>

#include "base/text/tl-units.h"

static gboolean
get_offered_range (TlSelection *selection, TlRange *range)
{
  *range = TL_RANGE_ALL;
  return !tl_range_is_all (tl_selection_get_range (selection))
         || (tl_subject_get_span (tl_selection_get_subject (selection), tl_selection_get_snapshot (selection),
                                  range)
             && range->to > range->from);
}

static void
update (GtkButton *button, TlSelection *selection)
{
  TlRange range = tl_selection_get_range (selection), offered;
  gboolean has_offer = get_offered_range (selection, &offered);
  g_autofree char *duration = tl_range_is_all (range) ? NULL : tl_format_duration (range.to - range.from);
  /* Translators: the length of the range that the panels cover. */
  g_autofree char *widen = duration != NULL ? g_strdup_printf (_ ("Clear the Range of %s"), duration) : NULL;

  gtk_button_set_label (button, widen != NULL ? widen
                                : has_offer   ? _ ("Limit to the Selection")
                                              : _ ("Whole Trace"));
  gtk_widget_set_sensitive (GTK_WIDGET (button), has_offer);
  (widen != NULL ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (GTK_WIDGET (button), "accent");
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
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "has-frame", FALSE, "valign", GTK_ALIGN_CENTER,
                                    "tooltip-text", _ ("The time that the panels cover"), NULL);

  gtk_widget_add_css_class (button, "range-button");
  g_signal_connect_object (button, "clicked", G_CALLBACK (on_clicked), selection, G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (update), button, G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "range-changed", G_CALLBACK (update), button, G_CONNECT_SWAPPED);
  update (GTK_BUTTON (button), selection);
  return button;
}
