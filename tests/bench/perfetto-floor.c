/* The baseline for Perfetto traces: walks the fields of each packet and of its track event, and keeps
 * nothing. */

#include <stdio.h>

#include "base/text/tl-protobuf.h"

#define PACKET_EVENT 11

int
main (int argc, char **argv)
{
  g_autoptr (GMappedFile) file = argc == 2 ? g_mapped_file_new (argv[1], FALSE, NULL) : NULL;
  guint64 sum = 0;
  TlCursor trace;

  g_return_val_if_fail (file != NULL, 2);

  trace = tl_cursor (g_mapped_file_get_contents (file), g_mapped_file_get_length (file));
  for (TlProtoField packet; tl_proto_next (&trace, &packet);)
    for (TlProtoField field; tl_proto_next (&packet.bytes, &field);)
      {
        sum += field.value;
        for (TlProtoField inner; field.number == PACKET_EVENT && tl_proto_next (&field.bytes, &inner);)
          sum += inner.value;
      }

  printf ("%" G_GUINT64_FORMAT "\n", sum);
  return 0;
}
