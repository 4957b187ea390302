/* The list of a trace's tables. A trace sets up and frees its tables from it, and a snapshot counts their
 * rows. */

#pragma once

#include "model/tl-snapshot.h"

G_BEGIN_DECLS

#define TL_NOT_IN_SNAPSHOT (-1)

typedef struct
{
  gsize trace_offset; /* of its TlVector in a TlTrace */
  gssize
      snapshot_offset; /* of its TlRows in a TlSnapshot, or TL_NOT_IN_SNAPSHOT if it is only reached by ids */
  guint32 row_size;
  gboolean has_none_row; /* row 0 is empty, so that the id 0 means none */
} TlTableInfo;

/* Ends with one whose row_size is 0. */
extern const TlTableInfo tl_trace_tables[];

static inline TlVector *
tl_trace_get_table (TlTrace *trace, const TlTableInfo *info)
{
  return G_STRUCT_MEMBER_P (trace, info->trace_offset);
}

G_END_DECLS
