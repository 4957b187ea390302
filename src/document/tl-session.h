/* What the window remembers of one trace. It is a key file in the user's state folder, named after the
 * trace's contents, so it follows a trace that is renamed or moved. docs/window.md describes the format. */

#pragma once

#include "document/tl-document.h"
#include "export/tl-export.h"

G_BEGIN_DECLS

#define TL_SESSION_VERSION 1

typedef struct
{
  char *path;
  GKeyFile *keys;    /* empty for a trace that has none, or whose file could not be used */
  GError *problem;   /* why it could not, or NULL */
  gboolean is_newer; /* a later release wrote the file, so it is never replaced */
} TlSession;

void tl_session_free (TlSession *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlSession, tl_session_free)

/* It fails only if @trace cannot be read. */
void tl_session_load_async (GFile *trace, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data);
TlSession *tl_session_load_finish (GAsyncResult *result, GError **error);

/* Replaces the file with @keys. A damaged one is kept beside it. */
gboolean tl_session_save (TlSession *self, GKeyFile *keys, GError **error);

/* A list is the groups "NAME 1", "NAME 2" and so on. Returns the one at @index, counted from 0. */
char *tl_session_dup_group (const char *name, guint index);

/* Ranges are two keys, "from" and "to". Reading returns FALSE unless both are times near the trace. */
void tl_session_write_range (GKeyFile *keys, const char *group, TlRange range);
gboolean tl_session_read_range (GKeyFile *keys, const char *group, const TlSnapshot *snapshot,
                                TlRange *range);

/* The symbol paths that are for this trace alone. */
void tl_session_write_paths (GKeyFile *keys, TlDocument *document);
void tl_session_read_paths (GKeyFile *keys, TlDocument *document);

/* Returns each TlExportedMark. Without a saved session, which @self may be, they are those that the trace was
 * packed with. */
GArray *tl_session_list_marks (const TlSession *self, const TlSnapshot *snapshot);

G_END_DECLS
