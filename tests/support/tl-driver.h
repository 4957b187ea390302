/* Drives a window of this process with real input, through xdotool. */

#pragma once

#include "ui/app/tl-window.h"
#include "ui/timeline/tl-timeline.h"

#define WAIT_UNTIL(condition)                                                                                \
  for (gint64 deadline = g_get_monotonic_time () + (gint64) 8 * G_USEC_PER_SEC; !(condition);                \
       tl_driver_iterate ())                                                                                 \
  g_assert_cmpint (g_get_monotonic_time (), <, deadline)

void tl_driver_iterate (void);

/* Lets the window handle what has happened, and lay itself out. */
void tl_driver_settle (void);

/* Finds a widget in view by its name or its type's, or a label or cell by part of its text. */
gpointer tl_driver_find (gpointer widget, const char *text);

/* Waits until tl_driver_find() finds it. A widget is in view only once the window has been laid out. */
gpointer tl_driver_await (gpointer parent, const char *text);

/* Whether the part of the window that tl_driver_find() finds has @text. */
gboolean tl_driver_shows (TlWindow *window, const char *part, const char *text);

/* Returns once the trace and its symbols are loaded. It first forgets all saved sessions. */
TlWindow *tl_driver_open (GApplication *application, const char *folder, const char *name);

/* The same, with the saved sessions. */
TlWindow *tl_driver_reopen (GApplication *application, const char *folder, const char *name);
void tl_driver_forget_sessions (void);

TlWindow *tl_driver_open_demo (GApplication *application);

/* @name is below ../shared/traces. If that is missing, it skips the test and returns NULL. */
TlWindow *tl_driver_open_shared (GApplication *application, const char *name);

/* Waits for the timeline. */
const TlScene *tl_driver_get_scene (TlWindow *window);
void tl_driver_point_at_slice (TlWindow *window, TlSubject subject);

/* Drags along the ruler, @miss pixels to the right of each time. */
void tl_driver_drag_range (TlWindow *window, TlTime from, TlTime to, int miss);

/* Selects and fits the demo's blocking load and the nine frames before it. The demo keeps real time, so in a
 * view of all of it the deepest slices may be too narrow for a lane. */
void tl_driver_zoom_to_demo_hitch (TlWindow *window);

/* Clicks the tab with this title. */
void tl_driver_show_tab (TlWindow *window, const char *title);

/* Activates an item of the menu or the drop-down that is open. */
void tl_driver_choose (gpointer parent, const char *label);

/* Runs xdotool with these arguments. */
void tl_driver_send (const char *format, ...) G_GNUC_PRINTF (1, 2);

void tl_driver_point_at (gpointer widget, double x, double y);
void tl_driver_click (gpointer widget, double x, double y);

/* Waits for a label or a cell, and clicks it. */
void tl_driver_click_text (gpointer parent, const char *text);

/* Waits until a window with this title is on the screen. */
GtkWindow *tl_driver_await_window (const char *title);
