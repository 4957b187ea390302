#include <glib/gi18n.h>

#include "readers/tltrace/tl-tltrace-format.h"

const TlAnomaly tl_notices[TL_N_NOTICES] = {
  [TL_NOTICE_STATIC_PROGRAM] = { "ptrace-static", TL_SEVERITY_NOTE,
                                 N_ ("Static programs were recorded with ptrace, which makes each system "
                                     "call slower") },
  [TL_NOTICE_GO_PROGRAM] = { "ptrace-go", TL_SEVERITY_NOTE,
                             N_ ("Go programs were recorded with ptrace, which makes each system call "
                                 "slower") },
  [TL_NOTICE_UNKNOWN_LIBC] = { "ptrace-libc", TL_SEVERITY_NOTE,
                               N_ ("Programs were recorded with ptrace, which makes each system call slower, "
                                   "because the fast way does not cover their C library or processor") },
  [TL_NOTICE_AGENT_UNREACHABLE] = { "ptrace-unreachable", TL_SEVERITY_NOTE,
                                    N_ ("Programs were recorded with ptrace, which makes each system call "
                                        "slower, because they cannot reach the recorder’s files") },
  [TL_NOTICE_UNRECORDED_PROGRAM] = { "unrecorded-program", TL_SEVERITY_DAMAGE,
                                     N_ ("Programs could not be recorded, as happens to those that are "
                                         "set-user-ID, 32-bit, or already being recorded") },
  [TL_NOTICE_BYPASSED_CALLS] = { "bypassed-calls", TL_SEVERITY_DAMAGE,
                                 N_ ("Reads and writes bypassed the C library, and are missing. Record with "
                                     "--ptrace to see them") },
  [TL_NOTICE_IO_URING] = { "asynchronous-io", TL_SEVERITY_ADVICE,
                           N_ ("Programs set up io_uring or AIO. Any file operations that they made through "
                               "it are missing") },
  [TL_NOTICE_LOST_RECORDS] = { "lost-records", TL_SEVERITY_DAMAGE,
                               N_ ("Records are missing, because their thread was killed or stopped while it "
                                   "wrote them") },
  [TL_NOTICE_LOST_SAMPLES] = { "lost-samples", TL_SEVERITY_NOTE,
                               N_ ("The recorder lost samples or context switches, because its buffer was "
                                   "full") },
  [TL_NOTICE_NO_ALLOCATIONS] = { "no-allocations", TL_SEVERITY_ADVICE,
                                 N_ ("Programs have no allocations in the trace, as happens with ptrace, a "
                                     "sanitizer, or an allocator of their own") },
  [TL_NOTICE_STILL_RUNNING] = { "still-running", TL_SEVERITY_ADVICE,
                                N_ ("Children were still running when the program ended, and the rest of "
                                    "their work is not recorded") },
  [TL_NOTICE_DEEP_STACKS] = { "deep-callstack", TL_SEVERITY_NOTE,
                              N_ ("Callstacks of more than 256 frames lost their outer frames") },
  [TL_NOTICE_SANDBOX] = { "ptrace-sandbox", TL_SEVERITY_ADVICE,
                          N_ ("Programs that restricted themselves with seccomp were recorded with ptrace "
                              "from then on, without the events of tracelathe.h") },
  [TL_NOTICE_UNRECORDED_SANDBOX] = { "unrecorded-sandbox", TL_SEVERITY_DAMAGE,
                                     N_ ("Programs with several threads restricted themselves with seccomp, "
                                         "and their later calls are missing. Record with --ptrace to see "
                                         "them") },
};
