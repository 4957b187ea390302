/* Records a program with tracelathe-recorder. In a sandbox, which cannot start the host's programs, it gives
 * the user the command to run, and watches the file.
 *
 * It emits "output" with each piece of valid UTF-8 that the program prints. */

#pragma once

#include "document/tl-program.h"
#include "document/tl-recorder.h"

G_BEGIN_DECLS

#define TL_TYPE_PROGRAM_RECORDER (tl_program_recorder_get_type ())
G_DECLARE_FINAL_TYPE (TlProgramRecorder, tl_program_recorder, TL, PROGRAM_RECORDER, TlRecorder)

/* Starts the program. */
TlRecorder *tl_program_recorder_new (const TlProgram *program, GError **error);

/* Whether the program is a child of this process, so that its output comes here. */
gboolean tl_program_recorder_has_output (TlProgramRecorder *self);

/* Such as "Exited with status 1". NULL while the program runs. */
char *tl_program_recorder_dup_outcome (TlProgramRecorder *self);

G_END_DECLS
