/* The Low-Level Memory tracker, which samples a total for each of its own tags. */

#include "readers/utrace/analyze/tl-utrace-analyzer.h"

/* Also ends a cycle of parents. */
#define MAX_ANCESTORS 32

typedef struct
{
  const char *name;
  guint64 parent;
} Tag;

typedef struct
{
  TlCounter *counter;
  guint64 tag;
  guint8 tracker;
} Graph;

typedef struct
{
  TlUtraceSession *session;
  const char *trackers[G_MAXUINT8 + 1];
  TlVector tags;
  TlVector graphs;
  TlIdMap tags_by_id;                    /* these lead to a row plus one */
  TlIdMap graphs_by_tag[G_MAXUINT8 + 1]; /* for each tracker */
  gboolean needs_names;
} Tracker;

static void
on_tracker_spec (gpointer state, const TlUtraceEvent *event)
{
  Tracker *self = state;

  self->trackers[(guint8) tl_utrace_uint (event, KEY_TrackerId)] =
      tl_utrace_session_get_text (self->session, event, KEY_Name, 1);
  self->needs_names = TRUE;
}

static void
on_tag_spec (gpointer state, const TlUtraceEvent *event)
{
  Tracker *self = state;

  *tl_vector_add (&self->tags, Tag) = (Tag){ tl_utrace_session_get_text (self->session, event, KEY_Name, 2),
                                             tl_utrace_uint (event, KEY_ParentId) };
  tl_id_map_insert (&self->tags_by_id, tl_utrace_uint (event, KEY_TagId), self->tags.len);
  self->needs_names = TRUE;
}

static TlCounter *
get_counter (Tracker *self, guint8 tracker, guint64 tag)
{
  TlTrace *trace = self->session->trace;
  gboolean is_new;
  Graph *graph = tl_vector_find_or_add (&self->graphs, &self->graphs_by_tag[tracker], tag, &is_new);

  if (is_new)
    {
      *graph = (Graph){ tl_trace_add_memory_graph (trace, tl_trace_add_name (trace, NULL), TL_COUNTER_TAG),
                        tag, tracker };
      graph->counter->group = N_ ("LLM Tags");
      self->needs_names = TRUE;
    }
  return graph->counter;
}

static void
on_values (gpointer state, const TlUtraceEvent *event)
{
  Tracker *self = state;
  TlCursor tags = tl_utrace_bytes (event, KEY_Tags), values = tl_utrace_bytes (event, KEY_Values);
  /* A tag is a pointer of the target's size. */
  gsize tag_size = tl_cursor_left (&tags) < tl_cursor_left (&values) ? 4 : 8;
  TlTime time = tl_utrace_session_event_time (self->session, event);

  while (tl_cursor_left (&tags) >= tag_size && tl_cursor_left (&values) >= 8)
    tl_counter_set (
        get_counter (self, tl_utrace_uint (event, KEY_TrackerId), tl_cursor_uint (&tags, tag_size)),
        (TlCounterValue){ time, { (gint64) tl_cursor_u64 (&values) } });
}

static const Tag *
find_tag (Tracker *self, guint64 id)
{
  guint32 number = tl_id_map_lookup (&self->tags_by_id, id);

  return number != 0 ? tl_vector_at (&self->tags, number - 1) : NULL;
}

/* "Textures/Streaming (Default)". A name with a slash is a whole path already. */
static char *
dup_name (Tracker *self, const Graph *graph)
{
  const Tag *tag = find_tag (self, graph->tag);
  GString *name = g_string_new (tag != NULL ? tag->name : "Unknown");

  for (guint i = 0; i < MAX_ANCESTORS && tag != NULL && tag->parent != 0 && strchr (tag->name, '/') == NULL;
       i++)
    if ((tag = find_tag (self, tag->parent)) != NULL)
      g_string_prepend (g_string_prepend_c (name, '/'), tag->name);
  if (self->trackers[graph->tracker] != NULL)
    g_string_append_printf (name, " (%s)", self->trackers[graph->tracker]);
  else
    g_string_append_printf (name, " (%u)", graph->tracker);
  return g_string_free (name, FALSE);
}

static void
tracker_flush (gpointer state, gboolean is_final)
{
  Tracker *self = state;
  TlTrace *trace = self->session->trace;

  for (guint32 i = 0; self->needs_names && i < self->graphs.len; i++)
    {
      const Graph *graph = tl_vector_at (&self->graphs, i);

      tl_trace_set_name (trace, graph->counter->name, tl_trace_take_text (trace, dup_name (self, graph)));
    }
  self->needs_names = FALSE;
}

static void
tracker_init (gpointer state)
{
  Tracker *self = state;

  self->tags = TL_VECTOR_INIT (Tag);
  self->graphs = TL_VECTOR_INIT (Graph);
}

static void
tracker_clear (gpointer state)
{
  Tracker *self = state;

  tl_vector_clear (&self->tags);
  tl_vector_clear (&self->graphs);
  tl_id_map_clear (&self->tags_by_id);
  for (gsize i = 0; i < G_N_ELEMENTS (self->graphs_by_tag); i++)
    tl_id_map_clear (&self->graphs_by_tag[i]);
}

static const TlUtraceRoute routes[] = {
  { "LLM.TrackerSpec", on_tracker_spec },
  { "LLM.TagsSpec", on_tag_spec },
  { "LLM.TagValue", on_values },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_llm_analyzer = { sizeof (Tracker), routes, .init = tracker_init,
                                                  .flush = tracker_flush, .clear = tracker_clear };
