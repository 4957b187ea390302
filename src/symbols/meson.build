# What runs in the program itself.
symbols_lib = static_library(
  'symbols',
  'tl-disassembly-job.c',
  'tl-download-job.c',
  'tl-identity.c',
  'tl-layouts.c',
  'tl-look-up-job.c',
  'tl-protocol.c',
  'tl-resolver.c',
  'tl-search-path.c',
  'tl-stack-walk.c',
  'tl-symbol-request.c',
  'tl-unwind-job.c',
  'tl-unwind-rules.c',
  'tl-module-state.c',
  'tl-worker.c',
  dependencies: model,
)

symbols = declare_dependency(link_with: symbols_lib, dependencies: model)

# What reads debug files, and so runs only in the worker process.
symbol_readers_deps = [symbols, libcapstone, libdeflate, libdwarf, libelf, libiberty, liblzma, libzstd]

symbol_readers_lib = static_library(
  'symbol-readers',
  'dwarf/tl-dwarf-companions.c',
  'dwarf/tl-dwarf-checksums.c',
  'dwarf/tl-dwarf-lines.c',
  'dwarf/tl-dwarf-names.c',
  'dwarf/tl-dwarf-ranges.c',
  'dwarf/tl-dwarf-scopes.c',
  'dwarf/tl-dwarf-unit.c',
  'dwarf/tl-dwarf.c',
  'dwarf/tl-libdwarf.c',
  'pdb/tl-msf.c',
  'pdb/tl-pdb-module.c',
  'pdb/tl-pdb-types.c',
  'pdb/tl-pdb.c',
  'sources/tl-breakpad.c',
  'sources/tl-elf-file.c',
  'sources/tl-elf-source.c',
  'sources/tl-elf-stubs.c',
  'sources/tl-go-table.c',
  'sources/tl-inflation.c',
  'sources/tl-pe-source.c',
  'sources/tl-symbian-symbols.c',
  'sources/tl-symbol-lists.c',
  'sources/tl-unreal-sym.c',
  'tl-look-ups.c',
  'tl-demangle.c',
  'tl-map-file.c',
  'tl-span-table.c',
  'tl-symbol-source.c',
  'worker/tl-disassembler.c',
  'worker/tl-folder-index.c',
  'worker/tl-folder-walk.c',
  'worker/tl-locator.c',
  dependencies: symbol_readers_deps,
)

symbol_readers = declare_dependency(link_with: symbol_readers_lib, dependencies: symbol_readers_deps)

# What the unwind worker reads them with.
call_frames_deps = [symbols, libdeflate, libdw, libelf, liblzma, libzstd]

call_frames_lib = static_library(
  'call-frames',
  'sources/tl-elf-file.c',
  'sources/tl-go-table.c',
  'sources/tl-inflation.c',
  'tl-map-file.c',
  'tl-span-table.c',
  'unwinder/tl-call-frames.c',
  dependencies: call_frames_deps,
)

call_frames = declare_dependency(link_with: call_frames_lib, dependencies: call_frames_deps)

symbol_worker_main = files('worker/main.c')
unwind_worker_main = files('unwinder/main.c')
symbol_fetcher_main = files('fetcher/main.c')
