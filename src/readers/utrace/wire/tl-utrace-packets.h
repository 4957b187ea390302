/* The outermost layer of a .utrace: a header, then packets that each carry a piece of one stream. */

#pragma once

#include "base/text/tl-cursor.h"

#define TL_UTRACE_N_STREAMS 0x4000
#define TL_UTRACE_STREAM_REPLAY 0x3ffe
#define TL_UTRACE_STREAM_SYNC 0x3fff

typedef enum
{
  TL_UTRACE_PARSED,
  TL_UTRACE_NEED_MORE,
  TL_UTRACE_UNDECLARED,
  TL_UTRACE_MALFORMED
} TlUtraceParse;

typedef struct
{
  guint transport;
  guint protocol;
} TlUtraceHeader;

typedef struct
{
  guint16 stream;
  guint16 sequence;    /* transport 2 */
  gboolean mid_record; /* it is known not to start at a record */
  gboolean compressed;
  gsize size; /* once decompressed */
  TlCursor payload;
} TlUtracePacket;

gboolean tl_utrace_recognise (TlCursor head);

/* These move @input on only when they return TL_UTRACE_PARSED. */
TlUtraceParse tl_utrace_parse_header (TlCursor *input, TlUtraceHeader *header, GError **error);
TlUtraceParse tl_utrace_parse_packet (TlCursor *input, const TlUtraceHeader *header, TlUtracePacket *packet);

/* Writes the packet's `size` bytes. Returns FALSE if they do not decompress. */
gboolean tl_utrace_packet_unpack (const TlUtracePacket *packet, guint8 *out);
