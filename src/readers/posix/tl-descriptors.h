/* What the kernel keeps for a process's files: descriptors, offsets and the working folder. The readers of
 * system calls share this. */

#pragma once

#include "base/text/tl-scan.h"
#include "model/tl-files.h"
#include "readers/posix/tl-call-kinds.h"
#include "readers/posix/tl-descriptor-table.h"

G_BEGIN_DECLS

/* What is known of the file at one path. */
typedef struct
{
  const char *path;
  TlText path_id;
  guint64 size; /* or TL_NO_OFFSET */
  gboolean is_special;
  gboolean is_replaced; /* since the last operation on it */
} TlKnownFile;

/* What one open led to. Duplicated and inherited descriptors share it, and so its offset. */
struct _TlOpening
{
  TlKnownFile *file; /* NULL for a pipe, a socket or the like */
  TlCursor target;   /* as the recording spells it, once seen */
  guint64 offset;
  guint32 first_op;  /* or TL_NO_ROW */
  guint32 opener;    /* the process, or 0 if it was opened unseen */
  guint32 n_renames; /* in the whole recording, when the target was last checked */
  gboolean appends;
  gboolean syncs_writes;
  gboolean is_loader;
  gboolean was_closed;
};

typedef struct
{
  TlTrace *trace;
  char *(*unescape) (TlCursor target); /* or NULL */
  TlArena arena;
  TlVector files;
  TlIdMap files_by_path; /* by the pointer to the interned text */
  guint32 n_renames;
  gboolean has_targets;
} TlFileSystem;

void tl_file_system_init (TlFileSystem *self, TlTrace *trace, char *(*unescape) (TlCursor target));
void tl_file_system_clear (TlFileSystem *self);

/* @path is interned. It may be NULL, for what is no file. */
TlKnownFile *tl_file_system_get_file (TlFileSystem *self, const char *path);
TlOpening *tl_file_system_open (TlFileSystem *self, const char *path, TlCursor target);

/* The interned path that a descriptor's target names, or NULL if that is no file. */
const char *tl_file_system_read_target (TlFileSystem *self, TlCursor target);

/* Threads may share either member. */
typedef struct
{
  TlDescriptorTable *descriptors;
  const char **folder;
} TlFileContext;

/* A copy, as a fork makes. @other may be NULL. The caller unrefs `descriptors`. */
TlFileContext tl_file_context_copy (const TlFileContext *other, TlFileSystem *system);

/* An argument of a call. */
typedef struct
{
  gint64 number;   /* or TL_WORKING_FOLDER, or TL_NO_DESCRIPTOR */
  TlCursor target; /* what the recording says that it refers to; may be empty */
} TlDescriptor;

/* What @descriptor refers to, or NULL if that is unknown. */
TlOpening *tl_file_context_look_up (const TlFileContext *self, TlFileSystem *system,
                                    const TlDescriptor *descriptor);

/* A NULL @opening frees the descriptor. */
void tl_file_context_assign (const TlFileContext *self, gint64 descriptor, TlOpening *opening,
                             gboolean closes_on_exec);

/* The interned path that @path names below @folder. */
const char *tl_file_context_resolve (const TlFileContext *self, TlFileSystem *system,
                                     const TlDescriptor *folder, const char *path);

G_END_DECLS
