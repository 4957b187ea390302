/* Redirects the `syscall` instructions of the C library and the loader to the agent, before they first run.
 *
 * An instruction of two bytes has no room for a jump, so it moves to a stub together with its neighbours. The
 * function around it is decoded first, to be sure that nothing jumps in between them. */

#include <sys/mman.h>

#include "base/system/tl-x86.h"
#include "recorder/agent/tl-eh-frame.h"

#define JUMP_SIZE 5
#define STUBS_SIZE ((guint64) 64 << 10)
#define LARGEST_STUB 160

/* How many instructions are kept on either side of a `syscall`, which is the one at this index. */
#define REACH 6
#define MAX_MOVED 3

/* In tl-agent-enter.S. */
void tl_agent_enter (void);

typedef struct
{
  const TlAgentModule *module;
  guint8 *stubs; /* it starts with the address of tl_agent_enter() */
  guint8 *next;
  const guint8 *patched_until;
} Patcher;

typedef struct
{
  TlX86Instruction instructions[2 * REACH + 1]; /* those outside the function are TL_X86_FIXED */
  gboolean is_target[2 * REACH + 1];
  const guint8 *function;
} Site;

static gboolean
is_hooked (gint64 number)
{
  return number < TL_MAX_SYSCALL && tl_hooked_calls[number / 32] >> number % 32 & 1;
}

static guint32
load_u32 (const guint8 *at)
{
  guint32 value;

  memcpy (&value, at, sizeof value);
  return value;
}

/* Returns @end if there is none. */
static const guint8 *
find_byte (const guint8 *at, const guint8 *end, guint8 byte)
{
  const guint64 ones = 0x0101010101010101;

  for (guint64 word; at + sizeof word <= end; at += sizeof word)
    {
      memcpy (&word, at, sizeof word);
      word ^= ones * byte;
      if ((word = (word - ones) & ~word & ones << 7) != 0)
        return at + __builtin_ctzll (word) / 8;
    }
  while (at < end && *at != byte)
    at++;
  return at;
}

/* Most sites follow straight on "mov $N, %eax" or "mov $N, %rax", and need no decoding to be ruled out. */
static gboolean
is_plainly_unhooked (const guint8 *address)
{
  guint32 number = load_u32 (address - 4);

  return (address[-5] == 0xb8 || (load_u32 (address - 8) >> 8 == 0xc0c748)) && number < TL_MAX_SYSCALL
         && !is_hooked (number);
}

typedef enum
{
  SITE_FOUND,
  SITE_IS_NONE, /* the bytes are part of another instruction */
  SITE_IS_UNCLEAR
} SiteOutcome;

static SiteOutcome
decode_site (const Patcher *self, const guint8 *address, Site *site)
{
  const guint8 *near = address - 64;
  guint64 start, end, targets[2] = { 0 };
  TlX86Instruction instruction;
  guint n_after = 0;
  TlCursor code;

  if (!tl_eh_frame_find_function (self->module, (guintptr) address, &start, &end))
    return SITE_IS_NONE;
  *site = (Site){ .function = (const guint8 *) start };
  for (guint i = 0; i < G_N_ELEMENTS (site->instructions); i++)
    site->instructions[i].kind = TL_X86_FIXED;

  for (code = tl_cursor (site->function, end - start);
       tl_cursor_more (&code) && tl_x86_decode (&code, &instruction);)
    {
      guint64 distance = (guintptr) instruction.target - (guintptr) near;

      if (distance < 128)
        targets[distance / 64] |= (guint64) 1 << distance % 64;
      if (instruction.start < address && instruction.end > address)
        return SITE_IS_NONE;
      if (instruction.start >= address && n_after <= REACH)
        site->instructions[REACH + n_after++] = instruction;
      else if (instruction.start >= near && instruction.start < address)
        for (guint i = 0; i < REACH; i++)
          site->instructions[i] = i + 1 < REACH ? site->instructions[i + 1] : instruction;
    }

  for (guint i = 0; i < G_N_ELEMENTS (site->instructions); i++)
    {
      guint64 distance = (guintptr) site->instructions[i].start - (guintptr) near;

      site->is_target[i] = distance >= 128 || targets[distance / 64] >> distance % 64 & 1;
    }
  return n_after > 0 ? SITE_FOUND : SITE_IS_UNCLEAR;
}

static gboolean
may_be_hooked (const Site *site)
{
  for (guint i = REACH; i > 0 && !site->is_target[i] && site->instructions[i - 1].kind == TL_X86_MOVABLE; i--)
    if (site->instructions[i - 1].may_write_rax)
      return site->instructions[i - 1].rax_constant < 0 || is_hooked (site->instructions[i - 1].rax_constant);
  return TRUE;
}

static gboolean
can_move (const Patcher *self, const Site *site, guint first, guint last)
{
  for (guint i = first; i <= last; i++)
    {
      TlX86Kind kind = site->instructions[i].kind;
      gboolean leaves = i == last && (kind == TL_X86_JUMP || kind == TL_X86_RETURN);

      if ((i > first && site->is_target[i]) || (i != REACH && kind != TL_X86_MOVABLE && !leaves))
        return FALSE;
    }
  return site->instructions[first].start >= self->patched_until
         && site->instructions[last].end - site->instructions[first].start >= JUMP_SIZE;
}

static guint8 *
put_bytes (guint8 *out, gconstpointer bytes, gsize size)
{
  return (guint8 *) memcpy (out, bytes, size) + size;
}

/* Writes an instruction that ends with its distance to @target. */
static guint8 *
put_relative (guint8 *out, const char *opcode, gconstpointer target)
{
  gint32 distance;

  out = put_bytes (out, opcode, strlen (opcode));
  distance = (gint32) ((const guint8 *) target - (out + sizeof distance));
  return put_bytes (out, &distance, sizeof distance);
}

/* The kernel would overwrite rcx and r11 anyway. They tell tl_agent_enter() where the call was, and where to
 * go on. The stub's own `syscall` is for the calls that must not run on the agent's frame. */
static void
redirect (Patcher *self, const Site *site, guint first, guint last)
{
  const TlX86Instruction *call = &site->instructions[REACH], *final = &site->instructions[last];
  guint8 *start = (guint8 *) site->instructions[first].start, *stub = self->next, *out = stub;
  gboolean ends_with_jump = final->kind == TL_X86_JUMP;

  out = put_bytes (out, start, call->start - start);
  out = put_bytes (out, "\x48\x8d\x64\x24\x80", 5);          /* lea -128(%rsp), %rsp: past the red zone */
  out = put_relative (out, "\x48\x8d\x0d", call->end);       /* lea ..., %rcx */
  out = put_relative (out, "\x4c\x8d\x1d", out + 7 + 6 + 2); /* lea ..., %r11 */
  out = put_relative (out, "\xff\x25", self->stubs);         /* jmp *... */
  out = put_bytes (out, call->start, (ends_with_jump ? final->start : final->end) - call->start);
  self->next = put_relative (out, "\xe9", ends_with_jump ? final->target : final->end);

  /* The function must still decode, for its other sites. */
  while (site->instructions[first].end < start + JUMP_SIZE)
    first++;
  memset (start, 0x90, site->instructions[first].end - start);
  put_relative (start, "\xe9", stub);
  self->patched_until = final->end;
}

/* It tests a bit at its first argument, and ends with `syscall; ret`. A thread is cancelled in it only while
 * its address lies between those two, so this function stays as it is, and its callers are redirected. */
static gboolean
is_cancellable_call (const Site *site)
{
  gboolean has_test = FALSE;

  for (const guint8 *at = site->function; at < site->function + 8; at++)
    has_test |= (load_u32 (at) & 0xffffff) == 0x0807f6;
  return has_test && site->instructions[REACH + 1].kind == TL_X86_RETURN;
}

static gboolean
redirect_callers (Patcher *self, const guint8 *function)
{
  const guint8 *end = (const guint8 *) self->module->end - JUMP_SIZE;
  gpointer replacement = tl_agent_make_cancellable_call;
  guint8 *stub = self->next;
  gboolean has_callers = FALSE;

  /* A second C library, in another namespace, would need a second replacement. */
  if (tl_cancellable_call != NULL)
    return FALSE;
  tl_cancellable_call = (TlCancellableCall) function;
  self->next = put_bytes (put_relative (stub, "\xff\x25", stub + 6), &replacement, sizeof replacement);

  for (const guint8 *at = (const guint8 *) self->module->start; (at = find_byte (at, end, 0xe8)) < end; at++)
    if (at + JUMP_SIZE + (gint32) load_u32 (at + 1) == function)
      {
        put_relative ((guint8 *) at, "\xe8", stub);
        has_callers = TRUE;
      }
  return has_callers;
}

static gboolean
patch_site (Patcher *self, const guint8 *address)
{
  Site site;
  SiteOutcome outcome = is_plainly_unhooked (address) ? SITE_IS_NONE : decode_site (self, address, &site);

  if (outcome != SITE_FOUND || !may_be_hooked (&site))
    return outcome != SITE_IS_UNCLEAR;
  if (self->next + LARGEST_STUB > self->stubs + STUBS_SIZE)
    return FALSE;
  if (is_cancellable_call (&site))
    return redirect_callers (self, site.function);

  for (guint n_moved = 1; n_moved <= MAX_MOVED; n_moved++)
    for (guint first = REACH - n_moved; first <= REACH; first++)
      if (can_move (self, &site, first, first + n_moved))
        {
          redirect (self, &site, first, first + n_moved);
          return TRUE;
        }
  return FALSE;
}

/* Stubs must lie within the reach of a jump. The kernel takes an address only as a hint. */
static guint8 *
map_stubs (const TlAgentModule *module)
{
  for (guint64 distance = 0; distance < 1 << 30; distance += 64 << 20)
    {
      long stubs =
          tl_syscall (SYS_mmap, distance > 0 ? module->start / TL_PAGE_SIZE * TL_PAGE_SIZE - distance : 0,
                      STUBS_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

      if (tl_syscall_failed (stubs))
        return NULL;
      if (ABS (stubs - (long) module->start) < 1 << 30)
        return (guint8 *) stubs;
      tl_syscall (SYS_munmap, stubs, STUBS_SIZE);
    }
  return NULL;
}

gboolean
tl_agent_patch (const TlAgentModule *module)
{
  const guint8 *end = (const guint8 *) module->end;
  guint64 pages = module->start / TL_PAGE_SIZE * TL_PAGE_SIZE;
  gpointer entry = tl_agent_enter;
  Patcher self = { module, map_stubs (module) };
  gboolean is_covered = TRUE;

  /* Some security policies forbid code that was ever writable, which this finds out before any change. */
  if (self.stubs == NULL || module->frame_header == NULL
      || tl_syscall (SYS_mprotect, self.stubs, STUBS_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC) != 0
      || tl_syscall (SYS_mprotect, pages, module->end - pages, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    return FALSE;

  self.next = put_bytes (self.stubs, &entry, sizeof entry);
  for (const guint8 *at = (const guint8 *) module->start + 16; (at = find_byte (at, end, 0x05)) < end; at++)
    if (at[-1] == 0x0f)
      is_covered &= patch_site (&self, at - 1);

  tl_syscall (SYS_mprotect, self.stubs, STUBS_SIZE, PROT_READ | PROT_EXEC);
  tl_syscall (SYS_mprotect, pages, module->end - pages, PROT_READ | PROT_EXEC);
  return is_covered;
}
