/* Takes callstacks. The step from each return address is cached, and a stack is sent only the first time that
 * its hash is seen. Both caches are single words that any thread may overwrite, so they need no lock. */

#include <ucontext.h>

#include "recorder/agent/tl-eh-frame.h"

#define MAX_FRAMES 256
#define CACHE_BITS 13
#define CACHE_SIZE (1 << CACHE_BITS)

/* A cached step has its kind, then its sizes in words, and then the bits of its address that the index lacks.
 */
#define KIND_BITS 2
#define DEPTH_BITS 9
#define SIZE_BITS 19
#define STEP_BITS (KIND_BITS + DEPTH_BITS + SIZE_BITS)
#define BITS(value, shift, count) ((value) >> (shift) & (((guint64) 1 << (count)) - 1))

/* A thread's readable stack is kept as its first page and its number of pages, in one word. */
#define PAGE_COUNT_BITS 20
#define LARGEST_GAP ((guint64) 16 << 20)

/* Marks the address at which a signal arrived, which is no return address. */
#define IS_EXACT ((guint64) 1 << 63)

static _Atomic guint64 steps[CACHE_SIZE];
static _Atomic guint64 sent_stacks[CACHE_SIZE];
static _Atomic guint64 seed;

static inline guint64
mix (guint64 hash, guint64 value)
{
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

void
tl_agent_note_module (guint32 id, gboolean replaces)
{
  seed = mix (seed, id);
  for (guint i = 0; replaces && i < CACHE_SIZE; i++)
    steps[i] = 0;
}

static guint64
find_step (guint64 address)
{
  const TlAgentModule *module = tl_agent_find_module (address);
  TlStep step = { TL_STEP_NONE };

  /* The module may have been unloaded, and other code put in its place. */
  if (module != NULL && tl_agent_can_read ((guintptr) module->frame_header)
      && tl_agent_can_read ((guintptr) module->frames_end - 8))
    step = tl_eh_frame_find_step (module, address);
  if ((step.frame_size | step.bp_depth) % 8 != 0 || step.frame_size / 8 >> SIZE_BITS != 0
      || step.bp_depth / 8 >> DEPTH_BITS != 0)
    return TL_STEP_NONE;
  return step.kind | step.bp_depth / 8 << KIND_BITS | step.frame_size / 8 << (KIND_BITS + DEPTH_BITS);
}

static inline guint64
get_step (guint64 address)
{
  _Atomic guint64 *slot = &steps[(address ^ address >> CACHE_BITS) % CACHE_SIZE];
  guint64 step = atomic_load_explicit (slot, memory_order_relaxed);

  if (G_UNLIKELY (step >> STEP_BITS != address >> CACHE_BITS))
    {
      step = address >> CACHE_BITS << STEP_BITS | find_step (address);
      atomic_store_explicit (slot, step, memory_order_relaxed);
    }
  return step;
}

/* Wrong call frame information must not crash the program, so each page of a stack is tried once before it is
 * read. */
typedef struct
{
  guint64 start;
  guint64 end;
} Readable;

static gboolean
extend (Readable *self, guint64 end)
{
  if (end - self->end > LARGEST_GAP)
    return FALSE;
  while (self->end < end && tl_agent_can_read (self->end))
    self->end += TL_PAGE_SIZE;
  if ((self->end - self->start) / TL_PAGE_SIZE >> PAGE_COUNT_BITS == 0)
    tl_thread.readable_stack =
        self->start / TL_PAGE_SIZE << PAGE_COUNT_BITS | (self->end - self->start) / TL_PAGE_SIZE;
  return self->end >= end;
}

static inline Readable
find_readable (guint64 sp)
{
  guint64 known = tl_thread.readable_stack, start = (known >> PAGE_COUNT_BITS) * TL_PAGE_SIZE;
  Readable self = { start, start + BITS (known, 0, PAGE_COUNT_BITS) * TL_PAGE_SIZE };

  /* The stack has grown, or this is another, such as a coroutine's. */
  if (G_UNLIKELY (sp < self.start || sp >= self.end))
    self.start = self.end = sp / TL_PAGE_SIZE * TL_PAGE_SIZE;
  return self;
}

static inline gboolean
reaches (Readable *self, guint64 end)
{
  return G_LIKELY (end <= self->end) || extend (self, end);
}

static gboolean
leave_signal_frame (TlCaller *at, Readable *readable)
{
  const greg_t *registers = ((const ucontext_t *) at->sp)->uc_mcontext.gregs;

  if (!reaches (readable, (guintptr) (registers + NGREG)))
    return FALSE;
  *at = (TlCaller){ registers[REG_RIP] | IS_EXACT, registers[REG_RSP], registers[REG_RBP] };
  *readable = find_readable (at->sp);
  return TRUE;
}

static void
store_frame (TlRingFrame *frame, guint64 pc, const TlAgentModule **module)
{
  guint64 address = pc & ~IS_EXACT;

  if (*module == NULL || address <= (*module)->start || address > (*module)->end)
    *module = tl_agent_find_module (address - 1);
  *frame = (TlRingFrame){ *module != NULL ? address - (*module)->start + (*module)->file_offset : address,
                          *module != NULL ? (*module)->id : 0, address == pc };
}

/* Goes through at most @n_frames frames, sets that to their number, and returns their hash. @frames may be
 * NULL. */
static inline __attribute__ ((always_inline)) guint64
walk (TlCaller at, TlRingFrame *frames, guint *n_frames)
{
  guint64 hash = atomic_load_explicit (&seed, memory_order_relaxed);
  Readable readable = find_readable (at.sp);
  const TlAgentModule *module = NULL;
  guint count = 0;

  while (at.pc != 0 && count < *n_frames)
    {
      /* A return address may already lie in the next function. */
      guint64 step = get_step (G_LIKELY (at.pc < IS_EXACT) ? at.pc - 1 : at.pc & ~IS_EXACT);
      TlStepKind kind = BITS (step, 0, KIND_BITS);
      guint64 depth = BITS (step, KIND_BITS, DEPTH_BITS);
      guint64 sp =
          (kind == TL_STEP_FROM_BP ? at.bp : at.sp) + 8 * BITS (step, KIND_BITS + DEPTH_BITS, SIZE_BITS);

      hash = mix (hash, at.pc);
      if (frames != NULL)
        store_frame (&frames[count], at.pc, &module);
      count++;
      if (G_UNLIKELY (kind == TL_STEP_SIGNAL) && leave_signal_frame (&at, &readable))
        continue;
      if (G_UNLIKELY (kind == TL_STEP_NONE || sp < at.sp + 8 || sp - 8 * depth < readable.start
                      || !reaches (&readable, sp)))
        break;
      at = (TlCaller){ ((const guint64 *) sp)[-1], sp, depth != 0 ? *((const guint64 *) sp - depth) : at.bp };
    }

  *n_frames = count;
  return hash | 1;
}

/* A new stack is walked again, straight into the ring, since a coroutine may have no room for a list of
 * frames. */
static void
send_stack (TlCaller at, guint64 hash, guint n_frames)
{
  TlDraft draft = tl_draft_begin (TL_RING_STACK, 0, n_frames == MAX_FRAMES,
                                  sizeof hash + n_frames * sizeof (TlRingFrame));

  if (draft.record == NULL)
    return;
  draft.record->words[0] = hash;
  walk (at, memset (&draft.record->words[1], 0, n_frames * sizeof (TlRingFrame)), &n_frames);
  tl_draft_finish (draft);
}

guint64
tl_agent_take_stack (TlCaller at)
{
  guint n_frames = MAX_FRAMES;
  guint64 hash = walk (at, NULL, &n_frames);
  _Atomic guint64 *sent = &sent_stacks[hash >> (64 - CACHE_BITS)];

  if (G_UNLIKELY (atomic_load_explicit (sent, memory_order_acquire) != hash))
    {
      send_stack (at, hash, n_frames);
      atomic_store_explicit (sent, hash, memory_order_release);
    }
  return hash;
}
