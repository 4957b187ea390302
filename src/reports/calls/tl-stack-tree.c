#include "reports/calls/tl-stack-tree.h"

/* A node's key is that of a thread, or a function and whether it is inlined. 0 is an empty stack. */
#define THREAD_KEY 0x80000000u

void
tl_stack_tree_init (TlStackTree *self, TlCallTree *tree, const TlRun *run, TlFunctionFlags flags)
{
  *self = (TlStackTree){ tree, .path = g_array_new (FALSE, FALSE, sizeof (guint32)) };
  tl_functions_init (&self->functions, run, flags);
}

void
tl_stack_tree_clear (TlStackTree *self)
{
  tl_functions_clear (&self->functions);
  tl_id_map_clear (&self->nodes);
  g_clear_pointer (&self->path, g_array_unref);
}

/* Enters an address's frames from its outermost to @innermost. */
static TlCallNode *
enter_frames (TlStackTree *self, TlCallNode *node, guint32 stack, const TlNumberedFrame *innermost)
{
  const TlNumberedFrame *frame = innermost;

  while (!frame->is_last)
    frame++;
  for (;; frame--)
    {
      const TlFunction *function = tl_functions_get (&self->functions, frame->function);

      node = tl_call_tree_enter_function (self->tree, node, frame->function << 1 | frame->is_inlined,
                                          function->name, function->module, frame->is_inlined);
      if (self->heats != NULL)
        tl_call_node_add (
            node, 0, 0,
            tl_numbered_frame_get_subject (
                frame, tl_snapshot_get_stack_node (self->functions.run->snapshot, stack)->address),
            TL_OWN_EXAMPLE + (gint64) MIN (self->heats[stack], TL_OWN_EXAMPLE - 1));
      if (frame == innermost)
        return node;
    }
}

static const TlNumberedFrame *
get_frames (TlStackTree *self, guint32 stack)
{
  return tl_functions_get_frames (&self->functions,
                                  tl_snapshot_get_stack_node (self->functions.run->snapshot, stack)->address);
}

static guint32
get_caller (TlStackTree *self, guint32 stack)
{
  return tl_snapshot_get_stack_node (self->functions.run->snapshot, stack)->caller;
}

static TlCallNode *
enter_whole (TlStackTree *self, TlCallNode *root, guint32 stack)
{
  guint64 prefix = (guint64) root->index << 32;
  guint32 known = 0;
  TlCallNode *node;

  g_array_set_size (self->path, 0);
  for (; stack != 0 && (known = tl_id_map_lookup (&self->nodes, prefix | stack)) == 0;
       stack = get_caller (self, stack))
    g_array_append_val (self->path, stack);
  node = known != 0 ? tl_vector_at (self->tree->nodes, known) : root;
  for (guint i = self->path->len; i-- > 0;)
    {
      stack = g_array_index (self->path, guint32, i);
      node = enter_frames (self, node, stack, get_frames (self, stack));
      tl_id_map_insert (&self->nodes, prefix | stack, node->index);
    }
  return node;
}

TlCallNode *
tl_stack_tree_enter (TlStackTree *self, guint32 thread, guint32 innermost)
{
  TlCallNode *root = tl_call_tree_get_root (self->tree);
  const TlNumberedFrame *frame;

  if (thread != TL_ANY_THREAD)
    {
      root = tl_call_tree_enter (self->tree, root, THREAD_KEY | thread,
                                 tl_snapshot_get_thread (self->functions.run->snapshot, thread)->name);
      tl_call_node_add (root, 0, 0, (TlSubject){ TL_SUBJECT_THREAD, thread }, TL_OWN_EXAMPLE);
    }
  if (innermost == 0)
    return tl_call_tree_enter (self->tree, root, 0, TL_UNKNOWN_NAME);

  /* When every frame is skipped, the outermost stands. */
  for (frame = get_frames (self, innermost);
       frame->is_skipped && !(frame->is_last && get_caller (self, innermost) == 0);)
    frame = frame->is_last ? get_frames (self, innermost = get_caller (self, innermost)) : frame + 1;
  return enter_frames (self, enter_whole (self, root, get_caller (self, innermost)), innermost, frame);
}
