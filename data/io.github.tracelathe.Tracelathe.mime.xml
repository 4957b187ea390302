<?xml version="1.0" encoding="UTF-8"?>
<!-- Flatpak strips magic rules, so every type needs a glob too. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tracelathe-trace">
    <comment>Tracelathe recording</comment>
    <icon name="io.github.tracelathe.Tracelathe"/>
    <glob pattern="*.tltrace"/>
    <magic priority="50">
      <match type="string" offset="0" value="\x89TLTRACE"/>
      <match type="string" offset="0" value="\x89TLPACKD"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-unreal-trace">
    <comment>Unreal Engine trace</comment>
    <icon name="io.github.tracelathe.Tracelathe"/>
    <glob pattern="*.utrace"/>
    <magic priority="50">
      <match type="string" offset="0" value="2CRT"/>
      <match type="string" offset="0" value="ECRT"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-compressed-unreal-trace">
    <comment>Unreal Engine trace (gzip-compressed)</comment>
    <icon name="io.github.tracelathe.Tracelathe"/>
    <sub-class-of type="application/gzip"/>
    <glob pattern="*.utrace.gz"/>
  </mime-type>
  <mime-type type="text/x-strace-log">
    <comment>strace log</comment>
    <icon name="io.github.tracelathe.Tracelathe"/>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.strace"/>
  </mime-type>
  <mime-type type="application/x-perf-data">
    <comment>perf recording</comment>
    <icon name="io.github.tracelathe.Tracelathe"/>
    <glob pattern="perf.data"/>
    <glob pattern="perf.data.old"/>
    <glob pattern="*.perf.data"/>
    <magic priority="50">
      <match type="string" offset="0" value="PERFILE2"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-rocm-profile-data">
    <comment>ROCm profile database</comment>
    <icon name="io.github.tracelathe.Tracelathe"/>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.rpd"/>
    <glob pattern="*_results.db"/>
  </mime-type>
  <mime-type type="application/x-perfetto-trace">
    <comment>Perfetto trace</comment>
    <icon name="io.github.tracelathe.Tracelathe"/>
    <glob pattern="*.pftrace"/>
    <glob pattern="*.perfetto-trace"/>
  </mime-type>
  <mime-type type="application/x-pprof-profile">
    <comment>pprof profile</comment>
    <icon name="io.github.tracelathe.Tracelathe"/>
    <glob pattern="*.pprof"/>
  </mime-type>
  <mime-type type="application/x-v8-cpuprofile">
    <comment>V8 CPU profile</comment>
    <icon name="io.github.tracelathe.Tracelathe"/>
    <sub-class-of type="application/json"/>
    <glob pattern="*.cpuprofile"/>
  </mime-type>
  <mime-type type="text/x-folded-stacks">
    <comment>Folded stacks</comment>
    <icon name="io.github.tracelathe.Tracelathe"/>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.folded"/>
  </mime-type>
  <mime-type type="application/x-heaptrack">
    <comment>heaptrack recording</comment>
    <icon name="io.github.tracelathe.Tracelathe"/>
    <glob pattern="heaptrack.*.gz"/>
    <glob pattern="heaptrack.*.zst"/>
  </mime-type>
</mime-info>
