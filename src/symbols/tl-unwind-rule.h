/* How to find a caller's registers at one address. tracelathe-unwind-worker is sent a TL_UNWIND_REQUEST_TYPE,
 * and answers with the bytes of one of these for each offset. */

#pragma once

#include "model/tl-samples.h"

G_BEGIN_DECLS

#define TL_MAX_SAVED_REGISTERS 24
/* The `base` of a value that counts from the canonical frame address. */
#define TL_FRAME_ADDRESS TL_N_REGISTERS

typedef struct
{
  gint32 offset;
  guint8 base;     /* a register, to which the offset is added */
  guint8 is_saved; /* the value lies in memory there */
  guint8 target;   /* the register that it is the caller's value of */
} TlValueRule;

typedef enum
{
  TL_UNWIND_UNKNOWN,
  TL_UNWIND_CALLED,
  TL_UNWIND_INTERRUPTED, /* by a signal, so the address that it gives is exact */
  TL_UNWIND_OUTERMOST,
} TlUnwindKind;

typedef struct
{
  guint8 kind;
  guint8 return_register;
  guint8 n_values;
  TlValueRule frame_address;
  TlValueRule values[TL_MAX_SAVED_REGISTERS];
} TlUnwindRule;

G_END_DECLS
