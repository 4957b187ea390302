/* One window per trace. */

#pragma once

#include <adwaita.h>

#include "document/tl-recorder.h"
#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

#define TL_TYPE_WINDOW (tl_window_get_type ())
G_DECLARE_FINAL_TYPE (TlWindow, tl_window, TL, WINDOW, AdwApplicationWindow)

TlWindow *tl_window_new (GtkApplication *application);

/* Each presents the window, which must have no trace. */
void tl_window_open (TlWindow *self, GFile *file);
void tl_window_show_welcome (TlWindow *self, GtkWidget *welcome);

/* Reads the trace again with these TlAddedInputs. The window keeps what it shows if one cannot be read. */
void tl_window_set_added_inputs (TlWindow *self, const GArray *inputs);

/* NULL while the window has no trace. */
TlDocument *tl_window_get_document (TlWindow *self);

/* Whether it has no trace, and waits for none. */
gboolean tl_window_is_empty (TlWindow *self);

/* Runs @recorder, and shows its file as that grows. A window that is not empty leaves that to a new one. */
void tl_window_record (TlWindow *self, TlRecorder *recorder);

/* The window must have a trace, which may still be opening. */
void tl_window_compare (TlWindow *self, GFile *base);

/* The file that it compares with, or NULL. */
GFile *tl_window_get_base_file (TlWindow *self);

G_END_DECLS
