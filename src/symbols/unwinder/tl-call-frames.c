#include "symbols/unwinder/tl-call-frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/system/tl-host.h"
#include "symbols/sources/tl-go-table.h"
#include "symbols/tl-symbol-source.h"

#define MAX_TERMS 8
#define CONSTANT 0xff
#define BASE_MEMORY (256 << 20)
#define USUAL_INFLATION 16

struct _TlCallFrames
{
  TlElfFile *file; /* or NULL */
  Dwarf_CFI *eh_frame;
  int descriptor; /* of a file that has .debug_frame, or -1 */
  Dwarf *dwarf;
  TlSpanTable *go_functions;
};

/* What an expression has worked out so far, in terms of a register. */
typedef struct
{
  guint64 offset;
  guint base;
  gboolean is_saved;
} Term;

typedef struct
{
  Term terms[MAX_TERMS];
  guint n_terms;
  guint64 pc;
  guint pc_register;
} Evaluation;

static gboolean
push (Evaluation *self, guint64 base, guint64 offset)
{
  if (self->n_terms == MAX_TERMS || (base > TL_FRAME_ADDRESS && base != CONSTANT))
    return FALSE;
  self->terms[self->n_terms++] =
      base == self->pc_register ? (Term){ self->pc + offset, CONSTANT } : (Term){ offset, base };
  return TRUE;
}

/* Enough for what compilers write, and for the arithmetic on the address in a procedure linkage table. */
static gboolean
combine (Evaluation *self, guint8 atom)
{
  Term *left = self->n_terms >= 2 ? &self->terms[self->n_terms - 2] : NULL;
  guint64 right;

  if (left == NULL || left[1].base != CONSTANT || left->is_saved || left[1].is_saved
      || (atom != DW_OP_plus && left->base != CONSTANT))
    return FALSE;
  right = self->terms[--self->n_terms].offset;
  left->offset = atom == DW_OP_plus  ? left->offset + right
                 : atom == DW_OP_and ? left->offset & right
                 : atom == DW_OP_shl ? left->offset << (right & 63)
                                     : left->offset >= right;
  return TRUE;
}

static gboolean
apply (Evaluation *self, const Dwarf_Op *op)
{
  Term *top = self->n_terms > 0 ? &self->terms[self->n_terms - 1] : NULL;

  if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
    return push (self, CONSTANT, op->atom - DW_OP_lit0);
  if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
    return push (self, op->atom - DW_OP_breg0, op->number);
  switch (op->atom)
    {
    case DW_OP_call_frame_cfa:
      return push (self, TL_FRAME_ADDRESS, 0);
    case DW_OP_bregx:
    case DW_OP_regx:
      return op->number < TL_N_REGISTERS
             && push (self, op->number, op->atom == DW_OP_bregx ? op->number2 : 0);
    case DW_OP_plus_uconst:
      return push (self, CONSTANT, op->number) && combine (self, DW_OP_plus);
    case DW_OP_plus:
    case DW_OP_and:
    case DW_OP_shl:
    case DW_OP_ge:
      return combine (self, op->atom);
    case DW_OP_deref:
      return top != NULL && !top->is_saved && (top->is_saved = TRUE);
    default:
      return op->atom == DW_OP_stack_value;
    }
}

/* With @is_place, the expression says where the value is, unless it ends by saying otherwise. */
static gboolean
evaluate (Evaluation self, const Dwarf_Op *ops, gsize n_ops, gboolean is_place, TlValueRule *rule)
{
  const Term *result;

  for (gsize i = 0; i < n_ops; i++)
    {
      if (!apply (&self, &ops[i]))
        return FALSE;
      is_place &= ops[i].atom != DW_OP_stack_value && ops[i].atom != DW_OP_regx;
    }
  if (self.n_terms == 0 || (is_place && !apply (&self, &(Dwarf_Op){ DW_OP_deref })))
    return FALSE;
  result = &self.terms[self.n_terms - 1];
  *rule = (TlValueRule){ (gint32) result->offset, result->base, result->is_saved, rule->target };
  return result->base != CONSTANT;
}

static TlUnwindKind
read_rule (Dwarf_Frame *frame, Evaluation start, TlUnwindRule *rule)
{
  Dwarf_Op room[3], *ops;
  bool is_signal;
  int returns = dwarf_frame_info (frame, NULL, NULL, &is_signal);
  gsize n_ops;

  if (returns < 0 || returns >= TL_N_REGISTERS || dwarf_frame_cfa (frame, &ops, &n_ops) != 0
      || !evaluate (start, ops, n_ops, FALSE, &rule->frame_address))
    return TL_UNWIND_UNKNOWN;
  rule->return_register = returns;
  for (int number = 0; number < TL_N_REGISTERS && rule->n_values < TL_MAX_SAVED_REGISTERS; number++)
    {
      TlValueRule *value = &rule->values[rule->n_values];

      if (dwarf_frame_register (frame, number, room, &ops, &n_ops) != 0)
        return TL_UNWIND_UNKNOWN;
      /* No expression means an undefined value, or with NULL an unchanged one. */
      if (n_ops == 0 && ops != NULL && number == returns)
        return TL_UNWIND_OUTERMOST;
      value->target = number;
      if (n_ops > 0 && evaluate (start, ops, n_ops, TRUE, value))
        rule->n_values++;
      else if (n_ops > 0 && number == returns)
        return TL_UNWIND_UNKNOWN;
    }
  return is_signal ? TL_UNWIND_INTERRUPTED : TL_UNWIND_CALLED;
}

/* Go's call frame information does not say where a stack ends. These functions start one, or switch to
 * another. */
static gboolean
starts_go_stack (const TlCallFrames *self, guint64 pc)
{
  static const char *const names[] = { "runtime.goexit", "runtime.mstart",    "runtime.rt0_go",
                                       "runtime.mcall",  "runtime.morestack", NULL };
  const TlSpan *function = tl_span_table_find (self->go_functions, pc);

  return function != NULL && g_strv_contains (names, function->data);
}

/* libdw inflates every section, so it waits until .eh_frame lacks an address. It rewrites their headers as it
 * does, so it cannot share our read-only mapping. */
static Dwarf_CFI *
get_debug_frame (TlCallFrames *self)
{
  if (self->dwarf == NULL && self->descriptor >= 0
      && (self->dwarf = dwarf_begin (self->descriptor, DWARF_C_READ)) == NULL)
    {
      close (self->descriptor);
      self->descriptor = -1;
    }
  return dwarf_getcfi (self->dwarf);
}

void
tl_call_frames_find_rule (TlCallFrames *self, guint64 offset, TlUnwindRule *rule)
{
  Dwarf_Frame *frame = NULL;
  Evaluation start;
  guint machine;

  if (self->file == NULL)
    return;
  machine = self->file->header.e_machine;
  start = (Evaluation){ .pc = tl_segments_convert (self->file->segments, offset, offset),
                        .pc_register = machine == EM_X86_64 ? 16
                                       : machine == EM_386  ? 8
                                                            : G_MAXUINT };
  if (starts_go_stack (self, start.pc))
    rule->kind = TL_UNWIND_OUTERMOST;
  else if (dwarf_cfi_addrframe (self->eh_frame, start.pc, &frame) == 0
           || dwarf_cfi_addrframe (get_debug_frame (self), start.pc, &frame) == 0)
    rule->kind = read_rule (frame, start, rule);
  free (frame);
}

/* libdw makes room for any register number that a file states, which can take gigabytes. Under a limit, it
 * refuses that rule instead. The sanitizers' own memory would count against it. */
void
tl_call_frames_limit_memory (const TlCallFrames *self)
{
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)                                          \
    && !defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
  static guint64 allowed = BASE_MEMORY;
  struct rlimit limit;

  allowed += self->descriptor >= 0 ? USUAL_INFLATION * g_bytes_get_size (self->file->bytes) : 0;
  if (getrlimit (RLIMIT_DATA, &limit) == 0)
    setrlimit (RLIMIT_DATA, &(struct rlimit){ MIN (allowed, limit.rlim_max), limit.rlim_max });
#endif
}

TlCallFrames *
tl_call_frames_open (const char *path)
{
  TlCallFrames *self = g_new0 (TlCallFrames, 1);
  g_autofree char *mapped = tl_host_map (path);

  self->descriptor = -1;
  self->go_functions = tl_span_table_new ();
  if ((self->file = tl_elf_file_open (path, NULL)) == NULL)
    return self;
  tl_elf_file_list_go_functions (self->file, self->go_functions);
  tl_span_table_seal (self->go_functions);
  self->eh_frame = dwarf_getcfi_elf (self->file->elf);
  if (tl_elf_file_has_section (self->file, ".debug_frame"))
    self->descriptor = open (mapped, O_RDONLY | O_CLOEXEC);
  return self;
}

const char *
tl_call_frames_get_build_id (const TlCallFrames *self)
{
  return self->file != NULL && self->file->build_id != NULL ? self->file->build_id : "";
}

void
tl_call_frames_free (TlCallFrames *self)
{
  dwarf_cfi_end (self->eh_frame);
  dwarf_end (self->dwarf);
  tl_span_table_free (self->go_functions);
  if (self->descriptor >= 0)
    close (self->descriptor);
  g_clear_pointer (&self->file, tl_elf_file_free);
  g_free (self);
}
