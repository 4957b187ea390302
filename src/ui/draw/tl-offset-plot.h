/* Draws `file-map`: offset against time, where a sequential read is a diagonal and a reread is a second one.
 */

#pragma once

#include "ui/draw/tl-drawing.h"
#include "ui/state/tl-live-report.h"

G_BEGIN_DECLS

#define TL_TYPE_OFFSET_PLOT (tl_offset_plot_get_type ())
G_DECLARE_FINAL_TYPE (TlOffsetPlot, tl_offset_plot, TL, OFFSET_PLOT, TlDrawing)

GtkWidget *tl_offset_plot_new (TlSelection *selection);
TlLiveReport *tl_offset_plot_get_live_report (TlOffsetPlot *self);

G_END_DECLS
