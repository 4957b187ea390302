/* Asks for a program to record, and shows its trace in a window as that grows. */

#pragma once

#include "ui/app/tl-window.h"

G_BEGIN_DECLS

void tl_program_dialog_show (TlWindow *parent);

G_END_DECLS
