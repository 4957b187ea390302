/* The .tltrace format, which the recorder writes. docs/tltrace.md gives the fields of each record. */

#pragma once

#include "base/text/tl-diagnostics.h"

G_BEGIN_DECLS

#define TL_TLTRACE_MAGIC "\x89TLTRACE"
#define TL_TLTRACE_VERSION 1

/* The most that a chunk unpacks to, and how many times its packed size. The recorder pads a chunk that packs
 * better, so that a small file cannot stand for a huge trace. */
#define TL_TLTRACE_MAX_CHUNK (2 << 20)
#define TL_TLTRACE_MAX_RATIO 250

typedef enum
{
  TL_RECORD_TIME = 1,
  TL_RECORD_END = 2,
  TL_RECORD_PROPERTY = 3,
  TL_RECORD_DATE = 4,
  TL_RECORD_NOTICE = 5,
  TL_RECORD_PROCESS = 6,
  TL_RECORD_EXIT = 7,
  TL_RECORD_THREAD = 8,
  TL_RECORD_SELECT_THREAD = 9,
  TL_RECORD_MODULE = 10,
  TL_RECORD_STACK_NODE = 11,
  TL_RECORD_CALL_NAME = 12,
  TL_RECORD_SAMPLING = 13,

  /* These are about the selected thread. */
  TL_RECORD_THREAD_NAME = 14,
  TL_RECORD_FORK = 15,
  TL_RECORD_INHERIT = 16,
  TL_RECORD_PROGRAM = 17,
  TL_RECORD_CALL = 18,
  TL_RECORD_ALLOCATION = 19,
  TL_RECORD_FREE = 20,
  TL_RECORD_ANNOTATION = 21,
  TL_RECORD_SAMPLE = 22,
  TL_RECORD_SWITCH = 23,
  TL_RECORD_SWITCH_STACK = 24,
  TL_N_RECORD_KINDS
} TlRecordKind;

typedef enum
{
  TL_SWITCH_SLEEPS = 0,
  TL_SWITCH_RUNS = 1,
  TL_SWITCH_IS_PREEMPTED = 2,
  TL_SWITCH_EXITS = 3,
  TL_N_SWITCH_KINDS
} TlSwitchKind;

/* What the recorder could not record, or had to record in a slower way. */
typedef enum
{
  TL_NOTICE_NONE = 0,
  TL_NOTICE_STATIC_PROGRAM = 1,
  TL_NOTICE_GO_PROGRAM = 2,
  TL_NOTICE_UNKNOWN_LIBC = 3,
  TL_NOTICE_AGENT_UNREACHABLE = 4,
  TL_NOTICE_UNRECORDED_PROGRAM = 5,
  TL_NOTICE_BYPASSED_CALLS = 6,
  TL_NOTICE_IO_URING = 7,
  TL_NOTICE_LOST_RECORDS = 8,
  TL_NOTICE_LOST_SAMPLES = 9,
  TL_NOTICE_NO_ALLOCATIONS = 10,
  TL_NOTICE_STILL_RUNNING = 11,
  TL_NOTICE_DEEP_STACKS = 12,
  TL_NOTICE_SANDBOX = 13,
  TL_NOTICE_UNRECORDED_SANDBOX = 14,
  TL_N_NOTICES
} TlNotice;

extern const TlAnomaly tl_notices[TL_N_NOTICES];

G_END_DECLS
