#include "ui/panels/tl-thread-button.h"

#include <glib/gi18n.h>

#include "base/text/tl-pattern.h"
#include "base/text/tl-text.h"
#include "ui/widgets/tl-widgets.h"

#define LONGEST_NAME 48

/* The filter reaches the others. */
#define MAX_LISTED 200

typedef struct
{
  TlSelection *selection;
  GtkMenuButton *button;
  GtkEditable *filter;
  GtkListBox *list;
} Chooser;

static int
find_chosen (const GArray *chosen, guint32 thread)
{
  for (guint i = 0; chosen != NULL && i < chosen->len; i++)
    if (g_array_index (chosen, guint32, i) == thread)
      return (int) i;
  return -1;
}

static void
on_toggled (GtkCheckButton *check, TlSelection *selection)
{
  GArray *before = tl_selection_get_options (selection)->threads;
  g_autoptr (GArray) chosen =
      before != NULL ? g_array_copy (before) : g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 thread = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (check), "thread"));
  int position = find_chosen (chosen, thread);

  if (position >= 0)
    g_array_remove_index (chosen, position);
  else
    g_array_append_val (chosen, thread);
  tl_selection_set_threads (selection, chosen->len > 0 ? chosen : NULL);
}

static void
list_threads (Chooser *self)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (self->selection);
  const char *filter = gtk_editable_get_text (self->filter);
  g_autoptr (GPatternSpec) pattern = tl_pattern_new (*filter != '\0' ? filter : NULL);

  tl_list_box_trim (self->list, 0);
  for (guint32 i = 0, n_listed = 0; i < snapshot->threads.len && n_listed < MAX_LISTED; i++)
    {
      const TlThread *thread = tl_snapshot_get_thread (snapshot, i);
      g_autofree char *name = tl_text_dup_excerpt (thread->name, LONGEST_NAME);
      g_autofree char *label = g_strdup_printf ("%s (%" G_GUINT64_FORMAT ")", name, thread->id);
      GtkWidget *check;

      if (!tl_pattern_match (pattern, thread->name) && strstr (label, filter) == NULL)
        continue;
      check = g_object_new (GTK_TYPE_CHECK_BUTTON, "label", label, "active",
                            find_chosen (tl_selection_get_options (self->selection)->threads, i) >= 0, NULL);
      g_object_set_data (G_OBJECT (check), "thread", GUINT_TO_POINTER (i));
      g_signal_connect_object (check, "toggled", G_CALLBACK (on_toggled), self->selection, 0);
      gtk_list_box_append (self->list, g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", check, "focusable",
                                                     FALSE, "activatable", FALSE, NULL));
      n_listed++;
    }
}

static void
on_clear (Chooser *self)
{
  tl_selection_set_threads (self->selection, NULL);
  gtk_menu_button_popdown (self->button);
}

GtkWidget *
tl_thread_button_new (TlSelection *selection)
{
  Chooser *self = g_new (Chooser, 1);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 6));
  GtkWidget *popover = g_object_new (GTK_TYPE_POPOVER, "child", box, NULL);
  GtkWidget *clear = gtk_button_new_with_mnemonic (_ ("Use _All Threads"));

  *self = (Chooser){ selection,
                     g_object_new (GTK_TYPE_MENU_BUTTON, "popover", popover, "has-frame", FALSE, "valign",
                                   GTK_ALIGN_CENTER, "label", _ ("Threads"), "direction", GTK_ARROW_UP,
                                   "tooltip-text", _ ("The threads that the panels cover"), NULL),
                     GTK_EDITABLE (tl_filter_entry_new (_ ("Filter Threads"))),
                     g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL) };
  g_object_set_data_full (G_OBJECT (self->button), "chooser", self, g_free);
  tl_widget_set_accessible_name (self->list, _ ("Threads"));
  gtk_widget_add_css_class (GTK_WIDGET (self->button), "thread-button");
  gtk_box_append (box, GTK_WIDGET (self->filter));
  gtk_box_append (box, g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->list, "hscrollbar-policy",
                                     GTK_POLICY_NEVER, "propagate-natural-height", TRUE, "max-content-height",
                                     320, NULL));
  gtk_box_append (box, clear);

  g_signal_connect_swapped (popover, "show", G_CALLBACK (list_threads), self);
  g_signal_connect_swapped (self->filter, "search-changed", G_CALLBACK (list_threads), self);
  g_signal_connect_swapped (self->filter, "stop-search", G_CALLBACK (gtk_popover_popdown), popover);
  g_signal_connect_swapped (clear, "clicked", G_CALLBACK (on_clear), self);

  return GTK_WIDGET (self->button);
}
