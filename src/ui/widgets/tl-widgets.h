/* Small things that many widgets are built from. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* A wrapping label of inert text. @style is a CSS class, or NULL. */
GtkWidget *tl_label_new (const char *text, const char *style);

void tl_widget_set_accessible_name (gpointer widget, const char *name);

/* Titles and subtitles of rows are markup. These take text. */
void tl_row_set_text (gpointer row, const char *title, const char *subtitle);

GtkWidget *tl_remove_button_new (const char *action, GVariant *target);

/* Removes all rows but the last @n_kept. */
void tl_list_box_trim (GtkListBox *list, int n_kept);

GtkWidget *tl_icon_button_new (const char *icon, const char *name);
GtkWidget *tl_filter_entry_new (const char *name);

/* One small line below a view, which starts hidden. */
GtkWidget *tl_remark_label_new (void);

/* Spins while the property "busy" of @source is set. */
GtkWidget *tl_busy_spinner_new (gpointer source);

/* Puts @control first in a panel's controls, but after their spinner. */
void tl_controls_add (GtkBox *controls, GtkWidget *control);

/* Two widgets side by side, of which one takes the spare width. */
GtkWidget *tl_split_new (GtkWidget *start, GtkWidget *end, gboolean start_grows);

/* Errors of reports are clauses, which this gives a capital. */
char *tl_sentence_from_error (const GError *error);

/* These show a toast in place of the last one. @button and @action may be NULL, and so may @error. */
void tl_widget_notify (gpointer widget, const char *text, const char *button, const char *action);
void tl_widget_report_saving (gpointer widget, GFile *file, const GError *error);
void tl_widget_copy_text (gpointer widget, const char *text);

/* @keys are alternatives, separated by "|". */
void tl_shortcuts_add (GtkEventController *controller, const char *keys, const char *action);

/* Returns a menu of menus.ui. */
GMenuModel *tl_menu_load (const char *id);

/* Pops up a menu at a point of @widget. Takes @model, which may be NULL for no menu. */
void tl_widget_show_menu (gpointer widget, GMenuModel *model, double x, double y);

/* Shows what @make returns on a secondary click, and for the Menu key. */
void tl_widget_add_context_menu (gpointer widget, GMenuModel *(*make) (gpointer widget));

/* Shows @popover at a point of @widget, and destroys it once it has closed. */
void tl_widget_pop_up (gpointer widget, GtkWidget *popover, double x, double y);
gboolean tl_widget_has_popover (gpointer widget);

/* A widget without a layout manager calls this when it is given a size. */
void tl_widget_place_popover (gpointer widget);

/* The label of a menu item for any text, in which an underscore is no mnemonic. */
char *tl_menu_label_from_text (const char *text);

/* Scrolls the cursor to near the middle, also in a view that has just been made or filled. */
void tl_text_view_reveal_cursor (GtkTextView *view);

G_END_DECLS
