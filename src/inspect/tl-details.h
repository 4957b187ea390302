/* Everything that is known of one subject, as titled sections of text. */

#pragma once

#include "inspect/tl-reference.h"
#include "reports/calls/tl-callstack.h"
#include "table/tl-table.h"

G_BEGIN_DECLS

typedef enum
{
  TL_LINE_HEADING,
  TL_LINE_FOLD, /* a heading whose lines are folded away at first */
  TL_LINE_FIELD,
  TL_LINE_FRAME
} TlDetailKind;

typedef struct
{
  TlDetailKind kind;
  char *name;
  char *value;
  TlCallFrame frame;
  TlReference reference; /* where the line leads, if it has a kind or a subject */
} TlDetailLine;

typedef struct
{
  char *title; /* NULL for the trace, or no subject */
  const char *subtitle;
  GArray *lines;
  GBytes *image;         /* a PNG file of a moderate size, or NULL */
  TlReference reference; /* what the title names */
} TlDetails;

TlDetails *tl_details_new (TlSubject subject, const TlSnapshot *snapshot, const TlFrameFilter *filter);

/* A block or an address that stands for a row, @index of @table, is introduced by the row's figures. */
void tl_details_prepend_row (TlDetails *self, TlSubject subject, const TlTable *table, guint32 index);

/* The trace as a whole: what was lost, what it holds, and how to record what it lacks. */
TlDetails *tl_details_new_for_trace (const TlSnapshot *snapshot);

void tl_details_free (TlDetails *self);

/* What a slice on any kind of track is called. */
char *tl_slice_dup_name (guint32 item, const TlTrackType *type, const TlSnapshot *snapshot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlDetails, tl_details_free)

G_END_DECLS
