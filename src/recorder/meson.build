recorder_common = files('common/tl-calls.c', 'common/tl-exec.c')

recorder_sources = recorder_common + files(
  'main.c',
  'tl-launch.c',
  'tl-proc.c',
  'tl-remote-stacks.c',
  'tl-ring-reader.c',
  'tl-sampler.c',
  'tl-session.c',
  'tl-signals.c',
  'tl-trace-writer.c',
  'tl-tracer.c',
)

agent_sources = recorder_common + files(
  'agent/tl-agent-annotations.c',
  'agent/tl-agent-enter.S',
  'agent/tl-agent-hooks.c',
  'agent/tl-agent-modules.c',
  'agent/tl-agent-patch.c',
  'agent/tl-agent-records.c',
  'agent/tl-agent-restart.c',
  'agent/tl-agent-stack.c',
  'agent/tl-agent-start.c',
  'agent/tl-agent-support.c',
  'agent/tl-agent-threads.c',
  'agent/tl-eh-frame.c',
  '../base/system/tl-x86.c',
)

allocator_sources = files('allocator/tl-allocator.c')

# These libraries run inside other programs, on any glibc, so they must need nothing of the one that built them.
guest_c_args = ['-O2', '-fno-sanitize=all', '-fno-stack-protector', '-U_FORTIFY_SOURCE', '-fasynchronous-unwind-tables']
guest_link_args = ['-nostdlib', '-fno-sanitize=all']
guest_options = ['b_sanitize=none', 'b_coverage=false', 'b_lto=false']
