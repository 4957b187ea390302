#include "readers/strace/tl-strace-time.h"

#include <glib/gi18n.h>

#define DAY ((TlTime) 86400 * 1000000000)
/* What each line takes in a log without times. */
#define NOMINAL_STEP 1000

static const TlAnomaly no_times = {
  "no-times", TL_SEVERITY_ADVICE,
  N_ ("The log has no times, so the timeline shows only the order of the calls. Add -ttt to strace")
};
static const TlAnomaly coarse_times = {
  "coarse-times", TL_SEVERITY_ADVICE, N_ ("The log’s times are whole seconds. Give strace -ttt instead of -t")
};
static const TlAnomaly relative_parts = {
  "relative-times", TL_SEVERITY_ADVICE,
  N_ ("The times of -r cannot be lined up across files. Give strace -ttt instead")
};

static void
note_once (TlTrace *trace, const TlAnomaly *advice)
{
  if (trace->threads.len == 0)
    tl_trace_report (trace, advice);
}

void
tl_strace_time_advance (TlStraceTime *self, const TlReading *reading, const TlStraceLine *line)
{
  TlTime time = line->time;

  if (line->clock == TL_STRACE_NO_CLOCK)
    {
      note_once (reading->trace, &no_times);
      time = MAX (self->now, reading->trace->last) + NOMINAL_STEP;
    }
  else if (line->clock == TL_STRACE_RELATIVE)
    {
      if (reading->has_several)
        note_once (reading->trace, &relative_parts);
      time = self->now + MIN (time, 2 * TL_TIME_REACH);
    }
  else if (line->clock == TL_STRACE_TIME_OF_DAY)
    {
      self->day += self->day + time < self->now - DAY / 2 ? DAY : 0;
      time += self->day;
    }
  if (line->clock != TL_STRACE_NO_CLOCK && !line->has_fraction)
    {
      note_once (reading->trace, &coarse_times);
      /* The calls of one second follow each other, instead of piling up at its start. */
      time = reading->has_several ? time : MAX (time, reading->trace->last);
    }

  if (!tl_trace_can_reach (reading->trace, time))
    tl_trace_report (reading->trace, &tl_impossible_time);
  else
    self->now = time;

  tl_trace_reach (reading->trace, self->now);
}
