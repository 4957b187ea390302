/* Runs reports over many traces, several at a time. Only their rows are kept. */

#pragma once

#include "document/tl-document.h"

G_BEGIN_DECLS

typedef struct
{
  const TlReport *report;
  const TlQuery *query;
} TlTrendQuestion;

/* What one trace gave. */
typedef struct
{
  GFile *file;
  gboolean is_done;
  GError *error;       /* why it could not be opened, or NULL */
  GPtrArray *warnings; /* sentences on what its file has lost */
  gboolean is_damaged;
  GPtrArray *tables;   /* by question; NULL where the report failed */
  GPtrArray *failures; /* by question; a GError where the report failed */
} TlTrendRun;

/* It emits "changed" each time that a run is done. */
#define TL_TYPE_TREND (tl_trend_get_type ())
G_DECLARE_FINAL_TYPE (TlTrend, tl_trend, TL, TREND, GObject)

/* Starts on @files at once. @paths are searched for symbols before the usual ones, and may be NULL. */
TlTrend *tl_trend_new (GPtrArray *files, const TlTrendQuestion *questions, guint n_questions,
                       const TlSearchPaths *paths);
void tl_trend_cancel (TlTrend *self);

guint tl_trend_get_n_runs (TlTrend *self);
guint tl_trend_get_n_done (TlTrend *self);
const TlTrendRun *tl_trend_get_run (TlTrend *self, guint index);

G_END_DECLS
