/* Shows how the recordings in a window are aligned, and lets the user move or remove the added ones. */

#pragma once

#include "ui/app/tl-window.h"

G_BEGIN_DECLS

void tl_sources_dialog_show (TlWindow *parent);

G_END_DECLS
