"""Runs one Tracelathe report on each trace in Spark's executors, and writes the rows as Parquet."""

import argparse
import json
import subprocess
import sys

from pyspark.sql import SparkSession


def ask(cli: str, report: str, trace: str, options: list[str]) -> tuple[list[str], str]:
    """Returns the rows as JSON, and why the trace failed if it did."""
    result = subprocess.run([cli, 'trend', '--format=json', *options, '--', report, trace], capture_output=True,
                            encoding='utf-8', errors='replace')
    if result.returncode != 0:
        return [], result.stderr.strip() or f'{trace}: exit status {result.returncode}'
    return [json.dumps(row) for row in json.loads(result.stdout)], ''


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog='The options of the report follow a "--".')
    parser.add_argument('--cli', default='tracelathe-cli', help='the program, as the executors find it')
    parser.add_argument('--output', required=True, help='the Parquet folder, which must not exist')
    parser.add_argument('report')
    parser.add_argument('traces', nargs='+', help='absolute paths that every executor can read')
    end = words.index('--') if '--' in words else len(words)
    arguments, options = parser.parse_args(words[:end]), words[end + 1:]

    spark = SparkSession.builder.appName('tracelathe-trend').getOrCreate()
    traces = spark.sparkContext.parallelize(arguments.traces, len(arguments.traces))
    answers = traces.map(lambda trace: ask(arguments.cli, arguments.report, trace, options)).cache()
    rows = answers.flatMap(lambda answer: answer[0])
    if not rows.isEmpty():
        spark.read.json(rows).write.parquet(arguments.output)

    failures = answers.map(lambda answer: answer[1]).filter(bool).collect()
    spark.stop()
    for failure in failures:
        print(failure, file=sys.stderr)
    return 3 if failures else 0


if __name__ == '__main__':
    sys.exit(main(sys.argv[1:]))
