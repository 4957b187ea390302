/* Asks where to listen for a running game, and shows it in a window as it is recorded. */

#pragma once

#include "ui/app/tl-window.h"

G_BEGIN_DECLS

void tl_recording_ask (TlWindow *parent);

G_END_DECLS
