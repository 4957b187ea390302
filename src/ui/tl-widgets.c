#include "ui/tl-widgets.h"

#include <glib/gi18n.h>

#include "base/tl-text.h"

/* Pango takes seconds over a paragraph of megabytes. */
#define LONGEST_TEXT 4096

GtkWidget *
tl_label_new (const char *text, const char *style)
{
  g_autofree char *shown = tl_text_dup_excerpt (text, LONGEST_TEXT);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", shown, "xalign", 0.0, "yalign", 0.0, "wrap", TRUE,
                                   "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  /* A hyphen in a broken path or name would read as part of it. */
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  gtk_label_set_attributes (GTK_LABEL (label), attributes);
  if (style != NULL)
    gtk_widget_add_css_class (label, style);
  return label;
}

void
tl_widget_set_accessible_name (gpointer widget, const char *name)
{
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

void
tl_row_set_text (gpointer row, const char *title, const char *subtitle)
{
  const char *const properties[] = { "title", "subtitle" };
  const char *const texts[] = { title, subtitle };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autofree char *shown = tl_text_dup_excerpt (texts[i], LONGEST_TEXT);
      g_autofree char *markup = g_markup_escape_text (shown, -1);

      g_object_set (row, properties[i], markup, NULL);
    }
}

GdkRGBA
tl_widget_get_foreground (GtkWidget *widget)
{
  GdkRGBA color;

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &color);
  return color;
}

static void
on_chooser_response (GtkNativeDialog *dialog, int response, gpointer owner)
{
  g_autoptr (GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (GTK_FILE_CHOOSER (dialog)) : NULL;
  TlChosenFunc chosen = g_object_get_data (G_OBJECT (dialog), "chosen");

  if (file != NULL)
    chosen (owner, file);
}

void
tl_choose_file (gpointer owner, const char *title, GtkFileChooserAction action, GtkFileFilter *filter,
                TlChosenFunc chosen)
{
  GtkFileChooserNative *dialog =
      gtk_file_chooser_native_new (title, GTK_WINDOW (gtk_widget_get_root (owner)), action, NULL, NULL);

  if (filter != NULL)
    {
      g_autoptr (GtkFileFilter) everything = gtk_file_filter_new ();

      gtk_file_filter_set_name (everything, _ ("All Files"));
      gtk_file_filter_add_pattern (everything, "*");
      gtk_file_chooser_add_filter (GTK_FILE_CHOOSER (dialog), filter);
      gtk_file_chooser_add_filter (GTK_FILE_CHOOSER (dialog), everything);
    }

  g_object_set_data (G_OBJECT (dialog), "chosen", chosen);
  g_object_set_data_full (owner, "tl-chooser", dialog, g_object_unref);
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_chooser_response), owner, 0);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (dialog), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (dialog));
}

GtkWidget *
tl_remove_button_new (const char *action, GVariant *target)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "list-remove-symbolic", "tooltip-text",
                                    _ ("Remove"), "has-frame", FALSE, "valign", GTK_ALIGN_CENTER,
                                    "action-target", target, "action-name", action, NULL);

  tl_widget_set_accessible_name (button, _ ("Remove"));
  return button;
}

void
tl_list_box_trim (GtkListBox *list, int n_kept)
{
  while (gtk_list_box_get_row_at_index (list, n_kept) != NULL)
    gtk_list_box_remove (list, GTK_WIDGET (gtk_list_box_get_row_at_index (list, 0)));
}
