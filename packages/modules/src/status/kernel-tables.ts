import { dict, int, type Dict, type Value } from '@brine/core';
import { rowsOf } from '../host/rows';

// Each reads the text of one file under /proc, and gives it in Salt's shape.

const CPU_TIMES = ['user', 'nice', 'system', 'idle', 'iowait', 'irq', 'softirq', 'steal'];
const DISK_COUNTERS = `reads_issued reads_merged sectors_read ms_spent_reading writes_completed writes_merged
  sectors_written ms_spent_writing io_in_progress ms_spent_in_io weighted_ms_spent_in_io`.split(/\s+/);
const LINK_COUNTERS = `rx_bytes rx_packets rx_errs rx_drop rx_fifo rx_frame rx_compressed rx_multicast
  tx_bytes tx_packets tx_errs tx_drop tx_fifo tx_colls tx_carrier tx_compressed`.split(/\s+/);

/** Counters can pass what a JavaScript number holds exactly. */
function counter(word = ''): Value {
  return /^-?\d+$/.test(word) ? int(BigInt(word)) : word;
}

function counters(names: readonly string[], words: readonly string[]): Dict {
  return new Map(names.map((name, index) => [name, counter(words[index])]));
}

export function memoryTable(text: string): Dict {
  return new Map(rowsOf(text).map(([name, value, unit]) => [name.replace(':', ''), dict({ value, unit })]));
}

/** As in Salt, the last processor stands for all. */
export function processorTable(text: string): Dict {
  const fields = Array.from(text.matchAll(/^(.+?)\s*: ?(.*)/gm), ([, name = '', value = '']) => ({ name, value }));
  return new Map(fields.map(({ name, value }) => [name, name === 'flags' ? value.split(' ') : value.trim()]));
}

export function processorTimes(text: string): Dict {
  const describe = (name: string, words: string[]): Value => {
    if (name === 'cpu') return counters(CPU_TIMES, words);
    const [first = '', ...others] = words.map((word) => counter(word));
    if (name === 'intr') return dict({ total: first, irqs: others });
    return name === 'softirq' ? dict({ total: first, softirqs: others }) : first;
  };
  return new Map(rowsOf(text).map(([name, ...words]) => [name, describe(name, words)]));
}

export function virtualMemoryTable(text: string): Dict {
  return new Map(rowsOf(text).map(([name, value]) => [name, counter(value)]));
}

export function diskTable(text: string): Dict {
  return new Map(
    rowsOf(text).map((row) => [row[2] ?? '', counters(['major', 'minor', 'device', ...DISK_COUNTERS], row)]),
  );
}

export function linkTable(text: string): Dict {
  // A long counter leaves no space after the colon.
  const rows = rowsOf(text.replaceAll(':', ' ')).slice(2);
  return new Map(rows.map(([name, ...words]) => [name, new Map([['iface', name], ...counters(LINK_COUNTERS, words)])]));
}

/** Each protocol has a line of headings and then a line of counters. */
export function protocolTable(text: string): Dict {
  const rows = rowsOf(text);
  return new Map(
    rows.flatMap(([name, ...words], index) =>
      index % 2 === 1 ? [[name.replace(':', ''), counters(rows[index - 1]?.slice(1) ?? [], words)] as const] : [],
    ),
  );
}
