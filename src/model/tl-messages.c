#include "model/tl-messages.h"

const char *const tl_log_level_names[] = { "NoLogging", "Fatal",   "Error",       "Warning", "Display",
                                           "Log",       "Verbose", "VeryVerbose", NULL };

static const TlFieldInfo mark_fields[] = {
  TL_FIELD (TlMark, time, TL_TYPE_TIME),
  TL_FIELD (TlMark, text, TL_TYPE_TEXT),
  TL_FIELD (TlMark, thread, TL_TYPE_ROW, &tl_threads_table),
  TL_FIELD (TlMark, callstack, TL_TYPE_ROW, &tl_callstacks_table),
  TL_FIELD (TlMark, arguments, TL_TYPE_ARGUMENTS),
  { NULL },
};

static const TlFieldInfo log_fields[] = {
  TL_FIELD (TlLog, time, TL_TYPE_TIME),
  TL_FIELD (TlLog, text, TL_TYPE_TEXT),
  TL_FIELD (TlLog, file, TL_TYPE_TEXT),
  TL_FIELD (TlLog, line, TL_TYPE_NUMBER),
  TL_FIELD (TlLog, level, TL_TYPE_NUMBER),
  TL_FIELD (TlLog, category, TL_TYPE_ROW, &tl_names_table),
  TL_FIELD (TlLog, thread, TL_TYPE_ROW, &tl_threads_table),
  { NULL },
};

const TlTableInfo tl_marks_table = { TL_TABLE (marks, TlMark), mark_fields };
const TlTableInfo tl_logs_table = { TL_TABLE (logs, TlLog), log_fields };

static const TlFieldInfo note_fields[] = { TL_FIELD (TlNote, start, TL_TYPE_TIME),
                                           TL_FIELD (TlNote, end, TL_TYPE_TIME),
                                           TL_FIELD (TlNote, text, TL_TYPE_TEXT),
                                           { NULL } };

const TlTableInfo tl_notes_table = { TL_TABLE (notes, TlNote), note_fields };
