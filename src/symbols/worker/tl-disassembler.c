#include "symbols/worker/tl-disassembler.h"

#include "base/system/tl-x86.h"
#include "symbols/sources/tl-elf-file.h"
#include "symbols/tl-demangle.h"

#include <capstone.h>
#include <glib/gi18n.h>

#define LARGEST_FUNCTION (1 << 20)

typedef struct
{
  csh capstone;
  cs_insn *decoded;
  gboolean is_x86;
  const TlLocated *symbols;
  const TlLocated *code;
  const TlSpan *function;
  GVariantBuilder instructions;
} Disassembler;

static const TlSpan *
find_function (const TlLocated *symbols, guint64 address)
{
  const TlSymbolSource *sources[] = { symbols->debug, symbols->binary };
  const TlSpan *found = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (sources) && found == NULL; i++)
    if (sources[i] != NULL && sources[i]->functions != NULL)
      found = tl_span_table_find (sources[i]->functions, address);

  return found;
}

static char *
dup_callee (const Disassembler *self, guint64 target, gboolean is_call)
{
  const TlSpan *callee = target != 0 ? find_function (self->symbols, target) : NULL;
  g_autofree char *name = callee != NULL ? tl_demangle (callee->data) : NULL;

  if (callee == NULL || (callee == self->function && !is_call))
    return g_strdup ("");

  return g_utf8_make_valid (name != NULL ? name : callee->data, -1);
}

/* The target of a direct branch is its last operand. Capstone 4 counts AArch64's calls as jumps. */
static guint64
find_target (const Disassembler *self, gboolean *is_call)
{
  const cs_insn *decoded = self->decoded;
  const cs_x86 *x86 = &decoded->detail->x86;
  const cs_arm64 *arm = &decoded->detail->arm64;

  *is_call =
      cs_insn_group (self->capstone, decoded, CS_GRP_CALL) || (!self->is_x86 && decoded->id == ARM64_INS_BL);
  if (!*is_call && !cs_insn_group (self->capstone, decoded, CS_GRP_JUMP))
    return 0;

  if (self->is_x86)
    return x86->op_count == 1 && x86->operands[0].type == X86_OP_IMM ? x86->operands[0].imm : 0;
  return arm->op_count > 0 && arm->operands[arm->op_count - 1].type == ARM64_OP_IMM
             ? arm->operands[arm->op_count - 1].imm
             : 0;
}

/* Capstone lacks some newer instructions. Their length is still known, so those that follow stay right. */
static void
add_bytes (Disassembler *self, TlCursor *code, guint64 address)
{
  g_autoptr (GString) text = g_string_new (".byte");
  TlCursor rest = *code;
  TlX86Instruction measured;
  gsize size = self->is_x86 ? 1 : 4;

  if (self->is_x86 && tl_x86_decode (&rest, &measured))
    size = measured.end - measured.start;

  for (gsize i = 0; i < size && tl_cursor_more (code); i++)
    g_string_append_printf (text, "%s 0x%02x", i > 0 ? "," : "", tl_cursor_u8 (code));
  g_variant_builder_add (&self->instructions, "(ttssb)", address, (guint64) 0, text->str, "", FALSE);
}

static void
add_next (Disassembler *self, TlCursor *code)
{
  guint64 address = self->function->end - tl_cursor_left (code), target;
  g_autofree char *callee = NULL, *text = NULL;
  gboolean is_call;

  if (!cs_disasm_iter (self->capstone, &(const guint8 *){ code->at }, &(size_t){ tl_cursor_left (code) },
                       &(uint64_t){ address }, self->decoded))
    {
      add_bytes (self, code, address);
      return;
    }

  tl_cursor_take (code, self->decoded->size);
  target = find_target (self, &is_call);
  callee = dup_callee (self, target, is_call);
  text = g_strchomp (g_strjoin (" ", self->decoded->mnemonic, self->decoded->op_str, NULL));
  g_variant_builder_add (&self->instructions, "(ttssb)", address, target, text, callee, is_call);
}

static char *
explain_absence (const TlSearchResult *searched)
{
  const TlAttempt *other = tl_search_result_get_attempt (searched, TL_ATTEMPT_MISMATCH);

  if (other != NULL)
    return g_strdup_printf (_ ("“%s” is not the recorded build: %s"), other->path, other->detail);

  return g_strdup (_ ("its ELF binary was not found, and a debug file has no code"));
}

/* Returns why it cannot, or NULL. */
static char *
add_function (Disassembler *self)
{
  const TlElfFile *file;
  TlCursor bytes;

  if (self->code->debug == NULL)
    return explain_absence (self->code->searched);
  if (self->function == NULL)
    return g_strdup (_ ("its symbols do not say where the function ends"));
  if (self->function->end - self->function->start > LARGEST_FUNCTION)
    return g_strdup (_ ("the function is larger than 1 MiB"));

  file = self->code->debug->code;
  bytes = tl_elf_file_get_code (file, self->function->start, self->function->end - self->function->start);
  self->is_x86 = file->header.e_machine == EM_X86_64;
  if (bytes.failed || file->header.e_type == ET_REL)
    return g_strdup (_ ("its binary has no code at that address"));
  if ((!self->is_x86 && file->header.e_machine != EM_AARCH64)
      || cs_open (self->is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, self->is_x86 ? CS_MODE_64 : CS_MODE_ARM,
                  &self->capstone)
             != CS_ERR_OK)
    return g_strdup (_ ("only code for x86-64 and AArch64 can be disassembled"));

  cs_option (self->capstone, CS_OPT_DETAIL, CS_OPT_ON);
  self->decoded = cs_malloc (self->capstone);
  while (tl_cursor_more (&bytes))
    add_next (self, &bytes);

  cs_free (self->decoded, 1);
  cs_close (&self->capstone);
  return NULL;
}

static TlLocated
locate_code (const TlSymbolRequest *query, const TlLocated *symbols)
{
  TlSymbolRequest for_code = *query;

  for_code.flags |= TL_QUERY_ONLY_LOCATE | TL_QUERY_CODE;
  for_code.identity = (char *) symbols->searched->identity;
  return tl_locate (&for_code);
}

GVariant *
tl_disassemble (const TlSymbolRequest *query, const TlLocated *symbols, guint64 address)
{
  g_auto (TlLocated) code = locate_code (query, symbols);
  Disassembler self = { .symbols = symbols, .code = &code, .function = find_function (symbols, address) };
  g_autofree char *problem = NULL;

  g_variant_builder_init (&self.instructions, G_VARIANT_TYPE ("a(ttssb)"));
  problem = add_function (&self);
  return g_variant_new (TL_INSTRUCTIONS_TYPE, problem != NULL ? problem : "",
                        problem == NULL ? self.function->end - self.function->start : 0, &self.instructions);
}
