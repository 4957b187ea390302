/* Draws a table of bins: from, to and count. Choosing a bar selects its row's subject. */

#pragma once

#include "ui/draw/tl-drawing.h"
#include "ui/state/tl-live-report.h"

G_BEGIN_DECLS

#define TL_TYPE_HISTOGRAM (tl_histogram_get_type ())
G_DECLARE_FINAL_TYPE (TlHistogram, tl_histogram, TL, HISTOGRAM, TlDrawing)

GtkWidget *tl_histogram_new (TlSelection *selection, const char *report);
TlLiveReport *tl_histogram_get_live_report (TlHistogram *self);

G_END_DECLS
