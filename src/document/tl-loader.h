/* Runs the right reader over one input, on the calling thread. Errors are sentences that name the input. */

#pragma once

#include <gio/gio.h>

#include "model/tl-snapshot.h"

G_BEGIN_DECLS

typedef enum
{
  TL_FOLLOW_NEVER,
  TL_FOLLOW_IF_GROWING,
  TL_FOLLOW_UNTIL_TOLD
} TlFollow;

/* Any thread may change the mode while the loader runs. */
typedef struct
{
  _Atomic TlFollow mode;
  _Atomic gboolean is_live;      /* the loader has caught up with a file that grows */
  _Atomic gboolean is_abandoned; /* nobody will look at what was read before a cancellation */
} TlFollowing;

/* Another recording of the same run, for the same timeline. */
typedef struct
{
  GFile *file; /* NULL for standard input */
  gboolean has_offset;
  gint64 offset; /* see TlAddition */
} TlAddedInput;

/* Returns an empty array of them, which owns their files. */
GArray *tl_added_inputs_new (void);
void tl_added_inputs_append (GArray *inputs, const TlAddedInput *input);

typedef struct
{
  GFile *file; /* NULL for standard input */
  GCancellable *cancellable;
  GOutputStream *dump; /* if set, the raw records go here, and the result has only diagnostics */

  /* Called a few times a second with a snapshot to take, and the share read, which is negative if unknown. */
  void (*progress) (TlSnapshot *snapshot, double fraction, gpointer user_data);
  gpointer user_data;

  TlFollowing *following; /* or NULL */
  const GArray *added;    /* TlAddedInput, or NULL. Snapshots have them only once all is read */
} TlLoad;

TlSnapshot *tl_load (const TlLoad *load, GError **error);

/* The input's name, for messages. */
char *tl_describe_input (GFile *file);

/* Whether two inputs are one file, by any names. NULL is standard input. */
gboolean tl_inputs_are_the_same (GFile *a, GFile *b);

G_END_DECLS
