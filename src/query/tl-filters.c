#include "query/tl-filters.h"

#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "base/text/tl-pattern.h"
#include "base/text/tl-text.h"
#include "model/tl-arguments.h"
#include "model/tl-metadata.h"

#include <glib/gi18n.h>

static gboolean
matches_value (const TlTrace *trace, guint32 id, GPatternSpec *pattern, GString *text)
{
  const TlMetadataValue *value = tl_trace_get_metadata_value (trace, id);
  g_autoptr (GArray) fields = tl_trace_list_arguments (trace, value->fields);

  for (guint i = 0; i < fields->len; i++)
    {
      tl_field_append_value (&g_array_index (fields, TlField, i), trace, g_string_truncate (text, 0));
      if (tl_pattern_match (pattern, text->str))
        return TRUE;
    }

  tl_trace_append_arguments (trace, value->fields, g_string_truncate (text, 0));
  if (tl_pattern_match (pattern, text->str))
    return TRUE;

  tl_trace_append_metadata_value (trace, id, g_string_truncate (text, 0));
  return tl_pattern_match (pattern, text->str);
}

guint8 *
tl_snapshot_match_metadata (const TlSnapshot *snapshot, GPatternSpec *pattern)
{
  guint8 *values = tl_pages_new (guint8, snapshot->metadata_values.len);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint32 i = 1; i < snapshot->metadata_values.len; i++)
    values[i] = matches_value (snapshot->trace, i, pattern, text);

  return values;
}

static guint8 *
match_metadata_stacks (const TlSnapshot *snapshot, GPatternSpec *pattern)
{
  tl_autopages guint8 *values = tl_snapshot_match_metadata (snapshot, pattern);
  guint8 *stacks = tl_pages_new (guint8, snapshot->metadata_stacks.len);

  for (guint32 i = 1; i < snapshot->metadata_stacks.len; i++)
    {
      const TlMetadataStack *stack = tl_trace_get_metadata_stack (snapshot->trace, i);

      stacks[i] = stacks[stack->parent] || values[stack->value];
    }

  return stacks;
}

static gboolean
matches_address (const TlSnapshot *snapshot, const TlAddress *address, GPatternSpec *pattern, GString *text)
{
  const TlSymbol *symbol = tl_address_get_symbol (address);
  const char *module = tl_address_get_module_name (address, snapshot);

  for (guint i = 0; symbol != NULL && i < symbol->n_frames; i++)
    {
      const TlSourceFrame *frame = &symbol->frames[i];

      if (frame->file != NULL)
        g_string_printf (text, "%s:%u", tl_text_get_basename (frame->file), frame->line);
      if ((frame->function != NULL && tl_pattern_match (pattern, frame->function))
          || (frame->file != NULL && tl_pattern_match (pattern, text->str)))
        return TRUE;
    }

  return module != NULL && tl_pattern_match (pattern, module);
}

guint8 *
tl_snapshot_match_stacks (const TlSnapshot *snapshot, GPatternSpec *pattern)
{
  tl_autopages guint8 *addresses = tl_pages_new (guint8, snapshot->addresses.len);
  guint8 *nodes = tl_pages_new (guint8, snapshot->stack_nodes.len);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint32 i = 0; i < snapshot->addresses.len; i++)
    addresses[i] = matches_address (snapshot, tl_snapshot_get_address (snapshot, i), pattern, text);

  for (guint32 i = 1; i < snapshot->stack_nodes.len; i++)
    {
      const TlStackNode *node = tl_snapshot_get_stack_node (snapshot, i);

      g_assert (node->caller < i);
      nodes[i] = nodes[node->caller] || addresses[node->address];
    }

  return nodes;
}

gboolean
tl_filters_init (TlFilters *self, const TlQuery *query, const TlSnapshot *snapshot, GError **error)
{
  g_autoptr (GPatternSpec) metadata = tl_pattern_new (tl_query_get (query, TL_OPTION_METADATA));
  g_autoptr (GPatternSpec) stack = tl_pattern_new (tl_query_get (query, TL_OPTION_STACK));

  *self = (TlFilters){ metadata != NULL ? match_metadata_stacks (snapshot, metadata) : NULL,
                       stack != NULL ? tl_snapshot_match_stacks (snapshot, stack) : NULL };

  if (metadata != NULL && memchr (self->metadata_stacks, TRUE, snapshot->metadata_stacks.len) == NULL)
    g_set_error (error, TL_ERROR, TL_ERROR_NO_MATCH, _ ("no metadata value matches “%s”"),
                 tl_query_get (query, TL_OPTION_METADATA));
  else if (stack != NULL && memchr (self->stack_nodes, TRUE, snapshot->stack_nodes.len) == NULL)
    g_set_error (error, TL_ERROR, TL_ERROR_NO_MATCH,
                 _ ("no callstack has a function, module or line that matches “%s”"),
                 tl_query_get (query, TL_OPTION_STACK));
  else
    return TRUE;

  return FALSE;
}

void
tl_filters_clear (TlFilters *self)
{
  tl_pages_free (self->metadata_stacks);
  tl_pages_free (self->stack_nodes);
}
