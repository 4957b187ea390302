/* Totals of memory, which change with every event and go into their graphs once a tick. */

#pragma once

#include "model/tl-memory.h"

G_BEGIN_DECLS

/* It starts as zeros but for the name and the kind. */
typedef struct
{
  TlName name;
  TlCounterKind kind;
  TlCounter *counter;
  guint64 bytes;
  guint64 before; /* at the latest tick */
  guint64 peak;   /* since then */
  gboolean has_changed;
} TlGauge;

/* The gauges that have changed since the latest tick. */
typedef GPtrArray TlGauges;

static inline void
tl_gauge_add (TlGauge *self, TlGauges *changed, gint64 bytes)
{
  if (G_UNLIKELY (!self->has_changed))
    g_ptr_array_add (changed, self);
  self->has_changed = TRUE;
  self->bytes += bytes;
}

static inline void
tl_gauge_release (TlGauge *self, TlGauges *changed, guint64 bytes)
{
  self->peak = MAX (self->peak, self->bytes);
  tl_gauge_add (self, changed, -(gint64) bytes);
}

void tl_gauges_end_tick (TlGauges *changed, TlTrace *trace);

G_END_DECLS
