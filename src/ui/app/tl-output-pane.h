/* What a recorded program prints, and how it ended. */

#pragma once

#include <adwaita.h>

#include "document/tl-program-recorder.h"

G_BEGIN_DECLS

#define TL_TYPE_OUTPUT_PANE (tl_output_pane_get_type ())
G_DECLARE_FINAL_TYPE (TlOutputPane, tl_output_pane, TL, OUTPUT_PANE, AdwBin)

/* Shows the pane, empty, for the output of @recorder. NULL hides it. */
void tl_output_pane_follow (TlOutputPane *self, TlProgramRecorder *recorder);

/* Says how the program ended. */
void tl_output_pane_finish (TlOutputPane *self);

G_END_DECLS
