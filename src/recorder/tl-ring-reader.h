/* Makes the ring, and takes out what the agents put in. */

#pragma once

#include "recorder/common/tl-ring.h"
#include "recorder/tl-session.h"

G_BEGIN_DECLS

/* A thread waits to be traced with ptrace, for the given @reason. */
typedef void (*TlAttachFunc) (gpointer user_data, guint32 id, const TlRingAttach *request, TlNotice reason,
                              const char *program);

typedef struct _TlRingReader TlRingReader;

/* @folder has the agent and the allocator libraries. */
TlRingReader *tl_ring_reader_new (TlSession *session, const char *folder, GError **error);
void tl_ring_reader_free (TlRingReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlRingReader, tl_ring_reader_free)

TlRing *tl_ring_reader_get_ring (TlRingReader *self);
void tl_ring_reader_set_attach_func (TlRingReader *self, TlAttachFunc attach, gpointer user_data);

/* Takes the records that are ready, and returns how many bytes those were. With @is_last it does not wait for
 * an unfinished one. */
guint64 tl_ring_reader_drain (TlRingReader *self, gboolean is_last);

G_END_DECLS
