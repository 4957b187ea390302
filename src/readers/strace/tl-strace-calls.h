/* Decodes the text of the calls that concern files and processes. */

#pragma once

#include "readers/strace/tl-strace-process.h"

G_BEGIN_DECLS

typedef struct _TlStraceRule TlStraceRule;

typedef struct
{
  const TlStraceRule *rule;
  TlStraceThread *thread;
  TlTime start;
  TlTime end; /* TL_TIME_OPEN if it never returned */
  TlCursor arguments;
  TlCursor result;
  guint32 callstack;
  TlStraceThread *child; /* the one that it made, or NULL */
} TlStraceCall;

/* Returns NULL for a call that needs no following. */
const TlStraceRule *tl_strace_rule_find (const char *name);

/* These two stand for no call. The first frees a descriptor as its close begins, since another thread can be
 * given it before that returns. The second ends a thread. */
extern const TlStraceRule tl_strace_release_rule;
extern const TlStraceRule tl_strace_exit_rule;

gboolean tl_strace_rule_spawns (const TlStraceRule *rule);
gboolean tl_strace_rule_closes (const TlStraceRule *rule);

void tl_strace_follow (TlStraceSystem *system, const TlStraceCall *call);

G_END_DECLS
