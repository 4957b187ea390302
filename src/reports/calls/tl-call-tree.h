/* Weights by call path, whatever they measure. */

#pragma once

#include "query/tl-report.h"

/* Paths that would need more nodes than this end in a node called "[other]". */
#define TL_MAX_CALL_NODES 1000000
#define TL_OTHER_KEY G_MAXUINT32
#define TL_OTHER_NAME "[other]"

/* An example of this weight or more is the node's own function, which nothing that it calls replaces. */
#define TL_OWN_EXAMPLE ((gint64) 1 << 62)

typedef struct _TlCallNode TlCallNode;

struct _TlCallNode
{
  const char *name;
  const char *module;
  TlCallNode *parent;
  TlCallNode *first_child; /* the heaviest */
  TlCallNode *next;
  guint32 index;
  guint32 key; /* tells it from its siblings */
  int depth;   /* the root's is -1 */
  guint64 count;
  guint64 own_count; /* of the recorded stacks that end here, which the counts of callers include */
  guint64 weight;    /* of the paths that end here */
  guint64 total;
  gboolean is_inlined;
  gboolean is_compared;
  double base_total; /* of the same path in the base trace, scaled to this one */

  /* What stands for the node: the slice, or in `item` the row, that weighs most. */
  TlSubjectKind example_kind;
  gint64 example_weight;
  TlInstance example;
};

typedef struct
{
  TlVector *nodes;
  TlIdMap children;
} TlCallTree;

/* The nodes go in @storage, which must be empty. They outlive the tree. */
TlCallTree tl_call_tree_make (TlVector *storage);
void tl_call_tree_clear (TlCallTree *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlCallTree, tl_call_tree_clear)

static inline TlCallNode *
tl_call_tree_get_root (const TlCallTree *self)
{
  return tl_vector_at (self->nodes, 0);
}

/* Adds a child that is known to be new. tl_call_tree_enter() does not find it. */
TlCallNode *tl_call_tree_append (TlCallTree *self, TlCallNode *parent, guint32 key, const char *name);

TlCallNode *tl_call_tree_enter (TlCallTree *self, TlCallNode *parent, guint32 key, const char *name);

TlCallNode *tl_call_tree_enter_function (TlCallTree *self, TlCallNode *parent, guint32 key, const char *name,
                                         const char *module, gboolean is_inlined);
/* Adds to the recorded stacks that end in @node. Row @example weighs @example_weight. */
void tl_call_node_add (TlCallNode *node, guint64 count, guint64 weight, TlSubject example,
                       gint64 example_weight);

/* The same for an example that is a slice. */
void tl_call_node_add_slice (TlCallNode *node, guint64 count, guint64 weight, TlInstance example,
                             gint64 example_weight);

/* Adds each path of @other backwards, so that the roots are where the weight was spent. */
void tl_call_tree_add_inverted (TlCallTree *self, const TlCallTree *other, const TlRun *run);

/* Adds each path of @other without the names that --hide matches, and as --fold-recursion asks. */
void tl_call_tree_add_simplified (TlCallTree *self, const TlCallTree *other, const TlRun *run);

/* Works out the totals, and links the children. */
void tl_call_tree_finish (TlCallTree *self);

TlSubject tl_call_node_get_subject (const TlCallNode *node, const TlSnapshot *snapshot);

/* The next node depth first, or NULL. */
const TlCallNode *tl_call_node_get_successor (const TlCallNode *node);

extern const TlColumnSpec tl_call_tree_columns[];

/* The root above the rows of a `call-tree` table, or NULL if it has none. */
const TlCallNode *tl_call_table_get_root (const TlTable *table);

/* The row of a `call-tree` table that shows @node, or TL_NO_ROW. */
guint32 tl_call_table_find_row (const TlTable *table, const TlCallNode *node);
