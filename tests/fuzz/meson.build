fuzz_targets = {
  'ctf': [document, files('tl-fuzz-reports.c')],
  'questions': [document, []],
  'symbols': [symbol_readers, []],
  'trace': [document, files('tl-fuzz-reports.c')],
  'unwind': [call_frames, []],
}

fuzzers = []
foreach name, parts : fuzz_targets
  fuzzers += executable(
    'fuzz-' + name,
    ['fuzz-' + name + '.c', 'tl-fuzz.c', parts[1], get_option('fuzzing') ? [] : 'replay.c'],
    dependencies: parts[0],
    link_args: get_option('fuzzing') ? '-fsanitize=fuzzer' : [],
    build_by_default: get_option('fuzzing'),
  )
endforeach
