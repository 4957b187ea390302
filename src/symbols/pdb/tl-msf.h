/* The container of a PDB: numbered streams, each scattered over blocks. */

#pragma once

#include "base/text/tl-cursor.h"

G_BEGIN_DECLS

#define TL_MSF_MAGIC "Microsoft C/C++ MSF 7.00\r\n\032DS"

typedef struct _TlMsf TlMsf;

TlMsf *tl_msf_new (TlCursor file, GError **error);
void tl_msf_free (TlMsf *self);

/* Copies a stream into one piece. One that does not exist is empty. */
GBytes *tl_msf_read (const TlMsf *self, guint32 stream);

/* The same, kept for as long as @self. */
TlCursor tl_msf_get (TlMsf *self, guint32 stream);

/* Takes a CodeView record, which starts with its length and its kind. */
static inline TlCursor
tl_codeview_take_record (TlCursor *records, guint16 *kind)
{
  TlCursor record = tl_cursor_split (records, tl_cursor_u16 (records));

  *kind = tl_cursor_u16 (&record);
  return record;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlMsf, tl_msf_free)

G_END_DECLS
