#include "ui/widgets/tl-inner-names.h"

#include <glib/gi18n.h>

#include "ui/widgets/tl-widgets.h"

/* The buttons and the nested lists of a row speak for themselves. */
static GList *
prepend_texts (GList *texts, GtkWidget *parent)
{
  for (GtkWidget *child = gtk_widget_get_last_child (parent); child != NULL;
       child = gtk_widget_get_prev_sibling (child))
    if (GTK_IS_LABEL (child) || GTK_IS_INSCRIPTION (child))
      texts = g_list_prepend (texts, child);
    else if (!GTK_IS_BUTTON (child) && !GTK_IS_POPOVER (child) && !GTK_IS_REVEALER (child))
      texts = prepend_texts (texts, child);
  return texts;
}

/* A relation follows the texts as they change. @owner may be NULL. */
static void
name_after (GtkWidget *widget, GtkWidget *owner, gboolean has_content)
{
  GList *texts = has_content ? prepend_texts (NULL, widget) : NULL;
  g_auto (GValue) value = G_VALUE_INIT;

  if (owner != NULL)
    texts = g_list_prepend (texts, owner);
  if (texts == NULL)
    return;
  /* The value takes the list. */
  g_value_set_pointer (g_value_init (&value, G_TYPE_POINTER), texts);
  gtk_accessible_update_relation_value (
      GTK_ACCESSIBLE (widget), 1, (GtkAccessibleRelation[]){ GTK_ACCESSIBLE_RELATION_LABELLED_BY }, &value);
}

static gboolean
on_mapped (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused)
{
  GtkWidget *widget = g_value_get_object (values), *parent = gtk_widget_get_parent (widget);
  GtkAccessibleRole role = gtk_accessible_get_accessible_role (GTK_ACCESSIBLE (widget));

  if (role == GTK_ACCESSIBLE_ROLE_TAB)
    gtk_accessible_reset_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL);

  if (role == GTK_ACCESSIBLE_ROLE_TAB || role == GTK_ACCESSIBLE_ROLE_ROW
      || role == GTK_ACCESSIBLE_ROLE_LIST_ITEM)
    name_after (widget, NULL, TRUE);
  else if (GTK_IS_BUTTON (widget) && (GTK_IS_MENU_BUTTON (parent) || GTK_IS_DROP_DOWN (parent)))
    name_after (widget, parent, TRUE);
  else if (GTK_IS_LIST_VIEW (widget) && GTK_IS_COLUMN_VIEW (parent))
    name_after (widget, parent, FALSE);
  else if (GTK_IS_MENU_BUTTON (widget) && ADW_IS_SPLIT_BUTTON (parent))
    tl_widget_set_accessible_name (widget, adw_split_button_get_dropdown_tooltip (ADW_SPLIT_BUTTON (parent)));
  else if (GTK_IS_MENU_BUTTON (widget) && gtk_widget_get_has_tooltip (widget))
    tl_widget_set_accessible_name (widget, gtk_widget_get_tooltip_text (widget));
  else if (GTK_IS_PANED (widget))
    tl_widget_set_accessible_name (widget, _ ("Panes"));
  else if (GTK_IS_BUTTON (widget) && gtk_widget_has_css_class (widget, "close"))
    tl_widget_set_accessible_name (widget, _ ("Close"));
  return TRUE;
}

void
tl_inner_names_install (void)
{
  g_type_class_unref (g_type_class_ref (GTK_TYPE_WIDGET));
  g_signal_add_emission_hook (g_signal_lookup ("map", GTK_TYPE_WIDGET), 0, on_mapped, NULL, NULL);
}
