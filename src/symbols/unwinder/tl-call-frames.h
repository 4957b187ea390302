/* A binary's call frame information, reduced to rules that need no interpreter. */

#pragma once

#include "symbols/tl-unwind-rule.h"

G_BEGIN_DECLS

typedef struct _TlCallFrames TlCallFrames;

/* A file that cannot be read has no rules. This limits the memory of the whole process. */
TlCallFrames *tl_call_frames_open (const char *path);
void tl_call_frames_free (TlCallFrames *self);

/* Fills in a zeroed @rule, if the file has one for the code at @offset. */
void tl_call_frames_find_rule (TlCallFrames *self, guint64 offset, TlUnwindRule *rule);

G_END_DECLS
