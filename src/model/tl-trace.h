/* What happened, in no format's terms.
 *
 * One thread writes a trace, and only ever appends: the loader's, and after it the unwinder's. Every other
 * thread reads a TlSnapshot. Cells that are filled late, such as an end or a name, are atomic. Strings are
 * interned, so pointers to equal text are equal, and all are valid UTF-8. */

#pragma once

#include "base/containers/tl-pool.h"
#include "base/containers/tl-sort.h"
#include "base/system/tl-parallel.h"
#include "base/text/tl-cursor.h"
#include "model/tl-counter.h"
#include "model/tl-field.h"
#include "model/tl-lane.h"
#include "model/tl-source.h"

typedef struct _TlTrack TlTrack;
typedef struct _TlSnapshot TlSnapshot;
typedef struct _TlAddressSpaceIndex TlAddressSpaceIndex;

/* A row of `names`, which stands for text that may be learned after it is first used. 0 is no name. */
typedef guint32 TlName;

typedef struct _TlLabel TlLabel;

/* What a slice is to a machine learning framework, whose GPU time is attributed to such slices. */
typedef enum
{
  TL_LABEL_PLAIN,
  TL_LABEL_OPERATOR,
  TL_LABEL_MODULE,
  TL_LABEL_ANNOTATION,
} TlLabelRole;

/* What slices of one kind are called. */
struct _TlLabel
{
  const char *name;
  const char *category;
  const char *file;
  guint32 line;
  gboolean has_address; /* the name is to come from the symbol of `address` */
  guint32 address;
  gconstpointer symbol;    /* the one that the name did come from, or NULL */
  const TlLabel *original; /* as the reader made it, for when the symbol is withdrawn; or NULL */
  TlLabelRole role;
};

typedef enum
{
  TL_FRAME_GAME,
  TL_FRAME_RENDERING,
  TL_N_FRAME_KINDS
} TlFrameKind;

/* How many records of one kind the file has. */
typedef struct
{
  const char *name;
  guint64 count;
  gboolean is_skipped; /* the reader takes nothing from them */
} TlEventCount;

#define TL_DECLARE_VECTOR(name) TlVector name;

typedef struct
{
  union
  {
    struct
    {
      TL_FOR_EACH_TABLE (TL_DECLARE_VECTOR)
    };
    TlVector tables[TL_N_TABLES];
    TlVector frames[TL_N_FRAME_KINDS];
  };
  TlIdMap rows_by_hash[TL_N_TABLES]; /* for tl_trace_intern_row() */

  TlSource *source;     /* the first of `sources`, which the reader describes */
  guint32 only_process; /* if the format records one process, its row, which new threads and tracks get */
  TlDiagnostics diagnostics;
  TlTime origin;
  gboolean has_own_origin; /* the format states it, so it is not the time of the first sample */
  TlTime first;
  TlTime last;
  TlRange cut; /* of a packed part of a trace, which questions keep to; otherwise all */
  gboolean is_complete;
  guint n_snapshots;
  GData *caches; /* what reports keep between snapshots, from any thread */

  TlArena arena;
  TlPool strings;
  GArray *properties; /* TlField */
  GPtrArray *counters;

  /* tl-track.h */
  GPtrArray *tracks; /* by row of `track_infos` */
  _Atomic guint n_lanes;
  TlArena worker_arenas[TL_MAX_WORKERS]; /* for lanes that are filled on several cores */

  /* tl-arguments.h */
  TlVector argument_words;
  TlPool argument_shapes;
  guint32 recent_shapes[TL_MAX_FIELDS]; /* by number of fields, which saves most hashing */
  TlIdMap arguments_by_hash;

  /* tl-links.h */
  TlSortItem *link_ends;
  guint32 n_indexed_links;

  /* tl-memory.h */
  guint32 n_memory_events;

  /* tl-address-space.h */
  TlAddressSpaceIndex *space_index;

  /* tl-code.h */
  TlIdMap stack_nodes_by_key;
  TlIdMap callstacks_by_node;
  GMutex symbols_lock;
  TlArena symbols_arena;
} TlTrace;

TlTrace *tl_trace_new (void);
TlTrace *tl_trace_ref (TlTrace *self);
void tl_trace_unref (TlTrace *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlTrace, tl_trace_unref)

/* Appends a copy of @row, and returns its id. */
static inline guint32
tl_trace_add_row (TlTrace *self, const TlTableInfo *table, gconstpointer row)
{
  memcpy (tl_vector_append (&self->tables[table->id]), row, table->row_size);
  return self->tables[table->id].len - 1;
}

/* The same, unless a row with these bytes was interned before. The row must have no padding, and the table a
 * none row. */
guint32 tl_trace_intern_row (TlTrace *self, const TlTableInfo *table, gconstpointer row);

/* These make the text valid UTF-8. NULL stays NULL, or has the id 0. */
static inline const char *
tl_trace_intern (TlTrace *self, const char *text)
{
  return tl_pool_intern (&self->strings, text);
}

static inline TlText
tl_trace_add_text (TlTrace *self, const char *text)
{
  return text != NULL ? tl_pool_add_text (&self->strings, text, strlen (text)) : 0;
}

/* The same for text that has no NUL after it. */
static inline TlText
tl_trace_add_text_span (TlTrace *self, TlCursor text)
{
  return tl_pool_add_text (&self->strings, (const char *) text.at, tl_cursor_left (&text));
}

static inline const char *
tl_trace_get_text (const TlTrace *self, TlText text)
{
  return tl_pool_get (&self->strings, text);
}

static inline const char *
tl_trace_intern_span (TlTrace *self, TlCursor text)
{
  return tl_trace_get_text (self, tl_trace_add_text_span (self, text));
}

/* Interns @text and frees it. */
const char *tl_trace_take_text (TlTrace *self, char *text);

static inline void
tl_trace_report (TlTrace *self, const TlAnomaly *anomaly)
{
  tl_diagnostics_add (&self->diagnostics, anomaly, 1);
}

/* Whether @time is near enough to the trace's other times. Readers leave out a time that is not. */
static inline gboolean
tl_trace_can_reach (const TlTrace *self, TlTime time)
{
  return time > TL_TIME_MIN / 2 && time < TL_TIME_MAX / 2
         && (self->first > self->last || MAX (self->last, time) - MIN (self->first, time) <= TL_TIME_REACH);
}

extern const TlAnomaly tl_impossible_time;

/* Widens the trace to include @time. */
static inline void
tl_trace_reach (TlTrace *self, TlTime time)
{
  self->first = MIN (self->first, time);
  self->last = MAX (self->last, time);
}

/* Whatever else describes the end must be written before this is called. */
static inline void
tl_trace_set_late_time (TlTrace *self, TlLateTime *cell, TlTime time)
{
  g_assert (cell->time == TL_TIME_OPEN);
  cell->n_snapshots = self->n_snapshots;
  atomic_store_explicit (&cell->time, time, memory_order_release);
}

/* Text passed to the functions below must be interned or static. */
void tl_trace_set_property (TlTrace *self, TlField property);

/* Adds a copy of @diagnostic and of its anomaly, whose text may be anybody's. */
void tl_trace_copy_diagnostic (TlTrace *self, const TlDiagnostic *diagnostic);

/* Returns the count of the records called @name, which starts at 0. */
TlEventCount *tl_trace_get_event_count (TlTrace *self, const char *name);

TlName tl_trace_add_name (TlTrace *self, const char *text);
void tl_trace_set_name (TlTrace *self, TlName name, const char *text);
const char *tl_trace_get_name (const TlTrace *self, TlName name);

guint32 tl_trace_add_label (TlTrace *self, const TlLabel *label);
void tl_trace_set_label (TlTrace *self, guint32 id, const TlLabel *label);
const TlLabel *tl_trace_get_label (const TlTrace *self, guint32 id);

/* The trace owns the result. */
TlCounter *tl_trace_add_counter (TlTrace *self, TlName name, gboolean is_real);
TlCounter *tl_trace_add_memory_graph (TlTrace *self, TlName name, TlCounterKind kind);

void tl_field_append_value (const TlField *field, const TlTrace *trace, GString *out);
