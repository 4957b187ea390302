#include "recorder/tl-remote-stacks.h"

#include "base/text/tl-text.h"
#include "symbols/tl-map-file.h"
#include "symbols/tl-stack-walk.h"
#include "symbols/unwinder/tl-call-frames.h"

#ifdef __aarch64__
static const TlMachine machine = { 8, 31, 29, 0xffffffffffff };
static const guint8 other_registers[] = { 29, 30 };
const guint64 tl_register_mask = (guint64) 0xf << 29;
#else
static const TlMachine machine = { 8, 7, 6, G_MAXUINT64 };
static const guint8 other_registers[] = { 3, 6 };
const guint64 tl_register_mask = 1 << 1 | 1 << 6 | 1 << 7 | 1 << 8;
#endif

typedef struct
{
  char *path;
  TlCallFrames *frames; /* these two wait for the first frame in the file */
  guint32 module;
  TlVector rules;
  TlIdMap rules_by_offset;
} Binary;

typedef struct
{
  guint64 start;
  guint64 end;
  guint64 file_offset;
  Binary *binary; /* NULL for generated code */
} Mapping;

typedef struct
{
  guint64 offset;
  guint32 module;
  gboolean is_return;
} Frame;

struct _TlRemoteStacks
{
  TlSession *session;
  GHashTable *binaries; /* by inode and path */

  /* Of the current walk. */
  const TlCodeMap *map;
  guint n_own_frames; /* the innermost ones, up to the last that is the agent's */
  GArray *frames;
};

static void
binary_free (gpointer data)
{
  Binary *binary = data;

  g_clear_pointer (&binary->frames, tl_call_frames_free);
  tl_vector_clear (&binary->rules);
  tl_id_map_clear (&binary->rules_by_offset);
  g_free (binary->path);
  g_free (binary);
}

TlRemoteStacks *
tl_remote_stacks_new (TlSession *session)
{
  TlRemoteStacks *self = g_new (TlRemoteStacks, 1);

  *self = (TlRemoteStacks){ session, g_hash_table_new_full (g_str_hash, g_str_equal, g_free, binary_free),
                            .frames = g_array_new (FALSE, FALSE, sizeof (Frame)) };
  return self;
}

void
tl_remote_stacks_free (TlRemoteStacks *self)
{
  g_hash_table_unref (self->binaries);
  g_array_unref (self->frames);
  g_free (self);
}

TlCodeMap *
tl_code_map_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (Mapping));
}

static Binary *
get_binary (TlRemoteStacks *self, guint64 inode, const char *path)
{
  g_autofree char *key = g_strdup_printf ("%" G_GUINT64_FORMAT " %s", inode, path);
  Binary *binary = g_hash_table_lookup (self->binaries, key);

  if (binary == NULL)
    {
      binary =
          g_memdup2 (&(Binary){ g_strdup (path), .rules = TL_VECTOR_INIT (TlUnwindRule) }, sizeof *binary);
      g_hash_table_insert (self->binaries, g_steal_pointer (&key), binary);
    }
  return binary;
}

void
tl_remote_stacks_add_mapping (TlRemoteStacks *self, TlCodeMap *map, guint64 start, guint64 end,
                              guint64 file_offset, guint64 inode, const char *path)
{
  gboolean is_file = (path[0] == '/' && path[1] != '/' && !g_str_has_prefix (path, "/memfd:"))
                     || g_str_equal (path, TL_VDSO_NAME);

  for (guint i = map->len; i-- > 0;)
    if (g_array_index (map, Mapping, i).start >= start && g_array_index (map, Mapping, i).end <= end)
      g_array_remove_index (map, i);
  g_array_append_vals (
      map, &(Mapping){ start, end, file_offset, is_file ? get_binary (self, inode, path) : NULL }, 1);
}

/* Where mappings overlap, the latest counts. */
static const Mapping *
find_mapping (const TlCodeMap *map, guint64 address)
{
  for (guint i = map->len; i-- > 0;)
    if (address >= g_array_index (map, Mapping, i).start && address < g_array_index (map, Mapping, i).end)
      return &g_array_index (map, Mapping, i);
  return NULL;
}

static gboolean
is_code (gpointer self, guint64 address)
{
  return find_mapping (((TlRemoteStacks *) self)->map, address) != NULL;
}

static gboolean
enter_frame (gpointer data, guint64 pc, gboolean is_return, const TlUnwindRule **rule)
{
  static const TlUnwindRule unknown = { TL_UNWIND_UNKNOWN };
  TlRemoteStacks *self = data;
  const Mapping *mapping = find_mapping (self->map, pc);
  Binary *binary = mapping != NULL ? mapping->binary : NULL;
  Frame frame = { .offset = pc, .is_return = is_return };
  TlUnwindRule *found;
  gboolean is_new;

  *rule = &unknown;
  if (binary != NULL)
    {
      if (binary->frames == NULL)
        {
          binary->frames =
              tl_call_frames_open (g_str_equal (binary->path, TL_VDSO_NAME) ? TL_RUNNING_VDSO : binary->path);
          binary->module = tl_session_add_module (self->session, binary->path,
                                                  tl_call_frames_get_build_id (binary->frames));
        }
      frame = (Frame){ pc - mapping->start + mapping->file_offset, binary->module, is_return };
      *rule = found =
          tl_vector_find_or_add (&binary->rules, &binary->rules_by_offset, frame.offset - is_return, &is_new);
      if (is_new)
        tl_call_frames_find_rule (binary->frames, frame.offset - is_return, found);
    }
  g_array_append_val (self->frames, frame);
  if (binary != NULL && g_str_has_prefix (tl_text_get_basename (binary->path), "libtracelathe-agent"))
    self->n_own_frames = self->frames->len;
  return TRUE;
}

guint32
tl_remote_stacks_unwind (TlRemoteStacks *self, const TlCodeMap *map, const TlRegisters *registers,
                         TlCursor stack, gboolean *is_cut)
{
  TlStackCopy copy = { &machine, .pc = registers->pc, .known = 1u << machine.stack_pointer, .stack = stack };
  TlWalkOutcome outcome;
  guint32 node = 0;

  copy.registers[machine.stack_pointer] = registers->sp;
  for (gsize i = 0; i < G_N_ELEMENTS (other_registers); i++)
    {
      copy.registers[other_registers[i]] = registers->others[i];
      copy.known |= 1u << other_registers[i];
    }

  self->map = map;
  self->n_own_frames = 0;
  g_array_set_size (self->frames, 0);
  outcome = tl_stack_walk (&copy, &(TlWalkGuide){ enter_frame, is_code }, self);
  /* The agent makes the program's system calls, so its time belongs to its caller. */
  for (guint i = self->frames->len; i-- > MIN (self->n_own_frames, self->frames->len - 1);)
    {
      const Frame *frame = &g_array_index (self->frames, Frame, i);

      node = tl_session_add_frame (self->session, node, frame->module, frame->offset, frame->is_return);
    }
  if (is_cut != NULL)
    *is_cut = outcome != TL_WALK_IS_WHOLE;
  return node;
}
