/* Which rows and slices of a trace go into a packed file, and the ids that they have there. */

#pragma once

#include "query/tl-report.h"

G_BEGIN_DECLS

/* The slices [first, end) of a lane. */
typedef struct
{
  guint32 first;
  guint32 end;
} TlLanePart;

typedef struct
{
  const TlRun *run;
  gboolean is_cut;
  TlRange range;
  TlTime first; /* of the packed trace */
  TlTime last;
  TlTime earliest; /* of its slices, which may reach further */
  TlTime latest;

  guint32
      *numbers[TL_N_TABLES]; /* of each row, counting from 1, or 0 if it is left out; NULL unless `is_cut` */
  guint32 n_rows[TL_N_TABLES]; /* these two count what a cut keeps */
  guint64 n_slices;
  TlLanePart **parts;      /* by track and lane; NULL for a track that is left out */
  guint32 *event_numbers;  /* for each memory event, how many of those before it are kept */
  guint32 n_memory_events; /* later ones are after the range */
  GArray *unvisited;
} TlPackChoice;

void tl_pack_choice_init (TlPackChoice *self, const TlRun *run);
void tl_pack_choice_clear (TlPackChoice *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlPackChoice, tl_pack_choice_clear)

/* The number of a row in the file, counting from 1; or 0 for none, and for a row that is left out. */
static inline guint32
tl_pack_choice_get_number (const TlPackChoice *self, const TlTableInfo *table, guint32 row)
{
  if (tl_table_info_is_none (table, row) || row >= self->run->snapshot->tables[table->id].len)
    return 0;
  return self->is_cut ? self->numbers[table->id][row] : row + !table->has_none_row;
}

/* Whether a slice that lies in its lane's part is kept. */
gboolean tl_pack_choice_takes_slice (const TlPackChoice *self, const TlTrackView *track,
                                     const TlSlice *slice);

/* Copies a row as it is stored, but with the trace's own ids. */
void tl_pack_choice_copy_row (const TlPackChoice *self, const TlTableInfo *table, guint32 id, gpointer copy);

G_END_DECLS
