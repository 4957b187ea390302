/* The rows of ROCm's tables, in whatever file. Columns are known by name, and any other is an argument. */

#pragma once

#include "base/text/tl-scan.h"
#include "readers/intervals/tl-intervals.h"

G_BEGIN_DECLS

typedef enum
{
  TL_ROCM_START,
  TL_ROCM_END,
  TL_ROCM_NAME,
  TL_ROCM_CATEGORY,
  TL_ROCM_PROCESS,
  TL_ROCM_THREAD,
  TL_ROCM_DEVICE,
  TL_ROCM_SOURCE_DEVICE,
  TL_ROCM_QUEUE,
  TL_ROCM_CORRELATION,
  TL_ROCM_BYTES,
  TL_ROCM_DISPATCH,
  TL_ROCM_COUNTER,
  TL_ROCM_VALUE,
  TL_ROCM_GUID,
  TL_ROCM_N_ROLES,

  TL_ROCM_ARGUMENT = TL_ROCM_N_ROLES,
  TL_ROCM_IGNORED
} TlRocmRole;

typedef struct
{
  TlRocmRole role;
  guint32 name; /* as an argument, or 0 if it is none */
} TlRocmColumn;

typedef enum
{
  TL_ROCM_CALL,
  TL_ROCM_KERNEL,
  TL_ROCM_COPY,
  TL_ROCM_OPERATION, /* its category or its name says which kind */
  TL_ROCM_ALLOCATION,
  TL_ROCM_GAUGE
} TlRocmKind;

typedef struct
{
  TlIntervals *intervals;
  TlPacker packer;
  GString *values[TL_ROCM_N_ROLES];
} TlRocmRows;

void tl_rocm_rows_init (TlRocmRows *self, TlTrace *trace, TlIntervals *intervals);
void tl_rocm_rows_clear (TlRocmRows *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlRocmRows, tl_rocm_rows_clear)

TlRocmColumn tl_rocm_rows_find_column (TlRocmRows *self, const char *name);

void tl_rocm_rows_set (TlRocmRows *self, TlRocmColumn column, TlCursor value);

static inline TlCursor
tl_rocm_rows_get (const TlRocmRows *self, TlRocmRole role)
{
  return tl_cursor (self->values[role]->str, self->values[role]->len);
}

/* Each starts the next row. */
void tl_rocm_rows_add (TlRocmRows *self, TlRocmKind kind);
void tl_rocm_rows_drop (TlRocmRows *self);

G_END_DECLS
