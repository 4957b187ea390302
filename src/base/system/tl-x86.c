#include "base/system/tl-x86.h"

/* What follows each opcode.
 *
 *   .  nothing           b w z  an immediate of 1, 2, or the operand's 2 or 4 bytes
 *   m  a ModRM byte      M Z    that, and then b or z        g G  the same, but only for test
 *   v  a full immediate  o      an address                   e    the 3 bytes of enter
 *   j J  a jump by 1 or 4 bytes                              p r  the opcode is a prefix, or REX
 *   2  a second opcode   3 4    a third, and then m or M     U V E  VEX of 2 and 3 bytes, and EVEX
 *   x  invalid */
static const char first_map[] = "mmmmbzxxmmmmbzx2"
                                "mmmmbzxxmmmmbzxx"
                                "mmmmbzpxmmmmbzpx"
                                "mmmmbzpxmmmmbzpx"
                                "rrrrrrrrrrrrrrrr"
                                "................"
                                "xxEmppppzZbM...."
                                "jjjjjjjjjjjjjjjj"
                                "MZxMmmmmmmmmmmmm"
                                "..........x....."
                                "oooo....bz......"
                                "bbbbbbbbvvvvvvvv"
                                "MMw.VUMZe.w..bx."
                                "mmmmxxx.mmmmmmmm"
                                "jjjjbbbbJJxj...."
                                "p.pp..gG......mm";

static const char second_map[] = "mmmmx.....x.xm.M"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmxxxxmmmmmmmm"
                                 "........3x4xxxxx"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "MMMMmmm.mmmmmmmm"
                                 "JJJJJJJJJJJJJJJJ"
                                 "mmmmmmmmmmmmmmmm"
                                 "...mMmxx...mMmmm"
                                 "mmmmmmmmmmMmmmmm"
                                 "mmMmMMMm........"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm";

G_STATIC_ASSERT (sizeof first_map == 257 && sizeof second_map == 257);

#define REX_W 8
#define REX_R 4
#define REX_B 1
#define SECOND_MAP 0x100

typedef struct
{
  guint opcode; /* with SECOND_MAP for any but the first map */
  char form;
  guint8 rex;
  gboolean is_16_bit;
  gboolean has_modrm;
  guint8 modrm;
} Encoding;

static void
read_opcode (TlCursor *code, Encoding *self)
{
  guint map;

  do
    {
      self->form = first_map[self->opcode = tl_cursor_u8 (code)];
      self->is_16_bit |= self->opcode == 0x66;
      self->rex = self->form == 'r' ? self->opcode : self->form == 'p' ? 0 : self->rex;
    }
  while (self->form == 'p' || self->form == 'r');

  if (self->form == '2')
    {
      self->form = second_map[self->opcode = tl_cursor_u8 (code)];
      map = self->form == '3' ? 2 : self->form == '4' ? 3 : 1;
      tl_cursor_take (code, map > 1);
    }
  else if (self->form == 'U' || self->form == 'V' || self->form == 'E')
    {
      map = self->form == 'U' ? 1 : tl_cursor_u8 (code) & 7;
      tl_cursor_take (code, self->form == 'E' ? 2 : 1);
      self->opcode = tl_cursor_u8 (code);
      self->form = self->opcode == 0x77 ? '.' : second_map[self->opcode] == 'M' ? 'M' : 'm';
    }
  else
    return;
  self->opcode |= SECOND_MAP;
  self->form = map == 1 ? self->form : map == 3 ? 'M' : 'm';
}

/* Returns whether the operand counts from the instruction's own address. */
static gboolean
read_operand (TlCursor *code, Encoding *self)
{
  guint mode, base;

  self->has_modrm = TRUE;
  self->modrm = tl_cursor_u8 (code);
  mode = self->modrm >> 6;
  base = self->modrm & 7;
  if (mode != 3 && base == 4)
    base = tl_cursor_u8 (code) & 7;
  tl_cursor_take (code, mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
  return mode == 0 && (self->modrm & 7) == 5;
}

static guint
measure_immediate (const Encoding *self)
{
  guint full = self->is_16_bit && !(self->rex & REX_W) ? 2 : 4;
  gboolean is_test = (self->modrm >> 3 & 7) < 2;

  switch (self->form)
    {
    case 'b':
    case 'M':
    case 'j':
      return 1;
    case 'w':
      return 2;
    case 'e':
      return 3;
    case 'J':
      return 4;
    case 'z':
    case 'Z':
      return full;
    case 'v':
      return self->rex & REX_W ? 8 : full;
    case 'o':
      return 8;
    case 'g':
      return is_test;
    case 'G':
      return is_test ? full : 0;
    default:
      return 0;
    }
}

static TlX86Kind
classify (const Encoding *self)
{
  guint extension = self->modrm >> 3 & 7;

  if (self->opcode == (SECOND_MAP | 0x05))
    return TL_X86_SYSCALL;
  if (self->opcode == 0xe9 || self->opcode == 0xeb)
    return TL_X86_JUMP;
  if (self->opcode == 0xc3)
    return TL_X86_RETURN;
  return self->form == 'j' || self->form == 'J' || self->form == 'w' || self->opcode == 0xcc
                 || self->opcode == 0xf4 || (self->opcode == 0xff && extension >= 2 && extension <= 5)
                 || (self->opcode == 0xc7 && extension == 7)
             ? TL_X86_FIXED
             : TL_X86_MOVABLE;
}

/* This errs towards yes. Only the plain moves and arithmetic that set up a system call are ruled out. */
static gboolean
may_write_rax (const Encoding *self)
{
  gboolean is_move_immediate = self->opcode >= 0xb8 && self->opcode <= 0xbf;
  gboolean is_plain =
      self->opcode < 0x40 || (self->opcode >= 0x80 && self->opcode <= 0x8d) || self->opcode == 0x63;

  if (is_move_immediate)
    return self->opcode == 0xb8 && !(self->rex & REX_B);
  return !is_plain || !self->has_modrm || ((self->modrm >> 3 & 7) == 0 && !(self->rex & REX_R))
         || ((self->modrm & 0xc7) == 0xc0 && !(self->rex & REX_B));
}

gboolean
tl_x86_decode (TlCursor *code, TlX86Instruction *instruction)
{
  const guint8 *start = code->at;
  Encoding self = { 0 };
  gboolean is_relative = FALSE;
  gint64 immediate = 0;
  guint size;

  read_opcode (code, &self);
  if (self.form == 'm' || self.form == 'M' || self.form == 'Z' || self.form == 'g' || self.form == 'G')
    is_relative = read_operand (code, &self);
  if ((size = measure_immediate (&self)) == 4)
    immediate = (gint32) tl_cursor_u32 (code);
  else if (size == 1)
    immediate = tl_sign_extend (tl_cursor_u8 (code), 8);
  else
    tl_cursor_take (code, size);

  *instruction = (TlX86Instruction){
    .start = start,
    .end = code->at,
    .target = self.form == 'j' || self.form == 'J' ? code->at + immediate : NULL,
    .kind = is_relative ? TL_X86_FIXED : classify (&self),
    .may_write_rax = may_write_rax (&self),
    .rax_constant = code->at - start == 5 && *start == 0xb8                              ? immediate
                    : code->at - start == 2 && self.opcode == 0x31 && self.modrm == 0xc0 ? 0
                                                                                         : -1,
  };
  return self.form != 'x' && !code->failed;
}
