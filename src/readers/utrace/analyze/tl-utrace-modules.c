/* Modules, and the callstacks whose addresses lie in them. */

#include "base/text/tl-text.h"
#include "model/tl-code.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"

/* A module can be announced one writer cycle, about 17 ms, after a callstack that passes through it. */
#define SETTLING_TIME 100000000
#define MAX_UNSETTLED 65536

/* On Linux a module's size leaves out the gaps between its segments, which alignment keeps below this. */
#define SIZE_SLACK ((guint64) 16 << 20)

/* How many modules that were loaded over one another are told apart. */
#define MAX_OVERLAPS 16

static const TlAnomaly bad_callstack = { "damaged-callstack", TL_SEVERITY_DAMAGE,
                                         N_ ("Callstacks are cut short, or deeper than 4096 frames") };
static const TlAnomaly missing_callstack = { "unknown-callstack", TL_SEVERITY_NOTE,
                                             N_ ("Callstacks are used whose frames are not in the trace") };

/* Loads and unloads have no time, only an order. */
typedef struct
{
  guint64 base;
  guint32 module;
  guint32 loaded_at;
  guint32 unloaded_at;
} Mapping;

typedef struct
{
  guint32 callstack;
  guint32 n_changes;
  TlTime time;
  GArray *frames;
} Unsettled;

typedef struct _TlUtraceModules
{
  TlUtraceSession *session;
  TlImageKind kind;
  int base_shift;   /* negative until it is announced */
  GArray *mappings; /* by base */
  guint32 n_changes;
  GQueue unsettled;
  TlPool addresses; /* its ids are the model's plus one */
  guint32 n_callstacks_defined;
  guint32 kernel; /* its module plus one, or 0 */
} Modules;

static TlModule *
get_module (Modules *self, const Mapping *mapping)
{
  return tl_vector_at (&self->session->trace->modules, mapping->module);
}

static Mapping *
get_mapping (Modules *self, guint index)
{
  return &g_array_index (self->mappings, Mapping, index);
}

static guint
count_at_or_below (Modules *self, guint64 address)
{
  guint low = 0;

  for (guint high = self->mappings->len; low < high;)
    {
      guint middle = (low + high) / 2;

      if (get_mapping (self, middle)->base <= address)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

static guint64
read_base (Modules *self, const TlUtraceEvent *event)
{
  const TlUtraceField *field = tl_utrace_type_find (event->type, KEY_Base);
  int shift = self->base_shift >= 0 ? self->base_shift : field != NULL && field->element_size == 4 ? 16 : 0;
  guint64 base = tl_utrace_uint (event, KEY_Base);

  return shift == 0 ? base : (guint64) (guint32) base << shift;
}

static void
on_init (gpointer state, const TlUtraceEvent *event)
{
  Modules *self = state;
  const char *format = tl_utrace_session_get_text (self->session, event, KEY_SymbolFormat, 0);

  self->kind = g_str_equal (format, "pdb")     ? TL_IMAGE_PE
               : g_str_equal (format, "dwarf") ? TL_IMAGE_ELF
               : g_str_equal (format, "psym")  ? TL_IMAGE_MACH_O
                                               : TL_IMAGE_UNKNOWN;
  self->base_shift = tl_utrace_has (event, KEY_ModuleBaseShift)
                         ? (int) (tl_utrace_uint (event, KEY_ModuleBaseShift) % 64)
                         : 16;
}

static char *
dup_identity (TlImageKind kind, TlCursor id)
{
  g_autofree char *hex = tl_text_from_bytes_as_hex (id.at, tl_cursor_left (&id));

  if (hex[strspn (hex, "0")] == '\0')
    return NULL;

  return kind == TL_IMAGE_PE && tl_cursor_left (&id) == 20 ? tl_identity_from_guid (id)
                                                           : g_steal_pointer (&hex);
}

static void
on_load (gpointer state, const TlUtraceEvent *event)
{
  Modules *self = state;
  TlTrace *trace = self->session->trace;
  TlModule module = {
    .name = tl_utrace_session_get_text (self->session, event, KEY_Name, 2),
    .base = read_base (self, event),
    .size = tl_utrace_uint (event, KEY_Size),
    .kind = self->kind,
  };
  guint place = count_at_or_below (self, module.base);
  Mapping mapping = { module.base, TL_NO_MODULE, ++self->n_changes, G_MAXUINT32 };

  if (*module.name == '\0')
    return;
  if (tl_utrace_has (event, KEY_ImageId))
    module.identity =
        tl_trace_take_text (trace, dup_identity (self->kind, tl_utrace_bytes (event, KEY_ImageId)));

  for (guint i = place; i-- > 0 && place - i <= MAX_OVERLAPS;)
    {
      TlModule *known = get_module (self, get_mapping (self, i));

      if (known->name == module.name && known->base == module.base && known->size == module.size
          && known->identity == module.identity)
        {
          if (!known->unloaded)
            return;
          known->unloaded = FALSE;
          mapping.module = get_mapping (self, i)->module;
          break;
        }
    }

  if (mapping.module == TL_NO_MODULE)
    mapping.module = tl_trace_add_module (trace, &module);
  g_array_insert_val (self->mappings, place, mapping);
}

static void
on_unload (gpointer state, const TlUtraceEvent *event)
{
  Modules *self = state;
  guint64 base = read_base (self, event);
  guint place = count_at_or_below (self, base);

  for (guint i = place; i-- > 0 && place - i <= MAX_OVERLAPS;)
    {
      Mapping *mapping = get_mapping (self, i);

      if (mapping->base == base && mapping->unloaded_at == G_MAXUINT32)
        {
          mapping->unloaded_at = ++self->n_changes;
          get_module (self, mapping)->unloaded = TRUE;
          return;
        }
    }
}

/* Prefers a module that covers the address, then one that was loaded at the time, then the nearest base. */
static const Mapping *
find_mapping (Modules *self, guint64 address, guint32 n_changes)
{
  guint place = count_at_or_below (self, address);
  const Mapping *best = NULL;
  guint best_score = 0;

  for (guint i = place; i-- > 0 && place - i <= MAX_OVERLAPS;)
    {
      const Mapping *mapping = get_mapping (self, i);
      const TlModule *module = get_module (self, mapping);
      guint64 offset = address - mapping->base;
      gboolean is_nearest = mapping->base == get_mapping (self, place - 1)->base;
      gboolean may_cover =
          module->size == 0 || offset <= module->size + (module->kind == TL_IMAGE_PE ? 0 : SIZE_SLACK);
      /* Only a PE file's size is exact. Another's can reach over the start of the next module. */
      gboolean is_candidate = may_cover && (is_nearest || module->kind == TL_IMAGE_PE);
      guint score = !is_candidate                       ? 0
                    : n_changes >= mapping->unloaded_at ? 1
                    : n_changes < mapping->loaded_at    ? 2
                                                        : 3;

      if (score > best_score)
        {
          best = mapping;
          best_score = score;
        }
    }

  return best;
}

/* Only samples have addresses in the kernel, for which no module is announced. */
static guint32
get_kernel (Modules *self)
{
  if (self->kernel == 0)
    self->kernel =
        1
        + tl_trace_add_module (self->session->trace, &(TlModule){ "[kernel]", .kind = TL_IMAGE_NONE,
                                                                  .offsets = TL_OFFSETS_ABSOLUTE });
  return self->kernel - 1;
}

static guint32
intern_address (Modules *self, guint64 address, guint32 n_changes, guint32 fallback_module,
                gboolean is_return)
{
  const Mapping *mapping = fallback_module == TL_NO_MODULE ? find_mapping (self, address, n_changes) : NULL;
  guint64 key[] = { (mapping != NULL ? mapping->module : fallback_module) | (guint64) is_return << 32,
                    mapping != NULL ? address - mapping->base : address };
  guint32 id = tl_pool_add (&self->addresses, key, sizeof key) - 1;

  if (id == self->session->trace->addresses.len)
    tl_trace_add_address (self->session->trace, (guint32) key[0], key[1], is_return);
  return id;
}

guint32
tl_utrace_modules_intern_sample (Modules *self, TlCursor addresses)
{
  gsize n_frames = tl_cursor_left (&addresses) / sizeof (guint64);
  guint32 node = 0;

  tl_diagnostics_add (&self->session->trace->diagnostics, &tl_deep_callstack, n_frames > TL_MAX_FRAMES);
  for (gsize i = MIN (n_frames, TL_MAX_FRAMES); i-- > 0;)
    {
      TlCursor frame = tl_cursor_from (addresses, i * sizeof (guint64));
      guint64 address = tl_cursor_u64 (&frame);

      node =
          tl_trace_add_stack_node (self->session->trace, node,
                                   intern_address (self, address, self->n_changes,
                                                   address >> 63 ? get_kernel (self) : TL_NO_MODULE, i > 0));
    }

  return node;
}

static void
unsettled_free (gpointer unsettled)
{
  g_array_unref (((Unsettled *) unsettled)->frames);
  g_free (unsettled);
}

static void
settle (Modules *self, gboolean all)
{
  TlTrace *trace = self->session->trace;

  while (self->unsettled.length > 0)
    {
      const Unsettled *oldest = g_queue_peek_head (&self->unsettled);
      guint32 node = 0;

      if (!all && self->unsettled.length < MAX_UNSETTLED
          && self->session->present < oldest->time + SETTLING_TIME)
        break;

      for (guint i = oldest->frames->len; i-- > 0;)
        node = tl_trace_add_stack_node (trace, node,
                                        intern_address (self, g_array_index (oldest->frames, guint64, i),
                                                        oldest->n_changes, TL_NO_MODULE, TRUE));

      tl_vector_row (&trace->callstacks, TlCallstack, oldest->callstack)->innermost = node;
      unsettled_free (g_queue_pop_head (&self->unsettled));
    }
}

typedef guint64 (*FrameReader) (TlCursor *bytes, guint64 previous);

static guint64
read_plain_32 (TlCursor *bytes, guint64 previous)
{
  return tl_cursor_u32 (bytes);
}

static guint64
read_plain_64 (TlCursor *bytes, guint64 previous)
{
  return tl_cursor_u64 (bytes);
}

static guint64
read_leb_delta (TlCursor *bytes, guint64 previous)
{
  return previous + tl_unzigzag (tl_cursor_leb (bytes));
}

/* The first byte's leading ones count the big-endian bytes that follow. */
static guint64
read_prefixed_delta (TlCursor *bytes, guint64 previous)
{
  guint8 first = tl_cursor_u8 (bytes);
  guint n_more = __builtin_clz (~((guint32) first << 24));
  guint64 high = n_more < 7 ? (guint64) (first & 0xff >> (n_more + 1)) << 8 * n_more : 0;

  return previous + tl_unzigzag (high | tl_cursor_big_endian (bytes, n_more));
}

static guint64
read_xor (TlCursor *bytes, guint64 previous)
{
  guint n_zeros = tl_cursor_u8 (bytes);

  return previous ^ (n_zeros < 64 ? tl_cursor_uint (bytes, (64 - n_zeros + 7) / 8) : 0);
}

static void
add_callstack (Modules *self, const TlUtraceEvent *event, TlUtraceKey key, FrameReader read_frame)
{
  TlTrace *trace = self->session->trace;
  TlCursor bytes = tl_utrace_bytes (event, key);
  guint32 callstack = tl_utrace_session_get_callstack (
      self->session,
      tl_utrace_uint (event, tl_utrace_has (event, KEY_CallstackId) ? KEY_CallstackId : KEY_Id));
  Unsettled *unsettled;
  guint64 address = 0;

  if (callstack == 0)
    return;

  unsettled = g_new (Unsettled, 1);
  *unsettled = (Unsettled){ callstack, self->n_changes, self->session->present,
                            g_array_new (FALSE, FALSE, sizeof (guint64)) };

  while (tl_cursor_more (&bytes) && unsettled->frames->len < TL_MAX_FRAMES)
    {
      address = read_frame (&bytes, address);
      if (!bytes.failed)
        g_array_append_val (unsettled->frames, address);
    }
  if (bytes.failed || tl_cursor_more (&bytes))
    tl_trace_report (trace, bytes.failed ? &bad_callstack : &tl_deep_callstack);

  self->n_callstacks_defined++;
  g_queue_push_tail (&self->unsettled, unsettled);
  settle (self, FALSE);
}

static void
on_plain_callstack (gpointer state, const TlUtraceEvent *event)
{
  const TlUtraceField *frames = tl_utrace_type_find (event->type, KEY_Frames);

  add_callstack (state, event, KEY_Frames,
                 frames != NULL && frames->element_size == 4 ? read_plain_32 : read_plain_64);
}

static void
on_leb_callstack (gpointer state, const TlUtraceEvent *event)
{
  add_callstack (state, event, KEY_CompressedFrames, read_leb_delta);
}

static void
on_prefixed_callstack (gpointer state, const TlUtraceEvent *event)
{
  add_callstack (state, event, KEY_CompressedFrames, read_prefixed_delta);
}

static void
on_xor_callstack (gpointer state, const TlUtraceEvent *event)
{
  add_callstack (state, event, KEY_CompressedFrames, read_xor);
}

static void
modules_flush (gpointer state, gboolean is_final)
{
  Modules *self = state;
  TlTrace *trace = self->session->trace;

  settle (self, is_final);
  if (is_final && trace->callstacks.len - 1 > self->n_callstacks_defined)
    tl_diagnostics_add (&trace->diagnostics, &missing_callstack,
                        trace->callstacks.len - 1 - self->n_callstacks_defined);
}

static void
modules_init (gpointer state)
{
  Modules *self = state;

  self->session->modules = self;
  self->base_shift = -1;
  self->mappings = g_array_new (FALSE, FALSE, sizeof (Mapping));
  tl_pool_init (&self->addresses);
}

static void
modules_clear (gpointer state)
{
  Modules *self = state;

  g_array_unref (self->mappings);
  g_queue_clear_full (&self->unsettled, unsettled_free);
  tl_pool_clear (&self->addresses);
}

static const TlUtraceRoute routes[] = {
  { "Diagnostics.ModuleInit", on_init },
  { "Diagnostics.ModuleLoad", on_load },
  { "Diagnostics.ModuleUnload", on_unload },
  { "Memory.CallstackSpec", on_plain_callstack },
  { "Memory.CallstackSpecDelta7bit", on_leb_callstack },
  { "Memory.CallstackSpecDeltaVarInt", on_prefixed_callstack },
  { "Memory.CallstackSpecXORAndRLE", on_xor_callstack },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_modules_analyzer = { sizeof (Modules), routes, .init = modules_init,
                                                      .flush = modules_flush, .clear = modules_clear };
