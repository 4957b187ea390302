#include "ui/panels/tl-filter-bar.h"

#include <glib/gi18n.h>

#include "base/text/tl-names.h"
#include "base/text/tl-text.h"

#include "ui/widgets/tl-widgets.h"

#define LONGEST_VALUE 60

/* The range and the threads are no options of the selection, but these stand for them. */
#define RANGE TL_OPTION_FROM
#define THREADS TL_OPTION_THREAD

static void
on_clicked (GtkWidget *button, TlSelection *selection)
{
  TlOption option = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (button), "option"));

  if (option == RANGE)
    tl_selection_set_range (selection, TL_RANGE_ALL);
  else if (option == THREADS)
    tl_selection_set_threads (selection, NULL);
  else
    tl_selection_set_option (selection, option, NULL);
}

static void
add_filter (GtkBox *self, TlSelection *selection, TlOption option, const char *title, const char *value)
{
  g_autofree char *brief = option == TL_OPTION_PATH ? tl_path_shorten (value) : tl_name_shorten (value);
  g_autofree char *excerpt = tl_text_dup_excerpt (brief, LONGEST_VALUE);
  g_autofree char *text = g_strdup_printf (_ ("%s: %s"), title, excerpt);
  GtkBox *content = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "child", content, "tooltip-text", _ ("Remove this filter"), NULL);

  gtk_box_append (content,
                  g_object_new (GTK_TYPE_LABEL, "label", text, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL));
  gtk_box_append (content, g_object_new (GTK_TYPE_IMAGE, "icon-name", "window-close-symbolic",
                                         "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  tl_widget_set_accessible_name (button, text);
  g_object_set_data (G_OBJECT (button), "option", GUINT_TO_POINTER (option));
  g_signal_connect_object (button, "clicked", G_CALLBACK (on_clicked), selection, 0);
  gtk_box_append (self, button);
}

static char *
describe_threads (const GArray *threads, const TlSnapshot *snapshot)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < threads->len && text->len <= LONGEST_VALUE; i++)
    g_string_append (g_string_append (text, i > 0 ? ", " : ""),
                     tl_snapshot_get_thread (snapshot, g_array_index (threads, guint32, i))->name);

  return g_string_free (text, FALSE);
}

static void
update (GtkBox *self, TlSelection *selection)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (selection);
  const TlQuery *options = tl_selection_get_options (selection);
  TlRange range = tl_selection_get_range (selection);
  g_autofree char *time = !tl_range_is_all (range) ? tl_selection_describe_range (selection, range) : NULL;
  g_autofree char *threads = options->threads != NULL ? describe_threads (options->threads, snapshot) : NULL;

  while (gtk_widget_get_first_child (GTK_WIDGET (self)) != NULL)
    gtk_box_remove (self, gtk_widget_get_first_child (GTK_WIDGET (self)));

  if (time != NULL)
    add_filter (self, selection, RANGE, _ ("Range"), time);
  if (threads != NULL)
    add_filter (self, selection, THREADS, options->threads->len == 1 ? _ ("Thread") : _ ("Threads"), threads);
  for (TlOption option = 0; option < TL_N_OPTIONS; option++)
    if (TL_OPTION_BIT (option) & TL_FILTER_OPTIONS && tl_query_has (options, option))
      add_filter (self, selection, option, tl_filter_get_title (option), tl_query_get (options, option));

  gtk_widget_set_visible (GTK_WIDGET (self), gtk_widget_get_first_child (GTK_WIDGET (self)) != NULL);
}

GtkWidget *
tl_filter_bar_new (TlSelection *selection)
{
  GtkWidget *self = g_object_new (GTK_TYPE_BOX, "spacing", 6, "name", "filters", "css-classes",
                                  (const char *[]){ "filter-bar", NULL }, NULL);

  g_signal_connect_object (selection, "range-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "options-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (GTK_BOX (self), selection);
  return self;
}
