/* Finds the one trace that a folder holds, which may be many files at any depth. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

/* Why a file that looks like a trace is not read. */
typedef enum
{
  TL_LEFT_OUT_OTHER_FORMAT,
  TL_LEFT_OUT_OTHER_RUN,
  TL_LEFT_OUT_COPY,
  TL_LEFT_OUT_NO_EVENTS,
  TL_N_LEFT_OUT_REASONS
} TlLeftOutReason;

typedef struct
{
  GFile *folder; /* NULL if the input is one file */
  const TlReader *reader;
  GPtrArray *files; /* GFile, by name */
  goffset size;
  GPtrArray *left_out[TL_N_LEFT_OUT_REASONS]; /* GFile; each may be NULL */
  gboolean is_unpacked;                       /* from an archive */
  gboolean is_cut;                            /* the folder has too many files to look at them all */
} TlFolderContents;

/* The files that lie least deep decide the format. Fails if there is no trace, or several side by side. */
gboolean tl_folder_find_trace (GFile *folder, TlFolderContents *contents, GCancellable *cancellable,
                               GError **error);
/* Leaves out the files that are copies of others. That may read them whole. */
void tl_folder_contents_drop_copies (TlFolderContents *self, GCancellable *cancellable);
void tl_folder_contents_leave_out (TlFolderContents *self, GFile *file, TlLeftOutReason reason);

/* What users know one of the files by: its path below the folder. */
char *tl_folder_contents_dup_name (const TlFolderContents *self, GFile *file);

/* Gives @trace the properties and the warnings that say which files were read and which were left out. */
void tl_folder_contents_describe (const TlFolderContents *self, TlTrace *trace);

void tl_folder_contents_clear (TlFolderContents *self);

/* Returns NULL if the file cannot be read, or is no trace. */
const TlReader *tl_reader_find_for_file (GFile *file, GCancellable *cancellable);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlFolderContents, tl_folder_contents_clear)

G_END_DECLS
