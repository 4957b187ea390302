/* What /proc says of a thread. Each function fails quietly once the thread has gone. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Returns a file of the thread's folder, or NULL. @size may be NULL. */
char *tl_proc_read (guint32 tid, const char *name, gsize *size);

/* A number of the file "status", such as "Tgid"; or 0. */
guint32 tl_proc_get_status (guint32 tid, const char *key);

/* Whether the recorder started the thread's process, or an ancestor of it. An id that a program reports may
 * be from another namespace, and so mean another process here. */
gboolean tl_proc_is_descendant (guint32 tid);

char *tl_proc_dup_name (guint32 tid);
GStrv tl_proc_dup_arguments (guint32 tid);

/* The file that a descriptor leads to, or "". */
char *tl_proc_dup_target (guint32 tid, int descriptor);

G_END_DECLS
