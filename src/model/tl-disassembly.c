#include "model/tl-disassembly.h"

#include "base/text/tl-error.h"

#include <glib/gi18n.h>

#define KEY "disassembler"

typedef struct
{
  TlDisassembleFunc *func;
  gpointer data;
  GDestroyNotify free_data;
  GMutex lock;
  GHashTable *known; /* by GBytes of a module and an offset */
} Disassembler;

static void
disassembler_clear (gpointer data)
{
  Disassembler *self = data;

  self->free_data (self->data);
  g_hash_table_unref (self->known);
  g_mutex_clear (&self->lock);
}

static void
disassembler_unref (gpointer self)
{
  g_atomic_rc_box_release_full (self, disassembler_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Disassembler, disassembler_unref)

static gpointer
disassembler_ref (gpointer self, gpointer unused)
{
  return self != NULL ? g_atomic_rc_box_acquire (self) : NULL;
}

void
tl_trace_set_disassembler (TlTrace *trace, TlDisassembleFunc *func, gpointer data, GDestroyNotify free_data)
{
  Disassembler *self = g_atomic_rc_box_new0 (Disassembler);

  *self = (Disassembler){ func, data, free_data,
                          .known = g_hash_table_new_full (g_bytes_hash, g_bytes_equal,
                                                          (GDestroyNotify) g_bytes_unref, NULL) };
  g_mutex_init (&self->lock);
  g_datalist_set_data_full (&trace->caches, KEY, self, disassembler_unref);
}

const TlDisassembly *
tl_snapshot_disassemble (const TlSnapshot *snapshot, guint32 module, guint64 offset,
                         GCancellable *cancellable, GError **error)
{
  g_autoptr (Disassembler) self = g_datalist_id_dup_data (
      &snapshot->trace->caches, g_quark_from_static_string (KEY), disassembler_ref, NULL);
  g_autoptr (GBytes) key = g_bytes_new ((guint64[]){ module, offset }, 2 * sizeof (guint64));
  const TlDisassembly *found;

  if (self == NULL)
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_DATA, _ ("symbols have not been searched for"));
      return NULL;
    }

  g_mutex_lock (&self->lock);
  found = g_hash_table_lookup (self->known, key);
  g_mutex_unlock (&self->lock);
  if (found != NULL
      || (found = self->func (self->data, snapshot, module, offset, cancellable, error)) == NULL)
    return found;

  g_mutex_lock (&self->lock);
  g_hash_table_insert (self->known, g_steal_pointer (&key), (gpointer) found);
  g_mutex_unlock (&self->lock);
  return found;
}
