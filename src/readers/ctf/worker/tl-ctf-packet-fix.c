/* Works around a fault in babeltrace 2.1.
 *
 * Its CTF plugin gives a time to the messages that begin and end a packet whenever the stream has a clock.
 * The library aborts if the stream's packets have no times, as in ROCm's traces. The worker exports the two
 * functions below, so the plugin calls them in place of the library's, and they drop a time that is not
 * wanted. */

#include <babeltrace2/babeltrace.h>
#include <dlfcn.h>

typedef bt_message *CreateFunc (bt_self_message_iterator *iterator, const bt_packet *packet, uint64_t time);

static const bt_stream_class *
get_stream_class (const bt_packet *packet)
{
  return bt_stream_borrow_class_const (bt_packet_borrow_stream_const (packet));
}

bt_message *
bt_message_packet_beginning_create_with_default_clock_snapshot (bt_self_message_iterator *iterator,
                                                                const bt_packet *packet, uint64_t time)
{
  if (!bt_stream_class_packets_have_beginning_default_clock_snapshot (get_stream_class (packet)))
    return bt_message_packet_beginning_create (iterator, packet);
  return ((CreateFunc *) dlsym (RTLD_NEXT, __func__)) (iterator, packet, time);
}

bt_message *
bt_message_packet_end_create_with_default_clock_snapshot (bt_self_message_iterator *iterator,
                                                          const bt_packet *packet, uint64_t time)
{
  if (!bt_stream_class_packets_have_end_default_clock_snapshot (get_stream_class (packet)))
    return bt_message_packet_end_create (iterator, packet);
  return ((CreateFunc *) dlsym (RTLD_NEXT, __func__)) (iterator, packet, time);
}
