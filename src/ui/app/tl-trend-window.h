/* A window that follows one metric through a folder of runs, which are in the order of their names. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define TL_TYPE_TREND_WINDOW (tl_trend_window_get_type ())
G_DECLARE_FINAL_TYPE (TlTrendWindow, tl_trend_window, TL, TREND_WINDOW, AdwWindow)

GtkWindow *tl_trend_window_show (GtkApplication *application, GFile *folder);

G_END_DECLS
