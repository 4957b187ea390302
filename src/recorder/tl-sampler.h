/* Samples a program and its children with perf_event_open(), and follows their context switches. */

#pragma once

#include "recorder/tl-remote-stacks.h"

G_BEGIN_DECLS

typedef struct _TlSampler TlSampler;

/* Sampling begins when @pid calls exec. An error says which setting forbids it. */
TlSampler *tl_sampler_new (TlSession *session, TlRemoteStacks *stacks, guint32 pid, GError **error);
void tl_sampler_free (TlSampler *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlSampler, tl_sampler_free)

void tl_sampler_drain (TlSampler *self, gboolean is_last);

G_END_DECLS
