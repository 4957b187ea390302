/* A process's descriptors. A copy, which each fork makes, is cheap. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The most that a copy gets. The bound keeps a recording from taking quadratic time. */
#define TL_MAX_INHERITED 4096

typedef struct _TlOpening TlOpening;
typedef struct _TlDescriptorTable TlDescriptorTable;

typedef struct
{
  TlOpening *opening; /* NULL if the descriptor is free */
  gboolean closes_on_exec;
} TlDescriptorSlot;

/* @other may be NULL. */
TlDescriptorTable *tl_descriptor_table_copy (const TlDescriptorTable *other);
TlDescriptorTable *tl_descriptor_table_ref (TlDescriptorTable *self);
void tl_descriptor_table_unref (TlDescriptorTable *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlDescriptorTable, tl_descriptor_table_unref)

/* How many descriptors are in use. */
guint tl_descriptor_table_count (const TlDescriptorTable *self);
/* How many slots a copy can come to need of its own. */
guint tl_descriptor_table_get_cost (const TlDescriptorTable *self);

TlOpening *tl_descriptor_table_get (const TlDescriptorTable *self, guint32 number);
void tl_descriptor_table_set (TlDescriptorTable *self, guint32 number, TlDescriptorSlot slot);

/* Calls @func for each descriptor in use, or with @is_exec for each that closes on exec. It frees those for
 * which @func returns TRUE. */
void tl_descriptor_table_sweep (TlDescriptorTable *self, gboolean is_exec,
                                gboolean (*func) (guint32 number, TlDescriptorSlot *slot, gconstpointer data),
                                gconstpointer data);

G_END_DECLS
