/* Calls that must wait before they are followed: for an unknown child's parent, or for the other files of
 * -ff. */

#pragma once

#include "readers/strace/tl-strace-calls.h"

G_BEGIN_DECLS

typedef struct
{
  TlVector calls;
  TlArena texts;
} TlStraceBacklog;

#define TL_STRACE_BACKLOG_INIT ((TlStraceBacklog){ TL_VECTOR_INIT (TlStraceCall) })

void tl_strace_backlog_add (TlStraceBacklog *self, const TlStraceCall *call);
/* Follows the calls and empties the backlog. @by_time puts them in the order in which they took effect. */
void tl_strace_backlog_follow (TlStraceBacklog *self, TlStraceSystem *system, gboolean by_time);
void tl_strace_backlog_clear (TlStraceBacklog *self);

G_END_DECLS
