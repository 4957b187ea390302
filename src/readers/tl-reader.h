/* The formats that open, and what a reader of one is given. */

#pragma once

#include <gio/gio.h>

#include "base/text/tl-cursor.h"
#include "model/tl-trace.h"

G_BEGIN_DECLS

/* How much of a file's start a reader sees when it is asked to recognise it. */
#define TL_READER_HEAD_SIZE 4096
/* How far the search goes in a file that the user named, if no reader is sure of its start. */
#define TL_READER_LONG_HEAD_SIZE (1 << 20)

typedef struct _TlReading TlReading;

struct _TlReading
{
  GInputStream *stream; /* at the start, and already decompressed */
  GCancellable *cancellable;
  TlTrace *trace;
  /* A reader calls this between pieces of input. On TRUE, it makes the trace consistent and calls publish().
   */
  gboolean (*wants_snapshot) (TlReading *self);
  void (*publish) (TlReading *self);

  GFile *file;      /* that of `stream`, or NULL for standard input */
  const char *name; /* what users know the file by, or NULL */
  const char *path; /* for a reader that needs a file, where the same bytes lie on this machine */
  guint n_offers;
  gboolean has_several; /* the input is a folder of files */
  gboolean was_empty;   /* the reader found no events in the current file */
  /* Moves `stream` and `file` on to the folder's next file, if there is one. */
  gboolean (*advance) (TlReading *self);

  /* At the end of the input, waits and says whether to try again. May be NULL. */
  gboolean (*await_more) (TlReading *self);
};

/* What must be equal for one file of a folder to be a copy of another. */
typedef enum
{
  TL_IDENTITY_CONTENT,
  TL_IDENTITY_NAME_AND_CONTENT, /* the name says whose events the file has */
  TL_IDENTITY_FOLDER,           /* the file only describes those beside it */
} TlFileIdentity;

typedef struct
{
  const char *name;
  gboolean (*recognise) (TlCursor head);
  /* Fails only when nothing is readable, or on cancellation. Other trouble goes into the diagnostics. */
  gboolean (*read) (TlReading *reading, GError **error);
  /* Writes the raw records as JSON Lines, and only diagnostics to the trace. May be NULL. */
  gboolean (*dump) (TlReading *reading, GOutputStream *output, GError **error);
  /* Whether two files of one folder, by their base names, are parts of one trace. NULL means never. */
  gboolean (*joins) (const char *name, const char *other);
  /* For a reader that recognises more than its own format, such as all JSON. NULL means always. */
  gboolean (*is_sure) (TlCursor head);
  TlFileIdentity identity;
  /* For a file that a producer derives from another beside it, a pattern for the other's name. May be NULL.
   */
  const char *(*original_pattern) (const char *name);
  guint64 allowed_size; /* what any compressed file may expand to, for a format that repeats itself; or 0 */
  gboolean yields_in_folder; /* it is often a by-product, so a folder's other formats come first */
  gboolean may_start_late;   /* after other text, such as a program's own output */
  gboolean needs_file;       /* it seeks, so piped or compressed input is first copied to the cache */
  gboolean can_follow;       /* it shows a file that is still being written as far as that goes */
} TlReader;

/* Ends with NULL. Where a folder has several formats, the first is read. */
extern const TlReader *const tl_readers[];

/* Returns the reader for the content of @source, and in @stream that content, decompressed. It looks at no
 * more than @max_head_size bytes. @is_sure may be NULL. */
const TlReader *tl_reader_open (GInputStream *source, gsize max_head_size, GInputStream **stream,
                                gboolean *is_sure, GCancellable *cancellable, GError **error);

/* Reads on. Returns 0 at the end, which a failing disk or damaged compressed data brings early and with a
 * diagnostic. Returns -1 only when cancelled or out of memory. */
gssize tl_reading_read (TlReading *self, guint8 *buffer, gsize size, GError **error);

extern const TlAnomaly tl_unreadable_part;
extern const TlAnomaly tl_excessive_inflation;

/* Traces shrink 5 to 50 times, and a run of one byte at least 1,000 times. */
#define TL_MAX_RATIO 500

/* Whether a small file is about to fill the disk or the memory. */
static inline gboolean
tl_inflation_is_excessive (guint64 n_in, guint64 n_out, guint max_ratio)
{
  return n_out > (guint64) 16 << 20 && n_out / max_ratio > n_in;
}

/* A `joins` that says yes. */
gboolean tl_reader_joins_all (const char *name, const char *other);

static inline gboolean
tl_reading_wants_snapshot (TlReading *self)
{
  return self->wants_snapshot != NULL && self->wants_snapshot (self);
}

static inline void
tl_reading_consider_snapshot (TlReading *self)
{
  if (tl_reading_wants_snapshot (self))
    self->publish (self);
}

/* The same for a reader that asks after every record. */
static inline void
tl_reading_offer_snapshot (TlReading *self)
{
  if (G_UNLIKELY (++self->n_offers % 256 == 0))
    tl_reading_consider_snapshot (self);
}

/* Sets an error, a clause that follows the file's name, and returns FALSE. */
gboolean tl_reading_refuse (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* The same for a file in which nothing could be read. Its damage, if any, follows @reason. */
gboolean tl_reading_refuse_empty (TlReading *self, const char *reason, GError **error);

G_END_DECLS
