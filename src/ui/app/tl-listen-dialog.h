/* Asks where to listen for a running game, and shows it in a window as it is recorded. */

#pragma once

#include "ui/app/tl-window.h"

G_BEGIN_DECLS

void tl_listen_dialog_show (TlWindow *parent);

G_END_DECLS
