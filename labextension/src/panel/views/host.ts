import { createContext, useContext } from 'react';

import { useWatched } from '../../card/views/hooks';
import type { IMentionable } from '../state/completion';
import type { PanelModel } from '../state/model';
import type { Store } from '../state/store';
import type { Surroundings } from '../surroundings';

export interface ISettings {
  sendWith: 'Enter' | 'Shift+Enter';
  attachActiveCell: boolean;
  attachSelection: boolean;
}

/** What the panel's views need from the page, beyond what the cards do. */
export interface IHost {
  model: PanelModel;
  settings: Store<ISettings>;
  surroundings: Surroundings;
  entries(folder: string): Promise<IMentionable['entries']>;
  /** An image that went with a message. */
  image(route: string): Promise<Blob>;
  /** Put code in a new cell below the active one, and run nothing. */
  insert(code: string): void;
  openFile(path: string): Promise<void>;
  review(notebook: string, turn: string): Promise<void>;
  openSettings(): void;
  /** Give the focus back to the document. */
  leave(): void;
}

export const Host = createContext<IHost | null>(null);

export function useHost(): IHost {
  return useContext(Host)!;
}

export function useStore<T extends object>(store: Store<T>): T {
  return useWatched(store.changed, () => store.value);
}
