import { loadMasterConfig } from '@brine/config';
import { BrineError, dict, type KeyRecord, type KeyState } from '@brine/core';
import { idsOf, KEY_SECTIONS, keysBySection, matchesKeyGlobs } from '@brine/master';
import { fingerprint, KeyFiles, type KeyChange } from '@brine/transport';
import { EXIT } from '../command';
import { Printer } from '../printer';
import { KeyDialogue } from './dialogue';
import { parseKeyCommand, type KeyFlags, type KeyOrder } from './flags';
import { importKeys } from './import';
import { keyRingOf, type KeyRing } from './key-ring';

const DONE = { accept: 'accepted', reject: 'rejected', delete: 'deleted' } as const;

export async function saltKey(): Promise<number> {
  const { flags, order } = parseKeyCommand();
  const { settings } = loadMasterConfig(flags.configDir);
  const printer = new Printer(flags.quiet ? { ...flags, out: 'quiet' } : flags, settings);
  const ring = keyRingOf(settings);
  const dialogue = new KeyDialogue(flags, printer);
  if (flags.import !== undefined) return importKeys(flags.import, ring, dialogue);
  const keys = await ring.list();
  if (!order) {
    const states = [...KEY_SECTIONS.keys()].filter((state) => [state, 'all'].includes(flags.list ?? 'all'));
    printer.print(keysBySection(keys, idsOf, states), 'key');
    return EXIT.ok;
  }

  const { action } = order;
  if (action !== 'finger' && action !== 'print') {
    const change = { action, keys: chosen(keys, order, statesOpenTo(action, flags)) };
    return makeChange(change, ring, dialogue);
  }
  const show = action === 'finger' ? fingerprint : (publicKey: string) => publicKey;
  const masterKey = new KeyFiles(settings.pki_dir).existing('master')?.publicKey;
  const isMasterWanted = masterKey !== undefined && [undefined, 'master', 'master.pub'].includes(order.globs);
  const shown = isMasterWanted ? matching(keys, order) : chosen(keys, order, [...KEY_SECTIONS.keys()]);
  const local = dict({ local: isMasterWanted ? dict({ 'master.pub': show(masterKey) }) : undefined });
  const ofMinions = keysBySection(shown, (some) => new Map(some.map((key) => [key.id, show(key.publicKey)])));
  printer.print(new Map([...local, ...ofMinions]), 'key');
  return EXIT.ok;
}

async function makeChange(change: KeyChange, ring: KeyRing, dialogue: KeyDialogue): Promise<number> {
  const done = DONE[change.action];
  if (!(await dialogue.isAgreed(change.keys, done))) return EXIT.failed;
  const changed = await ring.change(change);
  for (const id of new Set(idsOf(changed))) dialogue.say(`Key for minion ${id} ${done}.`);
  if (changed.length === change.keys.length) return EXIT.ok;
  throw new BrineError(`${change.keys.length - changed.length} of the keys changed meanwhile, and were left alone`);
}

function statesOpenTo(action: KeyChange['action'], flags: KeyFlags): KeyState[] {
  if (action === 'delete') return [...KEY_SECTIONS.keys()];
  const states: KeyState[] = ['pending'];
  if (action === 'accept' && (flags.includeAll ?? flags.includeRejected)) states.push('rejected');
  if (action === 'reject' && (flags.includeAll ?? flags.includeAccepted)) states.push('accepted');
  return flags.includeDenied ? [...states, 'denied'] : states;
}

function matching(keys: readonly KeyRecord[], { globs = '*' }: KeyOrder): KeyRecord[] {
  return keys.filter(({ id }) => matchesKeyGlobs(globs, id));
}

function chosen(keys: readonly KeyRecord[], order: KeyOrder, states: readonly KeyState[]): KeyRecord[] {
  const found = matching(keys, order).filter(({ state }) => states.includes(state));
  if (found.length > 0) return found;
  const kinds = states.length === KEY_SECTIONS.size ? '' : `${states.join(' or ').replace('pending', 'unaccepted')} `;
  throw new BrineError(`the key glob '${order.globs ?? '*'}' does not match any ${kinds}keys`);
}
