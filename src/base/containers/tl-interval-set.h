#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A set of integers, kept as disjoint half-open intervals. */
typedef GTree TlIntervalSet;

TlIntervalSet *tl_interval_set_new (void);
void tl_interval_set_free (TlIntervalSet *self);

/* Both return how much of [from, to) was in the set before. */
guint64 tl_interval_set_add (TlIntervalSet *self, guint64 from, guint64 to);
guint64 tl_interval_set_remove (TlIntervalSet *self, guint64 from, guint64 to);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlIntervalSet, tl_interval_set_free)

G_END_DECLS
