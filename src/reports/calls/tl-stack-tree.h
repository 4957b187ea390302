/* Adds recorded callstacks to a call tree. Each stack node is followed once, however many stacks share it. */

#pragma once

#include "reports/calls/tl-call-tree.h"
#include "reports/calls/tl-functions.h"

G_BEGIN_DECLS

typedef struct
{
  TlCallTree *tree;
  TlFunctions functions;
  TlIdMap nodes; /* by root and stack node, to the tree's */
  GArray *path;
  /* By stack node, or NULL. With these, a node's subject is its hottest address and not an example. */
  const guint64 *heats;
} TlStackTree;

void tl_stack_tree_init (TlStackTree *self, TlCallTree *tree, const TlRun *run, TlFunctionFlags flags);
void tl_stack_tree_clear (TlStackTree *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlStackTree, tl_stack_tree_clear)

/* Returns the node in which the stack of @innermost ends, without its skipped innermost frames. The path
 * starts with @thread, unless that is TL_ANY_THREAD. */
TlCallNode *tl_stack_tree_enter (TlStackTree *self, guint32 thread, guint32 innermost);

G_END_DECLS
