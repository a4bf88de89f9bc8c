import React, { type ReactNode } from 'react';
import { createRoot, type Root } from 'react-dom/client';

import { type ICardServices, Services } from '../views/services';

/** A node with a card in it, which can be moved from one parent to another as it is. */
export class CardRoot {
  readonly node = document.createElement('div');
  private readonly root: Root = createRoot(this.node);
  private focused: Element | null = null;
  private readonly scrolled = new Map<Element, number>();

  constructor(private readonly services: ICardServices) {
    this.node.className = 'jp-Agent';
  }

  render(card: ReactNode): void {
    this.root.render(<Services.Provider value={this.services}>{card}</Services.Provider>);
  }

  /** Note what a node loses when it leaves the page: the focus and its scroll positions. */
  park(): void {
    this.focused = this.node.contains(document.activeElement) ? document.activeElement : null;
    for (const area of this.node.querySelectorAll('[tabindex="0"]')) {
      this.scrolled.set(area, area.scrollTop);
    }
  }

  moveTo(parent: HTMLElement): void {
    if (this.node.parentNode !== parent) {
      parent.replaceChildren(this.node);
    }
    this.scrolled.forEach((top, area) => (area.scrollTop = top));
    this.scrolled.clear();
    if (this.focused instanceof HTMLElement && document.activeElement === document.body) {
      this.focused.focus({ preventScroll: true });
    }
    this.focused = null;
  }

  dispose(): void {
    this.root.unmount();
    this.node.remove();
  }
}
