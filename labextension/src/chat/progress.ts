/** How far the set-up has come. */

import type { IChannel } from './protocol';

export function isReady({ state, owner }: IChannel): boolean {
  return state === 'connected' && owner !== null;
}

/** Tokens that have worked still count while the network is away, so that no step reopens. */
export function nextStep({ state, account, owner }: IChannel): 'app' | 'tokens' | 'pair' | null {
  if (state === 'off') {
    return 'app';
  }
  if (state === 'failed' || account === null) {
    return 'tokens';
  }
  return owner === null ? 'pair' : null;
}
