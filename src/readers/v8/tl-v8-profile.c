#include "config.h"

#include "readers/v8/tl-v8-profile.h"

#include <glib/gi18n.h>
#include <yajl/yajl_parse.h>

#include "base/system/tl-pages.h"
#include "readers/json/tl-chrome-event.h"

/* The older form nests an object and an array for each frame. */
#define MAX_DEPTH (2 * TL_MAX_FRAMES + 8)

#define EVENT_NAME "time"

static const TlAnomaly invalid = { "invalid-profile", TL_SEVERITY_DAMAGE,
                                   N_ ("The JSON of a V8 profile is cut short or invalid") };
static const TlAnomaly bad_sample = {
  "bad-sample", TL_SEVERITY_DAMAGE,
  N_ ("Samples were left out, because their times or their nodes are missing")
};

typedef enum
{
  KEY_OTHER,
  KEY_CHILDREN,
  KEY_FUNCTION,
  KEY_HEAD,
  KEY_ID,
  KEY_LINE,
  KEY_NODES,
  KEY_PARENT,
  KEY_SAMPLES,
  KEY_START,
  KEY_TIME_DELTAS,
  KEY_TIMESTAMPS,
  KEY_URL,
  N_KEYS
} Key;

static const char *const key_names[N_KEYS] = { "",        "children",   "functionName", "head",
                                               "id",      "lineNumber", "nodes",        "parent",
                                               "samples", "startTime",  "timeDeltas",   "timestamps",
                                               "url" };

/* Nodes are numbered from 1, in the order of the file. */
typedef struct
{
  TlText function, url;
  guint32 line;
  guint32 outer;  /* the node that lists it as a child, or 0 */
  guint64 parent; /* the id that it gives for its parent, or 0 */
  guint64 id;
  guint32 stack;
  guint16 depth;
  gboolean has_stack;
} Node;

/* An object or an array that is open. */
typedef struct
{
  Key key; /* of the value that is being read in it. An array has the key that it stands under */
  gboolean is_array;
  guint32 node; /* the one that it is or lies in, or 0 */
} Level;

struct _TlV8Profile
{
  TlNamedCode *code;
  yajl_handle parser;
  GArray *levels;

  TlVector nodes;
  TlIdMap nodes_by_id;
  TlIdMap listers;  /* by id, to the node that has it among its children */
  TlVector samples; /* the ids of nodes */
  TlVector times;   /* from `start`, unless they are absolute */
  TlTime start;
  gboolean has_absolute_times;
};

TlV8Profile *
tl_v8_profile_new (TlNamedCode *code)
{
  TlV8Profile self = {
    .code = code,
    .levels = g_array_new (FALSE, FALSE, sizeof (Level)),
    .nodes = TL_VECTOR_INIT (Node),
    .samples = TL_VECTOR_INIT (guint64),
    .times = TL_VECTOR_INIT (TlTime),
  };

  return g_memdup2 (&self, sizeof self);
}

void
tl_v8_profile_free (TlV8Profile *self)
{
  g_clear_pointer (&self->parser, yajl_free);
  g_array_unref (self->levels);
  tl_vector_clear (&self->nodes);
  tl_vector_clear (&self->samples);
  tl_vector_clear (&self->times);
  tl_id_map_clear (&self->nodes_by_id);
  tl_id_map_clear (&self->listers);
  g_free (self);
}

static Level *
get_level (TlV8Profile *self)
{
  return &g_array_index (self->levels, Level, self->levels->len - 1);
}

static Node *
get_node (TlV8Profile *self, guint32 number)
{
  return number != 0 ? tl_vector_at (&self->nodes, number - 1) : NULL;
}

static Key
find_key (TlCursor name)
{
  Key key = N_KEYS - 1;

  while (key != KEY_OTHER && !tl_cursor_is (name, key_names[key]))
    key--;
  return key;
}

static int
on_key (void *self, const unsigned char *name, size_t size)
{
  get_level (self)->key = find_key (tl_cursor (name, size));
  return TRUE;
}

static int
on_object (void *data)
{
  TlV8Profile *self = data;
  Level outer = *get_level (self), level = { .node = outer.node };

  if (outer.key == KEY_NODES || outer.key == KEY_HEAD || outer.key == KEY_CHILDREN)
    {
      tl_vector_add (&self->nodes, Node)->outer = outer.node;
      level.node = self->nodes.len;
    }

  return g_array_append_val (self->levels, level)->len < MAX_DEPTH;
}

static int
on_array (void *data)
{
  TlV8Profile *self = data;
  Level level = *get_level (self);

  level.is_array = TRUE;
  return g_array_append_val (self->levels, level)->len < MAX_DEPTH;
}

static int
on_close (void *data)
{
  TlV8Profile *self = data;

  g_array_set_size (self->levels, self->levels->len - 1);
  return TRUE;
}

static int
on_string (void *data, const unsigned char *text, size_t size)
{
  TlV8Profile *self = data;
  Key key = get_level (self)->key;
  Node *node = get_node (self, get_level (self)->node);

  if (node != NULL && size > 0 && (key == KEY_FUNCTION || key == KEY_URL))
    *(key == KEY_URL ? &node->url : &node->function) =
        tl_trace_add_text_span (self->code->trace, tl_cursor (text, size));
  return TRUE;
}

static void
read_node_number (TlV8Profile *self, const Level *level, guint64 number)
{
  Node *node = get_node (self, level->node);

  if (level->key == KEY_ID)
    tl_id_map_insert (&self->nodes_by_id, node->id = number, level->node);
  else if (level->key == KEY_PARENT)
    node->parent = number;
  else if (level->key == KEY_CHILDREN)
    tl_id_map_insert (&self->listers, number, level->node);
  else if (level->key == KEY_LINE)
    node->line = (guint32) number + 1;
}

static int
on_number (void *data, const char *digits, size_t size)
{
  TlV8Profile *self = data;
  const Level *level = get_level (self);
  TlCursor text = tl_cursor (digits, size);
  TlTime time;

  if (level->node != 0)
    read_node_number (self, level, tl_cursor_to_number (text, G_MAXUINT64));
  else if (level->key == KEY_SAMPLES)
    *tl_vector_add (&self->samples, guint64) = tl_cursor_to_number (text, G_MAXUINT64);
  else if (level->key == KEY_START)
    return tl_chrome_parse_time (text, &self->start);
  else if (level->key == KEY_TIME_DELTAS || level->key == KEY_TIMESTAMPS)
    {
      if (!tl_chrome_parse_time (text, &time))
        return FALSE;
      if (level->key == KEY_TIME_DELTAS && self->times.len > 0)
        time += *tl_vector_row (&self->times, TlTime, self->times.len - 1);
      self->has_absolute_times = level->key == KEY_TIMESTAMPS;
      *tl_vector_add (&self->times, TlTime) = CLAMP (time, TL_TIME_MIN / 4, TL_TIME_MAX / 4);
    }

  return TRUE;
}

void
tl_v8_profile_begin (TlV8Profile *self, const char *key)
{
  static const yajl_callbacks callbacks = {
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close,
    .yajl_start_array = on_array,
    .yajl_end_array = on_close,
  };

  g_assert (self->parser == NULL);

  self->parser = yajl_alloc (&callbacks, NULL, self);
  yajl_config (self->parser, yajl_dont_validate_strings, 1);
  g_array_append_vals (g_array_set_size (self->levels, 0), &(Level){ find_key (tl_cursor_for_text (key)) },
                       1);
}

gboolean
tl_v8_profile_parse (TlV8Profile *self, TlCursor json)
{
  return yajl_parse (self->parser, json.at, tl_cursor_left (&json)) == yajl_status_ok;
}

void
tl_v8_profile_end (TlV8Profile *self)
{
  if (yajl_complete_parse (self->parser) != yajl_status_ok)
    tl_trace_report (self->code->trace, &invalid);
  g_clear_pointer (&self->parser, yajl_free);
}

TlTime
tl_v8_profile_get_start (const TlV8Profile *self)
{
  return self->start;
}

void
tl_v8_profile_set_start (TlV8Profile *self, TlTime start)
{
  self->start = CLAMP (start, TL_TIME_MIN / 2, TL_TIME_MAX / 2);
}

static Node *
find_parent (TlV8Profile *self, const Node *node)
{
  if (node->outer != 0)
    return get_node (self, node->outer);
  return get_node (self, node->parent != 0 ? tl_id_map_lookup (&self->nodes_by_id, node->parent)
                                           : tl_id_map_lookup (&self->listers, node->id));
}

/* Functions that share a name, as the anonymous ones do, are told apart by where they are declared. */
static guint32
get_address (TlV8Profile *self, const Node *node)
{
  TlTrace *trace = self->code->trace;
  const char *url = tl_trace_get_text (trace, node->url);
  g_autofree char *path =
      url != NULL && g_str_has_prefix (url, "file:") ? g_filename_from_uri (url, NULL, NULL) : NULL;
  const char *file = path != NULL ? tl_trace_intern (trace, path) : url;
  TlSourceFrame frame = {
    .function = node->function != 0 ? tl_trace_get_text (trace, node->function)
                                    : tl_trace_intern (trace, "(anonymous)"),
    .file = file,
    .line = file != NULL ? node->line : 0,
    .declaration_file = file,
    .declaration_line = file != NULL ? node->line : 0,
  };

  return tl_named_code_get_address (self->code, tl_named_code_get_module (self->code, file), 0, &frame, 1);
}

/* A node is marked on the way up, so a cycle of parents ends the walk. */
static guint32
get_stack (TlV8Profile *self, Node *leaf, GPtrArray *path)
{
  TlTrace *trace = self->code->trace;
  Node *known = leaf;

  for (g_ptr_array_set_size (path, 0); known != NULL && !known->has_stack; known = find_parent (self, known))
    {
      known->has_stack = TRUE;
      g_ptr_array_add (path, known);
    }

  for (guint i = path->len; i-- > 0; known = path->pdata[i])
    {
      Node *node = path->pdata[i];
      gboolean has_caller = known != NULL && known->depth < TL_MAX_FRAMES;

      if (known == NULL && g_strcmp0 (tl_trace_get_text (trace, node->function), "(root)") == 0)
        continue;
      tl_diagnostics_add (&trace->diagnostics, &tl_deep_callstack, known != NULL && !has_caller);
      node->stack = tl_trace_add_stack_node (trace, has_caller ? known->stack : 0, get_address (self, node));
      node->depth = has_caller ? known->depth + 1 : 1;
    }

  return leaf->stack != 0 ? leaf->stack : tl_trace_add_stack_node (trace, 0, get_address (self, leaf));
}

static guint32
get_event (TlTrace *trace, guint rank)
{
  while (trace->sample_events.len <= rank)
    tl_trace_add_row (
        trace, &tl_sample_events_table,
        &(TlSampleEvent){ trace->sample_events.len == 0
                              ? EVENT_NAME
                              : tl_trace_take_text (
                                  trace, g_strdup_printf (EVENT_NAME "-%u", trace->sample_events.len + 1)),
                          .weighs_time = TRUE });
  return rank;
}

static TlTime
get_time (const TlV8Profile *self, guint32 sample)
{
  return *tl_vector_row (&self->times, TlTime, sample) + (self->has_absolute_times ? 0 : self->start);
}

TlRange
tl_v8_profile_get_span (const TlV8Profile *self)
{
  return self->times.len > 0 ? (TlRange){ get_time (self, 0), get_time (self, self->times.len - 1) }
                             : (TlRange){ 0 };
}

/* A sample weighs the time until the next. */
void
tl_v8_profile_add_samples (TlV8Profile *self, TlIntervals *intervals, TlStage thread, guint rank)
{
  guint32 n_samples = MIN (self->samples.len, self->times.len);
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, n_samples);
  g_autoptr (GPtrArray) path = g_ptr_array_new ();
  TlTrace *trace = self->code->trace;

  tl_diagnostics_add (&trace->diagnostics, &bad_sample, self->samples.len - n_samples);
  for (guint32 i = 0; i < n_samples; i++)
    order[i] = (TlSortItem){ tl_sort_key_from_int (*tl_vector_row (&self->times, TlTime, i)), i };
  tl_sort (order, n_samples);

  for (guint32 i = 0; i < n_samples; i++)
    {
      Node *node = get_node (self, tl_id_map_lookup (&self->nodes_by_id,
                                                     *tl_vector_row (&self->samples, guint64, order[i].row)));
      TlSample sample = {
        .time = get_time (self, order[i].row),
        .weight = i + 1 < n_samples ? MIN (order[i + 1].key - order[i].key, (guint64) TL_TIME_REACH) : 0,
      };

      if (node == NULL || thread == 0)
        {
          tl_trace_report (trace, &bad_sample);
          continue;
        }
      sample.recorded = get_stack (self, node, path);
      tl_intervals_add_sample (intervals, thread, get_event (trace, rank), 0, &sample);
    }
}
