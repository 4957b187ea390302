#include "config.h"

#include "readers/heaptrack/tl-heaptrack.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-text.h"
#include "model/tl-gauges.h"
#include "model/tl-memory.h"
#include "readers/tl-feed.h"
#include "readers/tl-named-code.h"

#define LATEST_VERSION 3
#define FIRST_VERSION_WITH_LENGTHS 3
#define MAX_DIGITS 16

/* A loop that allocates and frees one block repeats the same few bytes. */
#define ALLOWED_SIZE ((guint64) 256 << 20)

static const TlAnomaly bad_line = {
  "bad-line", TL_SEVERITY_DAMAGE,
  N_ ("Lines were left out, because they are malformed or refer to lines that are missing")
};
static const TlAnomaly cut_line = { "truncated", TL_SEVERITY_DAMAGE,
                                    N_ ("The file is cut short in the middle of a record") };
static const TlAnomaly unknown_block = {
  "free-without-allocation", TL_SEVERITY_NOTE,
  N_ ("Blocks are freed or changed that were not allocated in the trace")
};
static const TlAnomaly attached = {
  "attached-late", TL_SEVERITY_NOTE,
  N_ ("heaptrack was attached to a running program, so earlier blocks are missing")
};
static const TlAnomaly suppressions = {
  "unused-suppressions", TL_SEVERITY_NOTE,
  N_ ("The program suppresses some leaks, which are shown all the same")
};

typedef struct
{
  guint32 node;
  guint32 depth;
} Stack;

/* The file knows blocks only by their size and stack. A free ends the latest live block of its kind. */
typedef struct
{
  guint64 size;
  guint32 callstack;
  guint32 latest; /* a block plus one, or 0 */
} Kind;

typedef struct
{
  TlTrace *trace;
  TlNamedCode code;
  guint64 version;
  guint64 page_size;
  gboolean is_raw;
  gboolean is_in_command; /* which may have line breaks */

  /* By their numbers in the file. */
  TlVector strings;
  TlVector addresses;
  TlVector stacks;
  TlVector kinds;

  TlVector earlier; /* by block: the `latest` of its kind before it */
  guint32 context;
  TlTime now;
  TlGauge heap;
  TlGauges *changed;
  TlCounter *resident;
  guint64 counts[128];
} Heaptrack;

static inline guint64
take_number (TlCursor *line)
{
  guint64 value;
  guint n_digits;

  tl_cursor_skip_spaces (line);
  n_digits = tl_cursor_scan_digits (line, 16, &value);
  if (G_UNLIKELY (n_digits == 0 || n_digits > MAX_DIGITS))
    tl_cursor_fail (line);
  return value;
}

/* Takes the number of a row. One that does not exist fails the line, and gives NULL. */
static inline gpointer
take_row (TlCursor *line, const TlVector *rows)
{
  guint64 number = take_number (line);

  if (G_LIKELY (number < rows->len && !line->failed))
    return tl_vector_at (rows, number);
  tl_cursor_fail (line);
  return NULL;
}

static const char *
take_string (Heaptrack *self, TlCursor *line)
{
  const char *const *text = take_row (line, &self->strings);

  return text != NULL ? *text : NULL;
}

static void
read_string (Heaptrack *self, TlCursor *line)
{
  if (self->version >= FIRST_VERSION_WITH_LENGTHS)
    take_number (line);
  tl_cursor_skip (line, " ");
  *tl_vector_add (&self->strings, const char *) = tl_trace_intern_span (self->trace, *line);
}

static void
read_address (Heaptrack *self, TlCursor *line)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (TlSourceFrame));
  guint64 address = take_number (line);
  guint32 module = tl_named_code_get_module (&self->code, take_string (self, line));

  while (tl_cursor_more (line) && frames->len < TL_MAX_FRAMES)
    {
      TlSourceFrame frame = { take_string (self, line) };

      frame.file = tl_cursor_more (line) ? take_string (self, line) : NULL;
      frame.line = tl_cursor_more (line) ? take_number (line) : 0;
      if (frame.function != NULL)
        g_array_append_val (frames, frame);
    }

  *tl_vector_add (&self->addresses, guint32) =
      tl_named_code_get_address (&self->code, module, address, (TlSourceFrame *) frames->data, frames->len);
}

/* A line that is malformed still takes its number, since later lines count it. */
static void
read_stack (Heaptrack *self, TlCursor *line)
{
  const guint32 *address = take_row (line, &self->addresses);
  const Stack *parent = take_row (line, &self->stacks);
  Stack stack = parent != NULL ? *parent : (Stack){ 0 };

  if (stack.depth == TL_MAX_FRAMES)
    {
      tl_trace_report (self->trace, &tl_deep_callstack);
      stack = (Stack){ 0 };
    }
  if (address != NULL && *address != TL_NO_ROW)
    stack = (Stack){ tl_trace_add_stack_node (self->trace, stack.node, *address), stack.depth + 1 };
  *tl_vector_add (&self->stacks, Stack) = stack;
}

static void
read_kind (Heaptrack *self, TlCursor *line)
{
  guint64 size = take_number (line);
  const Stack *stack = take_row (line, &self->stacks);

  *tl_vector_add (&self->kinds, Kind) =
      (Kind){ MIN (size, TL_MAX_BLOCK_SIZE),
              tl_trace_intern_callstack (self->trace, stack != NULL ? stack->node : 0) };
}

static inline void
read_allocation (Heaptrack *self, TlCursor *line)
{
  Kind *kind = take_row (line, &self->kinds);

  if (kind == NULL)
    return;

  *tl_vector_add (&self->earlier, guint32) = kind->latest;
  *tl_vector_add (&self->trace->blocks, TlBlock) = (TlBlock){
    .size = kind->size,
    .context = self->context,
    .alloc_event = self->trace->n_memory_events++,
    .free_event = TL_NEVER_FREED,
    .callstack = kind->callstack,
  };
  kind->latest = self->trace->blocks.len;
  tl_gauge_add (&self->heap, self->changed, (gint64) kind->size);
}

static inline void
read_free (Heaptrack *self, TlCursor *line)
{
  Kind *kind = take_row (line, &self->kinds);

  if (kind == NULL)
    return;
  if (kind->latest == 0)
    {
      tl_trace_report (self->trace, &unknown_block);
      return;
    }

  atomic_store_explicit (&tl_vector_row (&self->trace->blocks, TlBlock, kind->latest - 1)->free_event,
                         self->trace->n_memory_events++, memory_order_release);
  kind->latest = *tl_vector_row (&self->earlier, guint32, kind->latest - 1);
  tl_gauge_release (&self->heap, self->changed, kind->size);
}

static void
tick (Heaptrack *self, TlTime time)
{
  tl_gauges_end_tick (self->changed, self->trace);
  self->now = time;
  tl_trace_reach (self->trace, time);
  tl_trace_add_row (self->trace, &tl_memory_clock_table,
                    &(TlMemoryTick){ time, self->trace->n_memory_events });
}

static void
read_time (Heaptrack *self, TlCursor *line)
{
  guint64 milliseconds = take_number (line);

  if (milliseconds > TL_TIME_REACH / 1000000)
    tl_trace_report (self->trace, &tl_impossible_time);
  else if ((TlTime) milliseconds * 1000000 > self->now)
    tick (self, (TlTime) milliseconds * 1000000);
}

static void
read_resident_size (Heaptrack *self, TlCursor *line)
{
  guint64 bytes = take_number (line) * self->page_size;

  if (self->resident == NULL)
    {
      self->resident = tl_trace_add_memory_graph (
          self->trace, tl_trace_add_name (self->trace, "Resident size"), TL_COUNTER_TOTAL);
      self->resident->group = N_ ("Memory");
    }
  tl_counter_set (self->resident, (TlCounterValue){ self->now, { (gint64) MIN (bytes, TL_MAX_BLOCK_SIZE) } });
}

static void
read_command (Heaptrack *self, TlCursor *line)
{
  TlTrace *trace = self->trace;
  const char *command;

  tl_cursor_skip_spaces (line);
  command = tl_trace_intern_span (trace, *line);
  tl_trace_set_property (trace, (TlField){ "CommandLine", TL_VALUE_TEXT, .text = command });
  tl_trace_name_process (trace, trace->only_process, TL_UNKNOWN_ID,
                         tl_text_get_basename (tl_trace_intern_span (trace, tl_cursor_split_at (line, ' '))));
  tl_trace_edit_process (trace, trace->only_process)->command = command;
}

static inline void
read_line (Heaptrack *self, TlCursor line)
{
  guint8 kind = tl_cursor_more (&line) ? tl_cursor_u8 (&line) : '#';

  if (G_UNLIKELY (self->is_in_command) && !(tl_cursor_peek (line) == ' ' && strchr ("Isxm", kind) != NULL))
    return;

  self->is_in_command = FALSE;
  self->counts[kind % G_N_ELEMENTS (self->counts)]++;
  switch (kind)
    {
    case '+':
      read_allocation (self, &line);
      break;
    case '-':
      read_free (self, &line);
      break;
    case 's':
      read_string (self, &line);
      break;
    case 'i':
      read_address (self, &line);
      break;
    case 't':
      read_stack (self, &line);
      break;
    case 'a':
      read_kind (self, &line);
      break;
    case 'c':
      read_time (self, &line);
      break;
    case 'R':
      read_resident_size (self, &line);
      break;
    case 'X':
      read_command (self, &line);
      self->is_in_command = TRUE;
      break;
    case 'I':
      self->page_size = take_number (&line);
      break;
    case 'A':
      tl_trace_report (self->trace, &attached);
      break;
    case 'S':
      tl_trace_report (self->trace, &suppressions);
      break;
    case 'x':
    case 'm':
      self->is_raw = self->trace->blocks.len == 0;
      tl_cursor_fail (&line);
      break;
    case '#':
      break;
    default:
      tl_cursor_fail (&line);
      break;
    }

  if (G_UNLIKELY (line.failed))
    tl_trace_report (self->trace, &bad_line);
}

static void
count_records (Heaptrack *self)
{
  static const struct
  {
    guint8 kind;
    const char *name;
  } kinds[] = { { '+', "Allocation" }, { '-', "Free" } };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    tl_trace_get_event_count (self->trace, kinds[i].name)->count = self->counts[kinds[i].kind];
}

static void
heaptrack_init (Heaptrack *self, TlTrace *trace)
{
  *self = (Heaptrack){
    .trace = trace,
    .strings = TL_VECTOR_INIT (const char *),
    .addresses = TL_VECTOR_INIT (guint32),
    .stacks = TL_VECTOR_INIT (Stack),
    .kinds = TL_VECTOR_INIT (Kind),
    .earlier = TL_VECTOR_INIT (guint32),
    .heap = { tl_trace_add_name (trace, "System memory"), TL_COUNTER_ROOT_HEAP },
    .changed = g_ptr_array_new (),
  };
  tl_named_code_init (&self->code, trace);

  /* Strings, addresses and stacks count from 1. */
  tl_vector_append (&self->strings);
  tl_vector_append (&self->stacks);
  *tl_vector_add (&self->addresses, guint32) = TL_NO_ROW;

  trace->only_process = tl_trace_add_process (trace, TL_UNKNOWN_ID);
  tl_trace_edit_thread (trace, tl_trace_add_thread (trace, 0))->name = tl_trace_intern (trace, "All threads");
  self->context =
      tl_trace_intern_row (trace, &tl_block_contexts_table, &(TlBlockContext){ .heap = self->heap.name });
  tick (self, 0);
}

static void
heaptrack_clear (Heaptrack *self)
{
  TlVector *vectors[] = { &self->strings, &self->addresses, &self->stacks, &self->kinds, &self->earlier };

  for (gsize i = 0; i < G_N_ELEMENTS (vectors); i++)
    tl_vector_clear (vectors[i]);
  g_ptr_array_unref (self->changed);
  tl_named_code_clear (&self->code);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Heaptrack, heaptrack_clear)

/* "v PROGRAM_VERSION FILE_VERSION" */
static gboolean
parse_version (TlCursor line, guint64 *version)
{
  if (!tl_cursor_skip (&line, "v "))
    return FALSE;

  take_number (&line);
  *version = take_number (&line);
  return !line.failed && !tl_cursor_more (&line);
}

static gboolean
read_heaptrack (TlReading *reading, GError **error)
{
  g_auto (TlFeed) feed = tl_feed_make (reading);
  g_auto (Heaptrack) self;
  TlCursor line;

  heaptrack_init (&self, reading->trace);
  if (tl_feed_take_line (&feed, &line))
    parse_version (tl_cursor (line.at, tl_cursor_left (&line)), &self.version);
  if (self.version == 0 || self.version > LATEST_VERSION)
    return tl_feed_finish (&feed, error)
           && tl_reading_refuse (
               error, _ ("it is a heaptrack file of version %u, and only versions 1 to 3 are supported"),
               (guint) self.version);

  while (!self.is_raw && tl_feed_take_line (&feed, &line))
    {
      if (G_UNLIKELY (line.failed))
        tl_trace_report (self.trace, &cut_line);
      else
        read_line (&self, line);
      tl_reading_offer_snapshot (reading);
    }

  tl_gauges_end_tick (self.changed, self.trace);
  count_records (&self);
  if (!tl_feed_finish (&feed, error) || !tl_pages_check (error))
    return FALSE;
  if (self.is_raw)
    return tl_reading_refuse (
        error, _ ("it is a raw heaptrack recording, which has no names. On the machine that recorded it, run "
                  "“zstd -dc < FILE | heaptrack_interpret | zstd > NEW_FILE”, or record without --raw"));
  return self.trace->blocks.len > 0
         || tl_reading_refuse_empty (reading, _ ("it is a heaptrack file without allocations"), error);
}

static gboolean
recognise (TlCursor head)
{
  return parse_version (tl_cursor_split_line (&head), &(guint64){ 0 });
}

const TlReader tl_heaptrack_reader = { .name = "heaptrack",
                                       .recognise = recognise,
                                       .yields_in_folder = TRUE,
                                       .read = read_heaptrack,
                                       .allowed_size = ALLOWED_SIZE };
