#include "model/tl-source.h"

static const TlFieldInfo source_fields[] = {
  TL_FIELD (TlSource, name, TL_TYPE_STRING),
  TL_FIELD (TlSource, part, TL_TYPE_STRING),
  TL_FIELD (TlSource, format, TL_TYPE_STRING),
  TL_FIELD (TlSource, platform, TL_TYPE_STRING),
  TL_FIELD (TlSource, application, TL_TYPE_STRING),
  TL_FIELD (TlSource, host, TL_TYPE_STRING),
  TL_FIELD (TlSource, kernel_release, TL_TYPE_STRING),
  TL_FIELD (TlSource, symbol_cache, TL_TYPE_STRING),
  TL_FIELD (TlSource, environment, TL_TYPE_STRING),
  TL_FIELD (TlSource, origin, TL_TYPE_TIME),
  TL_FIELD (TlSource, first, TL_TYPE_TIME),
  TL_FIELD (TlSource, last, TL_TYPE_TIME),
  { NULL },
};

const TlTableInfo tl_sources_table = { TL_TABLE (sources, TlSource), source_fields, .is_edited = TRUE };

const char *
tl_clock_get_name (TlClock clock)
{
  static const char *const names[TL_N_CLOCKS] = { "realtime", "monotonic", "monotonic-raw", "boottime",
                                                  "perf" };

  return names[clock];
}
