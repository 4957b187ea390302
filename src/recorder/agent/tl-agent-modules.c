/* The loaded files. Only the loader adds to the list, under its own lock, while any thread may search it. */

#include "recorder/agent/tl-agent.h"

#define MAX_MODULES 8192
#define MAX_BUILD_ID 64

static TlAgentModule modules[MAX_MODULES];
static _Atomic guint n_modules;

static void
spell_build_id (const Elf64_Phdr *segment, guint64 bias, char *out)
{
  const guint8 *at = (const guint8 *) (bias + segment->p_vaddr), *end = at + segment->p_memsz;
  guint64 mask = segment->p_align == 8 ? 7 : 3;

  while (at + sizeof (Elf64_Nhdr) <= end)
    {
      const Elf64_Nhdr *note = (const Elf64_Nhdr *) at;
      const guint8 *bytes = at + ((sizeof *note + note->n_namesz + mask) & ~mask);

      at = bytes + ((note->n_descsz + mask) & ~mask);
      if (at > end || note->n_type != NT_GNU_BUILD_ID || note->n_namesz != sizeof "GNU"
          || !tl_has_prefix ((const char *) (note + 1), "GNU"))
        continue;
      for (gsize i = 0; i < MIN (note->n_descsz, MAX_BUILD_ID); i++)
        {
          out[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
          out[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
        }
    }
}

static void
find_frames (TlAgentModule *module, guint64 bias, const Elf64_Phdr *segments, guint n_segments)
{
  const guint8 *header = NULL;

  for (guint i = 0; i < n_segments; i++)
    if (segments[i].p_type == PT_GNU_EH_FRAME)
      header = (const guint8 *) (bias + segments[i].p_vaddr);
  for (guint i = 0; header != NULL && i < n_segments; i++)
    {
      const guint8 *start = (const guint8 *) (bias + segments[i].p_vaddr);

      if (segments[i].p_type == PT_LOAD && header >= start && header < start + segments[i].p_filesz)
        {
          module->frame_header = header;
          module->frames_start = start;
          module->frames_end = start + segments[i].p_filesz;
        }
    }
}

/* A module is not forgotten when it is closed, because the loader also closes all of them at exit, while
 * threads and destructors still run. It gives way to the next one at its address. */
static const TlAgentModule *
insert (const TlAgentModule *module)
{
  TlAgentModule *slot = NULL;
  gboolean replaces = FALSE;

  for (TlAgentModule *other = modules; other < modules + n_modules; other++)
    {
      if (other->start < module->end && module->start < other->end)
        {
          other->end = 0;
          replaces = TRUE;
        }
      slot = other->end == 0 ? other : slot;
    }
  if (slot == NULL && n_modules == MAX_MODULES)
    return NULL;

  slot = slot != NULL ? slot : &modules[n_modules++];
  *slot = (TlAgentModule){
    module->start,      0,         module->file_offset, module->frame_header, module->frames_start,
    module->frames_end, module->id
  };
  __atomic_store_n (&slot->end, module->end, __ATOMIC_RELEASE);
  tl_agent_note_module (module->id, replaces);
  return slot;
}

const TlAgentModule *
tl_agent_add_module (const char *path, guint64 bias, const Elf64_Phdr *segments, guint n_segments)
{
  TlAgentModule module = { .id = tl_ring_new_id (tl_ring) };
  char build_id[2 * MAX_BUILD_ID + 1] = { 0 };
  const TlAgentModule *first = NULL;

  for (guint i = 0; i < n_segments; i++)
    if (segments[i].p_type == PT_NOTE)
      spell_build_id (&segments[i], bias, build_id);
  tl_agent_send (TL_RING_MODULE, tl_agent_identify_thread (), module.id, "", 0,
                 (const char *[]){ build_id, path }, 2);

  find_frames (&module, bias, segments, n_segments);
  for (guint i = n_segments; i-- > 0;)
    if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_X)
      {
        module.start = bias + segments[i].p_vaddr;
        module.end = module.start + segments[i].p_filesz;
        module.file_offset = segments[i].p_offset;
        first = insert (&module);
      }
  return first;
}

const TlAgentModule *
tl_agent_find_module (guint64 address)
{
  for (const TlAgentModule *module = modules, *end = modules + n_modules; module < end; module++)
    if (address < __atomic_load_n (&module->end, __ATOMIC_ACQUIRE) && address >= module->start)
      return module;
  return NULL;
}
