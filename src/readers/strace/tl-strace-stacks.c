#include "readers/strace/tl-strace-stacks.h"

void
tl_strace_stacks_init (TlStraceStacks *self, TlTrace *trace)
{
  *self = (TlStraceStacks){ trace, .by_line = g_array_new (FALSE, TRUE, sizeof (guint32)),
                            .addresses = g_array_new (FALSE, FALSE, sizeof (guint32)) };
  tl_pool_init (&self->lines);
}

void
tl_strace_stacks_clear (TlStraceStacks *self)
{
  tl_pool_clear (&self->lines);
  tl_id_map_clear (&self->modules);
  g_array_unref (self->by_line);
  g_array_unref (self->addresses);
}

/* A demangled name has parentheses of its own, and so may the path. */
static gboolean
cut_symbol (TlCursor *text)
{
  guint depth = 0;

  do
    {
      if (tl_cursor_skip_suffix (text, ")"))
        depth++;
      else if (depth == 0 || !tl_cursor_more (text))
        return FALSE;
      else
        depth -= *--text->end == '(';
    }
  while (depth > 0);
  return tl_cursor_more (text);
}

/* "/usr/bin/tar(main+0x2e0) [0x15ec]". The name is only that of the nearest exported symbol, so it is not
 * used. */
static guint32
parse_frame (TlStraceStacks *self, TlCursor text)
{
  const char *path;
  guint32 module;
  TlCursor number;
  guint64 offset;

  if (!tl_cursor_split_last (&text, '[', &number) || !tl_cursor_skip (&number, "0x")
      || tl_cursor_scan_digits (&number, 16, &offset) == 0)
    return 0;
  if (!tl_cursor_skip_suffix (&text, " ") || !cut_symbol (&text))
    return tl_trace_add_address (self->trace, TL_NO_MODULE, offset, TRUE) + 1;

  path = tl_trace_intern_span (self->trace, text);
  if ((module = tl_id_map_lookup (&self->modules, (guintptr) path)) == 0)
    {
      module = tl_trace_add_module (self->trace,
                                    &(TlModule){ path, .kind = TL_IMAGE_ELF, .offsets = TL_OFFSETS_IN_FILE })
               + 1;
      tl_id_map_insert (&self->modules, (guintptr) path, module);
    }
  return tl_trace_add_address (self->trace, module - 1, offset, TRUE) + 1;
}

void
tl_strace_stacks_add_frame (TlStraceStacks *self, TlCursor text)
{
  guint32 line = tl_pool_add (&self->lines, text.at, tl_cursor_left (&text));
  guint32 address;

  if (line >= self->by_line->len)
    g_array_index (g_array_set_size (self->by_line, line + 1), guint32, line) = parse_frame (self, text);
  address = g_array_index (self->by_line, guint32, line);
  if (address-- != 0 && self->addresses->len <= TL_MAX_FRAMES)
    g_array_append_val (self->addresses, address);
}

guint32
tl_strace_stacks_take (TlStraceStacks *self)
{
  guint32 node = 0;

  if (self->addresses->len == 0)
    return 0;
  if (self->addresses->len > TL_MAX_FRAMES)
    tl_trace_report (self->trace, &tl_deep_callstack);
  for (guint i = MIN (self->addresses->len, TL_MAX_FRAMES); i-- > 0;)
    node = tl_trace_add_stack_node (self->trace, node, g_array_index (self->addresses, guint32, i));
  g_array_set_size (self->addresses, 0);
  return tl_trace_intern_callstack (self->trace, node);
}
