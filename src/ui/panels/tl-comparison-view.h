/* A trace beside another, or a range beside another: their tables, their frame times, and a flame graph of
 * the changes. It emits "jump" with a side and a pointer to a TlSubject, and "close". */

#pragma once

#include "ui/state/tl-selection.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define TL_TYPE_COMPARISON_VIEW (tl_comparison_view_get_type ())
G_DECLARE_FINAL_TYPE (TlComparisonView, tl_comparison_view, TL, COMPARISON_VIEW, AdwBin)

/* @base must have loaded. */
GtkWidget *tl_comparison_view_new (TlSelection *selection, TlDocument *base);

/* Compares whichever range is selected from now on with @base. */
GtkWidget *tl_comparison_view_new_for_range (TlSelection *selection, TlRange base);

G_END_DECLS
