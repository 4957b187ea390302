/* What the parts of one window share: the document, and the subject and the range that are selected.
 *
 * It emits "subject-changed", "range-changed", "options-changed", "reveal" with a TlReveal, and
 * "callers-wanted" with a TlReferenceKind and a name. */

#pragma once

#include "compare/tl-comparison.h"
#include "document/tl-document.h"
#include "model/tl-links.h"
#include "reports/memory/tl-lifetime.h"
#include "ui/state/tl-graphs.h"
#include "ui/state/tl-user-marks.h"

G_BEGIN_DECLS

#define TL_TYPE_SELECTION (tl_selection_get_type ())
G_DECLARE_FINAL_TYPE (TlSelection, tl_selection, TL, SELECTION, GObject)

TlSelection *tl_selection_new (TlDocument *document);

TlDocument *tl_selection_get_document (TlSelection *self);
TlSnapshot *tl_selection_get_snapshot (TlSelection *self);

TlGraphs *tl_selection_get_graphs (TlSelection *self);
TlUserMarks *tl_selection_get_user_marks (TlSelection *self);

TlSubject tl_selection_get_subject (TlSelection *self);
void tl_selection_set_subject (TlSelection *self, TlSubject subject);

/* Each TlLink of the subject, starting with what a wait is inferred to have waited for. */
const GArray *tl_selection_get_links (TlSelection *self);

typedef enum
{
  TL_REVEAL_NUDGE,   /* pan and scroll no more than it takes */
  TL_REVEAL_ENLARGE, /* zoom in too, if it is too small to see */
  TL_REVEAL_FIT
} TlReveal;

/* Selects @subject, if there is one, and brings it into view. */
void tl_selection_go_to (TlSelection *self, TlSubject subject, TlReveal how);
/* Selects the subject of a row, and remembers the row. */
void tl_selection_set_row (TlSelection *self, TlTable *table, guint32 index);
/* A table of the one row that the subject was chosen by, or NULL. */
const TlTable *tl_selection_get_row (TlSelection *self);
/* Selects a row, and fits it. */
void tl_selection_go_to_row (TlSelection *self, TlTable *table, guint32 index);
/* What "reveal" is to show: the time of a row or of the subject, or else the range. */
TlRange tl_selection_get_span (TlSelection *self);

/* A name, without a suffix, for a file that holds @part of this trace. */
char *tl_selection_dup_file_name (TlSelection *self, const char *part);

/* Such as "16.7 ms from 1.250 s". */
char *tl_selection_describe_range (TlSelection *self, TlRange range);

/* TL_RANGE_ALL when none is selected. */
TlRange tl_selection_get_range (TlSelection *self);
void tl_selection_set_range (TlSelection *self, TlRange range);

void tl_selection_ask_for_callers (TlSelection *self, TlReferenceKind kind, const char *name);

/* Selects @span, unless it is a moment, and brings it into view. */
void tl_selection_go_to_span (TlSelection *self, TlRange span);

/* The options that narrow the panels, besides the range and the threads. */
#define TL_FILTER_OPTIONS (TL_TAKES (DURING) | TL_TAKES (METADATA) | TL_TAKES (STACK) | TL_TAKES (PATH))

/* What one of them is called, such as "Metadata". */
const char *tl_filter_get_title (TlOption option);

/* These options hold for every report that takes them. */
#define TL_SHARED_OPTIONS                                                                                    \
  (TL_TAKES (RULE) | TL_TAKES (AT) | TL_TAKES (HEAP) | TL_TAKES (EVENT) | TL_TAKES (INCLUDE_IDLE)            \
   | TL_TAKES (INLINES) | TL_TAKES_COMPARISON | TL_FILTER_OPTIONS)

const TlQuery *tl_selection_get_options (TlSelection *self);
void tl_selection_set_option (TlSelection *self, TlOption option, const char *value);

/* @threads holds indices, and must not change afterwards. NULL stands for all. */
void tl_selection_set_threads (TlSelection *self, GArray *threads);

/* The trace to compare with. Setting the same again tells that its symbols have changed. */
void tl_selection_set_base (TlSelection *self, TlSnapshot *base);

/* The part of the base to compare with. */
void tl_selection_set_base_range (TlSelection *self, TlRange range);

typedef struct
{
  guint count; /* those that the rule uses */
  TlTime times[TL_N_MARKERS];
} TlMarkers;

/* These set --rule and --at. */
const TlLifetimeRule *tl_selection_get_rule (TlSelection *self);
void tl_selection_set_rule (TlSelection *self, const TlLifetimeRule *rule);
const TlMarkers *tl_selection_get_markers (TlSelection *self);
/* Pushes the others ahead of it, so that they stay in order. */
void tl_selection_set_marker (TlSelection *self, guint marker, TlTime time);

G_END_DECLS
