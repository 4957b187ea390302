#include "reports/calls/tl-callstack.h"

#include "base/text/tl-pattern.h"
#include "base/text/tl-text.h"

#define ALL_SKIPPED 0x80000000u

TlFrameFilter *
tl_frame_filter_new (const char *const *patterns)
{
  GPtrArray *self = g_ptr_array_new_with_free_func ((GDestroyNotify) g_pattern_spec_free);

  for (; patterns != NULL && *patterns != NULL; patterns++)
    g_ptr_array_add (self, tl_pattern_new (*patterns));
  return self;
}

TlFrameFilter *
tl_frame_filter_new_for_query (const TlQuery *query)
{
  TlFrameFilter *self = tl_frame_filter_new (NULL);

  for (guint i = 0; i < tl_query_count (query, TL_OPTION_SKIP_FRAMES); i++)
    g_ptr_array_add (self, tl_pattern_new (tl_query_get_nth (query, TL_OPTION_SKIP_FRAMES, i)->text));
  return self;
}

void
tl_frame_filter_free (TlFrameFilter *self)
{
  g_ptr_array_unref (self);
}

static gboolean
skips (const TlFrameFilter *filter, const TlSourceFrame *frame)
{
  g_autofree char *file = g_strdelimit (g_strdup (frame->file != NULL ? frame->file : ""), "\\", '/');

  for (guint i = 0; filter != NULL && i < filter->len; i++)
    if (tl_pattern_match (g_ptr_array_index (filter, i), frame->function)
        || tl_pattern_match (g_ptr_array_index (filter, i), file))
      return TRUE;

  return FALSE;
}

void
tl_address_append_frames (const TlAddress *address, const TlFrameFilter *filter, GArray *frames)
{
  const TlSymbol *symbol = tl_address_get_symbol (address);

  if (symbol == NULL)
    g_array_append_vals (frames, &(TlCallFrame){ address }, 1);

  for (guint i = 0; symbol != NULL && i < symbol->n_frames; i++)
    {
      TlCallFrame frame = { address, &symbol->frames[i], i + 1 < symbol->n_frames,
                            skips (filter, &symbol->frames[i]) };

      g_array_append_val (frames, frame);
    }
}

GArray *
tl_stack_list_frames (const TlSnapshot *snapshot, guint32 innermost, const TlFrameFilter *filter)
{
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (TlCallFrame));

  for (guint32 node = innermost; node != 0; node = tl_snapshot_get_stack_node (snapshot, node)->caller)
    tl_address_append_frames (
        tl_snapshot_get_address (snapshot, tl_snapshot_get_stack_node (snapshot, node)->address), filter,
        frames);

  return frames;
}

char *
tl_call_frame_dup_name (const TlCallFrame *frame, const TlSnapshot *snapshot)
{
  return tl_call_frame_is_named (frame) ? g_strdup (frame->source->function)
                                        : tl_address_to_string (frame->address, snapshot);
}

char *
tl_dup_location (const char *file, guint32 line)
{
  return file == NULL || *file == '\0' ? NULL
         : line != 0                   ? g_strdup_printf ("%s:%u", tl_text_get_basename (file), line)
                                       : g_strdup (tl_text_get_basename (file));
}

TlCallerFinder
tl_caller_finder_make (const TlRun *run)
{
  return (TlCallerFinder){ run, tl_frame_filter_new_for_query (run->query) };
}

TlCallerFinder
tl_caller_finder_make_for_files (const TlRun *run)
{
  /* Fortified builds inline the wrappers of read() and open() from /usr/include. Go's library is linked into
   * each program. */
  static const char *const wrappers[] = { "/usr/include/*", "syscall.*", "runtime.*", "runtime/internal/*",
                                          "internal/*",     "os.*",      "io.*",      "io/*",
                                          "bufio.*" };
  TlCallerFinder self = tl_caller_finder_make (run);

  for (gsize i = 0; i < G_N_ELEMENTS (wrappers); i++)
    g_ptr_array_add (self.filter, tl_pattern_new (wrappers[i]));
  self.skips_runtime = TRUE;
  return self;
}

void
tl_caller_finder_clear (TlCallerFinder *self)
{
  g_clear_pointer (&self->filter, tl_frame_filter_free);
  tl_id_map_clear (&self->by_address);
}

static gboolean
is_runtime (const char *module)
{
  static const char *const prefixes[] = { "libc.so", "libc-2",  "libpthread", "libstdc++",
                                          "libc++",  "ld-musl", "ld-linux" };

  for (gsize i = 0; module != NULL && i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (module, prefixes[i]))
      return TRUE;
  return FALSE;
}

static char *
dup_caller_name (const TlCallFrame *frame, const TlSnapshot *snapshot, TlCallerName name)
{
  g_autofree char *function = tl_call_frame_dup_name (frame, snapshot);
  g_autofree char *location =
      frame->source != NULL ? tl_dup_location (frame->source->file, frame->source->line) : NULL;

  if (name == TL_CALLER_LOCATION)
    return g_steal_pointer (&location);
  return name == TL_CALLER_WITH_LINE && location != NULL ? g_strdup_printf ("%s (%s)", function, location)
                                                         : g_steal_pointer (&function);
}

/* Returns the name's id plus one, and whether all the frames are skipped. */
static guint32
judge_address (TlCallerFinder *self, const TlAddress *address, TlCallerName name)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (TlCallFrame));
  g_autofree char *text = NULL;
  const TlCallFrame *frame;

  tl_address_append_frames (address, self->filter, frames);
  frame = &g_array_index (frames, TlCallFrame, 0);
  while (frame->is_inlined && frame->is_skipped)
    frame++;
  text = dup_caller_name (frame, self->run->snapshot, name);
  return (tl_table_add_string (self->run->table, text) + 1)
         | (frame->is_skipped
                    || (self->skips_runtime
                        && is_runtime (tl_address_get_module_name (address, self->run->snapshot)))
                ? ALL_SKIPPED
                : 0);
}

guint32
tl_caller_finder_find (TlCallerFinder *self, guint32 callstack, TlCallerName name)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  guint32 verdict = ALL_SKIPPED | 1;

  for (guint32 node = tl_snapshot_get_innermost (snapshot, callstack); node != 0 && (verdict & ALL_SKIPPED);
       node = tl_snapshot_get_stack_node (snapshot, node)->caller)
    {
      guint32 address = tl_snapshot_get_stack_node (snapshot, node)->address;
      guint64 key = (guint64) name << 32 | address;

      verdict = tl_id_map_lookup (&self->by_address, key);
      if (verdict == 0)
        {
          verdict = judge_address (self, tl_snapshot_get_address (snapshot, address), name);
          tl_id_map_insert (&self->by_address, key, verdict);
        }
    }
  return (verdict & ~ALL_SKIPPED) - 1;
}
