/* Finds and reads a source file that a trace names, and says whether it is still the one that was compiled.
 */

#pragma once

#include "document/tl-document.h"

G_BEGIN_DECLS

typedef enum
{
  TL_SOURCE_SEEMS_CURRENT,
  TL_SOURCE_IS_NEWER, /* than the debug file, which has no checksum of it */
  TL_SOURCE_DIFFERS,  /* from its checksum in the debug file */
} TlSourceState;

typedef struct
{
  char *path; /* where it was found */
  char *text; /* valid UTF-8 */
  TlSourceState state;
} TlSourceFile;

void tl_source_file_free (TlSourceFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlSourceFile, tl_source_file_free)

/* Looks for @recorded through the user's mappings, and then beside its module and beside the trace. */
void tl_source_file_read_async (const char *recorded, TlDocument *document, GAsyncReadyCallback callback,
                                gpointer user_data);
TlSourceFile *tl_source_file_read_finish (GAsyncResult *result, GError **error);

/* Saves the mapping that leads from @recorded to @path, so that the files around it are found too. */
void tl_source_file_locate (const char *recorded, const char *path);

G_END_DECLS
