/* Memory tags. A tag is named by its path, which is only known once all its ancestors are announced. */

#pragma once

#include "model/tl-trace.h"

typedef struct _TlUtraceTags TlUtraceTags;

TlUtraceTags *tl_utrace_tags_new (TlTrace *trace);
void tl_utrace_tags_free (TlUtraceTags *self);
TlName tl_utrace_tags_get_name (TlUtraceTags *self, gint32 id);

/* @display must be interned. */
void tl_utrace_tags_declare (TlUtraceTags *self, gint32 id, gint32 parent, const char *display);

/* Brings the names up to date with the declarations. */
void tl_utrace_tags_flush (TlUtraceTags *self);
