/* A set of integers, kept as disjoint half-open intervals. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  guint64 from;
  guint64 to;
} TlInterval;

/* All zeros is an empty set. Most sets are one interval, which needs no tree. */
typedef struct
{
  TlInterval only;
  GTree *tree;
} TlIntervalSet;

void tl_interval_set_clear (TlIntervalSet *self);

/* Both return how much of [from, to) was in the set before. */
guint64 tl_interval_set_add (TlIntervalSet *self, guint64 from, guint64 to);
guint64 tl_interval_set_remove (TlIntervalSet *self, guint64 from, guint64 to);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlIntervalSet, tl_interval_set_clear)

G_END_DECLS
