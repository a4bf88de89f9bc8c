/** The approvals card as a custom element, which is how a widget's ESM reaches the extension. */

import React from 'react';

import type { IRequest } from '../protocol';
import { PendingRequests } from '../state/pending';
import { ApprovalsCard } from '../views/ApprovalsCard';
import type { ICardServices } from '../views/services';
import { CardRoot } from './root';

export const APPROVALS_TAG = 'jupyter-agent-approvals';

export function approvalsElement(services: ICardServices): CustomElementConstructor {
  return class extends HTMLElement {
    static observedAttributes = ['session'];

    /** Report the pending requests now and at each change, card or no card. Returns how to stop. */
    static watch(
      session: string | null,
      report: (pending: readonly IRequest[]) => void
    ): () => void {
      const pending = new PendingRequests(services.connection, session || undefined);
      pending.changed.connect(({ snapshot }) => snapshot.value && report(snapshot.value));
      return () => pending.dispose();
    }

    private shown: { root: CardRoot; pending: PendingRequests } | null = null;

    connectedCallback(): void {
      const session = this.getAttribute('session') || undefined;
      const pending = new PendingRequests(services.connection, session);
      this.shown = { root: new CardRoot(services), pending };
      this.shown.root.moveTo(this);
      this.shown.root.render(<ApprovalsCard pending={pending} />);
    }

    disconnectedCallback(): void {
      this.shown?.pending.dispose();
      this.shown?.root.dispose();
      this.shown = null;
    }

    attributeChangedCallback(): void {
      if (this.shown) {
        this.disconnectedCallback();
        this.connectedCallback();
      }
    }
  };
}
