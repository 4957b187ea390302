/* Finds the one trace that a folder holds, which may be many files. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

typedef struct
{
  const TlReader *reader;
  GPtrArray *files; /* GFile, by name */
  goffset size;
  guint n_passed_over; /* the files of other formats */
} TlFolderContents;

/* Looks below @folder only if it has no trace itself. Fails if there is none, or more than one. */
gboolean tl_folder_find_trace (GFile *folder, TlFolderContents *contents, GCancellable *cancellable,
                               GError **error);
void tl_folder_contents_clear (TlFolderContents *self);

/* Returns NULL if the file cannot be read, or is no trace. */
const TlReader *tl_reader_find_for_file (GFile *file, GCancellable *cancellable);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlFolderContents, tl_folder_contents_clear)

G_END_DECLS
