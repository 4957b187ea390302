#include "ui/widgets/tl-widgets.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"

/* Pango takes seconds over a paragraph of megabytes. */
#define LONGEST_TEXT 1500
#define LONGEST_NARROW_TEXT 150
#define LONG_TEXT_WIDTH 24
#define LONGEST_IN_MENU 48

/* How far inside a widget the keyboard opens its menu. */
#define MENU_INSET 24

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
  /* GTK would find the least width by wrapping after each character, which takes quadratic time. */
  if (strlen (shown) > LONGEST_NARROW_TEXT)
    gtk_label_set_width_chars (GTK_LABEL (label), LONG_TEXT_WIDTH);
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

char *
tl_sentence_from_error (const GError *error)
{
  g_autofree char *first = g_utf8_strup (error->message, g_utf8_next_char (error->message) - error->message);

  return g_strconcat (first, g_utf8_next_char (error->message), NULL);
}

static void
on_dismissed (GObject *toast)
{
  g_object_set_data (toast, "dismissed", toast);
}

static gboolean
release_in_idle (gpointer unused)
{
  return G_SOURCE_REMOVE;
}

/* libadwaita frees a toast that is fading out as soon as it is unmapped, which GTK does in the middle of a
 * loop over the overlay's children. */
static void
hold_toasts (GtkWidget *overlay)
{
  for (GtkWidget *child = gtk_widget_get_first_child (overlay); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (child != adw_toast_overlay_get_child (ADW_TOAST_OVERLAY (overlay)))
      g_idle_add_full (G_PRIORITY_DEFAULT, release_in_idle, g_object_ref (child), g_object_unref);
}

void
tl_widget_notify (gpointer widget, const char *text, const char *button, const char *action)
{
  GtkWidget *overlay = gtk_widget_get_ancestor (widget, ADW_TYPE_TOAST_OVERLAY);
  g_autofree char *markup = g_markup_escape_text (text, -1);
  g_autoptr (AdwToast) previous =
      overlay != NULL ? g_object_steal_data (G_OBJECT (overlay), "tl-toast") : NULL;
  AdwToast *toast;

  if (overlay == NULL)
    return;
  if (previous == NULL)
    g_signal_connect (overlay, "unrealize", G_CALLBACK (hold_toasts), NULL);
  else if (g_object_get_data (G_OBJECT (previous), "dismissed") == NULL)
    adw_toast_dismiss (previous);

  toast = g_object_new (ADW_TYPE_TOAST, "title", markup, "button-label", button, "action-name", action, NULL);
  g_signal_connect (toast, "dismissed", G_CALLBACK (on_dismissed), NULL);
  g_object_set_data_full (G_OBJECT (overlay), "tl-toast", g_object_ref (toast), g_object_unref);
  adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (overlay), toast);
}

void
tl_widget_report_saving (gpointer widget, GFile *file, const GError *error)
{
  g_autofree char *name = g_file_get_basename (file);
  g_autofree char *shown = g_filename_display_name (name);
  g_autofree char *text = error != NULL ? g_strdup_printf (_ ("Cannot save “%s”: %s"), shown, error->message)
                                        : g_strdup_printf (_ ("Saved “%s”"), shown);

  tl_widget_notify (widget, text, NULL, NULL);
}

void
tl_widget_copy_text (gpointer widget, const char *text)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
  tl_widget_notify (widget, _ ("Copied to the clipboard"), NULL, NULL);
}

void
tl_shortcuts_add (GtkEventController *controller, const char *keys, const char *action)
{
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (controller),
      gtk_shortcut_new (gtk_shortcut_trigger_parse_string (keys), gtk_named_action_new (action)));
}

GMenuModel *
tl_menu_load (const char *id)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource ("/io/github/tracelathe/Tracelathe/menus.ui");

  return G_MENU_MODEL (g_object_ref (gtk_builder_get_object (builder, id)));
}

static gboolean
remove_popover (gpointer popover)
{
  if (gtk_widget_get_parent (popover) != NULL)
    gtk_widget_unparent (popover);

  return G_SOURCE_REMOVE;
}

/* A menu closes before it activates its item, which needs the parent's actions. */
static void
on_popover_closed (GtkWidget *popover)
{
  g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, remove_popover, g_object_ref (popover), g_object_unref);
}

void
tl_widget_pop_up (gpointer widget, GtkWidget *popover, double x, double y)
{
  gtk_widget_set_parent (popover, widget);
  gtk_popover_set_pointing_to (GTK_POPOVER (popover), &(GdkRectangle){ (int) x, (int) y, 1, 1 });
  g_signal_connect (popover, "closed", G_CALLBACK (on_popover_closed), NULL);
  g_signal_connect_object (widget, "unrealize", G_CALLBACK (remove_popover), popover, G_CONNECT_SWAPPED);
  gtk_popover_popup (GTK_POPOVER (popover));
}

gboolean
tl_widget_has_popover (gpointer widget)
{
  return GTK_IS_POPOVER (gtk_widget_get_last_child (widget));
}

void
tl_widget_place_popover (gpointer widget)
{
  if (tl_widget_has_popover (widget))
    gtk_popover_present (GTK_POPOVER (gtk_widget_get_last_child (widget)));
}

char *
tl_menu_label_from_text (const char *text)
{
  g_autofree char *excerpt = tl_text_dup_excerpt (text, LONGEST_IN_MENU);
  GString *label = g_string_new (excerpt);

  g_string_replace (label, "_", "__", 0);
  return g_string_free (label, FALSE);
}

void
tl_widget_show_menu (gpointer widget, GMenuModel *model, double x, double y)
{
  g_autoptr (GMenuModel) owned = model;
  GtkWidget *menu;

  if (model == NULL)
    return;

  menu = gtk_popover_menu_new_from_model (model);
  g_object_set (menu, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
  tl_widget_pop_up (widget, menu, x, y);
}

static void
on_secondary_click (GtkGesture *click, int n_presses, double x, double y, GMenuModel *(*make) (gpointer))
{
  GtkWidget *widget = gtk_event_controller_get_widget (GTK_EVENT_CONTROLLER (click));

  gtk_gesture_set_state (click, GTK_EVENT_SEQUENCE_CLAIMED);
  tl_widget_show_menu (widget, make (widget), x, y);
}

static gboolean
on_menu_key (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  GMenuModel *(*make) (gpointer) = data;

  tl_widget_show_menu (widget, make (widget), MENU_INSET,
                       MIN (gtk_widget_get_height (widget), 2 * MENU_INSET));
  return TRUE;
}

void
tl_widget_add_context_menu (gpointer widget, GMenuModel *(*make) (gpointer widget))
{
  GtkEventController *keys = gtk_shortcut_controller_new ();
  GtkGesture *click = gtk_gesture_click_new ();

  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys), gtk_shortcut_new (gtk_shortcut_trigger_parse_string ("Menu|<Shift>F10"),
                                                        gtk_callback_action_new (on_menu_key, make, NULL)));
  gtk_widget_add_controller (widget, keys);
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), GDK_BUTTON_SECONDARY);
  g_signal_connect (click, "pressed", G_CALLBACK (on_secondary_click), make);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (click));
}

GtkWidget *
tl_filter_entry_new (const char *name)
{
  GtkWidget *entry = g_object_new (GTK_TYPE_SEARCH_ENTRY, "placeholder-text", name, "width-chars", 6,
                                   "max-width-chars", 16, NULL);

  tl_widget_set_accessible_name (entry, name);
  return entry;
}

GtkWidget *
tl_remark_label_new (void)
{
  return g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, "visible", FALSE,
                       "css-classes", (const char *[]){ "location", "remark", NULL }, NULL);
}

GtkWidget *
tl_busy_spinner_new (gpointer source)
{
  GtkWidget *spinner = gtk_spinner_new ();

  tl_widget_set_accessible_name (spinner, _ ("Working"));
  g_object_bind_property (source, "busy", spinner, "spinning", G_BINDING_SYNC_CREATE);
  return spinner;
}

void
tl_controls_add (GtkBox *controls, GtkWidget *control)
{
  gtk_box_insert_child_after (controls, control, gtk_widget_get_first_child (GTK_WIDGET (controls)));
}

GtkWidget *
tl_split_new (GtkWidget *start, GtkWidget *end, gboolean start_grows)
{
  return g_object_new (GTK_TYPE_PANED, "start-child", start, "end-child", end, "resize-start-child",
                       start_grows, "resize-end-child", !start_grows, "shrink-start-child", FALSE,
                       "shrink-end-child", FALSE, "wide-handle", TRUE, NULL);
}

GtkWidget *
tl_icon_button_new (const char *icon, const char *name)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name, "has-frame",
                                    FALSE, "valign", GTK_ALIGN_CENTER, NULL);

  tl_widget_set_accessible_name (button, name);
  return button;
}

GtkWidget *
tl_remove_button_new (const char *action, GVariant *target)
{
  GtkWidget *button = tl_icon_button_new ("list-remove-symbolic", _ ("Remove"));

  g_object_set (button, "action-target", target, "action-name", action, NULL);
  return button;
}

void
tl_list_box_trim (GtkListBox *list, int n_kept)
{
  while (gtk_list_box_get_row_at_index (list, n_kept) != NULL)
    gtk_list_box_remove (list, GTK_WIDGET (gtk_list_box_get_row_at_index (list, 0)));
}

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

void
tl_text_view_reveal_cursor (GtkTextView *view)
{
  gtk_widget_add_tick_callback (GTK_WIDGET (view), wait_for_size, NULL, NULL);
}
