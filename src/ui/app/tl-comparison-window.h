/* Two traces side by side: their tables, their frame times, and a flame graph of the changes. */

#pragma once

#include "ui/app/tl-window.h"

G_BEGIN_DECLS

/* Opens @base in a window of its own too, which rows can jump into. */
void tl_comparison_window_open (TlWindow *new, GFile *base);

G_END_DECLS
