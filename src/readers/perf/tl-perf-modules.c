#include "readers/perf/tl-perf-modules.h"

#include <linux/perf_event.h>
#include <sys/mman.h>

#include "base/text/tl-scan.h"
#include "base/text/tl-text.h"

#define MISC_HAS_BUILD_ID (1 << 14)
#define MISC_HAS_ID_SIZE (1 << 15)
#define LONGEST_BUILD_ID 20
#define KSYMBOL_UNREGISTERED 1

static void
free_symbols (gpointer symbols)
{
  g_string_free (((TlPerfSymbols *) symbols)->map, TRUE);
  g_free (symbols);
}

void
tl_perf_modules_init (TlPerfModules *self, TlTrace *trace)
{
  *self = (TlPerfModules){ trace, g_hash_table_new (NULL, NULL),
                           g_hash_table_new_full (NULL, NULL, NULL, free_symbols) };
  tl_pool_init (&self->keys);
}

void
tl_perf_modules_clear (TlPerfModules *self)
{
  g_hash_table_unref (self->build_ids);
  g_hash_table_unref (self->symbols);
  tl_pool_clear (&self->keys);
}

static const char *
read_build_id (TlPerfModules *self, TlCursor bytes, gsize size)
{
  static const guint8 zeros[LONGEST_BUILD_ID];

  bytes = tl_cursor_slice (bytes, 0, size = MIN (size, LONGEST_BUILD_ID));
  return !bytes.failed && memcmp (bytes.at, zeros, size) != 0
             ? tl_trace_take_text (self->trace, tl_text_from_bytes_as_hex (bytes.at, size))
             : NULL;
}

/* Where an id is padded with zeros, symbols are matched as if they were too. */
void
tl_perf_modules_add_build_id (TlPerfModules *self, guint16 misc, TlCursor body)
{
  TlCursor id = tl_cursor_slice (body, 4, 24), size = tl_cursor_from (id, LONGEST_BUILD_ID),
           path = tl_cursor_from (body, 28);

  g_hash_table_insert (
      self->build_ids, (gpointer) tl_trace_intern (self->trace, tl_cursor_string (&path)),
      (gpointer) read_build_id (self, id, misc & MISC_HAS_ID_SIZE ? tl_cursor_u8 (&size) : LONGEST_BUILD_ID));
}

TlPerfSymbols *
tl_perf_modules_add_symbols (TlPerfModules *self, TlCursor path)
{
  TlPerfSymbols *symbols = g_new0 (TlPerfSymbols, 1);

  symbols->map = g_string_new (NULL);
  g_hash_table_insert (self->symbols, (gpointer) tl_trace_intern_span (self->trace, path), symbols);
  return symbols;
}

static guint32
intern_module (TlPerfModules *self, const TlModule *module)
{
  const char *key[] = { module->name, module->identity, module->symbols };
  guint32 id = tl_pool_add (&self->keys, key, sizeof key);

  return id > self->trace->modules.len ? tl_trace_add_module (self->trace, module) : id - 1;
}

static gboolean
is_anonymous (const char *path)
{
  static const char *const prefixes[] = {
    "//anon", "[heap]", "[stack", "/dev/zero", "/anon_hugepage", "/SYSV"
  };

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (path, prefixes[i]))
      return TRUE;
  return FALSE;
}

/* The kernel's map is named after the symbol that its offset gives the address of. Counting from there makes
 * the symbols of another boot fit. */
static void
describe_kernel (TlPerfModules *self, const char *suffix, TlModule *module, TlMapping *mapping)
{
  module->name = tl_trace_intern (self->trace, TL_KERNEL_NAME);
  module->kind = TL_IMAGE_KERNEL;
  module->anchor = *suffix != '\0' && mapping->offset != 0 ? tl_trace_intern (self->trace, suffix) : NULL;
  module->offsets = module->anchor != NULL ? TL_OFFSETS_IN_IMAGE : TL_OFFSETS_ABSOLUTE;
  module->base = module->anchor != NULL ? mapping->offset : 0;
  mapping->offset = mapping->start - module->base;
}

static void
describe_kernel_module (TlPerfModules *self, TlModule *module, TlMapping *mapping)
{
  const char *file = tl_text_get_basename (module->name), *suffix = strstr (file, ".ko");

  if (suffix != NULL)
    module->title = tl_trace_take_text (
        self->trace, g_strdelimit (g_strdup_printf ("[%.*s]", (int) (suffix - file), file), "-", '_'));
  module->offsets = TL_OFFSETS_IN_IMAGE;
  mapping->offset = 0;
}

static void
describe_generated_code (TlPerfModules *self, guint32 pid, TlModule *module)
{
  *module = (TlModule){ tl_trace_take_text (self->trace, g_strdup_printf ("/tmp/perf-%u.map", pid)),
                        .kind = TL_IMAGE_GENERATED, .offsets = TL_OFFSETS_ABSOLUTE,
                        .title = tl_trace_take_text (self->trace, g_strdup_printf ("[JIT] tid %u", pid)) };
}

gboolean
tl_perf_modules_read_mapping (TlPerfModules *self, guint32 type, guint16 misc, TlCursor body, guint32 *pid,
                              TlMapping *mapping)
{
  TlModule module = { .kind = TL_IMAGE_ELF, .offsets = TL_OFFSETS_IN_FILE };
  gboolean has_code = !(misc & PERF_RECORD_MISC_MMAP_DATA);
  gboolean is_kernels = (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
  TlPerfSymbols *symbols;
  TlCursor path;

  *pid = (guint32) tl_cursor_u64 (&body);
  module.base = mapping->start = tl_cursor_u64 (&body);
  module.size = mapping->size = tl_cursor_u64 (&body);
  mapping->offset = tl_cursor_u64 (&body);
  if (type == PERF_RECORD_MMAP2)
    {
      TlCursor file = tl_cursor_split (&body, 24);

      if (misc & MISC_HAS_BUILD_ID)
        module.identity = read_build_id (self, tl_cursor_from (file, 4), (guint8) tl_cursor_peek (file));
      /* perf gives no protection for the kernel's maps. */
      has_code = (tl_cursor_u64 (&body) & PROT_EXEC) != 0 || is_kernels;
    }
  path = tl_cursor_for_text (tl_cursor_string (&body));
  if (body.failed)
    return FALSE;

  module.name = tl_trace_intern_span (self->trace, path);
  if (g_str_has_prefix (module.name, TL_KERNEL_NAME))
    describe_kernel (self, module.name + strlen (TL_KERNEL_NAME), &module, mapping);
  else if (is_kernels)
    describe_kernel_module (self, &module, mapping);
  else if (is_anonymous (module.name))
    describe_generated_code (self, *pid, &module);

  if (module.identity == NULL)
    module.identity = g_hash_table_lookup (self->build_ids, module.name);
  if ((symbols = g_hash_table_lookup (self->symbols, module.name)) != NULL)
    {
      if (symbols->text == NULL)
        symbols->text = tl_arena_strdup (&self->trace->arena, symbols->map->str);
      module.symbols = symbols->text;
      module.offsets = symbols->is_absolute ? TL_OFFSETS_ABSOLUTE : module.offsets;
    }
  if (module.offsets == TL_OFFSETS_ABSOLUTE)
    {
      module.base = 0;
      mapping->offset = mapping->start;
    }
  mapping->module = has_code || symbols != NULL ? intern_module (self, &module) : TL_NO_MODULE;
  return TRUE;
}

gboolean
tl_perf_modules_read_kernel_symbol (TlPerfModules *self, TlCursor body, TlMapping *mapping)
{
  TlModule module = { .kind = TL_IMAGE_NONE };
  guint32 type_and_flags;

  module.base = tl_cursor_u64 (&body);
  module.size = tl_cursor_u32 (&body);
  type_and_flags = tl_cursor_u32 (&body);
  module.name = tl_trace_intern (self->trace, tl_cursor_string (&body));
  if (body.failed)
    return FALSE;
  module.symbols =
      tl_trace_take_text (self->trace, g_strdup_printf ("0 %x %s\n", (guint) module.size, module.name));
  *mapping = (TlMapping){ module.base, module.size, 0,
                          type_and_flags >> 16 & KSYMBOL_UNREGISTERED ? TL_NO_MODULE
                                                                      : intern_module (self, &module) };
  return TRUE;
}
