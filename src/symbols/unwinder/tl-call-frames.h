/* A binary's call frame information, reduced to rules that need no interpreter. */

#pragma once

#include "symbols/tl-unwind-rule.h"

G_BEGIN_DECLS

typedef struct _TlCallFrames TlCallFrames;

/* A file that cannot be read has no rules. */
TlCallFrames *tl_call_frames_open (const char *path);
void tl_call_frames_free (TlCallFrames *self);

/* Gives the whole process a limit on its memory, with room for what this file may need. */
void tl_call_frames_limit_memory (const TlCallFrames *self);

/* In hex, or "". */
const char *tl_call_frames_get_build_id (const TlCallFrames *self);

/* Fills in a zeroed @rule, if the file has one for the code at @offset. */
void tl_call_frames_find_rule (TlCallFrames *self, guint64 offset, TlUnwindRule *rule);

G_END_DECLS
