import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Signal } from '@lumino/signaling';
import fc from 'fast-check';

import { Thread } from '../src/card/state/thread';
import type { IAgentConnection, IAgentMessage, Query } from '../src/connection';

const PAGE = 3;

/** A server with one turn, whose answers and socket messages are delivered when the test says. */
class SlowLink implements IAgentConnection {
  readonly tab = 'tab';
  readonly connectedChanged = new Signal<this, boolean>(this);
  readonly received = new Signal<this, IAgentMessage>(this);
  readonly greeted = new Signal<this, void>(this);
  connected = false;
  log: IAgentMessage[] = [];
  inFlight: { resolve: () => void; reject: (error: Error) => void }[] = [];
  private sent = 0;

  write(): void {
    const seq = this.log.length + 1;
    this.log.push({ type: 'text', text: `${seq} `, seq, session: 's', turn: 't' });
  }

  push(): void {
    if (this.connected && this.sent < this.log.length) {
      this.received.emit(this.log[this.sent++]);
    }
  }

  /** As a first socket does, it starts from now. */
  greet(): void {
    this.connected = true;
    this.sent = this.log.length;
    this.greeted.emit();
  }

  request<T>(_: string, route: string, __?: unknown, query?: Query): Promise<T> {
    const rest = this.log.slice(Number(query?.after));
    const answer =
      route === 'prompts'
        ? { turns: [{ id: 't', session: 's', origin: 'magic', text: 'go' }], problem: null }
        : { events: rest.slice(0, PAGE), more: rest.length > PAGE };
    return new Promise((resolve, reject) =>
      this.inFlight.push({ resolve: () => resolve(answer as T), reject })
    );
  }

  send(): void {}
}

test('a thread ends with each event once, however loads, failures and the socket interleave', async t => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const moves = [
    'write',
    'write',
    'push',
    'push',
    'answer',
    'answer',
    'fail',
    'greet',
    'refresh'
  ] as const;
  const schedules = fc.array(fc.constantFrom(...moves), { maxLength: 60, size: 'max' });
  const property = fc.asyncProperty(schedules, async schedule => {
    const link = new SlowLink();
    const thread = new Thread(link, () => ({ notebook: 'n', cell: 'c' }), 'hash');
    const play = async (move: (typeof moves)[number]): Promise<void> => {
      if (move === 'answer') {
        link.inFlight.shift()?.resolve();
      } else if (move === 'fail') {
        link.inFlight.shift()?.reject(new Error('down'));
      } else if (move === 'refresh') {
        void thread.refresh();
      } else {
        link[move]();
      }
      await new Promise(resolve => setImmediate(resolve));
    };
    for (const move of ['refresh', 'write', ...schedule] as const) {
      await play(move);
    }
    if (!link.connected) {
      await play('greet');
    }
    t.mock.timers.runAll();
    while (link.inFlight.length) {
      await play('answer');
    }
    link.log.forEach(() => link.push());

    const [item] = thread.snapshot.value!.turns[0].items;
    assert.equal(item.kind === 'text' && item.text, link.log.map(event => event.text).join(''));
    thread.dispose();
  });
  await fc.assert(property, { seed: 7, numRuns: 300 });
});
