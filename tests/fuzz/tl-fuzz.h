/* What the fuzz targets share. Each defines tl_fuzz(), which libFuzzer or replay.c drives. */

#pragma once

#include "query/tl-report.h"

G_BEGIN_DECLS

/* @path is a file that holds @input. */
void tl_fuzz (const char *path, TlCursor input);

/* Runs and prints every report that has data. */
void tl_fuzz_ask_everything (TlSnapshot *snapshot);

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

G_END_DECLS
