/* What a window shows without a trace: the traces that are at hand, and how to record one. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define TL_TYPE_WELCOME (tl_welcome_get_type ())
G_DECLARE_FINAL_TYPE (TlWelcome, tl_welcome, TL, WELCOME, AdwBin)

/* Lists recent traces and Unreal's trace store. */
GtkWidget *tl_welcome_new (void);

/* Lists what tl_trace_list_finish() found in @folder. */
GtkWidget *tl_welcome_new_for_folder (GFile *folder, GPtrArray *traces);

G_END_DECLS
