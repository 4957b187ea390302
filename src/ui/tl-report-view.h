/* Shows any report for the selected range. It runs the report off the main thread, and only while in view. */

#pragma once

#include <adwaita.h>

#include "ui/tl-selection.h"

G_BEGIN_DECLS

#define TL_TYPE_REPORT_VIEW (tl_report_view_get_type ())
G_DECLARE_FINAL_TYPE (TlReportView, tl_report_view, TL, REPORT_VIEW, AdwBin)

GtkWidget *tl_report_view_new (TlSelection *selection, const TlReport *report);

void tl_report_view_set_filter (TlReportView *self, const char *text);
void tl_report_view_set_option (TlReportView *self, TlOption option, const char *value);

G_END_DECLS
