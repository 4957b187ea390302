#include "readers/utrace/tl-utrace.h"

#include "readers/utrace/wire/tl-utrace-packets.h"

const TlReader tl_utrace_reader = {
  .name = "utrace",
  .recognise = tl_utrace_recognise,
  .read = tl_utrace_read,
  .dump = tl_utrace_dump,
  .can_follow = TRUE,
};
