#include "model/tl-source.h"

#define CLOCK_FIELDS(clock)                                                                                  \
  TL_INTERNAL_FIELD (TlSource, clocks[clock].is_known, TL_TYPE_BOOLEAN),                                     \
      TL_INTERNAL_FIELD (TlSource, clocks[clock].offset, TL_TYPE_NUMBER)

G_STATIC_ASSERT (TL_N_CLOCKS == 5);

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
  TL_FIELD (TlSource, sample_interval, TL_TYPE_NUMBER),
  TL_FIELD (TlSource, n_lost_samples, TL_TYPE_NUMBER),
  TL_INTERNAL_FIELD (TlSource, timers_title, TL_TYPE_STRING),
  TL_INTERNAL_FIELD (TlSource, marks_title, TL_TYPE_STRING),
  TL_INTERNAL_FIELD (TlSource, operator_argument, TL_TYPE_STRING),
  TL_INTERNAL_FIELD (TlSource, module_argument, TL_TYPE_STRING),
  TL_INTERNAL_FIELD (TlSource, lacks_times, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlSource, has_secondary_samples, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlSource, unreliable_offsets, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlSource, lacks_durations, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlSource, has_file_callstacks, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlSource, has_symbolic_labels, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlSource, lacks_closes, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlSource, alignment, TL_TYPE_NUMBER),
  TL_INTERNAL_FIELD (TlSource, shared_clock, TL_TYPE_NUMBER),
  CLOCK_FIELDS (0),
  CLOCK_FIELDS (1),
  CLOCK_FIELDS (2),
  CLOCK_FIELDS (3),
  CLOCK_FIELDS (4),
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
