#include "readers/utrace/wire/tl-utrace-packets.h"

#include <glib/gi18n.h>
#include <lz4.h>

#include "base/text/tl-error.h"
#include "readers/utrace/wire/tl-utrace-type.h"

/* The first four bytes, read as a little-endian number. */
enum
{
  MAGIC_WITH_METADATA = 0x54524332,
  MAGIC_UE4 = 0x54524345,
  MAGIC_WITH_METADATA_BIG_ENDIAN = 0x32435254,
  MAGIC_UE4_BIG_ENDIAN = 0x45435254,
  MAGIC_NONE = 1,
};

enum
{
  PACKET_COMPRESSED = 0x8000,
  PACKET_MARKED = 0x4000
};

#define NEWEST_TRANSPORT 4
#define NEWEST_PROTOCOL 7

gboolean
tl_utrace_recognise (TlCursor head)
{
  guint32 magic = tl_cursor_u32 (&head);

  /* Many files start with a 1, so the oldest form must go on with a declaration. */
  if (magic == MAGIC_NONE)
    {
      g_autoptr (TlUtraceType) type = tl_utrace_type_new (tl_cursor_split (&head, tl_cursor_u16 (&head)), 0);

      return type != NULL && g_str_is_ascii (type->name);
    }

  return magic == MAGIC_WITH_METADATA || magic == MAGIC_UE4 || magic == MAGIC_WITH_METADATA_BIG_ENDIAN
         || magic == MAGIC_UE4_BIG_ENDIAN;
}

TlUtraceParse
tl_utrace_parse_header (TlCursor *input, TlUtraceHeader *header, GError **error)
{
  TlCursor bytes = *input;
  guint32 magic = tl_cursor_u32 (&bytes);

  if (magic == MAGIC_WITH_METADATA_BIG_ENDIAN || magic == MAGIC_UE4_BIG_ENDIAN)
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_UNREADABLE,
                           _ ("it is a big-endian Unreal trace, which is not supported"));
      return TL_UTRACE_MALFORMED;
    }

  if (magic == MAGIC_NONE)
    bytes = *input;
  else if (magic == MAGIC_WITH_METADATA)
    tl_cursor_take (&bytes, tl_cursor_u16 (&bytes));

  header->transport = tl_cursor_u8 (&bytes);
  header->protocol = tl_cursor_u8 (&bytes);
  if (bytes.failed)
    return TL_UTRACE_NEED_MORE;

  if (header->transport == 0 || header->transport > NEWEST_TRANSPORT || header->protocol > NEWEST_PROTOCOL
      || (header->transport < 3 && header->protocol > 0))
    {
      g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE,
                   _ ("it uses Unreal trace protocol %u with transport %u, and only protocols 0 to 7 with "
                      "transports 1 to 4 are supported"),
                   header->protocol, header->transport);
      return TL_UTRACE_MALFORMED;
    }

  *input = bytes;
  return TL_UTRACE_PARSED;
}

TlUtraceParse
tl_utrace_parse_packet (TlCursor *input, const TlUtraceHeader *header, TlUtracePacket *packet)
{
  TlCursor bytes = *input;
  guint16 first, second, size, word;

  if (header->transport == 1)
    {
      *packet = (TlUtracePacket){ .mid_record = TRUE, .size = tl_cursor_left (input), .payload = *input };
      tl_cursor_take (input, packet->size);
      return packet->size > 0 ? TL_UTRACE_PARSED : TL_UTRACE_NEED_MORE;
    }

  first = tl_cursor_u16 (&bytes);
  second = tl_cursor_u16 (&bytes);
  size = header->transport == 2 ? second : first;
  word = header->transport == 2 ? first : second;
  *packet = (TlUtracePacket){ .compressed = (word & PACKET_COMPRESSED) != 0 };

  if (bytes.failed)
    return TL_UTRACE_NEED_MORE;
  if (size < (packet->compressed ? 6 : 4))
    return TL_UTRACE_MALFORMED;

  packet->payload = tl_cursor_split (&bytes, size - 4);
  packet->size = packet->compressed ? tl_cursor_u16 (&packet->payload) : size - 4;

  if (header->transport == 2)
    packet->sequence = word & ~PACKET_COMPRESSED;
  else
    {
      packet->stream = word % TL_UTRACE_N_STREAMS;
      /* Protocol 7 reuses the mark, for a packet counter that debugging builds append. */
      if ((word & PACKET_MARKED) && header->protocol == 7)
        tl_cursor_u64 (&bytes);
      else
        packet->mid_record = (word & PACKET_MARKED) != 0;
    }

  if (bytes.failed)
    return TL_UTRACE_NEED_MORE;

  *input = bytes;
  return TL_UTRACE_PARSED;
}

gboolean
tl_utrace_packet_unpack (const TlUtracePacket *packet, guint8 *out)
{
  if (packet->compressed)
    return LZ4_decompress_safe ((const char *) packet->payload.at, (char *) out,
                                (int) tl_cursor_left (&packet->payload), (int) packet->size)
           == (int) packet->size;

  memcpy (out, packet->payload.at, packet->size);
  return TRUE;
}
