writer = declare_dependency(
  link_with: static_library('writer', 'support/tl-writer.c', dependencies: gio),
  include_directories: 'support',
  dependencies: gio,
)

demo = executable(
  'tracelathe-demo',
  'support/demo.c',
  'support/demo-streaming.c',
  dependencies: writer,
  override_options: 'debug=true',
  install: has_gui,
  install_dir: demo_dir,
  install_mode: 'rw-r--r--',
)
demo_trace = custom_target(
  output: 'demo.utrace',
  command: [demo, '@OUTPUT@', files('../README.md', '../LICENSE', '../meson.build', '../docs/architecture.md')],
  build_by_default: true,
  install: has_gui,
  install_dir: demo_dir,
)

generator = executable('tracelathe-generate', 'support/generate.c', dependencies: [writer, libm])

sample = executable('tracelathe-sample', 'support/sample.c', dependencies: writer)

script = executable('tracelathe-script', 'support/script.c', dependencies: writer)

subdir('fuzz')

executable('workload', 'bench/workload.c', build_by_default: false)

executable('perfetto-floor', 'bench/perfetto-floor.c', dependencies: base, build_by_default: false)

foreach name : ['generate-memory', 'generate-tasks']
  executable(name, 'bench' / name + '.c', dependencies: writer, build_by_default: false)
endforeach

test_env = environment({
  'GSETTINGS_BACKEND': 'memory',
  'PYTHONDONTWRITEBYTECODE': '1',
  'PYTHONPATH': meson.current_source_dir() / 'support',
  'TRACELATHE_BUILD_DIR': meson.project_build_root(),
  'TRACELATHE_SHARED': meson.project_source_root() / '..' / 'shared',
  'TRACELATHE_TESTS': meson.current_source_dir(),
  # With these, what is freed no longer counts as in use.
  'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0',
  'G_SLICE': 'always-malloc',
  'DEBUGINFOD_URLS': '',
  'UE_INSIGHTS_SYMBOL_PATH': '',
  '_NT_SYMBOL_PATH': '',
})

sample_files = []
foreach format : [
  'chrome', 'cpuprofile', 'folded', 'gperftools', 'heaptrack', 'perf', 'perf-script', 'perfetto', 'pprof', 'rocprof-csv',
  'rocprof-json', 'strace', 'symbian', 'tltrace', 'utrace',
]
  sample_files += format + '.sample'
endforeach

python = find_program('python3')
samples = custom_target(
  'samples',
  output: sample_files,
  command: [python, files('support/samples.py'), '@OUTPUT@'],
  depends: sample,
  env: test_env,
)

test_options = {
  'depends': [cli, demo_trace, fuzzers, generator, samples, schemas, script]
  + [ctf_worker, recorder, symbol_fetcher, symbol_worker, unwind_worker],
  'env': test_env,
  'protocol': 'tap',
  'timeout': 600,
}

questions = declare_dependency(
  link_with: static_library('questions', 'support/tl-questions.c', dependencies: document, build_by_default: false),
  include_directories: 'support',
  dependencies: document,
)

executable('bench-query', 'bench/bench-query.c', dependencies: questions, build_by_default: false)

unit_tests = {
  'base/test-base': base,
  'base/test-host': base,
  'base/test-names': base,
  'compare/test-steps': compare,
  'document/test-changes': questions,
  'document/test-document': questions,
  'model/test-lane': model,
  'readers/test-streams': questions,
  'readers/test-utrace': document,
  'readers/test-utrace-gpu': questions,
  'reports/test-memory': questions,
  'reports/test-timers': inspect,
  'reports/test-waste': questions,
}

foreach name, layers : unit_tests
  program = executable(name.split('/')[1], name + '.c', dependencies: [layers, writer], build_by_default: false)
  test(name, program, kwargs: test_options)
endforeach

script_tests = [
  'cli/test_analysis',
  'cli/test_commands',
  'cli/test_comparison',
  'cli/test_cores',
  'cli/test_export',
  'cli/test_frames',
  'cli/test_hostile_text',
  'cli/test_limits',
  'cli/test_noise',
  'cli/test_next_steps',
  'cli/test_pack',
  'cli/test_record',
  'cli/test_sql',
  'cli/test_surroundings',
  'cli/test_together',
  'cli/test_trend',
  'fuzz/test_replay',
  'readers/test_archives',
  'readers/test_ctf',
  'readers/test_engine',
  'readers/test_folders',
  'readers/test_gpu',
  'readers/test_gpu_operators',
  'readers/test_json',
  'readers/test_perf_records',
  'readers/test_other_profiles',
  'readers/test_perfetto',
  'readers/test_profiles',
  'readers/test_scheduling',
  'readers/test_shared_traces',
  'readers/test_strace',
  'readers/test_windows',
  'recorder/test_advice',
  'recorder/test_behaviour',
  'recorder/test_coverage',
  'recorder/test_markup',
  'symbols/test_instructions',
  'symbols/test_mutants',
  'symbols/test_names',
  'symbols/test_search',
  'symbols/test_servers',
  'symbols/test_sources',
]

foreach name : script_tests
  test(name, python, args: files(name + '.py'), kwargs: test_options)
endforeach

if not has_gui
  subdir_done()
endif

driver = declare_dependency(
  link_with: static_library('driver', 'support/tl-driver.c', dependencies: ui, build_by_default: false),
  include_directories: 'support',
  dependencies: ui,
)

# GTK, fontconfig and Pango keep memory until exit, which is not ours to free. These long tests start first.
window_tests = {}
foreach name : ['endurance', 'layout', 'next-steps', 'opening', 'runs', 'sessions', 'sharing', 'window']
  program = executable('test-' + name, 'ui/test-' + name + '.c', dependencies: driver, build_by_default: false)
  window_tests += {name: program}
  test(
    'ui/test-' + name,
    find_program('../build-aux/with-display'),
    args: ['env', 'ASAN_OPTIONS=detect_leaks=0', program],
    priority: 1,
    kwargs: test_options,
  )
endforeach

test(
  'ui/wayland',
  find_program('../build-aux/with-display'),
  args: ['--wayland', 'env', 'ASAN_OPTIONS=detect_leaks=0', window_tests['window'], '-p', '/window/selection'],
  kwargs: test_options,
)

# Debian's own Python has the AT-SPI module.
test(
  'ui/test_access',
  find_program('../build-aux/with-display'),
  priority: 1,
  args: ['--accessible', '/usr/bin/python3', files('ui/test_access.py')],
  kwargs: test_options + {'depends': [test_options['depends'], gui]},
)

foreach name : ['bench-scale', 'bench-window']
  executable(name, 'bench' / name + '.c', dependencies: driver, build_by_default: false)
endforeach
