/* One bar for each run, with the steps between them. It emits "chosen", and "activated" for the chosen run.
 */

#pragma once

#include "compare/tl-steps.h"
#include "table/tl-cell.h"
#include "ui/draw/tl-drawing.h"

G_BEGIN_DECLS

#define TL_TYPE_TREND_PLOT (tl_trend_plot_get_type ())
G_DECLARE_FINAL_TYPE (TlTrendPlot, tl_trend_plot, TL, TREND_PLOT, TlDrawing)

/* Each run has a name and a double, which is NAN if it lacks the value. It keeps the three arrays. */
void tl_trend_plot_set (TlTrendPlot *self, GPtrArray *names, GArray *values, GArray *steps, TlUnit unit);

guint tl_trend_plot_get_chosen (TlTrendPlot *self);

/* A value as the plot shows it. */
char *tl_trend_format_value (double value, TlUnit unit);

G_END_DECLS
